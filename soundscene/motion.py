"""Motion facts: what a track most likely did, given its noise."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from soundscene import thresholds
from soundscene.geometry import FRAMES_PER_S, fold_deg, to_frames, unit_vectors, wrap_deg
from soundscene.records import Scene, Track
from soundscene.uncertainty import AZIMUTH_SPREAD_DEG, LOG_DISTANCE_SPREAD, Belief

FRAME_S = 1 / FRAMES_PER_S
SURELY_STILL = 0.65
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


class Path:
    """A track's values as arrays, without wild frames. A course is None where the track has no such values."""

    def __init__(self, track: Track) -> None:
        self.track = track
        self.time_s = np.asarray(track.time_s)

    @cached_property
    def onsets(self) -> np.ndarray:
        """For each frame, whether an occurrence starts with it."""
        return np.diff(to_frames(self.time_s), prepend=-np.inf) > thresholds.EVENT_GAP_S * FRAMES_PER_S + 1

    @cached_property
    def azimuth_deg(self) -> np.ndarray | None:
        """Unwrapped, so that passing behind the recorder is no jump."""
        return self.azimuth_belief.likeliest() if self.azimuth_belief else self._measured_azimuth_deg

    @cached_property
    def log_distance(self) -> np.ndarray | None:
        """ln(metres), because both hearing and its errors go by ratios."""
        return self.distance_belief.likeliest() if self.distance_belief else self._measured_log_distance

    @cached_property
    def elevation_deg(self) -> np.ndarray | None:
        return None if self.track.elevation_deg is None else _despike(np.asarray(self.track.elevation_deg))

    @cached_property
    def level_db(self) -> np.ndarray | None:
        return None if self.track.level_db is None else np.asarray(self.track.level_db)

    @cached_property
    def azimuth_belief(self) -> Belief | None:
        """None for exact values, too."""
        values, noise = self._measured_azimuth_deg, self.track.azimuth_noise_deg
        changed = self.track.azimuth_change_probability
        return Belief.of(values, noise, AZIMUTH_SPREAD_DEG, changed) if noise and values is not None else None

    @cached_property
    def distance_belief(self) -> Belief | None:
        values, noise = self._measured_log_distance, self.track.distance_noise
        changed = self.track.distance_change_probability
        return Belief.of(values, noise, LOG_DISTANCE_SPREAD, changed) if noise and values is not None else None

    @cached_property
    def _measured_azimuth_deg(self) -> np.ndarray | None:
        if self.track.azimuth_deg is None:
            return None
        values = np.asarray(self.track.azimuth_deg)
        return _despike(np.unwrap(values, period=360) if np.ptp(values) > 180 else values)

    @cached_property
    def _measured_log_distance(self) -> np.ndarray | None:
        return None if self.track.distance_m is None else np.log(_despike(np.asarray(self.track.distance_m)))


@dataclass(frozen=True, eq=False)
class Motion:
    """A track, or some of its frames."""

    path: Path
    frames: np.ndarray

    @classmethod
    def of(cls, track: Track) -> Motion:
        return cls(Path(track), np.arange(len(track.time_s)))

    @property
    def track(self) -> Track:
        return self.path.track

    def between(self, start_s: float, end_s: float) -> Motion | None:
        """The frames that overlap a span of time, or None if the source is silent in it."""
        return self.within(np.array([[start_s, end_s]]))

    def within(self, spans_s: np.ndarray) -> Motion | None:
        """The same for (spans, 2), which are in order and apart."""
        slack = FRAME_S / 100
        starts, ends = spans_s[:, 0], np.maximum(spans_s[:, 1] - slack, spans_s[:, 0] + slack)
        inside = np.searchsorted(starts - FRAME_S + slack, self.time_s, "right") > np.searchsorted(
            ends, self.time_s, "right"
        )
        return Motion(self.path, self.frames[inside]) if inside.any() else None

    def part(self, from_share: float, to_share: float) -> Motion:
        """A stretch given as shares of the frames: (0, 0.5) is the first half. It has at least one frame."""
        count = len(self.frames)
        first = min(int(from_share * count), count - 1)
        return Motion(self.path, self.frames[first : max(int(np.ceil(to_share * count)), first + 1)])

    @cached_property
    def events(self) -> list[Motion]:
        """Its occurrences."""
        occurrence = np.cumsum(self.path.onsets)[self.frames]
        return [Motion(self.path, frames) for frames in np.split(self.frames, np.flatnonzero(np.diff(occurrence)) + 1)]

    @cached_property
    def time_s(self) -> np.ndarray:
        return self.path.time_s[self.frames]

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
        if self.path.azimuth_deg is None:
            return None
        return self._angle_course(self.path.azimuth_deg[self.frames], thresholds.AZIMUTH_FLOOR_DEG)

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
        if self.path.elevation_deg is None:
            return None
        # Height has no standard error of its own, and is no surer than azimuth.
        floor_deg = thresholds.ELEVATION_FLOOR_DEG + self.track.azimuth_noise_deg
        return self._angle_course(self.path.elevation_deg[self.frames], floor_deg)

    @cached_property
    def log_distance(self) -> Course | None:
        if self.path.log_distance is None:
            return None
        return self._course(
            self.path.log_distance[self.frames], thresholds.LOG_DISTANCE_FLOOR, self.path.distance_belief
        )

    @cached_property
    def level(self) -> Course | None:
        """Decibels in each third, since single frames of speech swing far more than any trend."""
        if self.path.level_db is None:
            return None
        thirds = [self.part(first / 3, (first + 1) / 3) for first in range(3)]
        levels = [_median(self.path.level_db[third.frames]) for third in thirds]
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
        return self._course(values, floor_deg, self.path.azimuth_belief)

    def _course(self, values: np.ndarray, floor: float, belief: Belief | None) -> Course:
        # A stretch holds only its share of a steady walk, so its floor shrinks with it, down to half.
        share = max(len(values) / len(self.path.time_s), 0.5)
        return Course(self.time_s, values, floor * share, sharp=not belief or belief.chances[0] >= SURELY_STILL)


def warnings_for(scene: Scene) -> list[str]:
    """The scene's own warnings, and one more if every source swung the same way at the same time."""
    if TURNED_TOGETHER not in scene.warnings and _turned_together(scene):
        return [*scene.warnings, TURNED_TOGETHER]
    return list(scene.warnings)


def _turned_together(scene: Scene) -> bool:
    lasting = [Motion.of(track) for track in scene.tracks if len(track.time_s) >= thresholds.STRAY_S * FRAMES_PER_S]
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
