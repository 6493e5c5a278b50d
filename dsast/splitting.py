"""Part the sources that share one path because they take turns in about one direction."""

import numpy as np

from dsast.model import SAME_SOURCE_COSINE
from dsast.readings import Reading
from soundscene.geometry import FRAMES_PER_S

LEAST_FRAMES = 2
CHUNK_FRAMES = 4
VOICE_MEMORY_FRAMES = 40
LEAP_REACH = 3
LEAP = 0.55
"""A change of ln(distance) over the root of the seconds that it took."""
WAVERING_COSINE = 0.75


def split_into_sources(reading: Reading) -> list[Reading]:
    runs = np.split(np.arange(len(reading.frames)), np.flatnonzero(np.diff(reading.frames) > 1) + 1)
    voices: list[list[int]] = []
    for chunk in (chunk for run in runs for chunk in np.array_split(run, max(len(run) // CHUNK_FRAMES, 1))):
        likeness = [
            (reading.identity[voice[-VOICE_MEMORY_FRAMES:]] @ reading.identity[chunk].T).mean() for voice in voices
        ]
        if max(likeness, default=-1) < SAME_SOURCE_COSINE:
            voices.append(chunk.tolist())
        else:
            voices[np.argmax(likeness)] += chunk.tolist()
    if len(voices) == 1:
        return _split_at_leap(reading)
    # A chunk may straddle a change of turn, so each frame then chooses for itself.
    centres = np.array([reading.identity[voice].mean(0) for voice in voices])
    nearest = (reading.identity @ centres.T).argmax(1)
    return [reading.only(nearest == voice) for voice in range(len(voices)) if (nearest == voice).sum() >= LEAST_FRAMES]


def _split_at_leap(reading: Reading) -> list[Reading]:
    """Like voices are still two when the distance leaps, faster than anyone walks, just where the identity wavers."""
    turns = np.arange(2 * LEAP_REACH, len(reading.frames) - 2 * LEAP_REACH)
    if not len(turns):
        return [reading]
    before, after = turns - LEAP_REACH, turns + LEAP_REACH - 1
    seconds = (reading.frames[after] - reading.frames[before]) / FRAMES_PER_S
    leaps = np.abs(reading.log_distance[after] - reading.log_distance[before]) / np.sqrt(seconds)
    earlier = np.arange(len(reading.frames)) < turns[leaps.argmax()]
    likeness = reading.identity[earlier].mean(0) @ reading.identity[~earlier].mean(0)
    if leaps.max() > LEAP and likeness < WAVERING_COSINE:
        return [reading.only(earlier), reading.only(~earlier)]
    return [reading]
