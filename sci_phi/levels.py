"""Loudness and clarity, measured in one way for the truth and for what is heard."""

from functools import cache

import numpy as np
from scipy import fft

from soundscene.audio import FRAME_SAMPLES, SAMPLE_RATE

CLARITY_BAND_HZ = (354, 2828)
"""The octaves of 500 Hz to 2 kHz."""
EARLY_S = 0.05


def pressure(samples: np.ndarray) -> np.ndarray:
    """The channels (first axis) whose mean power is the level: W alone in FOA."""
    return samples[:1] if len(samples) == 4 else samples


@cache
def a_weighting(size: int) -> np.ndarray:
    """The power gain of IEC 61672's A curve in each bin of an FFT."""
    squared = fft.rfftfreq(size, 1 / SAMPLE_RATE) ** 2
    poles = (squared + 20.6**2) ** 2 * (squared + 107.7**2) * (squared + 737.9**2) * (squared + 12194.0**2) ** 2
    return (10**0.2 * 12194.0**4 * squared**4 / poles).astype(np.float32)


def decibels(power: float) -> float:
    return float(10 * np.log10(power + 1e-20))


def loudness_db(samples: np.ndarray, frames: np.ndarray | slice = slice(None)) -> float:
    """A-weighted mean square of (channel, sample) in these frames, where a full-scale square wave has about 0 dB."""
    length = samples.shape[1]
    weighted = fft.irfft(fft.rfft(pressure(samples)) * np.sqrt(a_weighting(length)), length)
    return decibels(np.square(weighted).reshape(len(weighted), -1, FRAME_SAMPLES)[:, frames].mean())


def c50_db(response: np.ndarray) -> float:
    """Of an impulse response (channel, sample) whose direct sound is in its first milliseconds."""
    split = int(np.abs(response[:, : SAMPLE_RATE // 100]).max(0).argmax() + EARLY_S * SAMPLE_RATE)
    frequencies_hz = fft.rfftfreq(response.shape[1], 1 / SAMPLE_RATE)
    band = (frequencies_hz > CLARITY_BAND_HZ[0]) & (frequencies_hz < CLARITY_BAND_HZ[1])
    early, late = (
        np.square(np.abs(fft.rfft(part, response.shape[1])[:, band])).sum()
        for part in np.split(pressure(response), [split], axis=1)
    )
    return decibels(early) - decibels(late)
