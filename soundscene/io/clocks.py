"""When a recording began, by its tags or its name. Never by its modification time, which any copy changes."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import BinaryIO

from pydantic import Field

from soundscene.io.name_dates import clock_in_name
from soundscene.io.wave import SIGNATURE
from soundscene.io.window import Window
from soundscene.records import Clock, Record, Scene

_APPLE_DATE = "com.apple.quicktime.creationdate"
_TIME_TAGS = (_APPLE_DATE, "creation_time", "date", "time_reference")
_AUDIOMOTH = re.compile(r"Recorded at (\d\d:\d\d:\d\d) (\d\d)/(\d\d)/(\d{4}) \(UTC(?:([-+])(\d\d?)(?::(\d\d))?)?\)")
_DATE_AND_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d")
_FACTORY_DATES = ("1980-01", "2000-01", "2001-01-01")
"""Where unset clocks start, besides 1904 and 1970. They run on from there."""
_SAME_MOMENT = timedelta(seconds=2)
_SAME_START = timedelta(minutes=1)
_WAV_READ_BYTES = 1 << 18
_DAY = timedelta(days=1)
_SOURCES = {
    "given": "the start that was given",
    "bwf": "the BWF header",
    "container": "the container's creation time",
    "name": "the file's name",
}


class TimeTags(Record):
    """What a file holds about its time. Reading these is slow, and working a clock out from them is not."""

    tags: dict[str, str] = Field(default_factory=dict)
    rate: int = 0
    duration_s: float = 0
    is_android: bool = False


class _Rationed(Window):
    """Ends early. FFmpeg takes the zeros that a recorder reserved for chunks, and would walk them for minutes."""

    _left = _WAV_READ_BYTES

    def read(self, size: int = -1) -> bytes:
        content = super().read(self._left if size < 0 else min(size, self._left))
        self._left -= len(content)
        return content


def _for_tags(file: BinaryIO) -> Window:
    whole = Window(file)
    return _Rationed(file) if SIGNATURE.match(whole.peek(0, 12)) else whole


def read_time_tags(path: Path) -> TimeTags:
    """Empty where there are none, or the file cannot be read: listening to it will say why."""
    import av

    # No protocols, as for decoding; and the tags need no packets.
    options = {"protocol_whitelist": "none", "max_probe_packets": "1"}
    with suppress(av.FFmpegError, OSError, ValueError):
        if path.is_file():  # Reading would use a pipe up.
            with path.open("rb") as file, av.open(_for_tags(file), "r", container_options=options) as container:
                audio = next(iter(container.streams.audio), None)
                tags = (audio.metadata if audio else {}) | container.metadata
                tags = {key.lower(): text.encode(errors="replace").decode() for key, text in tags.items()}
                moth = _AUDIOMOTH.match(tags.get("comment", ""))
                return TimeTags(
                    tags={key: tags[key] for key in _TIME_TAGS if key in tags} | ({"comment": moth[0]} if moth else {}),
                    rate=audio.codec_context.sample_rate if audio and audio.codec_context else 0,
                    duration_s=max(container.duration or 0, 0) / av.time_base,
                    is_android=any(key.startswith("com.android.") for key in tags),
                )
    return TimeTags()


def clock_of(path: Path, tags: TimeTags | None = None) -> Clock:
    """The most trustworthy clock that was set. Its `start` is None where there is none. `tags` save reading them.

    A name goes before a bare creation time, which is rewritten by exports and does not say where it was recorded.
    """
    tags = read_time_tags(path) if tags is None else tags
    named = clock_in_name(path)
    reasons = []
    for clock in (_bwf(tags), _zoned(tags), named, _created(tags)):
        if clock.start is None:
            reasons.append(clock.note)
        elif _was_never_set(clock.start):
            reasons.append(f"the recorder's clock was not set ({clock.start:%Y-%m})")
        else:
            return _with_doubts(clock, clock.start, named.start)
    return Clock(note="; ".join(dict.fromkeys(filter(None, reasons))))


def with_clock(scene: Scene, clock: Clock) -> Scene:
    """The scene with this clock, if that has a start."""
    return scene.model_copy(update={"clock": clock}) if clock.start else scene


def clock_in_words(clock: Clock) -> str:
    """Such as "clock from the file's name". The same for all files whose starts were found in the same way."""
    origin = f"clock from {_SOURCES[clock.source or 'given']}" if clock.start else "no clock"
    return f"{origin}; {clock.note}" if clock.note else origin


def _with_doubts(clock: Clock, start: datetime, named: datetime | None) -> Clock:
    notes = [clock.note]
    if named and not _was_never_set(named) and abs(named.replace(tzinfo=start.tzinfo) - start) > _SAME_START:
        notes.append("its name gives another time")
    if (start.month, start.day, start.hour) == (1, 1, 0):
        notes.append("a clock that was never set also starts at New Year")
    if start.tzname() == "UTC":
        start = start.astimezone()
        notes.append(f"UTC is shown in this computer's zone ({start.tzname()})")
    return Clock(start=start, source=clock.source, note="; ".join(filter(None, notes)))


def _was_never_set(start: datetime) -> bool:
    """A zero that was shifted by a time zone wraps round to 2040."""
    is_implausible = not 1970 < start.year <= datetime.now().year + 5
    return is_implausible or start.isoformat().startswith(_FACTORY_DATES)


def _bwf(found: TimeTags) -> Clock:
    """FFmpeg calls the origination date `date`, and the origination time `creation_time`."""
    day = re.fullmatch(r"(\d{4})\D(\d\d)\D(\d\d)", found.tags.get("date", "").strip())
    reference = found.tags.get("time_reference", "")
    if not (day and reference.isdecimal()):
        return Clock()
    time = re.fullmatch(r"(\d\d)\D(\d\d)\D(\d\d)", found.tags.get("creation_time", "").strip())
    try:
        midnight = datetime.fromisoformat("-".join(day.groups()))
        written = datetime.fromisoformat(f"{midnight.date()}T{':'.join(time.groups())}") if time else None
    except ValueError:
        return Clock(note="its BWF header holds no valid date and time")
    if _was_never_set(midnight):
        return Clock(start=midnight, source="bwf")
    if found.rate and 0 < (since_midnight_s := int(reference) / found.rate) < _DAY.total_seconds():
        counted = midnight + timedelta(seconds=since_midnight_s)
        # The reference may be a timecode that has nothing to do with the time of day, so it needs confirming.
        for start in (counted, counted - _DAY):
            ends = (start, start + timedelta(seconds=found.duration_s))
            if written and any(abs(written - end) <= _SAME_MOMENT for end in ends):
                return Clock(start=start, source="bwf")
        if written in (None, midnight):
            return Clock(start=counted, source="bwf", note="its timecode is taken for the time of day")
    return Clock(start=written, source="bwf") if written else Clock(note="its BWF header has no time of day")


def _zoned(found: TimeTags) -> Clock:
    """Tags that give the start together with its zone."""
    if moth := _AUDIOMOTH.match(found.tags.get("comment", "")):
        time, day, month, year, sign, hours, minutes = moth.groups("")
        return _tagged(f"{year}-{month}-{day}T{time}{sign or '+'}{hours:0>2}:{minutes:0>2}")
    return _tagged(found.tags.get(_APPLE_DATE, ""))


def _created(found: TimeTags) -> Clock:
    clock = _tagged(found.tags.get("creation_time", ""))
    if clock.start is None or _was_never_set(clock.start):
        return dated if (dated := _tagged(found.tags.get("date", ""))).start else clock
    if found.is_android:
        start = clock.start - timedelta(seconds=round(found.duration_s, 3))
        return Clock(start=start, source="container", note="Android writes the end, so the length was taken off")
    return clock.model_copy(update={"note": "some cameras write the end there, or local time as UTC"})


def _tagged(text: str) -> Clock:
    text = text.partition(";")[0].strip()  # FFmpeg joins the values of a tag that a file has twice.
    with suppress(ValueError):
        if _DATE_AND_TIME.match(text):  # A date alone would pass for midnight.
            return Clock(start=datetime.fromisoformat(text), source="container")
    return Clock()
