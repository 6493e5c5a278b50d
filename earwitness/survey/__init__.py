"""Queries by the clock and across files. Each file is asked in the query language, and the results are put together."""

from earwitness.survey.coverage import Coverage
from earwitness.survey.findings import survey, unsure
from earwitness.survey.occurrences import NeedsOneFile

__all__ = ["Coverage", "NeedsOneFile", "survey", "unsure"]
