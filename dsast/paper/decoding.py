"""From multi-ACCDDOA outputs to tracks: DCASE's decoding in each frame, then linking over time."""

from collections.abc import Iterator, Sequence

import numpy as np

from dsast.linking import link
from dsast.srp import AZIMUTH_BINS, BIN_DEG
from soundscene.geometry import FRAMES_PER_S
from soundscene.records import Track

ACTIVE_ABOVE = 0.5
SAME_WITHIN_DEG = 15
NEAREST_M = 0.01


def decode_tracks(outputs: np.ndarray, labels: Sequence[str]) -> list[Track]:
    """`outputs` are (frame, label, track, 3), as the model gives them. Tracks are in order of their first sound."""
    found = [
        (label, *trajectory) for index, label in enumerate(labels) for trajectory in _trajectories(outputs[:, index])
    ]
    found.sort(key=lambda entry: entry[1][0])
    return [_track(number, *entry) for number, entry in enumerate(found)]


def _azimuth_deg(vectors: np.ndarray) -> np.ndarray:
    return np.degrees(np.arctan2(vectors[..., 1], vectors[..., 0]))


def _activity(vectors: np.ndarray) -> np.ndarray:
    return np.hypot(vectors[..., 0], vectors[..., 1])


def _detections(vectors: np.ndarray) -> np.ndarray:
    """One label's tracks in one frame to (source, 3). The loss teaches spare tracks to repeat a source."""
    active = vectors[_activity(vectors) > ACTIVE_ABOVE]
    active[:, 0] = np.abs(active[:, 0])  # Two channels cannot tell back from front.
    active = active[_azimuth_deg(active).argsort()]
    groups = np.split(active, np.flatnonzero(np.diff(_azimuth_deg(active)) >= SAME_WITHIN_DEG) + 1)
    return np.array([group.mean(0) for group in groups])


def _trajectories(outputs: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The frames and vectors of each source of one label. The model's own track order carries no identity."""
    sounding = np.flatnonzero((_activity(outputs) > ACTIVE_ABOVE).any(1))
    detections = {frame: _detections(outputs[frame]) for frame in sounding.tolist()}
    direction_map = np.zeros((len(outputs), AZIMUTH_BINS))
    for frame, vectors in detections.items():
        direction_map[frame, np.rint((_azimuth_deg(vectors) + 180) / BIN_DEG).astype(int)] = 1
    for trajectory in link(direction_map):
        nearest = [
            detections[frame][np.abs(_azimuth_deg(detections[frame]) - azimuth_deg).argmin()]
            for frame, azimuth_deg in zip(trajectory.frames, trajectory.azimuth_deg, strict=True)
        ]
        yield np.array(trajectory.frames), np.array(nearest, float)


def _noise(frames: np.ndarray, values: np.ndarray) -> float:
    """The standard error of a change, from the scatter about a parabola. The model gives no uncertainty of its own."""
    if len(frames) < 4:
        return float(np.ptp(values))
    return float(2**0.5 * np.std(values - np.polynomial.Polynomial.fit(frames, values, 2)(frames), ddof=3))


def _track(number: int, label: str, frames: np.ndarray, vectors: np.ndarray) -> Track:
    azimuth_deg, distance_m = _azimuth_deg(vectors), vectors[:, 2].clip(NEAREST_M)
    return Track(
        id=number,
        label=label,
        confidence=round(float(_activity(vectors).clip(max=1).mean()), 3),
        time_s=(frames / FRAMES_PER_S).tolist(),
        azimuth_deg=azimuth_deg.round(1).tolist(),
        distance_m=distance_m.round(2).tolist(),
        azimuth_noise_deg=round(_noise(frames, azimuth_deg), 1),
        distance_noise=round(_noise(frames, np.log(distance_m)), 3),
    )
