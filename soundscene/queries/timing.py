"""When, within a track, a trait holds, and whether one trait follows another."""

import numpy as np

from soundscene.motion import FRAME_S, Course, Motion
from soundscene.queries.schema import Trait, Unknowable
from soundscene.queries.traits import PLACES, TRENDS, course, has_trait, in_place, moves
from soundscene.records import Scene

SPLITS = (0.5, 0.35, 0.65, 0.2, 0.8)
# The start of any slow walk is under the floor, so a rest must also hold less than this share of the whole change.
_REST_SHARE = 0.15
_ARRIVED_SHARE = 0.03
# Sequences that are traits of their own, with a sharper test than trying splits.
_NAMED_SEQUENCES: dict[tuple[Trait, Trait], Trait] = {
    ("approaches", "recedes"): "closer_then_farther",
    ("recedes", "approaches"): "farther_then_closer",
}
_BOTH = ("azimuth", "log_distance")
_RESTS: dict[Trait, tuple[str, ...]] = {"still": _BOTH, "direction_steady": _BOTH[:1], "distance_steady": _BOTH[1:]}
_CHANGES: dict[Trait, tuple[str, ...]] = {"moves": _BOTH, "direction_changes": _BOTH[:1], "distance_changes": _BOTH[1:]}


def in_sequence(scene: Scene, motion: Motion, first: Trait, second: Trait) -> bool:
    if named := _NAMED_SEQUENCES.get((first, second)):
        return has_trait(scene, motion, named, "overall")

    def holds(part: Motion, trait: Trait) -> bool:
        if trait not in _RESTS:
            return has_trait(scene, part, trait, "overall")
        # "It approaches, then stays put" is about distance, whatever its direction does.
        own = [TRENDS[other][0] for other in (first, second) if other in TRENDS]
        names = [name for name in own if trait == "still"] or _RESTS[trait]
        return all(
            np.ptp(getattr(part, name).values) < _REST_SHARE * whole.extent for name, whole in _changing(motion, names)
        )

    return any(holds(motion.part(0, split), first) and holds(motion.part(split, 1), second) for split in SPLITS)


def spans_of(scene: Scene, motion: Motion, trait: Trait) -> list[tuple[float, float]]:
    """The spans of time in which a trait holds."""
    if trait in ("heard", "starts", "stops"):
        return [
            (e.end_s if trait == "stops" else e.start_s, e.start_s if trait == "starts" else e.end_s)
            for e in motion.events
        ]
    if trait in PLACES:
        return runs(motion, in_place(scene, motion, trait))
    if trait in TRENDS:
        name, sign = TRENDS[trait]
        found = course(motion, name)
        return [_rise(found, sign)] if found.ever_moves(sign) else []
    if trait not in _CHANGES and trait not in _RESTS:
        raise Unknowable("the tracks give no span of time for that")
    moving = moving_span(motion, _CHANGES.get(trait) or _RESTS[trait])
    if trait in _CHANGES:
        return [moving] if moving else []
    start_s, end_s = moving or (np.inf, np.inf)
    return runs(motion, (motion.time_s < start_s) | (motion.time_s > end_s + FRAME_S))


def runs(motion: Motion, inside: np.ndarray) -> list[tuple[float, float]]:
    """The spans of the frames for which `inside` is true."""
    edges = np.flatnonzero(np.diff(inside, prepend=False, append=False)).reshape(-1, 2)
    parts = (Motion(motion.path, motion.frames[first:past]) for first, past in edges)
    return [(event.start_s, event.end_s) for part in parts for event in part.events]


def moving_span(motion: Motion, names: tuple[str, ...] = _BOTH) -> tuple[float, float] | None:
    """From when it left its first place to when it reached its last."""
    if not (moves(motion) if names == _BOTH else course(motion, names[0]).changes):
        return None
    changing = [found for _, found in _changing(motion, (*names, "elevation") if names == _BOTH else names)]
    away = [np.abs(found.values - found.start) > _ARRIVED_SHARE * found.extent for found in changing]
    short = [np.abs(found.values - found.end) > _ARRIVED_SHARE * found.extent for found in changing]
    first, last = np.flatnonzero(np.any(away, axis=0))[0] - 1, np.flatnonzero(np.any(short, axis=0))[-1] + 1
    return float(motion.time_s[first]), float(motion.time_s[last])


def _changing(motion: Motion, names: tuple[str, ...] | list[str]) -> list[tuple[str, Course]]:
    return [(name, found) for name in names if (found := getattr(motion, name)) is not None and found.changes]


def _rise(found: Course, sign: int) -> tuple[float, float]:
    """The span of the largest change one way, without the rests at either end."""
    values = sign * found.values
    top = int(np.argmax(values - np.minimum.accumulate(values)))
    bottom = values[: top + 1].min()
    slack = _ARRIVED_SHARE * (values[top] - bottom)
    first = int(np.flatnonzero(values[: top + 1] <= bottom + slack)[-1])
    last = first + int(np.argmax(values[first:] >= values[top] - slack))
    return float(found.time_s[first]), float(found.time_s[last])
