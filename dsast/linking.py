"""Link the direction map's peaks, frame by frame, into trajectories."""

from dataclasses import dataclass, field
from itertools import accumulate

import numpy as np
import torch

from dsast.peaks import PEAK_THRESHOLD, peak_azimuths_deg
from soundscene.geometry import wrap_deg

STEP_DEG = 14
"""How far a peak may lie from where a trajectory was heading, plus DRIFT_DEG for each frame since it was seen."""
DRIFT_DEG = 2.5
LOST_AFTER_FRAMES = 4
LONGEST_PAUSE_FRAMES = 40
WIDEST_JUMP_DEG = 60
MIN_PACE_DEG = 0.5
HIDDEN_SPEED_UP = 3
"""A straight walk sweeps fastest in its middle."""
MIN_STRENGTH = 0.5
"""Peak heights must add up to this: one clear frame, as of a single step, or two doubtful ones."""


@dataclass
class Trajectory:
    """Detections that may be one source."""

    frames: list[int] = field(default_factory=list)
    azimuth_deg: list[float] = field(default_factory=list)
    strength: float = 0

    def heading_deg(self, frame: int) -> float:
        """Where the trajectory would be at a later frame, had it kept its recent pace for up to a second."""
        middle, mean_deg, pace = self._line(slice(-12, None))
        return mean_deg + pace * (min(frame, self.frames[-1] + 10) - middle)

    def pace(self, part: slice) -> float:
        """Degrees a frame, shrunk toward none where there are few frames."""
        return self._line(part)[2]

    def _line(self, part: slice) -> tuple[float, float, float]:
        """The mean frame, the mean azimuth and the pace. For a dozen values, numpy is several times slower."""
        frames = self.frames[part]
        unwrapped = list(accumulate(self.azimuth_deg[part], lambda last, new: last + (new - last + 180) % 360 - 180))
        middle = sum(frames) / len(frames)
        rise = sum((frame - middle) * value for frame, value in zip(frames, unwrapped, strict=True))
        return middle, sum(unwrapped) / len(frames), rise / (sum((frame - middle) ** 2 for frame in frames) + 8)


def link(direction_map: np.ndarray) -> list[Trajectory]:
    """Through a (frame, azimuth bin) map. They bridge pauses freely: association decides what is one source."""
    return _bridge_pauses(
        [trajectory for trajectory in _unbroken_trajectories(direction_map) if trajectory.strength >= MIN_STRENGTH]
    )


def trajectory_near(direction_map: np.ndarray, azimuth_deg: np.ndarray) -> Trajectory:
    """Each frame's highest peak within a step of a known course, or that course where there is none."""
    peaks_deg, clock = _peaks_deg(direction_map), np.arange(len(azimuth_deg))
    heights = direction_map * (np.abs(wrap_deg(peaks_deg - azimuth_deg[:, None])) <= STEP_DEG)
    nearest_deg = np.where(heights.max(1) > PEAK_THRESHOLD, peaks_deg[clock, heights.argmax(1)], azimuth_deg)
    return Trajectory(clock.tolist(), nearest_deg.tolist())


def _peaks_deg(direction_map: np.ndarray) -> np.ndarray:
    return peak_azimuths_deg(torch.from_numpy(direction_map)).numpy()


def _unbroken_trajectories(direction_map: np.ndarray) -> list[Trajectory]:
    neighbours = np.max([np.roll(direction_map, shift, 1) for shift in (-2, -1, 1, 2)], axis=0)
    is_peak = (direction_map >= neighbours) & (direction_map > PEAK_THRESHOLD)
    peaks_deg = np.concatenate([_peaks_deg(part) for part in np.array_split(direction_map, len(is_peak) // 1000 + 1)])
    trajectories: list[Trajectory] = []
    live: list[Trajectory] = []
    for frame in np.flatnonzero(is_peak.any(1)).tolist():
        azimuths_deg, heights = peaks_deg[frame, is_peak[frame]], direction_map[frame, is_peak[frame]]
        live = [trajectory for trajectory in live if frame - trajectory.frames[-1] <= LOST_AFTER_FRAMES]
        misses = [
            (miss_deg + DRIFT_DEG * (frame - trajectory.frames[-1]) - min(trajectory.strength, 5), number, peak)
            for number, trajectory in enumerate(live)
            for peak, miss_deg in enumerate(np.abs(wrap_deg(azimuths_deg - trajectory.heading_deg(frame))))
            if miss_deg <= STEP_DEG + DRIFT_DEG * (frame - trajectory.frames[-1])
        ]
        taker = _cheapest_pairs(misses)
        for peak, (azimuth_deg, height) in enumerate(zip(azimuths_deg, heights, strict=True)):
            if peak in taker:
                trajectory = live[taker[peak]]
            else:
                trajectories.append(trajectory := Trajectory())
                live.append(trajectory)
            trajectory.frames.append(frame)
            trajectory.azimuth_deg.append(float(azimuth_deg))
            trajectory.strength += float(height)
    return trajectories


def _bridge_pauses(trajectories: list[Trajectory]) -> list[Trajectory]:
    """`trajectories` are in order of their first frames."""
    starts = np.array([trajectory.frames[0] for trajectory in trajectories])
    bridges = []
    for earlier, trajectory in enumerate(trajectories):
        end = trajectory.frames[-1]
        for later in range(*np.searchsorted(starts, [end + 1, end + LONGEST_PAUSE_FRAMES])):
            pause = starts[later] - end
            ends_deg = np.array([trajectory.heading_deg(int(starts[later])), trajectory.heading_deg(end)])
            jump_deg = np.abs(wrap_deg(trajectories[later].azimuth_deg[0] - ends_deg)).min()
            if jump_deg <= min(2 * STEP_DEG + DRIFT_DEG * pause, WIDEST_JUMP_DEG):
                bridges.append((jump_deg + pause, earlier, later))
            elif _passes_behind(trajectory, trajectories[later], trajectories):
                bridges.append((jump_deg + pause + WIDEST_JUMP_DEG, earlier, later))
    before = _cheapest_pairs(bridges)
    whole: dict[int, Trajectory] = {}
    for number, trajectory in enumerate(trajectories):
        head = whole.pop(before[number]) if number in before else Trajectory()
        whole[number] = Trajectory(
            head.frames + trajectory.frames,
            head.azimuth_deg + trajectory.azimuth_deg,
            head.strength + trajectory.strength,
        )
    return list(whole.values())


def _passes_behind(earlier: Trajectory, later: Trajectory, trajectories: list[Trajectory]) -> bool:
    """Whether one source may have kept moving unheard while another, which it crossed, drowned it."""
    first, last, from_deg = earlier.frames[-1], later.frames[0], earlier.azimuth_deg[-1]
    swing_deg = float(wrap_deg(later.azimuth_deg[0] - from_deg))
    paces = np.sign(swing_deg) * np.array([earlier.pace(slice(-20, None)), later.pace(slice(20))])
    if paces.min() < MIN_PACE_DEG or abs(swing_deg) > HIDDEN_SPEED_UP * paces.max() * (last - first):
        return False
    return any(
        first < frame < last and 0 < wrap_deg(azimuth_deg - from_deg) / swing_deg < 1
        for trajectory in trajectories
        if trajectory.frames[0] < last and trajectory.frames[-1] > first
        for frame, azimuth_deg in zip(trajectory.frames, trajectory.azimuth_deg, strict=True)
    )


def _cheapest_pairs(options: list[tuple[float, int, int]]) -> dict[int, int]:
    """From (cost, left, right), the left that each right gets when the cheapest choose first."""
    pairs: dict[int, int] = {}
    taken = set()
    for _, left, right in sorted(options):
        if right not in pairs and left not in taken:
            pairs[right] = left
            taken.add(left)
    return pairs
