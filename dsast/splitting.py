"""Part the sources that share one path because they take turns in about one direction."""

import numpy as np

from dsast import echoes
from dsast.model import SAME_SOURCE_COSINE
from dsast.tracklets import Reading
from soundscene.audio import Audio

LEAST_FRAMES = 2
CHUNK_FRAMES = 4
VOICE_MEMORY_FRAMES = 40
STEP_REACH = 3
JUDGED_FRAMES = 8
"""Echoes say nothing about a briefer part."""
OTHER_VOICE_COSINE = 0.2
CONTRAST_PER_COSINE = 0.8
"""The more alike two parts sound, the more clearly their echoes must show two places."""
LEAST_STEP = 0.08
TURN_OFFSETS = np.array([0, -3, 3])
"""DSAST smooths a step, so the turn may lie beside it."""


def split_into_sources(audio: Audio, reading: Reading) -> list[Reading]:
    sources: list[np.ndarray] = []
    for voice in _voices(reading):
        for number, rows in enumerate(sources):
            if _are_one(audio, reading.only(rows), reading.only(voice)):
                sources[number] = np.union1d(rows, voice)
                break
        else:
            sources.append(voice)
    return [reading.only(rows) for rows in sources] if len(sources) > 1 else _split_at_step(audio, reading)


def _voices(reading: Reading) -> list[np.ndarray]:
    """The rows of each identity."""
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
    # A chunk may straddle a change of turn, so each frame then chooses for itself.
    centres = np.array([reading.identity[voice].mean(0) for voice in voices])
    nearest = (reading.identity @ centres.T).argmax(1)
    each = (np.flatnonzero(nearest == voice) for voice in range(len(voices)))
    return [rows for rows in each if len(rows) >= LEAST_FRAMES]


def _are_one(audio: Audio, earlier: Reading, later: Reading) -> bool:
    """A walker's identity drifts with the reverberation, so identity alone would often make two of them."""
    likeness = float(earlier.identity.mean(0) @ later.identity.mean(0))
    if likeness < OTHER_VOICE_COSINE or min(len(earlier.frames), len(later.frames)) < JUDGED_FRAMES:
        return False
    return echoes.contrast(audio, earlier, later) < CONTRAST_PER_COSINE * likeness


def _split_at_step(audio: Audio, reading: Reading) -> list[Reading]:
    """Like voices are still two when the distance steps just where the echoes change from one place to another."""
    count = len(reading.frames)
    turns = np.arange(JUDGED_FRAMES, count - JUDGED_FRAMES)
    if not len(turns):
        return [reading]
    traits = np.c_[reading.log_distance, reading.identity].cumsum(0)
    gaps = traits[turns - 1] / turns[:, None] - (traits[-1] - traits[turns - 1]) / (count - turns)[:, None]
    likeliest = np.argmax(np.sqrt(turns * (count - turns)) * (abs(gaps[:, 0]) + np.linalg.norm(gaps[:, 1:], axis=1)))
    for turn in turns[np.clip(likeliest + TURN_OFFSETS, 0, len(turns) - 1)]:
        parts = [reading.only(np.arange(turn)), reading.only(np.arange(turn, count))]
        step = abs(reading.log_distance[turn + STEP_REACH - 1] - reading.log_distance[turn - STEP_REACH])
        if step > LEAST_STEP and not _are_one(audio, *parts):
            return parts
    return [reading]
