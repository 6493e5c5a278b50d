"""Whether two tracks stand in a relation. Each test returns a bool or raises Unknowable with the reason."""

from collections.abc import Callable

import numpy as np

from soundscene import thresholds
from soundscene.geometry import wrap_deg
from soundscene.motion import Motion
from soundscene.queries.pairs import gap_trend, shared_frames
from soundscene.queries.schema import Moment, Relation
from soundscene.queries.traits import at_moment, course


def _side(motion: Motion, moment: Moment) -> int:
    lateral_deg = at_moment(course(motion, "lateral"), moment)
    return int(np.sign(lateral_deg)) if abs(lateral_deg) > thresholds.CENTRE_DEG else 0


def _agreement(a: Motion, b: Motion) -> int:
    """1 if both go the same way, -1 if opposite ways: sideways where both move sideways, else in distance."""
    if sideways := course(a, "lateral").trend * course(b, "lateral").trend:
        return sideways
    return course(a, "log_distance").trend * course(b, "log_distance").trend


def _cross_paths(a: Motion, b: Motion) -> bool:
    azimuth_a, azimuth_b = course(a, "azimuth"), course(b, "azimuth")
    if not (azimuth_a.changes or azimuth_b.changes):
        return False
    in_a, in_b = shared_frames(a, b)
    if not len(in_a):
        return False
    gap_deg = wrap_deg(azimuth_a.values[in_a] - azimuth_b.values[in_b])
    # A gap that flips sign at 180° belongs to sources on opposite sides, which do not meet.
    flips = (np.diff(gap_deg > 0) & (np.abs(np.diff(gap_deg)) < 180)).any()
    return bool(flips and min(gap_deg.max(), -gap_deg.min()) > thresholds.CENTRE_DEG)


def _is_inside(a: Motion, b: Motion) -> bool:
    slack = thresholds.SAME_TIME_S
    return all(any(y.start_s - slack <= x.start_s and x.end_s <= y.end_s + slack for y in b.events) for x in a.events)


def _is_followed(a: Motion, b: Motion) -> bool:
    return any(x.start_s < y.start_s <= x.end_s + thresholds.SOON_S for x in a.events for y in b.events)


REACH_S: dict[Relation, float] = {
    **dict.fromkeys(("overlaps", "inside", "covers", "cross_paths", "converge", "diverge"), 0.0),
    **dict.fromkeys(("followed_by", "preceded_by"), thresholds.SOON_S),
}
"""Sounds that are never this near in time cannot stand in the relation."""

RELATIONS: dict[Relation, Callable[[Motion, Motion, Moment], bool]] = {
    "overlaps": lambda a, b, _: len(shared_frames(a, b)[0]) > 0,
    "inside": lambda a, b, _: _is_inside(a, b),
    "covers": lambda a, b, _: _is_inside(b, a),
    "followed_by": lambda a, b, _: _is_followed(a, b),
    "preceded_by": lambda a, b, _: _is_followed(b, a),
    "ends_before": lambda a, b, _: a.end_s <= b.start_s,
    "starts_after": lambda a, b, _: b.end_s <= a.start_s,
    "same_side": lambda a, b, at: _side(a, at) == _side(b, at),
    "opposite_sides": lambda a, b, at: _side(a, at) * _side(b, at) < 0,
    "same_way": lambda a, b, _: _agreement(a, b) > 0,
    "opposite_ways": lambda a, b, _: _agreement(a, b) < 0,
    "cross_paths": lambda a, b, _: _cross_paths(a, b),
    "converge": lambda a, b, _: gap_trend(a, b, "separation") < 0,
    "diverge": lambda a, b, _: gap_trend(a, b, "separation") > 0,
}
