"""The clock and calendar words of a question, taken out so that the rest can be read as any other question is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import Literal, cast

from soundscene.errors import InputError
from soundscene.periods import EVENING, MORNING, Period, moment_of

type Window = tuple[datetime, datetime]
type Unit = Literal["night", "day", "hour", "file"]

AROUND = timedelta(minutes=15)
"""How far "at 3 am" reaches to either side."""

_DAY = timedelta(days=1)
_PARTS = {
    "night": (EVENING, MORNING), "morning": (MORNING, time(12)), "afternoon": (time(12), EVENING),
    "evening": (EVENING, time(0)), "day": (MORNING, EVENING),
}  # fmt: skip
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH = "|".join(f"{month[:3]}(?:{month[3:]})?" for month in _MONTHS)
_DAY_OF_MONTH = r"\d\d?(?:st|nd|rd|th)?"
_WEEKDAY = "|".join(_WEEKDAYS)
_DATE = (
    rf"\d{{4}}-\d\d-\d\d|(?:(?:{_WEEKDAY}),? )?"
    rf"(?:(?:the )?{_DAY_OF_MONTH} (?:of )?(?:{_MONTH})|(?:{_MONTH}) (?:the )?{_DAY_OF_MONTH})\b(?:,? \d{{4}})?"
    rf"|(?:{_WEEKDAY})s?"
)
_PART = "night|morning|afternoon|evening"
_HALF = r" ?[ap]\.?m\b\.?"
_SPOKEN = rf"\d\d?(?:[:.]\d\d){{0,2}}{_HALF}|noon\b|midday\b|midnight\b"
_BARE = r"\d\d?(?::\d\d){1,2}\b"
_CLOCK = rf"(?:{_SPOKEN}|{_BARE})"
_AFTER, _BEFORE = "after|since|past|later than", "before|until|till|earlier than"
_HOURS = re.compile(
    rf"\b(?:(?:between|from|after) (?P<first>{_CLOCK}|\d\d?)(?: (?:(?:and|but) )?before | (?:and|to|until|till) | ?- ?)"
    rf"(?P<last>{_CLOCK})|(?:{_AFTER}) (?P<after>{_CLOCK})|(?:{_BEFORE}) (?P<before>{_CLOCK})"
    rf"|(?:at (?:about |around )?|around )(?P<around>{_CLOCK}))"
)
_DAYS = re.compile(
    rf"\b(?:(?:on|in|during) (?:the (?P<part>{_PART}) of )?(?P<day>{_DATE})|(?P<near>yesterday|today))"
    rf"(?: (?P<own_part>{_PART})s?)?\b|\b(?P<lately>last night|tonight|this (?:morning|afternoon|evening))\b"
)
_PART_OF_DAY = re.compile(rf"\b(?:(?:in|during) the ({_PART}|day)(?: ?time)?s?|(?:at |over)(night)(?: ?time)?)\b")
_CALENDAR_WORD = re.compile(
    rf"\b(?:{_SPOKEN}|o.?clock|\d{{4}}-\d\d-\d\d|(?:{_DATE}|{_PART}|day|week|weekend|month|year)s?"
    r"|yesterday|today|tonight|tomorrow|overnight|nightly|daily|dawn|dusk|ago|per minute)\b"
)
# Each of these would make the time mean something other than "look only there".
_REVERSING = re.compile(r"\b(?:only|again|except|other than|outside|apart from|(?:than|or|and|but|not|from|even) \0)")
_HALF_UNSAID = re.compile(rf"\b(?:{_AFTER}|{_BEFORE}|at|around|and|to) \d\d?(?= \0|\W*$)")
_HOUR_OF_PART = re.compile(
    rf"\b((?:{_AFTER}|{_BEFORE}|at|around|and|to) (1[0-2]|[1-9])(?::\d\d)?)(?: o.?clock)? (?:in the|at) ({_PART})\b"
)

_UNIT = r"(?P<unit>night|day|date|hour|file|recording|clip)s?"
_WHICH = rf"(?:(?:on|in|during) )?(?:(?:which|what)(?: of the)?|(?P<tally>how many)) {_UNIT}"
_HAD = r"(?:had|has|have|contains?|saw|(?:was|were|is|are) there)"
_MOST = r"(?:the )?(?P<sense>most|fewest|least)"
_GROUPINGS = {
    rf"{_WHICH} {_HAD} {_MOST} (?P<rest>.+)": "how many {} were there",
    rf"{_WHICH} (?P<rest>(?:did|does|was|were) .+) {_MOST}(?: often| times)?": "how many times {}",
    rf"{_WHICH} {_HAD} (?P<rest>.+)": "was there {}",
    rf"{_WHICH} (?P<rest>(?:did|does|was|were) .+)": "{}",
    rf"(?P<rest>how (?:many|often) .+?) (?:(?:on|in) )?(?P<each>each|per) {_UNIT}": "{}",
}


@dataclass(frozen=True)
class Day:
    """Any date that has these values."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    weekday: int | None = None

    def fits(self, day: date) -> bool:
        own = self.year, self.month, self.day, self.weekday
        return all(a in (None, b) for a, b in zip(own, (day.year, day.month, day.day, day.weekday()), strict=True))


@dataclass(frozen=True)
class Times:
    """Hours of the day, on some days or on all. They are on the day on which they begin."""

    after: time | None = None
    before: time | None = None
    part: str | None = None
    day: Day = Day()

    def windows(self, first: datetime, last: datetime) -> list[Window]:
        """Each whole one that overlaps the time from `first` to `last`, in order."""
        found = [(opens, closes) for opens, closes in self._each(first.date(), last.date()) if opens < closes]
        edge = self.after or self.before
        if edge and not (self.after and self.before) and not self.part and last - first < _DAY:
            # Within one night, 00:30 is not "before 11 pm", though it is before the next day's.
            moment = _next(edge, first)
            for opens, closes in found:
                if moment < last and moment == (opens if self.after else closes):
                    return [(moment, max(closes, last)) if self.after else (min(opens, first), moment)]
        return [(opens, closes) for opens, closes in found if opens < last and closes > first]

    def __str__(self) -> str:
        opens, closes = self._window(date(2001, 1, 1))
        return f"from {_hour(opens)} to {_hour(closes)}" if closes - opens != _DAY else "at any hour"

    def _each(self, first: date, last: date) -> Iterator[Window]:
        days = (first + _DAY * count for count in range(-1, (last - first).days + 1))
        return (self._window(day) for day in days if self.day.fits(day))

    def _window(self, day: date) -> Window:
        part = self.part or ("evening" if (self.after, self.before) == (None, time(0)) else None)
        if part:
            earliest, latest = _PARTS[part]
            # "After 5 pm on Monday night" is still on Monday, and "after 2 am" is not.
            noon = datetime.combine(day, time(12 if earliest == EVENING else 0))
            opens = _next(self.after or earliest, noon)
            return opens, _next(self.before or latest, noon + timedelta(seconds=1))
        period = Period.of(self.after, self.before) if self.after or self.before else Period(time(0), time(0))
        opens = datetime.combine(day, cast(time, period.after))
        return opens, _next(cast(time, period.before), opens + timedelta(seconds=1))


@dataclass(frozen=True)
class Grouping:
    """ "Which night had the most…?", and its kin."""

    unit: Unit
    wanted: Literal["most", "fewest", "any", "tally", "each"]


@dataclass(frozen=True)
class TimedQuestion:
    rest: str
    """The question without its times and grouping."""
    times: Times | None = None
    grouping: Grouping | None = None
    unread: str = ""
    """Words of time that were not understood, so that the rest must not be answered."""


def timed(question: str, today: date, bare_is_clock: bool = True) -> TimedQuestion:
    """Without `bare_is_clock`, "2:10" is left in the question, as minutes and seconds."""
    text, times = " ".join(question.lower().replace("\0", " ").replace("\u2013", "-").split()), Times()
    text = _HOUR_OF_PART.sub(_with_half, text)
    try:
        for found in _HOURS.finditer(text):
            if bare_is_clock or re.search(_SPOKEN, found[0]):
                times, text = Times(*_hours(found)), text.replace(found[0], "\0", 1)
                break
        if days := _DAYS.search(text):
            times, text = _on_days(times, days, today), text.replace(days[0], "\0", 1)
    except InputError:
        return TimedQuestion(question, unread=" ".join(re.findall(rf"(?:{_CLOCK}|\b\d+\b)", text)))
    if not times.part and (part := _PART_OF_DAY.search(text)):
        times, text = replace(times, part=part[1] or part[2]), text.replace(part[0], "\0", 1)
    is_timed = "\0" in text
    reversing = (_REVERSING.search(text) or _HALF_UNSAID.search(text)) if is_timed else None
    rest, grouping = _grouped(" ".join(re.sub(r",? ?\0,?", " ", text).split()).strip(" ?.!,"))
    left = reversing or _CALENDAR_WORD.search(rest) or (bare_is_clock and re.search(_BARE, rest))
    unread = left[0].strip("\0 ") if left else ""
    return TimedQuestion(
        f"{rest}?" if is_timed or grouping else question, times if is_timed else None, grouping, unread
    )


def bare_times(question: str) -> list[str]:
    """Such as "2:10", which may be a time of day or a time into a recording."""
    return re.findall(rf"\b{_BARE}(?!{_HALF})", question.lower())


def _with_half(found: re.Match[str]) -> str:
    """For "7 in the morning" and "11 at night"."""
    is_early = found[3] == "morning" or (found[3] == "night" and int(found[2]) % 12 < MORNING.hour)
    return f"{found[1]} {'am' if is_early else 'pm'}"


def _hours(found: re.Match[str]) -> tuple[time | None, time | None]:
    if found["around"]:
        moment = datetime.combine(date(2001, 1, 1), _time(found["around"]))
        return (moment - AROUND).time(), (moment + AROUND).time()
    if not found["last"]:
        return (_time(found["after"]), None) if found["after"] else (None, _time(found["before"]))
    first, last = found["first"], _time(found["last"])
    if (
        re.fullmatch(_SPOKEN, first)
        or not re.fullmatch(_SPOKEN, found["last"])
        or not re.match(r"(1[0-2]|[1-9])\b", first)
    ):
        return _time(first if not first.isdecimal() else f"{first}:00"), last
    # "Between 11 and 2 am" starts at the 11 that is nearer.
    end = datetime.combine(date(2001, 1, 1), last)
    halves = (_time(f"{first} {half}") for half in ("am", "pm"))
    return min(halves, key=lambda start: (end - datetime.combine(end.date(), start)) % _DAY or _DAY), last


def _time(text: str) -> time:
    return cast(time, moment_of(text.replace("midday", "noon")))


def _on_days(times: Times, found: re.Match[str], today: date) -> Times:
    part = found["part"] or found["own_part"]
    if words := found["lately"] or found["near"]:
        day = today - _DAY * (words in ("yesterday", "last night"))
        part = part or next((one for one in _PART.split("|") if words.endswith(one)), None)
        return replace(times, part=part, day=Day(day.year, day.month, day.day))
    words = found["day"]
    numbers = [int(number) for number in re.findall(r"\d+", words)]
    weekday = next((at for at, name in enumerate(_WEEKDAYS) if name in words), None)
    month = next((at for at, name in enumerate(_MONTHS, 1) if re.search(rf"\b{name[:3]}", words)), None)
    if month:
        return replace(times, part=part, day=Day(next(iter(numbers[1:]), None), month, numbers[0], weekday))
    return replace(times, part=part, day=Day(*numbers) if numbers else Day(weekday=weekday))


def _grouped(text: str) -> tuple[str, Grouping | None]:
    for pattern, rest in _GROUPINGS.items():
        if found := re.fullmatch(pattern, text):
            words = {name: word for name, word in found.groupdict().items() if word}
            if "tally" in words and "sense" in words:
                break
            wanted = next((name for name in ("tally", "each") if name in words), words.get("sense", "any"))
            unit = {"date": "day", "recording": "file", "clip": "file"}.get(words["unit"], words["unit"])
            return rest.format(words["rest"]), Grouping(unit, wanted.replace("least", "fewest"))  # type: ignore[arg-type]
    return text, None


def _next(hour: time, earliest: datetime) -> datetime:
    moment = datetime.combine(earliest.date(), hour)
    return moment + _DAY * (moment < earliest)


def _hour(moment: datetime) -> str:
    return f"{moment:%H:%M:%S}".removesuffix(":00")
