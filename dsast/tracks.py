"""From a source's reading to its Track: smoothed, with the uncertainty of its movement."""

import math

import numpy as np

from dsast.naming import Name
from dsast.readings import Reading
from dsast.windows import WINDOW_FRAMES
from soundscene.geometry import FRAMES_PER_S, wrap_deg
from soundscene.records import Track
from soundscene.vocabulary import is_a

# Fitted so that two standard errors cover what 19 in 20 standing talkers seem to do in simulated rooms.
AZIMUTH_NOISE_PER_SPREAD = 2.0
DISTANCE_NOISE_PER_SPREAD = 0.5
DISTANCE_NOISE_FLOOR = 0.065
DISTANCE_NOISE_BETWEEN_WINDOWS = 0.1
# Other sounds, and any in a mixture, often move unheard. These are fitted to moving sources as well.
UNCLEAR_AZIMUTH_NOISE_PER_SPREAD = 3.0
UNCLEAR_DISTANCE_NOISE_PER_SPREAD = 3.3
FARTHEST_TRUSTED_M = 8
OUTDOOR_KINDS = ("vehicle", "aircraft", "thunderstorm", "fireworks", "church bells", "sea waves")
"""These sound in the open, where there is no room to read a distance from, and often several at once."""
OUTDOOR_AZIMUTH_NOISE_DEG = 16.0
"""Real traffic blurs into one source near the centre, so only a wide sweep counts and none is called still."""


def _distance_noise(reading: Reading, clear: bool) -> float:
    per_spread = DISTANCE_NOISE_PER_SPREAD if clear else UNCLEAR_DISTANCE_NOISE_PER_SPREAD
    own = per_spread * reading.log_distance_spread.mean()
    between_windows = DISTANCE_NOISE_BETWEEN_WINDOWS * (reading.frames[-1] >= WINDOW_FRAMES)
    return math.hypot(own, DISTANCE_NOISE_FLOOR, between_windows)


def to_track(number: int, reading: Reading, name: Name, foa: bool, mixed: bool) -> Track:
    """`mixed` says that other sources sound during much of it."""
    nearness = np.arange(-3, 4)
    neighbours = np.clip(np.arange(len(reading.frames))[:, None] + nearness, 0, len(reading.frames) - 1)
    weights = np.exp(-0.5 * ((reading.frames[neighbours] - reading.frames[:, None]) / 1.5) ** 2)

    def smooth(values: np.ndarray) -> np.ndarray:
        return np.average(values[neighbours], axis=1, weights=weights)

    azimuth_deg = wrap_deg(smooth(np.unwrap(reading.azimuth_deg, period=360)))
    distance_m = np.exp(smooth(reading.log_distance))
    outdoors = any(is_a(name.label, kind) for kind in OUTDOOR_KINDS)
    ranged = np.median(distance_m) <= FARTHEST_TRUSTED_M and not outdoors
    clear = is_a(name.label, "speech") and not mixed
    per_spread = AZIMUTH_NOISE_PER_SPREAD if clear or outdoors else UNCLEAR_AZIMUTH_NOISE_PER_SPREAD
    azimuth_noise_deg = per_spread * float(reading.azimuth_spread_deg.mean())
    return Track(
        id=number,
        label=name.label,
        confidence=round(name.confidence, 3),
        other_labels=name.other_labels,
        time_s=(reading.frames / FRAMES_PER_S).tolist(),
        azimuth_deg=(azimuth_deg if foa else azimuth_deg.clip(-90, 90)).round(1).tolist(),
        elevation_deg=smooth(reading.elevation_deg).clip(-90, 90).round(1).tolist() if foa else None,
        distance_m=distance_m.round(2).tolist() if ranged else None,
        azimuth_noise_deg=round(max(azimuth_noise_deg, OUTDOOR_AZIMUTH_NOISE_DEG * outdoors), 1),
        distance_noise=round(_distance_noise(reading, clear), 3),
        level_db=(10 * np.log10(reading.band_power.sum(1, dtype=float) + 1e-12)).round(1).tolist(),
    )
