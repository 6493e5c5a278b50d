"""Part the sources that share one path because they take turns in about one direction."""

import numpy as np

from dsast import echoes
from dsast.model import SAME_SOURCE_COSINE
from dsast.tracklets import Tracklet
from soundscene.audio import Audio

MIN_FRAMES = 2
CHUNK_FRAMES = 4
VOICE_MEMORY_FRAMES = 40
STEP_REACH = 3
JUDGED_FRAMES = 8
"""Echoes say nothing about a briefer part."""
OTHER_VOICE_COSINE = 0.2
CONTRAST_PER_COSINE = 0.8
"""The more alike two parts sound, the more clearly their echoes must show two places."""
MIN_STEP = 0.08
TURN_OFFSETS = np.array([0, -3, 3])
"""DSAST smooths a step, so the turn may lie beside it."""


def split_into_sources(audio: Audio, tracklet: Tracklet) -> list[Tracklet]:
    sources: list[np.ndarray] = []
    for voice in _voices(tracklet):
        for number, rows in enumerate(sources):
            if _are_one(audio, tracklet.only(rows), tracklet.only(voice)):
                sources[number] = np.union1d(rows, voice)
                break
        else:
            sources.append(voice)
    return [tracklet.only(rows) for rows in sources] if len(sources) > 1 else _split_at_step(audio, tracklet)


def _voices(tracklet: Tracklet) -> list[np.ndarray]:
    """The rows of each identity."""
    runs = np.split(np.arange(len(tracklet.frames)), np.flatnonzero(np.diff(tracklet.frames) > 1) + 1)
    voices: list[list[int]] = []
    for chunk in (chunk for run in runs for chunk in np.array_split(run, max(len(run) // CHUNK_FRAMES, 1))):
        similarity = [
            (tracklet.source_embedding[voice[-VOICE_MEMORY_FRAMES:]] @ tracklet.source_embedding[chunk].T).mean()
            for voice in voices
        ]
        if max(similarity, default=-1) < SAME_SOURCE_COSINE:
            voices.append(chunk.tolist())
        else:
            voices[np.argmax(similarity)] += chunk.tolist()
    # A chunk may straddle a change of turn, so each frame then chooses for itself.
    centres = np.array([tracklet.source_embedding[voice].mean(0) for voice in voices])
    nearest = (tracklet.source_embedding @ centres.T).argmax(1)
    each = (np.flatnonzero(nearest == voice) for voice in range(len(voices)))
    return [rows for rows in each if len(rows) >= MIN_FRAMES]


def _are_one(audio: Audio, earlier: Tracklet, later: Tracklet) -> bool:
    """A walker's identity drifts with the reverberation, so identity alone would often make two of them."""
    similarity = float(earlier.source_embedding.mean(0) @ later.source_embedding.mean(0))
    if similarity < OTHER_VOICE_COSINE or min(len(earlier.frames), len(later.frames)) < JUDGED_FRAMES:
        return False
    return echoes.contrast(audio, earlier, later) < CONTRAST_PER_COSINE * similarity


def _split_at_step(audio: Audio, tracklet: Tracklet) -> list[Tracklet]:
    """Like voices are still two when the distance steps just where the echoes change from one place to another."""
    count = len(tracklet.frames)
    turns = np.arange(JUDGED_FRAMES, count - JUDGED_FRAMES)
    if not len(turns):
        return [tracklet]
    traits = np.c_[tracklet.log_distance, tracklet.source_embedding].cumsum(0)
    gaps = traits[turns - 1] / turns[:, None] - (traits[-1] - traits[turns - 1]) / (count - turns)[:, None]
    likeliest = np.argmax(np.sqrt(turns * (count - turns)) * (abs(gaps[:, 0]) + np.linalg.norm(gaps[:, 1:], axis=1)))
    for turn in turns[np.clip(likeliest + TURN_OFFSETS, 0, len(turns) - 1)]:
        parts = [tracklet.only(np.arange(turn)), tracklet.only(np.arange(turn, count))]
        step = abs(tracklet.log_distance[turn + STEP_REACH - 1] - tracklet.log_distance[turn - STEP_REACH])
        if step > MIN_STEP and not _are_one(audio, *parts):
            return parts
    return [tracklet]
