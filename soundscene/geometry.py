"""Time and angle conventions. Azimuth is 0 in front and positive to the left; x is front, y left, z up."""

import numpy as np
from numpy.typing import ArrayLike

FRAMES_PER_S = 10
SPEED_OF_SOUND_M_S = 343


def to_frames(seconds: ArrayLike) -> np.ndarray:
    """Index of the 100 ms frame that starts at each time."""
    return np.rint(np.asarray(seconds) * FRAMES_PER_S).astype(int)


def runs(frames: np.ndarray, max_step: int = 1) -> list[np.ndarray]:
    """Split increasing frame numbers wherever they step by more than `max_step`."""
    return np.split(frames, np.flatnonzero(np.diff(frames) > max_step) + 1) if len(frames) else []


def wrap_deg(angle_deg: ArrayLike) -> np.ndarray:
    """Bring angles, or differences of angles, into -180..180."""
    return (np.asarray(angle_deg) + 180) % 360 - 180


def fold_deg(azimuth_deg: ArrayLike) -> np.ndarray:
    """Mirror the back onto the front, as two channels hear it: -90..90."""
    wrapped = wrap_deg(azimuth_deg)
    return np.where(np.abs(wrapped) > 90, np.sign(wrapped) * 180 - wrapped, wrapped)


def unit_vectors(azimuth_deg: ArrayLike, elevation_deg: ArrayLike) -> np.ndarray:
    """Directions as (..., 3) vectors."""
    azimuth, elevation = np.broadcast_arrays(*(np.radians(np.asarray(deg)) for deg in (azimuth_deg, elevation_deg)))
    return np.stack([np.cos(azimuth) * np.cos(elevation), np.sin(azimuth) * np.cos(elevation), np.sin(elevation)], -1)


def to_polar(position_m: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Azimuth and elevation in degrees, and distance in metres, of (..., 3) positions."""
    x, y, z = np.moveaxis(position_m, -1, 0)
    ground_m = np.hypot(x, y)
    return np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, ground_m)), np.hypot(ground_m, z)
