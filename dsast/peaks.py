"""From the direction map to detections, and from detections to a path. Training and the tracker share these."""

import numpy as np

from dsast.srp import BIN_DEG
from soundscene.geometry import wrap_deg

PEAK_THRESHOLD = 0.25


def peak_azimuths_deg(direction_map: np.ndarray) -> np.ndarray:
    """For each (frame, bin), the centre of mass of the map around it."""
    shifts = np.arange(-2, 3)
    weights = np.stack([np.roll(direction_map, -shift, -1) for shift in shifts], -1) ** 2 + 1e-12
    return (np.arange(direction_map.shape[-1]) + weights @ shifts / weights.sum(-1)) * BIN_DEG - 180


def trajectory_through(frames: np.ndarray, azimuth_deg: np.ndarray, clock: np.ndarray) -> np.ndarray:
    """A smooth azimuth at every frame of `clock` through the detections, held before the first and after the last."""
    unwrapped = np.unwrap(azimuth_deg, period=360)
    smooth = np.convolve(np.pad(unwrapped, 2, "edge"), np.array([1, 2, 3, 2, 1]) / 9, "valid")
    return wrap_deg(np.interp(clock, frames, smooth))
