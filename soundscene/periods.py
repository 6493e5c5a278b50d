"""Times as people type them, and the events that lie between two of them."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from math import inf

from soundscene.errors import InputError
from soundscene.occurrences import Event

type Moment = float | time | datetime
"""Seconds into each recording, a time on any day, or a time on one day."""
type When = Moment | date | timedelta | str

EVENING, MORNING = time(18), time(6)
"""People who say "after 11 pm" mean the small hours too."""

_DAY = timedelta(days=1)
_NUMBER = r"\d+(?:\.\d+)?"
_ELAPSED = re.compile(rf"(?=\d)(?:({_NUMBER}) ?h ?(?!\d+$))?(?:({_NUMBER}) ?m(?:in)? ?)?(?:({_NUMBER}) ?s?)?")
_DATE = re.compile(r"(\d{4}-\d\d-\d\d)(?:[t ,]+(.+))?")
_TWELVE_HOUR = re.compile(r"(1[0-2]|0?[1-9])(?:[:.]([0-5]\d))?(?::([0-5]\d))? ?([ap])\.?m\.?")
_NAMED_TIMES = {"noon": time(12), "midnight": time(0)}


def moment_of(when: When) -> Moment:
    """A date alone is its midnight."""
    match when:
        case datetime() | time():
            return when
        case date():
            return datetime.combine(when, time(0))
        case timedelta():
            return moment_of(when.total_seconds())
        case int() | float() if 0 <= when < inf:
            return float(when)
        case str():
            with suppress(ValueError):
                return _parsed(" ".join(when.lower().split()))
    raise InputError(
        f'{when!r} is not a time; give seconds (90, 5m), a time of day (23:00, 11pm) or "2026-03-01 23:00"'
    )


def start_of(when: datetime | str) -> datetime:
    """The start of a recording, which needs both a date and a time of day."""
    with suppress(InputError):
        start = moment_of(when)
        is_whole = isinstance(when, datetime) or (isinstance(when, str) and len(when.strip()) > len("2026-03-01"))
        if isinstance(start, datetime) and is_whole and 1900 <= start.year < 3000:
            return start
    raise InputError(f'{when!r} is not a start; give a date and a time, such as "2026-03-01 23:00"')


@dataclass(frozen=True)
class Period:
    """From one moment to another. Times without a zone are compared as the recording's clock showed them."""

    after: Moment | None = None
    before: Moment | None = None

    @classmethod
    def of(cls, after: When | None = None, before: When | None = None) -> Period:
        """A time of day beside a date is the nearest such time. One that stands alone gets the end of its day."""
        first, last = (None if when is None else moment_of(when) for when in (after, before))
        if any(isinstance(moment, time) and moment.tzinfo for moment in (first, last)):
            raise InputError('A time with a zone needs its date, as in "2026-03-01 23:00+01:00".')
        if isinstance(first, datetime) and isinstance(last, time):
            last = datetime.combine(first.date() + _DAY * (last <= first.time()), last, first.tzinfo)
        elif isinstance(first, time) and isinstance(last, datetime):
            first = datetime.combine(last.date() - _DAY * (first >= last.time()), first, last.tzinfo)
        elif isinstance(first, time) and last is None:
            last = MORNING if first >= EVENING or first == time(0) else time(0)
        elif isinstance(last, time) and first is None:
            first = time(0)
        elif isinstance(first, time) != isinstance(last, time):
            raise InputError("Give both times in seconds, or both as times of day.")
        if (isinstance(first, float) and isinstance(last, float) and first >= last) or (
            isinstance(first, datetime) and isinstance(last, datetime) and _seconds_from(first, last) <= 0
        ):
            raise InputError(f"Nothing is both after {after} and before {before}; swap the two.")
        return cls(first, last)

    @property
    def needs_clock(self) -> bool:
        return any(isinstance(moment, time | datetime) for moment in (self.after, self.before))

    def holds(self, event: Event) -> bool:
        """Whether any of the event lies within it. Never where that takes a clock and the event has none."""
        length_s = round(event.offset_s - event.onset_s, 3)
        if isinstance(self.after, time) and isinstance(self.before, time):
            if event.clock is None:
                return False
            opens, closes = (datetime.combine(event.clock.date(), edge) for edge in (self.after, self.before))
            open_for = (closes - opens) % _DAY or _DAY
            since_opening = (event.clock.replace(tzinfo=None) - opens) % _DAY
            return since_opening < open_for or since_opening + timedelta(seconds=length_s) > _DAY
        return _since_onset_s(event, self.after, -inf) < length_s and _since_onset_s(event, self.before, inf) > 0


def _since_onset_s(event: Event, moment: Moment | None, unbounded: float) -> float:
    """A moment that cannot be placed lies on the side that rules the event out."""
    if moment is None:
        return unbounded
    if isinstance(moment, float):
        return round(moment - event.onset_s, 3)
    return _seconds_from(event.clock, moment) if event.clock and isinstance(moment, datetime) else -unbounded


def _seconds_from(first: datetime, last: datetime) -> float:
    if not (first.tzinfo and last.tzinfo):
        first, last = first.replace(tzinfo=None), last.replace(tzinfo=None)
    return (last - first).total_seconds()


def _parsed(text: str) -> Moment:
    if elapsed := _ELAPSED.fullmatch(text):
        return sum(float(count) * unit_s for count, unit_s in zip(elapsed.groups("0"), (3600, 60, 1), strict=True))
    if dated := _DATE.fullmatch(text):
        return datetime.combine(date.fromisoformat(dated[1]), _time_of_day(dated[2] or "midnight"))
    return _time_of_day(text)


def _time_of_day(text: str) -> time:
    if found := _TWELVE_HOUR.fullmatch(text):
        hour, minute, second, half = found.groups("0")
        return time(int(hour) % 12 + 12 * (half == "p"), int(minute), int(second))
    if text in _NAMED_TIMES:
        return _NAMED_TIMES[text]
    if not re.match(r"\d\d?:", text):
        raise ValueError(text)
    return time.fromisoformat(re.sub(r"^(\d):", r"0\1:", text).upper())
