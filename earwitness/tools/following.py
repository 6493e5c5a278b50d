"""The tools that follow a source through the audio: its words, and its sound alone."""

from collections.abc import Iterator
from itertools import batched
from math import inf
from typing import Annotated

from pydantic import Field

from earwitness.brevity import LABEL_CHARACTERS, cut
from earwitness.choosing import choose
from earwitness.tools.analyses import FileAnalysis
from earwitness.tools.definitions import check_span
from earwitness.tools.results import SOURCE_FORMS, Result, Seconds, Skip, SourceName, about_scene, page, printable
from soundscene.transcripts import Turn, marked_text

TURN_WORDS, TURN_CHARACTERS = 60, 2000

Talker = Annotated[int | str | None, Field(description=f"Only this talker. {SOURCE_FORMS}")]


def transcribe(
    analysis: FileAnalysis,
    source: Talker = None,
    start_s: Seconds = 0,
    end_s: Seconds | None = None,
    skip: Skip = 0,
) -> Result:
    """Who said what, when and from where, turn by turn. A word followed by (?) may be misheard."""
    scene, until_s = analysis.scene, inf if end_s is None else end_s
    check_span(scene, start_s, until_s)
    turns, doubt = (transcript := analysis.transcribe()).turns, list[str]()
    if turns and source is not None and source != "":
        from sci_phi.measured.following import is_talker  # It imports torch.

        # "The one on the left" is a talker, whatever else sounds there.
        talkers = scene.model_copy(update={"tracks": list(filter(is_talker, scene.tracks))})
        track, doubt = choose(talkers, source)
        turns = [turn for turn in turns if turn.track == track.id]
    parts = [part for turn in turns for part in _parts(turn, start_s, until_s)]
    return about_scene(scene, [*doubt, *transcript.warnings], **page("turn", parts, skip, dict))


def extract(analysis: FileAnalysis, source: SourceName) -> Result:
    """Save one source without the others as a new WAV file, in the folder that the user gave for that."""
    track, doubt = choose(analysis.scene, source)
    path, warnings = analysis.extract(track)
    about = {"id": track.id, "label": cut(track.label, LABEL_CHARACTERS), "saved_as": printable(path)}
    return about_scene(analysis.scene, [*doubt, *warnings], **about)


def _parts(turn: Turn, start_s: float, end_s: float) -> Iterator[Result]:
    """Its words within that span. A long turn comes in parts, so that paging loses none of it."""
    words = [word for word in turn.words if word.offset_s >= start_s and word.onset_s <= end_s]
    for part in batched(words, TURN_WORDS, strict=False):
        yield turn.model_dump(exclude={"words"}) | {
            "label": cut(turn.label, LABEL_CHARACTERS),
            "onset_s": part[0].onset_s,
            "offset_s": part[-1].offset_s,
            "text": cut(marked_text(part, turn.language), TURN_CHARACTERS),
        }
