"""`describe_scene` as other agents get it, with a choice of narrator."""

from typing import Annotated

from pydantic import Field

from earwitness.tools.analyses import FileAnalysis
from earwitness.tools.definitions import description_page
from earwitness.tools.results import Result, Skip
from sci_phi import Narrator

NarratorName = Annotated[
    Narrator | None,
    Field(description="Leave out, unless the user asks for the Sci-Phi language model, which gives no words or ids."),
]


def describe_scene(analysis: FileAnalysis, skip: Skip = 0, narrator: NarratorName = None) -> Result:
    """Describe the room (size, reverberation), the background, and what each source says, how loud and how clear."""
    return description_page(analysis.scene, analysis.narrate(narrator), skip)
