"""Turns the parser's kind of time, such as "the last N seconds", into a window of the recording."""

import re

from agent.builtin.mentions import Mention
from agent.builtin.parser import Clause
from soundscene.motion import FRAME_S, Motion
from soundscene.queries import Measure, Window, run
from soundscene.queries.engine import not_heard
from soundscene.queries.schema import Quantity, Unknowable
from soundscene.queries.traits import PLACES
from soundscene.records import Scene

_EXTREMES: dict[str, Quantity] = {
    "at_nearest": "nearest_time",
    "at_farthest": "farthest_time",
    "at_turn": "turning_time",
}
_PLAIN_TIMES = {
    "at_turn": re.compile(r"\bat \w+ turn(ing point|around)?\b|\bwhen (\w+ )?turns (around|round|back)\b"),
    "start": re.compile(r"\b(at the (very )?(start|beginning|outset)|initially|at first)\b"),
    "end": re.compile(r"\b(at|by) the (very )?end\b"),
    "middle": re.compile(r"\b(halfway|midway) through\b"),
    "first_half": re.compile(r"\bthe first half\b"),
    "second_half": re.compile(r"\bthe (second|last) half\b"),
}
_AT_A_MOMENT = {*PLACES, "heard", "absent", "describe_place", "same_side", "opposite_sides", "separation?", "angle?"}
_AT_A_MOMENT |= {"moves", "still"} | {quantity + mark for quantity in ("distance", "azimuth") for mark in "<>?"}
_AGAINST_A_TIME = re.compile(r"\b(than|as|where|compared|relative)\b.* at\b")


def time_of(scene: Scene, clause: Clause, subjects: list[Mention], anchors: list[Mention]) -> tuple[str, Window]:
    """The kind of time, which is "whole" if the number or sound that it needs is missing, and its window."""
    when, times = _stated(clause), [abs(time) for time in clause.numbers("time")]
    if when in _EXTREMES:
        ids = [track.id for subject in subjects for track in subject.tracks]
        time_s = run(scene, Measure(sound=ids, quantity=_EXTREMES[when])).number
        return (when, Window(start_s=time_s, end_s=time_s)) if time_s is not None else ("whole", Window())
    if when.endswith("_other"):
        if anchors and [anchor.tracks for anchor in anchors] != [subject.tracks for subject in subjects]:
            return when, _beside(anchors, when.removesuffix("_other"))
        # "Where is she after she has stopped?" is about the end of her own track.
        return {"after_other": "end", "ending_other": "end", "starting_other": "start"}.get(when, "whole"), Window()
    # "The last second" has no number.
    if (
        when.endswith("_seconds")
        and not times
        and not (when.startswith(("first", "last")) and "second" in clause.words)
    ):
        return "whole", Window()
    first, last = min(times, default=1), max(times, default=1)
    spans: dict[str, tuple[float, float | None]] = {
        "first_half": (0, scene.duration_s / 2),
        "second_half": (scene.duration_s / 2, None),
        "first_seconds": (0, last),
        "last_seconds": (max(scene.duration_s - last, 0), None),
        "after_seconds": (first, None),
        "at_seconds": (first, last),
        "between_seconds": (first, last),
    }
    start_s, end_s = spans.get(when, (0, None))
    return when, Window(start_s=start_s, end_s=end_s)


def _stated(clause: Clause) -> str:
    """The network now and then overlooks a phrase of time, even a plain one."""
    text = " ".join(clause.plain_words)
    compares_times = bool(_AGAINST_A_TIME.search(text)) and not clause.spans("object")
    if clause.when not in ("whole", "ever") or clause.predicate not in _AT_A_MOMENT or compares_times:
        return clause.when
    found = [when for when, phrase in _PLAIN_TIMES.items() if phrase.search(text)]
    return found[0] if len(found) == 1 else clause.when


def _beside(anchors: list[Mention], relation: str) -> Window:
    motions = [Motion.of(track) for anchor in anchors for track in anchor.tracks]
    if not motions:
        raise Unknowable(not_heard(anchors[0].name))
    first, last = min(motion.start_s for motion in motions), max(motion.end_s for motion in motions)
    start_s, end_s = {
        "during": (first, last),
        "before": (0, first),
        "after": (last, None),
        "since": (first, None),
        "starting": (first, first),
        "ending": (max(last - FRAME_S, 0), max(last - FRAME_S, 0)),
    }[relation]
    return Window(start_s=start_s, end_s=end_s)
