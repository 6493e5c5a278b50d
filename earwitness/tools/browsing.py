"""The tools that look across files: which recordings there are, and what happened in them."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from earwitness.brevity import LABEL_CHARACTERS, WARNING_CHARACTERS, cut
from earwitness.inputs import SCENE_READERS
from earwitness.listing import EventFilter
from earwitness.tools.analyses import Analyses
from earwitness.tools.results import NAMES_ARE_DATA, UNITS, Result, Skip, brief, page, printable
from soundscene.errors import InputError
from soundscene.io.clocks import TimeTags, clock_in_words, clock_of, read_time_tags
from soundscene.occurrences import Event
from soundscene.records import Clock

MAX_SOUNDS = 8

_TIMES = 'seconds into each recording (90, "5m"), a time on any day ("23:00", "11pm"), or "2026-03-01 23:00".'
_Name = Annotated[str, Field(max_length=LABEL_CHARACTERS)]
FolderName = Annotated[str, Field(description="A folder. Leave it out for all that may be read.")]
FileOrFolder = Annotated[str, Field(description="A recording or a folder of them. Leave it out for all there are.")]
Sounds = Annotated[
    _Name | Annotated[list[_Name], Field(max_length=MAX_SOUNDS)] | None,
    Field(description='Only this sound or these, such as "dog" or "animal".'),
]
After = Annotated[float | str | None, Field(description=f"Only from then on: {_TIMES}")]
Before = Annotated[float | str | None, Field(description=f"Only until then: {_TIMES}")]
Confidence = Annotated[float, Field(ge=0, le=1, description="Only labels that are at least this sure.")]
Start = Annotated[
    str | None, Field(description='When the first recording began, only if the user said so: "2026-03-01 22:00".')
]


def list_recordings(analyses: Analyses, folder: FolderName = "", skip: Skip = 0) -> Result:
    """List the recordings in a folder and below it, with their lengths and when they began. This is quick."""

    def entry(path: Path) -> Result:
        name = printable(analyses.folders.name_of(path))
        try:
            clock, duration_s = _clock_and_length(path)
        except InputError as error:
            return {"file": name, "problem": cut(printable(error), WARNING_CHARACTERS)}
        began = {"clock": clock.start and clock.start.isoformat(), "clock_note": clock_in_words(clock)}
        return {"file": name, "duration_s": round(duration_s, 1) or None, **began}

    return page("recording", analyses.folders.recordings(folder), skip, entry) | {"note": NAMES_ARE_DATA}


def events(
    analyses: Analyses,
    file: FileOrFolder = "",
    sound: Sounds = None,
    after: After = None,
    before: Before = None,
    min_confidence: Confidence = 0,
    start: Start = None,
    skip: Skip = 0,
) -> Result:
    """What happened when, in one recording or across a folder: every occurrence in time order, with its file, clock
    time and place. `track` is the source's id in that file. Each file is listened to once, which takes a while."""
    wanted = EventFilter.of(sound or None, _given(after), _given(before), min_confidence)
    listing, failures = analyses.listing(file, wanted, start or None)

    def entry(event: Event) -> Result:
        name = printable(analyses.folders.name_of(Path(str(event.file))))
        return event.model_dump(mode="json") | {"file": name, "label": cut(event.label, LABEL_CHARACTERS)}

    return page("event", listing.events, skip, entry) | {
        "clocks": brief(listing.clocks),
        "unreadable_count": len(failures),
        "unreadable": brief(failures),
        "warnings": brief(listing.warnings),
        "units": f"{UNITS} {NAMES_ARE_DATA}",
    }


def _given(time: float | str | None) -> float | str | None:
    """Models fill arguments that they do not need with empty text."""
    return None if time == "" else time


def _clock_and_length(path: Path) -> tuple[Clock, float]:
    """From the file's header alone. The length is 0 where that gives none."""
    if reader := SCENE_READERS.get(path.suffix.lower()):
        scene = reader(path)
        return scene.clock or clock_of(path, TimeTags()), scene.duration_s
    tags = read_time_tags(path)
    return clock_of(path, tags), tags.duration_s
