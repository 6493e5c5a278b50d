"""Motion facts: what a track did, once changes smaller than its noise are set aside."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from soundscene import thresholds
from soundscene.geometry import FRAMES_PER_S, fold_deg, to_frames, unit_vectors, wrap_deg
from soundscene.records import Scene, Track

FRAME_S = 1 / FRAMES_PER_S
TURNED_TOGETHER = "All sources turned together, so the recorder itself may have turned."


@dataclass(frozen=True)
class Course:
    """How one quantity of a track ran over time."""

    time_s: np.ndarray
    values: np.ndarray
    threshold: float
    """The least change that counts."""
    sharp: bool = True
    """Whether the absence of a change that counts may be read as "steady"."""

    @property
    def start(self) -> float:
        return float(self.values[0])

    @property
    def end(self) -> float:
        return float(self.values[-1])

    @cached_property
    def typical(self) -> float:
        return _median(self.values)

    @property
    def trend(self) -> int:
        """1 if it ended higher than it began, -1 if lower, 0 if neither counts."""
        net = self.end - self.start
        return int(np.sign(net)) if abs(net) > self.threshold else 0

    @cached_property
    def turn(self) -> int:
        """1 if it rose and then fell, -1 if it fell and then rose, else 0."""
        peak = self.values.max() - max(self.start, self.end)
        dip = min(self.start, self.end) - self.values.min()
        if max(peak, dip) <= self.threshold:
            return 0
        return 1 if peak > dip else -1

    @property
    def changes(self) -> bool:
        return bool(self.trend or self.turn)

    @property
    def extent(self) -> float:
        """From the lowest value to the highest, or 0 where that is only noise."""
        return float(np.ptp(self.values)) if self.changes else 0.0

    def extreme(self, sign: int) -> tuple[float, float]:
        """The time and value of the highest (1) or lowest (-1) point; the middle one where several tie."""
        signed = sign * self.values
        ties = np.flatnonzero(signed == signed.max())
        index = ties[len(ties) // 2]
        return float(self.time_s[index]), float(self.values[index])

    def ever_moves(self, sign: int) -> bool:
        """Whether it rose (1) or fell (-1) at some stage, whatever it did overall."""
        return self.trend == sign or self.turn != 0


@dataclass(frozen=True)
class Motion:
    """A track, or a stretch of it. A course is None where the track has no such values."""

    track: Track
    frames: slice

    @classmethod
    def of(cls, track: Track) -> Motion:
        return cls(track, slice(0, len(track.time_s)))

    def between(self, start_s: float, end_s: float) -> Motion | None:
        """The frames that overlap a span of time, or None if the source is silent in it."""
        slack = FRAME_S / 100
        first = int(np.searchsorted(self.time_s, start_s - FRAME_S + slack))
        last = int(np.searchsorted(self.time_s, max(end_s - slack, start_s + slack)))
        if first >= last:
            return None
        return Motion(self.track, slice(self.frames.start + first, self.frames.start + last))

    def part(self, from_share: float, to_share: float) -> Motion:
        """A stretch given as shares of the frames: (0, 0.5) is the first half. It has at least one frame."""
        count = len(self.time_s)
        first = min(int(from_share * count), count - 1)
        last = max(int(np.ceil(to_share * count)), first + 1)
        return Motion(self.track, slice(self.frames.start + first, self.frames.start + last))

    @cached_property
    def time_s(self) -> np.ndarray:
        return np.asarray(self.track.time_s[self.frames])

    @property
    def start_s(self) -> float:
        return float(self.time_s[0])

    @property
    def end_s(self) -> float:
        return round(float(self.time_s[-1]) + FRAME_S, 3)

    @property
    def heard_s(self) -> float:
        return len(self.time_s) / FRAMES_PER_S

    @property
    def stretches(self) -> int:
        """How many times it sounds, with a pause between each."""
        return 1 + int((np.diff(to_frames(self.time_s)) > thresholds.PAUSE_S * FRAMES_PER_S).sum())

    @cached_property
    def azimuth(self) -> Course | None:
        """Degrees, unwrapped, so that passing behind the recorder is no jump."""
        if self.track.azimuth_deg is None:
            return None
        values = np.asarray(self.track.azimuth_deg)
        if np.ptp(values) > 180:
            values = np.unwrap(values, period=360)
        return self._angle_course(_despike(values)[self.frames], thresholds.AZIMUTH_FLOOR_DEG)

    @cached_property
    def lateral(self) -> Course | None:
        """Degrees to the left. Behind the recorder a growing azimuth is a move to the right, so fold it."""
        if self.azimuth is None:
            return None
        return self._angle_course(fold_deg(self.azimuth.values), thresholds.AZIMUTH_FLOOR_DEG)

    @cached_property
    def off_centre(self) -> Course | None:
        """Degrees from straight ahead, on either side."""
        if self.azimuth is None:
            return None
        return self._angle_course(np.abs(wrap_deg(self.azimuth.values)), thresholds.AZIMUTH_FLOOR_DEG)

    @cached_property
    def elevation(self) -> Course | None:
        if self.track.elevation_deg is None:
            return None
        values = _despike(np.asarray(self.track.elevation_deg))[self.frames]
        return self._angle_course(values, thresholds.ELEVATION_FLOOR_DEG)

    @cached_property
    def log_distance(self) -> Course | None:
        """ln(metres), because both hearing and its errors go by ratios."""
        if self.track.distance_m is None:
            return None
        values = np.log(_despike(np.asarray(self.track.distance_m)))[self.frames]
        return self._course(
            values, thresholds.LOG_DISTANCE_FLOOR, self.track.distance_noise, thresholds.LOG_DISTANCE_HIDDEN
        )

    @cached_property
    def level(self) -> Course | None:
        """Decibels in each third, since single frames of speech swing far more than any trend."""
        if self.track.level_db is None:
            return None
        thirds = [self.part(first / 3, (first + 1) / 3) for first in range(3)]
        levels = [_median(np.asarray(self.track.level_db[third.frames])) for third in thirds]
        times = [_median(third.time_s) for third in thirds]
        return Course(np.asarray(times), np.asarray(levels), thresholds.LEVEL_FLOOR_DB)

    @property
    def distance_extent_m(self) -> float:
        """From the nearest point to the farthest, or 0 where that is only noise."""
        if self.log_distance is None or not self.log_distance.changes:
            return 0.0
        return float(np.ptp(np.exp(self.log_distance.values)))

    @cached_property
    def steps_m(self) -> np.ndarray | None:
        """The way covered in each sixth of the frames. Coarse steps keep jitter from adding up to a walk."""
        if self.azimuth is None or self.log_distance is None:
            return None
        marks = np.linspace(0, len(self.time_s) - 1, 7).round().astype(int)

        def at_marks(course: Course | None) -> np.ndarray:
            if course is None:
                return np.zeros(len(marks))
            return course.values[marks] if course.changes else np.full(len(marks), course.typical)

        directions = unit_vectors(at_marks(self.azimuth), at_marks(self.elevation))
        return np.linalg.norm(np.diff(directions * np.exp(at_marks(self.log_distance))[:, None], axis=0), axis=1)

    def _angle_course(self, values: np.ndarray, floor_deg: float) -> Course:
        return self._course(values, floor_deg, self.track.azimuth_noise_deg, thresholds.AZIMUTH_HIDDEN_DEG)

    def _course(self, values: np.ndarray, floor: float, noise: float, hidden: float) -> Course:
        # A stretch holds only its share of a steady walk, so its floor shrinks with it, down to half.
        share = max(len(values) / len(self.track.time_s), 0.5)
        margin = thresholds.NOISE_MULTIPLE * noise
        too_brief = noise > 0 and len(self.track.time_s) < thresholds.STILL_S * FRAMES_PER_S
        return Course(self.time_s, values, max(floor * share, margin), sharp=margin <= hidden and not too_brief)


def warnings_for(scene: Scene) -> list[str]:
    """The scene's own warnings, and one more if every source swung the same way at the same time."""
    if TURNED_TOGETHER not in scene.warnings and _turned_together(scene):
        return [*scene.warnings, TURNED_TOGETHER]
    return list(scene.warnings)


def _turned_together(scene: Scene) -> bool:
    lasting = [motion for motion in map(Motion.of, scene.tracks) if motion.heard_s >= thresholds.STRAY_S]
    if len(lasting) < 2:
        return False
    start_s, end_s = max(motion.start_s for motion in lasting), min(motion.end_s for motion in lasting)
    if start_s >= end_s:
        return False
    swings = []
    for motion in lasting:
        shared = motion.between(start_s, end_s)
        if shared is None or shared.azimuth is None or not shared.azimuth.trend:
            return False
        swings.append(shared.azimuth.end - shared.azimuth.start)
    return all(a * b > 0 and abs(a - b) <= thresholds.AZIMUTH_FLOOR_DEG for a, b in pairwise(swings))


def _median(values: np.ndarray) -> float:
    # Several times faster than np.median on arrays this small.
    ordered = np.sort(values)
    return float(ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2


def _despike(values: np.ndarray) -> np.ndarray:
    """Running median of three with Tukey's end rule: one wild frame goes, and a straight line is left as it is."""
    if len(values) < 4:
        return values
    before, here, after = values[:-2], values[1:-1], values[2:]
    inner = np.maximum(np.minimum(before, here), np.minimum(np.maximum(before, here), after))
    first = sorted([values[0], inner[0], 3 * inner[0] - 2 * inner[1]])[1]
    last = sorted([values[-1], inner[-1], 3 * inner[-1] - 2 * inner[-2]])[1]
    return np.concatenate([[first], inner, [last]])
