from dataclasses import fields

import numpy as np
import pytest

from dsast.events import Event
from dsast.tracklets import Tracklet


def tracklet_at(start, stop, azimuth_deg=0.0, **arrays):
    count = stop - start
    blank = {field.name: np.ones(count) for field in fields(Tracklet)}
    shaped = {
        "frames": np.arange(start, stop),
        "azimuth_deg": np.zeros(count) + azimuth_deg,
        "source_embedding": np.ones((count, 1)),
        "band_power": np.ones((count, 64)),
        "mask": np.ones((count, 5, 64)),
    }
    return Tracklet(**blank | shaped | arrays)


@pytest.fixture
def tracklet():
    return tracklet_at


@pytest.fixture
def event():
    """Of a voice, numbered from 0 to 2, or else of another sound."""

    def make(start, stop, azimuth_deg=0.0, voice=None, stream=0, **arrays):
        scores = np.eye(2)[int(voice is None)]
        embedding = np.zeros(3) if voice is None else np.eye(3)[voice]
        own = tracklet_at(start, stop, azimuth_deg, **arrays)
        is_speech = voice is not None
        return Event(stream, own, own, scores, scores, is_speech, False, scores, scores, embedding, embedding, None, 0)

    return make
