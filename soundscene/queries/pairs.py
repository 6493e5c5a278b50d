"""The numbers that lie between two tracks."""

import numpy as np

from soundscene import thresholds
from soundscene.geometry import FRAMES_PER_S, to_frames, unit_vectors, wrap_deg
from soundscene.motion import Motion
from soundscene.queries.quantities import Measurement
from soundscene.queries.schema import Moment, PairQuantity, Unknowable
from soundscene.queries.traits import course


def shared_frames(a: Motion, b: Motion) -> tuple[np.ndarray, np.ndarray]:
    _, in_a, in_b = np.intersect1d(to_frames(a.time_s), to_frames(b.time_s), True, return_indices=True)
    return in_a, in_b


def read_pair(a: Motion, b: Motion, quantity: PairQuantity, moment: Moment) -> Measurement:
    if quantity in ("separation", "angle"):
        return _apart(a, b, quantity, moment)
    seconds = {
        "overlap": len(shared_frames(a, b)[0]) / FRAMES_PER_S,
        "silence": min(max(x.start_s - y.end_s, y.start_s - x.end_s, 0) for x in a.events for y in b.events),
        "lag": abs(a.start_s - b.start_s),
    }
    return Measurement(seconds[quantity], "s", thresholds.SAME_TIME_S)


def _apart(a: Motion, b: Motion, quantity: PairQuantity, moment: Moment) -> Measurement:
    in_a, in_b = shared_frames(a, b)
    if not len(in_a) and moment != "overall":
        raise Unknowable("they were not heard at the same time")

    def values(name: str) -> np.ndarray:
        """(2, frames). Sounds that never overlap are compared by their usual places."""
        one, other = course(a, name), course(b, name)
        return np.array([one.values[in_a], other.values[in_b]] if len(in_a) else [[one.typical], [other.typical]])

    def at_moment(gaps: np.ndarray) -> float:
        instants = {"start": 0, "middle": len(gaps) // 2, "end": -1}
        return float(gaps[instants[moment]] if moment in instants else np.median(gaps))

    azimuth = values("azimuth")
    if quantity == "angle":
        angle_deg = at_moment(np.abs(wrap_deg(azimuth[0] - azimuth[1])))
        return Measurement(angle_deg, "°", thresholds.AZIMUTH_FLOOR_DEG)
    distance_m = np.exp(values("log_distance"))
    one, other = (unit_vectors(azimuth[at], 0) * distance_m[at][:, None] for at in (0, 1))
    gap_m = at_moment(np.linalg.norm(one - other, axis=1))
    return Measurement(gap_m, "m", thresholds.SAME_SHARE * gap_m)


def gap_trend(a: Motion, b: Motion, quantity: PairQuantity) -> int:
    """1 if the separation or angle ends larger than it began, -1 if smaller, 0 if about the same."""
    before, after = (read_pair(a, b, quantity, moment) for moment in ("start", "end"))
    change = after.value - before.value
    if abs(change) <= max(before.alike, after.alike):
        return 0
    return int(np.sign(change))
