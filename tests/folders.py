"""Folders of recordings, and a stand-in for the trained models."""

import zlib

import numpy as np
import soundfile

from tests.tracks import bouts, scene


def recordings(folder, *names):
    """A second of noise in each, which its name decides."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        soundfile.write(folder / name, np.random.default_rng(zlib.crc32(name.encode())).normal(0, 0.1, 8000), 8000)
    return folder


def stand_in(monkeypatch):
    """Hears a minute with two barks, a knock and each label that is asked for. Gives the labels of each call."""
    calls = []

    def listen(audio, *, labels, **_):
        calls.append(list(labels))
        asked = (bouts(label, (50, 51)) for label in labels)
        heard = scene(bouts("dog", (1, 2), (40, 41), azimuth=60), bouts("knock", (20, 21)), *asked, duration_s=60)
        return heard.model_copy(update={"listened_for": [*heard.listened_for, *labels]})

    monkeypatch.setattr("earwitness.listen", listen)
    return calls
