"""The room's echoes as a fingerprint of a source's place.

Reflections make the arrival vector ripple over frequency. The ripple is the same whatever is said, survives a turn of
the head, and is another one half a wavelength away. So it tells standing from walking where distance cues are too weak.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional as F

from audionn.mel import mel_edges_hz, peak_normalised, stft
from dsast.features import BANDS
from dsast.srp import arrival_products
from dsast.tracklets import Tracklet
from soundscene.audio import FRAME_SAMPLES, SAMPLE_RATE, Audio

FFT_SIZE = 4096
BINS = slice(150 * FFT_SIZE // SAMPLE_RATE, 1200 * FFT_SIZE // SAMPLE_RATE)
"""Higher up, the sway of somebody who stands would change the ripple."""
RIPPLE_BINS = 41
CHUNK_FRAMES = 4
PIECE_CHUNKS = 5
MAX_PIECES = 8
_BAND_OF_BIN = np.searchsorted(mel_edges_hz(BANDS)[1:-1], np.fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE)[BINS])


class Fingerprint(NamedTuple):
    ripple: np.ndarray
    """(axis, bin)"""
    trust: np.ndarray
    """(bin,): low between the harmonics of a voice."""

    @classmethod
    def of(cls, chunks: np.ndarray) -> Fingerprint:
        sums = torch.from_numpy(chunks.sum(0, dtype=np.float32))
        arrival = sums[1:] / (sums[:1] + 1e-9)
        ripple = arrival - _smoothed(arrival, RIPPLE_BINS)
        return cls(ripple.numpy(), trust_of(sums[:1] + 1e-9, 3 * RIPPLE_BINS)[0].numpy())

    def similarity(self, other: Fingerprint) -> float:
        """Near 1 for one place, near 0 for two, and also near 0 where noise drowns the source."""
        weight = np.minimum(self.trust, other.trust)
        pairs = (self, other), (self, self), (other, other)
        shared, own, theirs = (np.vdot(a.ripple * weight, b.ripple) for a, b in pairs)
        return float(shared / (np.sqrt(own * theirs) + 1e-12))


@dataclass(frozen=True)
class Echoes:
    """Of one event."""

    chunks: np.ndarray
    """(chunk, weight and weighted arrival vector, bin), which add up over time."""

    @classmethod
    def of(cls, audio: Audio, tracklet: Tracklet) -> Echoes:
        samples = torch.from_numpy(audio.span(tracklet.frames[0], tracklet.frames[-1] + 1))
        products = arrival_products(stft(peak_normalised(samples), FFT_SIZE, FRAME_SAMPLES)[..., BINS])
        weighted = weighted_arrivals(products, torch.from_numpy(tracklet.share[:, _BAND_OF_BIN])).numpy()
        chunks = np.add.reduceat(weighted, np.arange(0, len(tracklet.frames), CHUNK_FRAMES), 1)
        return cls(chunks.swapaxes(0, 1).astype(np.float16))

    @cached_property
    def first(self) -> Fingerprint:
        return Fingerprint.of(self.chunks[:PIECE_CHUNKS])

    @cached_property
    def last(self) -> Fingerprint:
        return Fingerprint.of(self.chunks[-PIECE_CHUNKS:])


class Steadiness(NamedTuple):
    """Similarities of fingerprints within one source."""

    ends: float = 0
    """Of its first and last piece."""
    throughout: float = 0
    """Of its first piece and the least like one."""
    halves: float = 0
    at_once: float = 0
    """Of chunks that are interleaved. Where even this is low, the echoes are too faint to say anything."""


def steadiness(events: Sequence[Echoes]) -> Steadiness:
    chunks = np.concatenate([echoes.chunks for echoes in events])
    if len(chunks) < 3:
        return Steadiness()
    first, *later = map(Fingerprint.of, np.array_split(chunks, np.clip(len(chunks) // PIECE_CHUNKS, 3, MAX_PIECES)))
    before, after = map(Fingerprint.of, np.array_split(chunks, 2))
    even, odd = (Fingerprint.of(chunks[half : 3 * PIECE_CHUNKS : 2]) for half in (0, 1))
    similarities = [first.similarity(other) for other in later]
    return Steadiness(similarities[-1], min(similarities), before.similarity(after), even.similarity(odd))


def weighted_arrivals(products: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """From `arrival_products` and a source's mask (step, bin): each cell's weight, then its weighted arrival vector."""
    return products / (products[0] + 1e-12).sqrt() * mask**3


def trust_of(weight: torch.Tensor, bins: int) -> torch.Tensor:
    """(..., 1, bin): low where a bin has less weight than so many around it."""
    return (weight / _smoothed(weight, bins)).clamp(max=1)


def _smoothed(values: torch.Tensor, bins: int) -> torch.Tensor:
    return F.avg_pool1d(values, bins, 1, bins // 2, count_include_pad=False)
