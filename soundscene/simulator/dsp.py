"""Signal helpers that the simulator's stages share."""

from functools import cache

import numpy as np
from scipy import fft

from soundscene.audio import SAMPLE_RATE

HOP = 256
BLOCK = 2 * HOP
BLOCK_FREQUENCIES_HZ = fft.rfftfreq(BLOCK, 1 / SAMPLE_RATE)
HANN = np.hanning(BLOCK + 1)[:-1].astype(np.float32)


def from_db(level_db: np.ndarray | float) -> np.ndarray:
    return np.asarray(10 ** (np.asarray(level_db) / 20), dtype=np.float32)


def rms(signal: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(signal)) + 1e-20))


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


@cache
def _octaves_hz(count: int) -> np.ndarray:
    return np.geomspace(62, 8000, count)


def over_octaves(values: np.ndarray, frequencies_hz: np.ndarray) -> np.ndarray:
    """A curve through values that are evenly spread in octaves from 62 Hz to 8 kHz."""
    return np.interp(frequencies_hz, _octaves_hz(len(values)), values).astype(np.float32)


def blocks(signal: np.ndarray, window: np.ndarray) -> np.ndarray:
    """Half-overlapping windowed blocks (..., block, BLOCK); block n is centred on sample n * HOP."""
    padded = np.zeros((*signal.shape[:-1], HOP + signal.shape[-1] + BLOCK), signal.dtype)
    padded[..., HOP:-BLOCK] = signal
    return np.lib.stride_tricks.sliding_window_view(padded, BLOCK, axis=-1)[..., ::HOP, :] * window


def overlap_add(pieces: np.ndarray, samples: int) -> np.ndarray:
    """Undo `blocks`. A piece may have grown, through filtering, to any length."""
    *lead, count, length = pieces.shape
    spans = -(-length // HOP)
    total = np.zeros((*lead, count + spans, HOP), np.float32)
    for span in range(spans):
        part = pieces[..., span * HOP : (span + 1) * HOP]
        total[..., span : span + count, : part.shape[-1]] += part
    return total.reshape(*lead, -1)[..., HOP : HOP + samples]


def analyse(signal: np.ndarray) -> np.ndarray:
    return fft.rfft(blocks(signal, np.sqrt(HANN)))


def synthesise(spectra: np.ndarray, samples: int) -> np.ndarray:
    return overlap_add(fft.irfft(spectra) * np.sqrt(HANN), samples)


def white_spectra(rng: np.random.Generator, channels: int, samples: int) -> np.ndarray:
    """Spectra that `synthesise` turns into white noise of unit power."""
    shape = (channels, samples // HOP + 2, 2 * len(BLOCK_FREQUENCIES_HZ))
    return rng.standard_normal(shape, dtype=np.float32).view(np.complex64) * (BLOCK / 2) ** 0.5
