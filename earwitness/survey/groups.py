"""Occurrences by night, day, hour or file: which had the most, and which had any."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, time, timedelta

from earwitness.survey.coverage import Coverage, length_in_words
from earwitness.survey.occurrences import Occurrence, Search, by_strictness
from soundscene.answers import CANNOT_TELL
from soundscene.time_phrases import Grouping, Unit
from soundscene.wording import listed

MAX_GROUPS = 10
_RUNNERS_UP = 3
_UNEVEN = 0.9
"""A group with less than this share of another's recorded time is no fair rival."""


def grouped(search: Search, grouping: Grouping) -> tuple[str, str, list[Occurrence]]:
    """The answer, a remark, and the occurrences behind it. Something must have been found."""
    unit, recorded_s = grouping.unit, _recorded_s(search.coverage, grouping.unit)
    members: dict[str, list[Occurrence]] = {name: [] for name in recorded_s}
    for one in search.found:
        members.setdefault(
            _name(one.clock, unit) if one.clock and unit != "file" else str(one.part.file.name), []
        ).append(one)
    counts = {name: len(own) for name, own in members.items()}
    if grouping.wanted == "each":
        return _some([f"{count} for {name}" for name, count in counts.items()]), "", search.found
    if grouping.wanted in ("any", "tally"):
        names = [name for name, count in counts.items() if count]
        if grouping.wanted == "any":
            return _some(names), "", search.found
        return f"{len(names)} of {len(counts)}", f"Found for {_some(names)}.", search.found

    best = _best(counts, grouping)
    ranked = sorted(counts, key=counts.__getitem__, reverse=grouping.wanted == "most")[:_RUNNERS_UP]
    is_uneven = min(recorded_s.values()) < _UNEVEN * max(recorded_s.values())
    each = [
        f"{counts[name]} for {name}" + f" ({length_in_words(recorded_s.get(name, 0))} recorded)" * is_uneven
        for name in ranked
    ]
    remark = f"Occurrences: {listed(each)}."
    cited = [one for name in best for one in members[name]]
    agreeing = sum(
        weight
        for least, weight in by_strictness(search.found)
        if set(_best(_sure_counts(members, least), grouping)) & set(best)
    )
    if agreeing < 0.5:
        return CANNOT_TELL, f"The labels are too doubtful to rank by. {remark}", cited
    return _some(best) + ", equally" * (len(best) > 1), remark, cited


def _sure_counts(members: dict[str, list[Occurrence]], least: float) -> dict[str, int]:
    return {name: sum(one.confidence >= least for one in own) for name, own in members.items()}


def _best(counts: dict[str, int], grouping: Grouping) -> list[str]:
    """None where there is nothing to count."""
    extreme = (max if grouping.wanted == "most" else min)(counts.values())
    return [name for name, count in counts.items() if count == extreme] if any(counts.values()) else []


def _recorded_s(coverage: Coverage, unit: Unit) -> dict[str, float]:
    seconds = defaultdict[str, float](float)
    for part in coverage.parts:
        if unit == "file":
            seconds[str(part.file.name)] += sum(end_s - start_s for start_s, end_s in part.spans_s)
            continue
        for start, end in part.windows:
            while start < end:  # Every group begins on the hour.
                reached = min(start.replace(minute=0, second=0, microsecond=0) + timedelta(hours=1), end)
                seconds[_name(start, unit)] += (reached - start).total_seconds()
                start = reached
    return seconds


def _name(moment: datetime, unit: Unit) -> str:
    if unit == "night":
        return f"the night of {moment - timedelta(days=moment.time() < time(12)):%A %Y-%m-%d}"
    return f"{moment:%A %Y-%m-%d}" if unit == "day" else f"the hour from {moment:%Y-%m-%d %H}:00"


def _some(names: Sequence[str]) -> str:
    return listed([*names[:MAX_GROUPS], *[f"{len(names) - MAX_GROUPS} more"] * (len(names) > MAX_GROUPS)])
