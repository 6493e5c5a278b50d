"""What recorders, cameras and sound mixers call their tracks, and which tracks then belong together."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

_ROLES = {
    word: role
    for role, words in {
        "L": "l left lt fl links gauche",
        "R": "r right rt fr rechts droite",
        "M": "m mid middle",
        "S": "s side",
        "W": "w",
        "X": "x",
        "Y": "y",
        "Z": "z",
        "capsule": "flu frd bld bru lfu rfd lbd rbu",
        "surround": "c fc centre center lfe ls rs",
    }.items()
    for word in words.split()
}
_FUNCTIONS = {"X-X_Y": "L", "Y-X_Y": "R", "F-DMS": "M", "8-DMS": "S", "R-DMS": ""}
"""iXML's functions that do not start with their role, as L-MIX and M-MID_SIDE do."""
_ACN = re.compile(r"\b(?:acn|ambi(?=\d))[ _-]?(\d+)\b", re.IGNORECASE)
_WORDS = re.compile(r"fuma|ambix|s?n3d|(?:mix|trk?|ms|xy|amb)(?=[lrmswxyz](?![a-z]))|[lr](?=mix|ch\b)|[a-z]+|\d+")
_WORN = re.compile(r"\b(lav|lapel|radio|wireless|headset|tx\b|iso\b)")
_AIMED = re.compile(r"\b(boom|shotgun|plant)")
_REAR = re.compile(r"\b(rear|back)\b")
_NUMBERING = frozenset({"tr", "trk", "track", "ch", "chan", "channel", "in", "input", "mic", "audio"})


class TrackName(NamedTuple):
    name: str
    function: str = ""
    """From iXML's dictionary of functions."""


class Group(NamedTuple):
    layout: Literal["stereo", "ms", "ambix", "fuma", "n3d"]
    channels: tuple[int, ...]
    """In the layout's own order."""


def names_in_description(text: str, channels: int) -> list[TrackName]:
    """From a Broadcast WAV description: "zTRK1=W". The numbers are the recorder's tracks, not all of which were on."""
    pattern = r"(?<![A-Za-z])[a-z]?TR(?:AC)?K?(\d+) *= *([^\r\n\0;]*?)(?= +\w+=|[\r\n\0;]|$)"
    found = {int(number): TrackName(name.strip()) for number, name in re.findall(pattern, text)}
    if len(found) == channels:
        return [found[number] for number in sorted(found)]
    return [found.get(at + 1, TrackName("")) for at in range(channels)] if 0 < max(found, default=0) <= channels else []


def groups_in(names: Sequence[TrackName]) -> list[Group]:
    """The sets of tracks that carry direction, best first: a sound field, a microphone pair, a mix."""
    families: dict[str, dict[str, list[int]]] = defaultdict(dict)
    for channel, name in enumerate(names):
        role, family = _role(name)
        families[family].setdefault(role, []).append(channel)
    groups = []
    for family, players in sorted(families.items(), key=lambda item: (bool(_REAR.search(item[0])), "mix" in item[0])):
        # Where several play one role, as in L1, L2, R2, R1, those with the first track's number belong together.
        number = re.findall(r"\d+", names[min(map(min, players.values()))].name)
        roles = {
            role: min(own, key=lambda at: re.findall(r"\d+", names[at].name) != number) for role, own in players.items()
        }
        if {"W", "X", "Y"} <= roles.keys():
            # The order in which they are stored tells the convention, unless the names do.
            fuma = "fuma" in family or (roles["X"] < roles["Y"] and not re.search("ambix|acn|n3d", family))
            layout: Literal["ambix", "fuma", "n3d"] = "n3d" if "n3d" in family.split() else "ambix"
            layout, order = ("fuma", "WXYZ") if fuma or "Z" not in roles else (layout, "WYZX")
            groups.append(Group(layout, tuple(roles[role] for role in order if role in roles)))
        elif "surround" not in roles:
            # Beside W or Z, X and Y are what is left of a sound field, and not left and right.
            for first, second in ("LR", "MS") if roles.keys() & {"W", "Z"} or "acn" in family else ("LR", "XY", "MS"):
                if first in roles and second in roles:
                    groups.append(Group("ms" if first == "M" else "stereo", (roles[first], roles[second])))
    return sorted(groups, key=lambda group: len(group.channels) == 2)


def fault_in(names: Sequence[TrackName]) -> str | None:
    """Why tracks that form no group hold no direction, if their names show that."""
    roles = [_role(name)[0] for name in names]
    if roles.count("capsule") > 1:
        return (
            "Its tracks are named as raw capsules (A-format), which the microphone maker's software converts to AmbiX"
        )
    words = [[word for word in _words(name.name) if not word.isdecimal() and word not in _NUMBERING] for name in names]
    kinds = {" ".join(own) for own in words if own}
    if roles.count("surround") > 1 and len(names) == 4:  # Their number alone would pass for Ambisonics.
        return "Its tracks are named as the loudspeakers of a surround mix"
    if "surround" in roles or len(names) < 2:
        return None
    # One lettered or numbered series, such as "Mic A" and "Mic B", may well be a pair.
    series = {re.sub(r"(^| )[a-d]$", "", kind) for kind in kinds}
    if len(series) > 1 or any(_WORN.search(kind) or _AIMED.search(kind) for kind in kinds):
        listed = ", ".join(name.name[:20] for name in names[:4] if name.name) + "…" * (len(names) > 4)
        return f"Its tracks are named as separate microphones ({listed}), not a pair"
    return None


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub("(?i)fuma|ambix", lambda word: f" {word[0].lower()} ", name))
    return _WORDS.findall(spaced.lower())


def _role(track: TrackName) -> tuple[str, str]:
    """Its part in a group, or "", and what the names in that group share."""
    words = _words(track.name)
    function = track.function.strip().upper()
    if acn := _ACN.search(f"{function} {track.name}"):
        return "WYZX"[int(acn[1])] if int(acn[1]) < 4 else "", "acn n3d" if "n3d" in words else "acn"
    head, _, family = function.partition("-")
    role, is_worn = _FUNCTIONS.get(function, _ROLES.get(head.lower(), "")), _WORN.search(" ".join(words))
    # Left and right alone say only how a track is panned, which a mixer does to a lavalier too.
    if role and (family or not is_worn):
        return role, family.lower()
    found = [at for at, word in enumerate(words) if word in _ROLES]
    if not found or is_worn:
        return "", ""
    # In "M/S Mid" and "X/Y L" the role comes last, and in "L (X/Y)" first.
    at = found[0] if re.search(r"[(\[]", track.name) else found[-1]
    rest = [word for word in words if word not in _ROLES and not word.isdecimal() and word not in _NUMBERING]
    return _ROLES[words[at]], " ".join(rest)
