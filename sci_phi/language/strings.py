"""A description as the one string that the language model reads and writes, and the way back.

    room 200 m3, rt60 0.5 s; background "rain" -52 dB; 2 sources
    "male speech" "good morning" 0.3-4.8 s, upper back-left, 2.1 m, -23 dB, c50 8
    "dog" 1.0-2.5 s, horizontal front, ? m, -31 dB, c50 12

Texts are JSON strings, so that no transcript can pass for a field. A question mark is a null.
"""

import json
import re
from collections.abc import Callable
from typing import Literal

from pydantic import ValidationError

from soundscene.descriptions import Background, Description, Room, Source, loudest_first, rounded_volume_m3
from soundscene.zones import CENTRES_DEG

Order = Literal["loudness", "onset", "azimuth", "distance", "label"]
_ORDERS: dict[Order, Callable[[Source], float | str]] = {
    "loudness": loudest_first,
    "onset": lambda source: source.onset_s,
    "azimuth": lambda source: CENTRES_DEG[source.direction or "front"][0],
    "distance": lambda source: source.distance_m or 0,
    "label": lambda source: source.label,
}
_NUMBER, _TEXT = r"(-?\d+(?:\.\d+)?|\?)", r'("(?:[^"\\]|\\.)*"|\?)'
_HEAD = re.compile(rf"room {_NUMBER} m3, rt60 {_NUMBER} s; background {_TEXT} {_NUMBER} dB; \d+ sources")
_SOURCE = re.compile(
    rf"{_TEXT}(?: {_TEXT}(?: in (\w+))?)? {_NUMBER}-{_NUMBER} s, ([a-z ?-]+), {_NUMBER} m, {_NUMBER} dB, c50 {_NUMBER}"
)
_SOURCE_FIELDS = (
    "label", "transcript", "language", "onset_s", "offset_s", "direction", "distance_m", "loudness_db", "c50_db",
)  # fmt: skip


def to_string(description: Description, order: Order = "loudness") -> str:
    room, background = description.room, description.background
    head = (
        f"room {_number(room.volume_m3 and rounded_volume_m3(room.volume_m3))} m3, rt60 {_number(room.rt60_s, 1)} s; "
        f"background {_text(background.label)} {_number(background.loudness_db)} dB; {len(description.sources)} sources"
    )
    return "\n".join([head, *map(_source_line, sorted(description.sources, key=_ORDERS[order]))])


def parse(string: str) -> tuple[Description, int]:
    """What can be read, and how many lines could not. A language model may break off, or repeat a line."""
    room, background, sources, unread = Room(), Background(), [], 0
    for line in dict.fromkeys(filter(None, map(str.strip, string.split("\n")))):
        try:
            if match := _HEAD.fullmatch(line):
                volume_m3, rt60_s, label, loudness_db = map(_value, match.groups())
                background = Background.model_validate({"label": label, "loudness_db": loudness_db})
                room = Room.model_validate({"rt60_s": rt60_s, "volume_m3": volume_m3})
            elif match := _SOURCE.fullmatch(line):
                sources.append(
                    Source.model_validate(dict(zip(_SOURCE_FIELDS, map(_value, match.groups()), strict=True)))
                )
            else:
                unread += 1
        except ValidationError, json.JSONDecodeError:
            unread += 1
    return Description(room=room, background=background, sources=sorted(sources, key=loudest_first)), unread


def _source_line(source: Source) -> str:
    words = ""
    if source.transcript is not None:
        words = f" {_text(source.transcript)}" + (f" in {source.language}" if source.language else "")
    return (
        f"{_text(source.label)}{words} {source.onset_s:.1f}-{source.offset_s:.1f} s, {source.direction or '?'}, "
        f"{_number(source.distance_m, 1)} m, {_number(source.loudness_db)} dB, c50 {_number(source.c50_db)}"
    )


def _number(value: float | None, decimals: int = 0) -> str:
    return "?" if value is None else f"{value:z.{decimals}f}"


def _text(text: str | None) -> str:
    return "?" if text is None else json.dumps(text, ensure_ascii=False)


def _value(field: str | None) -> str | None:
    if field is None or field == "?":
        return None
    return json.loads(field) if field.startswith('"') else field
