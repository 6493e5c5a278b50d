"""The numbers that can be read off one track, each with its unit."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from math import exp

import numpy as np

from soundscene import thresholds
from soundscene.geometry import wrap_deg
from soundscene.motion import FRAME_S, Motion
from soundscene.queries.schema import Moment, Quantity, Unknowable
from soundscene.queries.timing import moving_span
from soundscene.queries.traits import at_moment, course, crosses, moves, speed_m_per_s, steps_m
from soundscene.wording import bearing


@dataclass(frozen=True)
class Measurement:
    value: float
    unit: str
    alike: float
    """Another value within this of it is "about the same"."""

    @property
    def text(self) -> str:
        if self.unit == "bearing":
            return bearing(self.value)
        if self.unit.startswith("°"):
            return f"{self.value:.0f}{self.unit}"
        if not self.unit:
            return f"{self.value:g}"
        return f"{self.value:.0f} dB" if self.unit == "dB" else f"{self.value:.1f} {self.unit}"


def _metres(value_m: float) -> Measurement:
    return Measurement(value_m, "m", thresholds.SAME_SHARE * value_m)


def _degrees(value_deg: float, unit: str = "°") -> Measurement:
    return Measurement(value_deg, unit, thresholds.AZIMUTH_FLOOR_DEG)


def _seconds(value_s: float) -> Measurement:
    return Measurement(value_s, "s", thresholds.SAME_TIME_S)


def _rate(motion: Motion, amount: Measurement) -> Measurement:
    span_s = max(float(np.ptp(motion.time_s)), FRAME_S)
    return Measurement(amount.value / span_s, f"{amount.unit}/s", amount.alike / span_s)


def _distance(motion: Motion, moment: Moment) -> Measurement:
    return _metres(exp(at_moment(course(motion, "log_distance"), moment)))


def _distance_change(motion: Motion) -> Measurement:
    course(motion, "log_distance")
    return _metres(motion.distance_extent_m)


def _radial(motion: Motion, sign: int) -> Measurement:
    distance = course(motion, "log_distance")
    return _metres(abs(exp(distance.end) - exp(distance.start)) if distance.trend == sign else 0.0)


def _sideways(motion: Motion, sign: int) -> Measurement:
    lateral = course(motion, "lateral")
    return _degrees(abs(lateral.end - lateral.start) if lateral.trend == sign else 0.0)


def _extreme_time(motion: Motion, sign: int) -> Measurement:
    distance = course(motion, "log_distance")
    if not distance.changes:
        raise Unknowable("its distance did not change")
    return _seconds(distance.extreme(sign)[0])


def _crossing_time(motion: Motion) -> Measurement:
    if not crosses(motion):
        raise Unknowable("it did not cross from one side to the other")
    lateral = course(motion, "lateral")
    return _seconds(float(lateral.time_s[np.flatnonzero(np.diff(lateral.values > 0))[0] + 1]))


def _turning_time(motion: Motion) -> Measurement:
    for found in (motion.azimuth, motion.log_distance):
        if found is not None and found.turn:
            return _seconds(found.extreme(found.turn)[0])
    raise Unknowable("it was not heard to turn back")


def _outermost(motion: Motion, sign: int) -> tuple[float, float]:
    return course(motion, "lateral").extreme(sign)


def _outermost_time(motion: Motion, sign: int) -> Measurement:
    if not course(motion, "lateral").changes:
        raise Unknowable("its direction did not change")
    return _seconds(_outermost(motion, sign)[0])


def _fastest_time(motion: Motion) -> Measurement:
    steps = steps_m(motion)
    fastest = np.flatnonzero(steps >= (1 - thresholds.SAME_SHARE) * steps.max())
    if len(fastest) == len(steps):
        raise Unknowable("its speed did not change")
    share = (fastest[len(fastest) // 2] + 0.5) / len(steps)
    return _seconds(motion.start_s + float(share) * (motion.end_s - motion.start_s))


def _crossings(motion: Motion) -> Measurement:
    values = course(motion, "lateral").values
    sides = np.sign(values[np.abs(values) > thresholds.CENTRE_DEG])
    return Measurement(int(np.count_nonzero(np.diff(sides))) if crosses(motion) else 0, "", 0)


def _turns(motion: Motion) -> Measurement:
    """Reversals of direction, or of distance where direction is steady."""
    if not moves(motion):
        return Measurement(0, "", 0)
    found = motion.azimuth if motion.azimuth and motion.azimuth.changes else course(motion, "log_distance")
    legs, heading, low, high = 0, 0, found.start, found.start
    for value in found.values.tolist():
        low, high = min(low, value), max(high, value)
        way = 1 if value - low > found.threshold else -1 if high - value > found.threshold else 0
        if way:
            legs, heading = legs + (way != heading), way
            low = high = value
    return Measurement(max(legs - 1, 0), "", 0)


def _moving_span(motion: Motion) -> tuple[float, float]:
    if (span := moving_span(motion)) is None:
        raise Unknowable("it was not heard to move")
    return span


def _longest_pause(motion: Motion) -> Measurement:
    return _seconds(max((after.start_s - before.end_s for before, after in pairwise(motion.events)), default=0.0))


def _speed(motion: Motion) -> Measurement:
    speed = speed_m_per_s(motion)
    return Measurement(speed, "m/s", thresholds.SAME_SHARE * speed)


def _path(motion: Motion) -> Measurement:
    path_m = float(steps_m(motion).sum())
    return Measurement(path_m, "m", thresholds.SAME_SHARE * path_m)


_READERS: dict[Quantity, tuple[str, Callable[[Motion, Moment], Measurement]]] = {
    "distance": ("distance", _distance),
    "nearest_distance": ("nearest distance", lambda m, _: _metres(exp(course(m, "log_distance").values.min()))),
    "farthest_distance": ("farthest distance", lambda m, _: _metres(exp(course(m, "log_distance").values.max()))),
    "distance_change": ("change of distance", lambda m, _: _distance_change(m)),
    "approach": ("move closer", lambda m, _: _radial(m, -1)),
    "retreat": ("move away", lambda m, _: _radial(m, 1)),
    "azimuth": (
        "direction",
        lambda m, at: _degrees(float(wrap_deg(at_moment(course(m, "azimuth"), at))), "bearing"),
    ),
    "off_centre": ("angle from straight ahead", lambda m, at: _degrees(at_moment(course(m, "off_centre"), at))),
    "elevation": ("elevation", lambda m, at: _degrees(at_moment(course(m, "elevation"), at))),
    "direction_change": ("change of direction", lambda m, _: _degrees(course(m, "azimuth").extent)),
    "leftward_change": ("move to the left", lambda m, _: _sideways(m, 1)),
    "rightward_change": ("move to the right", lambda m, _: _sideways(m, -1)),
    "path": ("way covered", lambda m, _: _path(m)),
    "speed": ("speed", lambda m, _: _speed(m)),
    "angular_speed": ("rate of turn", lambda m, _: _rate(m, _degrees(course(m, "azimuth").extent))),
    "radial_speed": ("rate of change of distance", lambda m, _: _rate(m, _distance_change(m))),
    "level": ("level", lambda m, at: Measurement(at_moment(course(m, "level"), at), "dB", thresholds.LEVEL_FLOOR_DB)),
    "onset": ("start", lambda m, _: _seconds(m.start_s)),
    "offset": ("end", lambda m, _: _seconds(m.end_s)),
    "duration": ("time heard", lambda m, _: _seconds(m.heard_s)),
    "stretches": ("number of separate stretches", lambda m, _: Measurement(m.stretches, "", 0)),
    "events": ("number of occurrences", lambda m, _: Measurement(len(m.events), "", 0)),
    "longest_event": ("longest occurrence", lambda m, _: _seconds(max(e.end_s - e.start_s for e in m.events))),
    "shortest_event": ("shortest occurrence", lambda m, _: _seconds(min(e.end_s - e.start_s for e in m.events))),
    "longest_pause": ("longest pause", lambda m, _: _longest_pause(m)),
    "nearest_time": ("time of the nearest point", lambda m, _: _extreme_time(m, -1)),
    "farthest_time": ("time of the farthest point", lambda m, _: _extreme_time(m, 1)),
    "crossing_time": ("time of crossing", lambda m, _: _crossing_time(m)),
    "turning_time": ("time of turning back", lambda m, _: _turning_time(m)),
    "setting_off_time": ("time of setting off", lambda m, _: _seconds(_moving_span(m)[0])),
    "halting_time": ("time of halting", lambda m, _: _seconds(_moving_span(m)[1])),
    "fastest_time": ("time of the highest speed", lambda m, _: _fastest_time(m)),
    "leftmost_time": ("time of the leftmost point", lambda m, _: _outermost_time(m, 1)),
    "rightmost_time": ("time of the rightmost point", lambda m, _: _outermost_time(m, -1)),
    "leftmost": ("leftmost direction", lambda m, _: _degrees(_outermost(m, 1)[1], "bearing")),
    "rightmost": ("rightmost direction", lambda m, _: _degrees(_outermost(m, -1)[1], "bearing")),
    "turns": ("number of turns", lambda m, _: _turns(m)),
    "crossings": ("number of crossings", lambda m, _: _crossings(m)),
}


def title(quantity: Quantity) -> str:
    return _READERS[quantity][0]


def read(motion: Motion, quantity: Quantity, moment: Moment) -> Measurement:
    return _READERS[quantity][1](motion, moment)
