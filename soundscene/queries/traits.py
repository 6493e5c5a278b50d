"""Whether one track has a trait. Each test returns a bool or raises Unknowable with the reason."""

from collections.abc import Callable
from math import log

import numpy as np

from soundscene import thresholds
from soundscene.geometry import wrap_deg
from soundscene.motion import FRAME_S, Course, Motion
from soundscene.queries.schema import Moment, Trait, Unknowable
from soundscene.records import Scene

type Test = Callable[[Motion], bool]

_MISSING = {
    "azimuth": "the recording gives no direction for this sound",
    "log_distance": "the recording gives no distance for this sound",
    "elevation": "only an Ambisonic recording shows height",
    "level": "the track has no levels",
}
_EDGE_SHARE = 0.1
_NEARLY_ALL = 0.95


def course(motion: Motion, name: str) -> Course:
    found: Course | None = getattr(motion, name)
    if found is None:
        raise Unknowable(_MISSING.get(name, _MISSING["azimuth"]))
    return found


def steps_m(motion: Motion) -> np.ndarray:
    if not moves(motion):
        return np.zeros(6)
    if motion.steps_m is None:
        raise Unknowable("speed and path need both direction and distance")
    return motion.steps_m


def speed_m_per_s(motion: Motion) -> float:
    return float(steps_m(motion).sum() / max(np.ptp(motion.time_s), 0.1))


def moves(motion: Motion) -> bool:
    if any(found is not None and found.changes for found in (motion.azimuth, motion.log_distance, motion.elevation)):
        return True
    return course(motion, "azimuth").changes or course(motion, "log_distance").changes


def crosses(motion: Motion) -> bool:
    lateral = course(motion, "lateral")
    return lateral.changes and bool(min(lateral.values.max(), -lateral.values.min()) > thresholds.CENTRE_DEG)


def _crosses_to(sign: int) -> Test:
    def test(motion: Motion) -> bool:
        toward = sign * course(motion, "lateral").values
        came_from_other_side = np.minimum.accumulate(toward) < -thresholds.CENTRE_DEG
        return crosses(motion) and bool((came_from_other_side & (toward > thresholds.CENTRE_DEG)).any())

    return test


def _turns_back(motion: Motion) -> bool:
    if not moves(motion):
        return False
    azimuth, distance = motion.azimuth, motion.log_distance
    if azimuth is not None and azimuth.changes:
        # A straight pass also comes closer and then goes away, without ever turning.
        return azimuth.turn != 0
    return distance is not None and distance.turn != 0


def _passes_by(motion: Motion) -> bool:
    if motion.log_distance is not None and motion.log_distance.turn < 0:
        return not _turns_back(motion)
    return crosses(motion) and not _turns_back(motion)


def _returns(motion: Motion) -> bool:
    return moves(motion) and not course(motion, "azimuth").trend and not course(motion, "log_distance").trend


def _pace(sign: int) -> Test:
    """Whether the last third is at least half as fast again as the first (1), the reverse (-1), or neither (0)."""

    def test(motion: Motion) -> bool:
        steps = steps_m(motion)
        early, late = steps[:2].sum(), steps[-2:].sum()
        return moves(motion) and int(late > 1.5 * early) - int(early > 1.5 * late) == sign

    return test


def _rests_at(index: int) -> Test:
    def test(motion: Motion) -> bool:
        steps = steps_m(motion)
        return bool(steps[index] < 0.2 * steps.max())

    return test


def _balance(motion: Motion) -> float | None:
    """From 1, where only direction changed, to -1, where only distance did. None if neither."""
    direction = course(motion, "azimuth").extent / thresholds.FULL_TURN_DEG
    course(motion, "log_distance")  # Raises where there is none.
    distance = motion.distance_extent_m / thresholds.FULL_RANGE_M
    return (direction - distance) / max(direction, distance) if direction or distance else None


def _equal_change(motion: Motion) -> bool:
    return abs(_balance(motion) or 0) <= thresholds.SAME_SHARE


def _changes(direction: bool, distance: bool) -> Test:
    return lambda m: course(m, "azimuth").changes == direction and course(m, "log_distance").changes == distance


TRENDS: dict[Trait, tuple[str, int]] = {
    "approaches": ("log_distance", -1),
    "recedes": ("log_distance", 1),
    "leftward": ("lateral", 1),
    "rightward": ("lateral", -1),
    "anticlockwise": ("azimuth", 1),
    "clockwise": ("azimuth", -1),
    "toward_centre": ("off_centre", -1),
    "away_from_centre": ("off_centre", 1),
    "rises": ("elevation", 1),
    "sinks": ("elevation", -1),
    "louder": ("level", 1),
    "quieter": ("level", -1),
}

PATTERNS: dict[Trait, Test] = {
    "pauses": lambda m: m.stretches > 1,
    "moves": moves,
    "still": lambda m: not moves(m),
    "turns_back": _turns_back,
    "returns": _returns,
    "passes_by": _passes_by,
    "circles": lambda m: course(m, "azimuth").extent >= 2 * thresholds.SLIGHT_DEG and _changes(True, False)(m),
    "fast": lambda m: speed_m_per_s(m) > thresholds.FAST_M_PER_S,
    "slow": lambda m: 0 < speed_m_per_s(m) <= thresholds.FAST_M_PER_S,
    "speeds_up": _pace(1),
    "slows_down": _pace(-1),
    "steady_speed": _pace(0),
    "starts_moving": _rests_at(0),
    "stops_moving": _rests_at(-1),
    "distance_changes": lambda m: course(m, "log_distance").changes,
    "distance_steady": lambda m: not course(m, "log_distance").changes,
    "closer_then_farther": lambda m: course(m, "log_distance").turn < 0,
    "farther_then_closer": lambda m: course(m, "log_distance").turn > 0,
    "nears": lambda m: course(m, "log_distance").trend < 0 or course(m, "log_distance").turn < 0,
    "leaves": lambda m: course(m, "log_distance").trend > 0 or course(m, "log_distance").turn > 0,
    "ends_as_far": lambda m: not course(m, "log_distance").trend,
    "ends_same_direction": lambda m: not course(m, "off_centre").trend and not course(m, "lateral").trend,
    "direction_changes": lambda m: course(m, "azimuth").changes,
    "direction_steady": lambda m: not course(m, "azimuth").changes,
    "crosses": crosses,
    "crosses_leftward": _crosses_to(1),
    "crosses_rightward": _crosses_to(-1),
    "keeps_side": lambda m: not crosses(m),
    "level_steady": lambda m: not course(m, "level").changes,
    "mostly_direction": lambda m: (_balance(m) or 0) > 0,
    "mostly_distance": lambda m: (_balance(m) or 0) < 0,
    "equal_change": _equal_change,
    "only_direction": _changes(direction=True, distance=False),
    "only_distance": _changes(direction=False, distance=True),
    "both_change": _changes(direction=True, distance=True),
}

_CENTRE, _FRONT, _SLIGHT = thresholds.CENTRE_DEG, thresholds.FRONT_DEG, thresholds.SLIGHT_DEG
_BEHIND = thresholds.BEHIND_DEG

# A place is a range of one course: above the first bound, up to the second. Sides are listed for the left and
# mirrored for the right.
PLACES: dict[Trait, tuple[str, int, float, float]] = {
    "left": ("azimuth", 1, _FRONT, _BEHIND),
    "right": ("azimuth", -1, _FRONT, _BEHIND),
    "slightly_left": ("azimuth", 1, _FRONT, _SLIGHT),
    "slightly_right": ("azimuth", -1, _FRONT, _SLIGHT),
    "far_left": ("azimuth", 1, _SLIGHT, _BEHIND),
    "far_right": ("azimuth", -1, _SLIGHT, _BEHIND),
    "left_of_centre": ("lateral", 1, _CENTRE, 90),
    "right_of_centre": ("lateral", -1, _CENTRE, 90),
    "front": ("off_centre", 1, -1, _FRONT),
    "to_one_side": ("off_centre", 1, _FRONT, _BEHIND),
    "behind": ("off_centre", 1, _BEHIND, 180),
    "front_half": ("off_centre", 1, -1, 90),
    "back_half": ("off_centre", 1, 90, 180),
    "above": ("elevation", 1, thresholds.RAISED_DEG, 90),
    "below": ("elevation", -1, thresholds.RAISED_DEG, 90),
    "near": ("log_distance", 1, -np.inf, log(thresholds.NEAR_M)),
    "far": ("log_distance", 1, log(thresholds.FAR_M), np.inf),
}


def has_trait(scene: Scene, motion: Motion, trait: Trait, moment: Moment) -> bool:
    if trait == "heard":
        return _is_heard(scene, motion, moment)
    if trait in ("starts", "stops"):
        return _has_edge(scene, motion, trait, moment)
    if trait in PLACES:
        return _is_in_place(scene, motion, trait, moment)
    is_glimpse = motion.track.azimuth_noise_deg and len(motion.path.time_s) * FRAME_S < thresholds.GLIMPSE_S
    if is_glimpse and trait in ("still", "distance_steady", "direction_steady"):
        raise Unknowable("it was heard too briefly to show whether it moved")
    # Movement takes time, so "at the start" means the first half.
    halves = {"start": (0, 0.5), "middle": (0.25, 0.75), "end": (0.5, 1)}
    if moment in halves:
        motion = motion.part(*halves[moment])
    if trait in PATTERNS:
        if moment == "always" and trait == "moves":
            return moves(motion) and not _rests_at(0)(motion) and not _rests_at(-1)(motion)
        return PATTERNS[trait](motion)
    name, sign = TRENDS[trait]
    found = course(motion, name)
    if moment == "ever":
        return found.ever_moves(sign)
    return found.trend == sign and not (moment == "always" and found.turn)


def at_moment(found: Course, moment: Moment) -> float:
    instants = {"start": 0, "middle": len(found.values) // 2, "end": -1}
    return float(found.values[instants[moment]]) if moment in instants else found.typical


def _edge_s(scene: Scene) -> float:
    """How long "the start" and "the end" of a recording last."""
    return max(min(_EDGE_SHARE * scene.duration_s, 1.0), _EDGE_SHARE * scene.duration_s / 2)


def _has_edge(scene: Scene, motion: Motion, trait: Trait, moment: Moment) -> bool:
    """Whether an occurrence starts, or stops, in these frames."""
    edges = motion.path.onsets if trait == "starts" else np.roll(motion.path.onsets, -1)
    times_s = motion.time_s[edges[motion.frames]]
    if moment in ("start", "middle", "end"):
        place_s = {"start": 0, "middle": scene.duration_s / 2, "end": scene.duration_s}[moment]
        return bool((np.abs(times_s - place_s) <= 2 * _edge_s(scene)).any())
    return bool(len(times_s)) if trait == "starts" else bool((times_s < scene.duration_s - 0.25).any())


def _is_heard(scene: Scene, motion: Motion, moment: Moment) -> bool:
    edge_s = _edge_s(scene)
    from_start, to_end = motion.start_s <= edge_s, motion.end_s >= scene.duration_s - edge_s
    if moment == "middle":
        return motion.between(scene.duration_s / 2 - edge_s, scene.duration_s / 2 + edge_s) is not None
    always = from_start and to_end and len(motion.events) == 1
    return {"start": from_start, "end": to_end, "always": always}.get(moment, True)


def in_place(scene: Scene, motion: Motion, trait: Trait) -> np.ndarray:
    """For each frame, whether the source is in that place."""
    name, sign, low, high = PLACES[trait]
    values = course(motion, name).values
    if trait in ("behind", "front_half", "back_half") and scene.layout != "foa":
        raise Unknowable("two channels cannot tell front from back")
    values = sign * (wrap_deg(values) if name == "azimuth" else values)
    return (values > low) & (values <= high)


def _is_in_place(scene: Scene, motion: Motion, trait: Trait, moment: Moment) -> bool:
    inside = in_place(scene, motion, trait)
    if moment == "ever":
        return bool(inside.any())
    if moment == "always":
        return bool(inside.mean() >= _NEARLY_ALL)
    if moment == "overall":
        return bool(inside.mean() > 0.5)
    return bool(inside[{"start": 0, "middle": len(inside) // 2, "end": -1}[moment]])
