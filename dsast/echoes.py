"""The room's echoes as a fingerprint of a source's place.

Reflections make the arrival vector ripple over frequency. The ripple is the same whatever is said, survives a turn of
the head, and is another one half a wavelength away. So it tells standing from walking where distance cues are too weak.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional as F

from audionn.mel import mel_edges_hz, stft
from dsast.features import BANDS
from dsast.srp import arrival_products
from dsast.tracklets import Tracklet
from soundscene.audio import FRAME_SAMPLES, SAMPLE_RATE, Audio

FFT_SIZE = 4096
BINS = slice(150 * FFT_SIZE // SAMPLE_RATE, 1200 * FFT_SIZE // SAMPLE_RATE)
"""Higher up, the sway of somebody who stands would change the ripple."""
RIPPLE_BINS = 41
PIECE_FRAMES = 20
MIN_PIECE_FRAMES = 3
BRIEF_FRAMES = 35
"""Thirds of a briefer source hold too few sounds to be alike, so its stillness is judged on halves."""
INTERLEAVED_FRAMES = 4
_BAND_OF_BIN = np.searchsorted(mel_edges_hz(BANDS)[1:-1], np.fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE)[BINS])


class Fingerprint(NamedTuple):
    ripple: torch.Tensor
    """(axis, bin)"""
    trust: torch.Tensor
    """(bin,): low between the harmonics of a voice."""

    def similarity(self, other: Fingerprint) -> float:
        """Near 1 for one place, near 0 for two, and also near 0 where noise drowns the source."""
        weight = torch.minimum(self.trust, other.trust).sqrt()
        return float(F.cosine_similarity((self.ripple * weight).flatten(), (other.ripple * weight).flatten(), 0))


class Steadiness(NamedTuple):
    """Likenesses of fingerprints within one source."""

    ends: float = 0
    """Of its first and last piece."""
    throughout: float = 0
    """Of its first piece and the least like one."""
    at_once: float = 0
    """Of frames that are interleaved. Where even this is low, the echoes are too faint to say anything."""


def steadiness(audio: Audio, tracklet: Tracklet) -> Steadiness:
    clock = np.arange(len(tracklet.frames))
    if len(clock) < 3 * MIN_PIECE_FRAMES:
        return Steadiness()
    pieces = np.array_split(clock, max(len(clock) // PIECE_FRAMES, 3))
    first, *later = (fingerprint(audio, tracklet.only(piece)) for piece in pieces)
    early = clock[: 3 * PIECE_FRAMES]
    even, odd = (fingerprint(audio, tracklet.only(early[early // INTERLEAVED_FRAMES % 2 == half])) for half in (0, 1))
    similarities = [first.similarity(other) for other in later]
    throughout = min(similarities)
    if len(clock) < BRIEF_FRAMES:
        before, after = (fingerprint(audio, tracklet.only(half)) for half in np.array_split(clock, 2))
        throughout = before.similarity(after)
    return Steadiness(similarities[-1], throughout, even.similarity(odd))


def contrast(audio: Audio, earlier: Tracklet, later: Tracklet) -> float:
    """Near 1 when each stands, at a place of its own. Near 0 for a walker, whose echoes change all along."""
    ending = np.arange(len(earlier.frames))[-2 * PIECE_FRAMES : -1]
    beginning = np.arange(len(later.frames))[2 : 2 * PIECE_FRAMES]  # The turn before still rings in the first frames.
    a, b, c, d = (
        fingerprint(audio, tracklet.only(half))
        for tracklet, rows in ((earlier, ending), (later, beginning))
        for half in np.array_split(rows, 2)
    )
    return (a.similarity(b) + c.similarity(d)) / 2 - b.similarity(c)


def fingerprint(audio: Audio, tracklet: Tracklet) -> Fingerprint:
    """Of a few seconds at most."""
    samples = torch.from_numpy(audio.excerpt(tracklet.frames).samples)
    spectra = stft(samples / samples.abs().max().clamp_min(1e-12), FFT_SIZE, FRAME_SAMPLES)
    products = arrival_products(spectra[..., BINS])
    weight = products[0].sqrt() * torch.from_numpy(tracklet.share[:, _BAND_OF_BIN]) ** 3 + 1e-12
    total = weight.sum(0, keepdim=True)
    arrival = (products[1:] / (products[0] + 1e-12) * weight).sum(1) / total
    return Fingerprint(
        arrival - _smooth(arrival, RIPPLE_BINS), (total / _smooth(total, 3 * RIPPLE_BINS))[0].clamp(max=1)
    )


def _smooth(values: torch.Tensor, bins: int) -> torch.Tensor:
    return F.avg_pool1d(values, bins, 1, bins // 2, count_include_pad=False)
