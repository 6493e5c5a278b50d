"""From a source's reading to its Track: smoothed, with the uncertainty of its movement."""

import math

import numpy as np

from dsast.echoes import Steadiness, steadiness
from dsast.naming import Name
from dsast.tracklets import Tracklet
from dsast.windows import WINDOW_FRAMES
from soundscene import thresholds
from soundscene.audio import Audio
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
# Likenesses of echoes, set in simulation. Between each pair, stillness goes from unknown to sure.
STILL_ENOUGH_TO_SAY = (0.4, 0.6)
STILL_ENOUGH_TO_FLATTEN = (0.5, 0.8)
FLATTENED_SHARE = 0.3
DISPLACED_BELOW, AUDIBLE_ECHOES_ABOVE = 0.35, 0.45
MIN_RADIAL_HINT = 0.05
UNHEARD_STRIDE = 0.25
"""By so much of ln(distance) DSAST understates a walk that the echoes confirm, since most sources stand."""
FARTHEST_TRUSTED_M = 8
OUTDOOR_KINDS = ("vehicle", "aircraft", "thunderstorm", "fireworks", "church bells", "sea waves")
"""These sound in the open, where there is no room to read a distance from, and often several at once."""
SURE_LABEL = 0.5
"""A less sure label does not outweigh the echoes of a room."""
OUTDOOR_AZIMUTH_NOISE_DEG = 16.0
"""Real traffic blurs into one source near the centre, so only a wide sweep counts and none is called still."""


def _distance_noise(tracklet: Tracklet, clarity: float) -> float:
    per_spread = np.interp(clarity, (0, 1), (UNCLEAR_DISTANCE_NOISE_PER_SPREAD, DISTANCE_NOISE_PER_SPREAD))
    own = per_spread * tracklet.log_distance_spread.mean()
    between_windows = DISTANCE_NOISE_BETWEEN_WINDOWS * (tracklet.frames[-1] >= WINDOW_FRAMES)
    return math.hypot(own, DISTANCE_NOISE_FLOOR, between_windows)


def _checked_distance(
    tracklet: Tracklet, log_distance: np.ndarray, echoes: Steadiness, clarity: float, swept: bool
) -> tuple[np.ndarray, float]:
    """ln(distance) and its noise, once the echoes have had their say. `swept` says that the direction changed."""
    noise = _distance_noise(tracklet, clarity)
    if echoes.ends > DISPLACED_BELOW or echoes.at_once < AUDIBLE_ECHOES_ABOVE or swept:
        kept = np.interp(echoes.throughout, STILL_ENOUGH_TO_FLATTEN, (1, FLATTENED_SHARE))
        return log_distance.mean() + kept * (log_distance - log_distance.mean()), noise
    # It moved, and not sideways.
    hint = log_distance[-3:].mean() - log_distance[:3].mean()
    if abs(hint) > MIN_RADIAL_HINT * noise / DISTANCE_NOISE_FLOOR:
        progress = (tracklet.frames - tracklet.frames.mean()) / np.ptp(tracklet.frames)
        return log_distance + np.sign(hint) * UNHEARD_STRIDE * progress, noise
    return log_distance, max(noise, UNHEARD_STRIDE)


def to_track(number: int, audio: Audio, tracklet: Tracklet, name: Name, mixed: bool) -> Track:
    """`mixed` says that other sources sound during much of it."""
    nearness = np.arange(-3, 4)
    neighbours = np.clip(np.arange(len(tracklet.frames))[:, None] + nearness, 0, len(tracklet.frames) - 1)
    weights = np.exp(-0.5 * ((tracklet.frames[neighbours] - tracklet.frames[:, None]) / 1.5) ** 2)

    def smooth(values: np.ndarray) -> np.ndarray:
        return np.average(values[neighbours], axis=1, weights=weights)

    foa, echoes = audio.channels == 4, steadiness(audio, tracklet)
    doubted = name.confidence < SURE_LABEL and echoes.at_once > AUDIBLE_ECHOES_ABOVE
    outdoors = any(is_a(name.label, kind) for kind in OUTDOOR_KINDS) and not doubted
    lone_voice = is_a(name.label, "speech") and not mixed
    clarity = 1.0 if lone_voice else float(np.interp(echoes.throughout, STILL_ENOUGH_TO_SAY, (0, 1)))
    per_spread = np.interp(max(clarity, outdoors), (0, 1), (UNCLEAR_AZIMUTH_NOISE_PER_SPREAD, AZIMUTH_NOISE_PER_SPREAD))
    azimuth_noise_deg = float(per_spread * tracklet.azimuth_spread_deg.mean())
    unwrapped_deg = smooth(np.unwrap(tracklet.azimuth_deg, period=360))
    azimuth_deg, swept = wrap_deg(unwrapped_deg), np.ptp(unwrapped_deg) > thresholds.AZIMUTH_FLOOR_DEG
    log_distance, distance_noise = _checked_distance(tracklet, smooth(tracklet.log_distance), echoes, clarity, swept)
    distance_m = np.exp(log_distance)
    ranged = np.median(distance_m) <= FARTHEST_TRUSTED_M and not outdoors
    return Track(
        id=number,
        label=name.label,
        confidence=round(name.confidence, 3),
        other_labels=name.other_labels,
        time_s=(tracklet.frames / FRAMES_PER_S).tolist(),
        azimuth_deg=(azimuth_deg if foa else azimuth_deg.clip(-90, 90)).round(1).tolist(),
        elevation_deg=smooth(tracklet.elevation_deg).clip(-90, 90).round(1).tolist() if foa else None,
        distance_m=distance_m.round(2).tolist() if ranged else None,
        azimuth_noise_deg=round(max(azimuth_noise_deg, OUTDOOR_AZIMUTH_NOISE_DEG * outdoors), 1),
        distance_noise=round(distance_noise, 3),
        level_db=(10 * np.log10(tracklet.band_power.sum(1, dtype=float) + 1e-12)).round(1).tolist(),
    )
