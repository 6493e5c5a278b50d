"""Noise for recordings that have none, such as a studio's panned mix."""

import math

import numpy as np

from soundscene.audio import FRAME_SAMPLES, Audio, LazySamples
from soundscene.geometry import FRAMES_PER_S

HISS_DB = -45
HISS_FRAMES = 30 * FRAMES_PER_S
"""The hiss repeats after this, which is longer than a window."""


def with_hiss(audio: Audio) -> Audio:
    """DSAST has never met channels without noise of their own, and misses sources in them."""
    shape = (audio.channels, audio.frames * FRAME_SAMPLES)
    rms = math.sqrt(sum(np.square(span, dtype=float).sum() for span in audio.spans()) / math.prod(shape))
    hiss = np.random.default_rng(0).standard_normal((audio.channels, HISS_FRAMES * FRAME_SAMPLES), np.float32)
    hiss *= rms * 10 ** (HISS_DB / 20)

    def read(start: int, stop: int) -> np.ndarray:
        own = hiss[:, np.arange(start, stop) % hiss.shape[1]]
        return audio.span(start // FRAME_SAMPLES, stop // FRAME_SAMPLES) + own

    return Audio(LazySamples(shape, read), audio.layout, audio.warnings)
