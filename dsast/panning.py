"""Tell sound that was panned in a studio from sound that was recorded in a place."""

import math

import numpy as np
import torch

from audionn.mel import power, stft
from dsast.features import FFT_SIZE
from soundscene.audio import FRAME_SAMPLES, SAMPLE_RATE, Audio, LazySamples
from soundscene.geometry import FRAMES_PER_S

WARNING = "The sounds seem panned in a studio, with no room around them, so there are no distances."
JUDGED_FRAMES = 30 * FRAMES_PER_S
LOWEST_HZ = 1200
"""Below this, a real pair's channels are alike too."""
PURE_SHARE = 0.08
HISS_DB = -45
HISS_FRAMES = 30 * FRAMES_PER_S
"""The hiss repeats after this, which is longer than a window."""


def is_panned(audio: Audio) -> bool:
    """In a room, hardly any loud cell has two channels that are exact multiples of each other."""
    start = max(audio.frames - JUDGED_FRAMES, 0) // 2
    middle = torch.from_numpy(audio.span(start, start + JUDGED_FRAMES) / audio.swing.max())
    left, right = stft(middle, FFT_SIZE, FFT_SIZE // 2)[..., LOWEST_HZ * FFT_SIZE // SAMPLE_RATE :]
    products = torch.stack([power(left), power(right), (left * right.conj()).real])
    left_power, right_power, cross = torch.nn.functional.avg_pool2d(products, 5)
    level = left_power + right_power
    purity = torch.hypot(left_power - right_power, 2 * cross) / level
    return bool((purity[level > level.quantile(0.7)] > 0.998).float().mean() > PURE_SHARE)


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
