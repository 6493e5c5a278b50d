"""A language model's answer is passed on only where a measurement bears it out."""

import json
from collections.abc import Sequence
from typing import Any

from agent.builtin import Attempt, words
from soundscene.answers import CANNOT_TELL, NO, YES, Answer
from soundscene.queries import Finding, Query, naming
from soundscene.records import Scene

REASONER = "ollama"


class CheckedAnswer(Answer):
    llm_answer: str
    """What the model said, before the check."""


def is_left_to_the_model(scene: Scene, question: str, parsed: Attempt) -> bool:
    """Whether the built-in reasoner failed on the wording alone, so that the model's own query must decide.

    Where positions or a named sound are missing, a query on something else could pass for an answer, so none does.
    """
    if parsed.understood:
        return False
    has_positions = any(track.azimuth_deg is not None for track in scene.tracks)
    return has_positions and all(_named_tracks(scene, question))


def covers(scene: Scene, question: str, finding: Finding) -> bool:
    """Whether a query looked at each sound that the question names."""
    cited = {item.track_id for item in finding.evidence}
    return all(cited & ids for ids in _named_tracks(scene, question))


def _named_tracks(scene: Scene, question: str) -> list[set[int]]:
    tokens = words.split(question)
    names = (" ".join(tokens[first:last]) for first, last in words.find_names(tokens))
    return [{track.id for track in naming.match(scene, name).tracks} for name in names]


def brief(query: Query) -> dict[str, Any]:
    return {"kind": query.kind, **query.model_dump(exclude_defaults=True)}


def from_query(claim: str, query: Query, finding: Finding, choices: Sequence[str]) -> Answer:
    """The answer that rests on the model's reading of the question, which is shown since nothing can check it."""
    return Answer(
        answer=_borne_out(claim, finding, choices),
        explanation=finding.explanation,
        evidence=finding.evidence,
        reasoner=REASONER,
        warnings=[f"The language model read the question as {json.dumps(brief(query), ensure_ascii=False)}."],
    )


def checked(claim: str, result: Answer, choices: Sequence[str]) -> CheckedAnswer:
    """`result` with the model's claim beside it, and a warning if the two differ."""
    warnings = list(result.warnings)
    # Two wordings of an open answer may well agree, so only a closed answer can be said to be contradicted.
    if claim not in (result.answer, CANNOT_TELL) and (choices or result.answer in (YES, NO, CANNOT_TELL)):
        warnings.append(f'The language model said "{claim}", which the measurements do not bear out.')
    return CheckedAnswer(**{**dict(result), "reasoner": REASONER, "warnings": warnings}, llm_answer=claim)


def _borne_out(claim: str, finding: Finding, choices: Sequence[str]) -> str:
    """Where the model disagrees with its own query, either may be the mistake, so neither is trusted."""
    if CANNOT_TELL in (claim, finding.answer):
        return CANNOT_TELL
    if claim in (YES, NO):
        return claim if finding.holds is (claim == YES) else CANNOT_TELL
    if choices:
        named = [choice for choice in choices if _words(choice) <= _words(finding.answer)]
        return claim if named == [claim] else CANNOT_TELL
    return CANNOT_TELL if finding.answer in (YES, NO) else finding.answer


def _words(text: str) -> set[str]:
    return set(naming.normalise(text).split())
