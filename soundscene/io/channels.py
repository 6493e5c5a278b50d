"""Which streams and channels of a recording to hear, and what they mean."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from soundscene.errors import InputError
from soundscene.io.track_names import TrackName, fault_in, groups_in

LayoutOption = Literal["auto", "mono", "stereo", "ms", "ambix", "fuma", "n3d"]
type Numbers = str | int | Sequence[int | str] | None
"""Counted from 1, as a list or as "3,4"."""

_CHANNELS_NEEDED = {"auto": 1, "mono": 1, "stereo": 2, "ms": 2, "ambix": 4, "fuma": 3, "n3d": 4}
_CHANNELS_USED = {"stereo": 2, "ms": 2, "ambix": 4, "fuma": 4, "n3d": 4}
"""Higher Ambisonic orders are dropped while reading."""
_LAYOUT_NAMES = {
    "stereo": "left and right",
    "ms": "mid and side",
    "ambix": "AmbiX",
    "fuma": "FuMa",
    "n3d": "N3D Ambisonics",
    "mono": "mono",
}


@dataclass(frozen=True)
class Selection:
    """What the user says about the channels, which overrules the file."""

    layout: LayoutOption = "auto"
    channels: tuple[str, ...] = ()
    """Numbers or track names."""
    streams: tuple[int, ...] = ()

    @classmethod
    def of(cls, layout: LayoutOption = "auto", channels: Numbers = None, stream: Numbers = None) -> Selection:
        if layout not in get_args(LayoutOption):
            raise InputError(f"unknown layout {layout!r}; use {', '.join(get_args(LayoutOption))}")
        streams = _listed("--stream", stream)
        if not all(number.isdecimal() and int(number) for number in streams):
            raise InputError("--stream takes numbers from 1, such as 2, or 1,2 for two mono streams")
        return cls(layout, _listed("--channels", channels), tuple(map(int, streams)))


class Stream(NamedTuple):
    """What a file says about one of its audio streams."""

    number: int
    names: Sequence[TrackName]
    """One for each channel, empty where it has none."""
    is_default: bool = False
    language: str = ""


class Channel(NamedTuple):
    stream: int
    position: int
    name: TrackName


class Reading(NamedTuple):
    """One way to hear a file."""

    channels: Sequence[Channel]
    """In the layout's order. For mono, all that are mixed."""
    layout: LayoutOption
    grounds: Literal["option", "names", "count"]
    notice: str | None = None
    is_whole: bool = True
    """False if other channels lie beside these."""


def readings_of(streams: Sequence[Stream], selection: Selection) -> list[Reading]:
    """The best reading. After a sound field that is only presumed comes a pair to fall back on, if there is one."""
    numbers = [stream.number for stream in streams]
    if missing := [number for number in selection.streams if number not in numbers]:
        raise InputError(f"it has no audio stream {missing[0]} that can be read; --stream can be {_joined(numbers)}")
    pools = [[streams[numbers.index(number)] for number in selection.streams]] if selection.streams else _pools(streams)
    readings, refusals = [], []
    for pool in pools:
        channels = [Channel(stream.number, at, name) for stream in pool for at, name in enumerate(stream.names)]
        try:
            readings.append(_reading(channels, selection, several_streams=len(streams) > 1))
        except InputError as error:
            refusals.append(error)
    if not readings:
        raise refusals[0]
    readings.sort(key=lambda reading: _rank(reading, selection))
    best = readings[0]
    pairs = [reading for reading in readings if reading.layout in ("stereo", "ms")]
    return [best, *pairs[:1]] if best.grounds == "count" and best.layout == "ambix" else [best]


def _pools(streams: Sequence[Stream]) -> list[list[Stream]]:
    """Each stream, the default first. Cameras store each channel as a mono stream, so those are taken together."""
    pools: dict[object, list[Stream]] = {}
    for stream in streams:
        pools.setdefault(stream.language if len(stream.names) == 1 else stream.number, []).append(stream)
    return sorted(pools.values(), key=lambda pool: not any(stream.is_default for stream in pool))


def _rank(reading: Reading, selection: Selection) -> tuple[bool, ...]:
    if selection.layout != "auto":
        return (not reading.is_whole,)
    is_field = len(reading.channels) > 2
    return reading.layout == "mono", not is_field, is_field and reading.grounds == "count"


def _reading(pool: list[Channel], selection: Selection, several_streams: bool) -> Reading:
    offered = [_find(pool, wanted) for wanted in selection.channels] or pool
    if len(set(offered)) < len(offered):
        raise InputError("--channels names one channel twice")
    if len(offered) < (needed := _CHANNELS_NEEDED[selection.layout]):
        holder = "--channels gives" if selection.channels else "it has"
        raise InputError(f"--layout {selection.layout} needs {needed} channels but {holder} {len(offered)}")
    groups = groups_in([channel.name for channel in offered])
    if selection.channels or len(selection.streams) > 1:
        # The user's order is final for left and right. Names still tell what needs decoding.
        overrules = bool(selection.channels) or len(offered) == 2
        groups = [
            group
            for group in groups
            if not overrules or (group.layout != "stereo" and len(group.channels) == len(offered))
        ]

    reading: Reading
    if selection.layout == "mono" or len(offered) == 1:
        reading = Reading(offered, "mono", "count" if selection.layout == "auto" else "option")
    elif selection.layout != "auto":
        used = _CHANNELS_USED[selection.layout]
        fitting = [group for group in groups if needed <= len(group.channels) <= used and not selection.channels]
        named = next((group.channels for group in fitting if group.layout == selection.layout), None)
        order = named or sorted(fitting[0].channels if fitting else range(min(used, len(offered))))
        reading = Reading([offered[at] for at in order], selection.layout, "option")
    elif groups:
        reading = Reading([offered[at] for at in groups[0].channels], groups[0].layout, "names")
    elif fault := _fault(offered, trust_names=not (selection.channels or len(selection.streams) > 1)):
        return Reading(
            offered,
            "mono",
            "names",
            f"{fault}, so there are labels and times but no positions. --channels chooses among them.",
        )
    else:
        reading = Reading(offered[:4], "stereo" if len(offered) == 2 else "ambix", "count")
    return _with_notice(reading._replace(is_whole=len(reading.channels) == len(pool)), pool, several_streams)


def _fault(channels: Sequence[Channel], trust_names: bool) -> str | None:
    if trust_names and (fault := fault_in([channel.name for channel in channels])):
        return fault
    if (count := len(channels)) != 2 and math.isqrt(count) ** 2 != count:
        others = "a surround mix, separate tracks or a microphone array"
        return f"Its {count} channels are neither a pair nor Ambisonics, but {others}"
    return None


def _find(pool: Sequence[Channel], wanted: str) -> Channel:
    if wanted.isdecimal() and 1 <= int(wanted) <= len(pool):
        return pool[int(wanted) - 1]
    named = [channel for channel in pool if channel.name.name.casefold() == wanted.casefold()]
    if len(named) != 1 or wanted.isdecimal():
        choices = [f"{at + 1} ({channel.name.name[:20]})".removesuffix(" ()") for at, channel in enumerate(pool)]
        raise InputError(f"it has no one channel {wanted!r}; --channels can be {_joined(choices)}")
    return named[0]


def _with_notice(reading: Reading, pool: Sequence[Channel], several_streams: bool) -> Reading:
    """Say what was chosen, unless that is the plain reading of the whole file."""
    places = [pool.index(channel) for channel in reading.channels]
    leading = places == list(range(len(places)))
    whole = leading and (len(places) == len(pool) or (len(places) == 4 and math.isqrt(len(pool)) ** 2 == len(pool)))
    decoded = reading.grounds == "names" and reading.layout in ("ms", "fuma", "n3d")
    if whole and not several_streams and not decoded:
        return reading
    parts = []
    are_mono_streams = several_streams and not any(channel.position for channel in pool)
    if not (are_mono_streams or (whole and several_streams)):
        names = [channel.name.name[:20] for channel in reading.channels]
        parts.append(_counted("channel", [at + 1 for at in places]) + (f" ({', '.join(names)})" if all(names) else ""))
    if several_streams:
        parts.append(_counted("audio stream", list(dict.fromkeys(channel.stream for channel in reading.channels))))
    return reading._replace(notice=f"Heard {' of '.join(parts)} as {_LAYOUT_NAMES[reading.layout]}.")


def _listed(option: str, given: Numbers) -> tuple[str, ...]:
    if given is None:
        return ()
    words = re.split("[,;]", given) if isinstance(given, str) else [given] if isinstance(given, int) else given
    listed: list[str] = []
    for word in (str(word).strip() for word in words):
        span = re.fullmatch(r"(\d\d?)-(\d\d?)", word)
        listed += map(str, range(int(span[1]), int(span[2]) + 1) or [""]) if span else [word]
    if not all(listed) or len(set(listed)) < len(listed):
        raise InputError(f"{option} must list each once, as in 1,2 or 3-6")
    return tuple(listed)


def _counted(noun: str, numbers: Sequence[int]) -> str:
    return f"{noun}{'s' * (len(numbers) > 1)} {_joined(numbers)}"


def _joined(items: Sequence[object]) -> str:
    return ", ".join(map(str, items))
