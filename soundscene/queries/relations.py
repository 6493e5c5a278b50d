"""Whether two tracks stand in a relation. Each test returns a bool or raises Unknowable with the reason."""

from collections.abc import Callable

import numpy as np

from soundscene import thresholds
from soundscene.geometry import to_frames, unit_vectors, wrap_deg
from soundscene.motion import Motion
from soundscene.queries.schema import Moment, Relation, Unknowable
from soundscene.queries.traits import at_moment, course, moves


def shared_frames(a: Motion, b: Motion) -> tuple[np.ndarray, np.ndarray]:
    _, in_a, in_b = np.intersect1d(to_frames(a.time_s), to_frames(b.time_s), True, return_indices=True)
    return in_a, in_b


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


def _gap_trend(a: Motion, b: Motion) -> int:
    """1 if they end farther from each other than they began, -1 if closer."""
    in_a, in_b = shared_frames(a, b)
    if len(in_a) < 2:
        raise Unknowable("they were not heard at the same time")
    if not moves(a) and not moves(b):
        return 0

    def ends_m(motion: Motion, frames: np.ndarray) -> np.ndarray:
        ends = frames[[0, -1]]
        distance_m = np.exp(course(motion, "log_distance").values[ends])
        return unit_vectors(course(motion, "azimuth").values[ends], 0) * distance_m[:, None]

    before_m, after_m = np.linalg.norm(ends_m(a, in_a) - ends_m(b, in_b), axis=1)
    counts = abs(after_m - before_m) > thresholds.SAME_SHARE * max(before_m, after_m)
    return int(np.sign(after_m - before_m)) if counts else 0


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
    "converge": lambda a, b, _: _gap_trend(a, b) < 0,
    "diverge": lambda a, b, _: _gap_trend(a, b) > 0,
}
