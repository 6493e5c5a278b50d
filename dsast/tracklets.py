"""What DSAST says along one trajectory, and the overlap-add that joins its windows."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Tracklet:
    """The arrays are (frame, ...)."""

    frames: np.ndarray
    activity: np.ndarray
    azimuth_deg: np.ndarray
    elevation_deg: np.ndarray
    log_distance: np.ndarray
    azimuth_spread_deg: np.ndarray
    log_distance_spread: np.ndarray
    drr_db: np.ndarray
    """The direct-to-reverberant ratio."""
    source_embedding: np.ndarray
    band_power: np.ndarray
    """The source's power in each of DSAST's bands, where full scale sums to 1."""
    mask: np.ndarray
    """The source's share of each (step, band)."""

    @cached_property
    def power(self) -> np.ndarray:
        return self.band_power.sum(1)

    @cached_property
    def share(self) -> np.ndarray:
        """The source's share of each band."""
        return self.mask.mean(1, dtype=np.float32)

    @classmethod
    def of_all(cls, parts: list[Tracklet]) -> Tracklet:
        """In order of time. Where parts share a frame, the first has it."""
        _, first = np.unique(np.concatenate([part.frames for part in parts]), return_index=True)
        return cls(**{name: np.concatenate([getattr(part, name) for part in parts])[first] for name in _ARRAYS})

    def only(self, keep: np.ndarray | slice) -> Tracklet:
        return Tracklet(**{name: getattr(self, name)[keep] for name in _ARRAYS})

    def between(self, start: int, stop: int) -> Tracklet:
        return self.only(slice(*np.searchsorted(self.frames, [start, stop])))


_ARRAYS = [field.name for field in fields(Tracklet)]


class OverlapAdd:
    """A running mean of windows at chosen frames, in which each window counts most at its middle."""

    def __init__(self, frames: np.ndarray) -> None:
        self.frames, self.weight = frames, np.zeros(len(frames), np.float32)
        self.means: dict[str, np.ndarray] = {}

    def add(self, start: int, window: dict[str, np.ndarray]) -> None:
        length = len(next(iter(window.values())))
        rows = slice(*np.searchsorted(self.frames, [start, start + length]))
        inside = self.frames[rows] - start
        taper = np.hanning(length + 2)[1:-1][inside].astype(np.float32)
        self.weight[rows] += taper
        for name, values in window.items():
            if name not in self.means:
                self.means[name] = np.zeros((len(self.frames), *values.shape[1:]), values.dtype)
            mean = self.means[name][rows]
            mean += ((values[inside] - mean).T * (taper / self.weight[rows])).T
