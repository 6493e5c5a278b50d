"""The date and time that recorders, phones and cameras put in a file's name."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from soundscene.records import Clock

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_MONTH, _DAY = r"(?P<month>0[1-9]|1[0-2])", r"(?P<day>0[1-9]|[12]\d|3[01])"
_DATE = rf"{_YEAR}[-_.]?{_MONTH}[-_.]?{_DAY}"
_GAP = r"(?P<gap>\sat\s|[-_T$\s]{1,3})"
_ZONE = r"(?:[-_\s]?(?P<utc>Z|UTC|GMT)(?![a-z]))?(?P<offset>[-+](?:0\d|1[0-4]):?(?:00|30|45)(?!\d))?"
_PACKED_TIME = r"(?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d)(?P<millisecond>\d{3})?(?!\d)"
_PARTED_TIME = (
    r"(?P<hour>\d\d?)[-_.:h](?P<minute>\d\d)(?:[-_.:m](?P<second>\d\d)s?)?(?!\d)(?:[_\s]?(?P<half>[ap])m(?![a-z]))?"
)
_PATTERNS = [
    re.compile(rf"(?<!\d){pattern}{_ZONE}", re.IGNORECASE)
    for pattern in (
        rf"{_DATE}{_GAP}?{_PACKED_TIME}",  # VID_20260301_230509, DJI_20260301230509, 2026_0301_230509
        rf"{_DATE}{_GAP}{_PARTED_TIME}",  # 2026-03-01 23-05-09, 2026-03-01 at 11.05.09 PM
        rf"{_DAY}\.{_MONTH}\.{_YEAR},?{_GAP}{_PARTED_TIME}",  # Dots always put the day first.
        rf"(?P<year>[0-3]\d){_MONTH}{_DAY}[-_]{_PACKED_TIME}",  # 260301-230509
        rf"{_DATE}{_GAP}(?P<hour>\d\d)(?P<minute>\d\d)(?!\d)",  # 2026-03-01_2305
    )
]
_NAMED_IN_UTC = re.compile(r"(?:PXL_|GMT)$")
"""Pixel phones and Zoom meetings."""
_UNIX_TIME = re.compile(r"(1[3-9]\d{8})(?:\d{3})?")
_ONLY_A_TIME = re.compile(r"\d\d[-_.]?\d\d[-_.]?\d\d")
_UNUSABLE = {
    re.compile(r"(?<!\d)\d\d?[-_]\d\d?[-_](?:19|20)\d\d(?!\d)"): "its name may put the day or the month first",
    re.compile(rf"(?<!\d){_DATE}(?!\d)"): "its name has a date but no time of day",
    re.compile(rf"(?<!\d)\d\d{_MONTH}{_DAY}_\d{{4}}(?!\d)"): "its name may end in a time or in a take's number",
}


def clock_in_name(path: Path) -> Clock:
    """Of two times in one name the first counts, since the second is the end."""
    name = path.stem
    if _ONLY_A_TIME.fullmatch(name):  # Video recorders make a folder for each day.
        name = f"{path.absolute().parent.name}_{name}"
    if unix := _UNIX_TIME.fullmatch(name):
        return Clock(start=datetime.fromtimestamp(int(unix[1]), UTC), source="name")
    for pattern in _PATTERNS:
        for found in pattern.finditer(name):
            with suppress(ValueError):  # Digits that only look like a time.
                return _clock(found, in_utc=bool(_NAMED_IN_UTC.search(name[: found.start()])))
    return Clock(note=next((reason for pattern, reason in _UNUSABLE.items() if pattern.search(name)), ""))


def _clock(found: re.Match[str], in_utc: bool) -> Clock:
    parts = {name: text for name, text in found.groupdict().items() if text}
    hour = int(parts["hour"])
    if "half" in parts:
        hour = hour % 12 + 12 * (parts["half"].lower() == "p")
    zone = "Z" if in_utc or "utc" in parts else ""
    # Elsewhere, "-0100" after a time is more often the time at which the recording ended.
    if "offset" in parts and ("utc" in parts or parts.get("gap") == "T" or parts["offset"].startswith("+")):
        zone = parts["offset"]
    start = datetime.fromisoformat(
        f"{parts['year'].rjust(3, '0').rjust(4, '2')}-{parts['month']}-{parts['day']}"
        f"T{hour:02}:{parts['minute']}:{parts.get('second', '00')}.{parts.get('millisecond', '0')}{zone}"
    )
    may_be_count = found.re is _PATTERNS[-1] and hour == 0
    return Clock(start=start, source="name", note="what was read as a time may be a take's number" * may_be_count)
