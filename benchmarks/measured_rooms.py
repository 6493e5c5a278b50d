"""Impulse responses that were measured in real rooms.

Their CSV has the columns path, room, layout, azimuth_deg, elevation_deg and distance_m.
"""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

import numpy as np
import soundfile
import soxr
from scipy import signal

from soundscene.io.files import open_text
from soundscene.io.manifests import manifest_rows
from soundscene.simulator import dsp


def read_rooms(index: Path, layouts: Collection[str], rate: int) -> list[list[dict]]:
    """For each room and layout its rows, with `response` (channel, sample) added."""
    rooms = defaultdict(list)
    with open_text(index) as text:
        rows = [row for _, row in manifest_rows(text, ("path", "room", "layout"))]
    for row in rows:
        if row["layout"] in layouts:
            response, own_rate = soundfile.read(index.parent / row["path"])
            rooms[row["room"], row["layout"]].append(row | {"response": soxr.resample(response, own_rate, rate).T})
    return list(rooms.values())


def low_noise(channels: int, samples: int, rng: np.random.Generator) -> np.ndarray:
    """Of unit power. In FOA it has the levels of a diffuse field."""
    noise = signal.lfilter([1], [1, -0.95], rng.standard_normal((channels, samples)))
    noise[0] *= 3**0.5 if channels == 4 else 1
    return noise / dsp.rms(noise)


def played(sound: np.ndarray, place: dict, active: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Within 7.5 dB of unit power while it sounds."""
    stem = signal.fftconvolve(sound[None], place["response"], axes=1)[:, : len(sound)]
    return stem / dsp.rms(stem) * max(active.mean(), 0.1) ** 0.5 * dsp.from_db(rng.uniform(-7.5, 7.5))


def turned(foa: np.ndarray, left_deg: float) -> np.ndarray:
    w, y, z, x = foa
    plane = (x + 1j * y) * np.exp(1j * np.radians(left_deg))
    return np.stack([w, plane.imag, z, plane.real]).astype(np.float32)
