"""Level and spatial cues on a grid of 20 ms steps by 64 mel bands.

A plane wave has a unit "arrival vector" in every cell: the Stokes vector of two channels (level difference, then the
cross-spectrum), or the intensity vector of FOA. Reverberation shortens it, which is the cue for distance.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch.nn import functional as F

from audionn.mel import mel_band_power, mel_bank, spectrum
from dsast.srp import BIN_DEG, arrival_products, mirrored_bins, steered_maps
from soundscene.audio import FRAME_SAMPLES

FFT_SIZE = 512
STEPS_PER_FRAME = 5
BANDS = 64
CUES = 12
LEVEL = 0
STOKES = slice(6, 9)
INTENSITY = slice(9, 12)
"""x, y, z."""
LEFT_RIGHT_CUES = [6, 8, 10]
LEVEL_RANGE_DB = 75


class Features(NamedTuple):
    """Of one clip, or of several along a first axis."""

    cues: torch.Tensor
    """(step, band, cue)"""
    steered: torch.Tensor
    """(frame, azimuth bin, map)"""

    @classmethod
    def stack(cls, clips: Sequence[Features]) -> Features:
        return cls(*map(torch.stack, zip(*clips, strict=True)))

    def cast(self, dtype: torch.dtype) -> Features:
        return Features(self.cues.to(dtype), self.steered.to(dtype))

    def mirrored(self) -> Features:
        """The same scene with left and right swapped."""
        signs = self.cues.new_ones(CUES)
        signs[LEFT_RIGHT_CUES] = -1
        return Features(self.cues * signs, mirrored_bins(self.steered, -2))

    def turned(self, bins: int) -> Features:
        """The same FOA scene turned to the left by whole azimuth bins."""
        cos, sin = math.cos(math.radians(bins * BIN_DEG)), math.sin(math.radians(bins * BIN_DEG))
        x, y, _ = self.cues[..., INTENSITY].unbind(-1)
        cues = self.cues.clone()
        cues[..., INTENSITY.start], cues[..., INTENSITY.start + 1] = x * cos - y * sin, x * sin + y * cos
        return Features(cues, self.steered.roll(bins, -2))


def band_power(samples: torch.Tensor) -> torch.Tensor:
    """(..., channel, sample) to (..., step, band), summed over the channels."""
    return mel_band_power(samples, FFT_SIZE, STEPS_PER_FRAME, BANDS)


def spatial_features(samples: torch.Tensor) -> Features:
    """From two or four channels (channel, sample). The recording's gain does not change them."""
    samples = samples / samples.abs().max().clamp_min(1e-12)
    products = arrival_products(spectrum(samples, FFT_SIZE, FRAME_SAMPLES // STEPS_PER_FRAME))
    return Features(_cues(products @ mel_bank(FFT_SIZE, BANDS), len(samples) == 4), steered_maps(samples, products))


def _cues(bands: torch.Tensor, foa: bool) -> torch.Tensor:
    bands[0] += bands[0].max() * 10 ** (-LEVEL_RANGE_DB / 10) + 1e-20
    arrival = bands[1:] / bands[0]
    smooth = F.pad(bands, (0, 0, 2, 2)).unfold(1, 5, 1).sum(-1)
    level = bands[0].log10()
    before = torch.cat([level[:1].expand(3, -1), level[:-1]]).unfold(0, 3, 1).mean(-1)
    cues = torch.zeros(CUES, *level.shape)
    cues[LEVEL] = (level - level.mean()) / 1.5
    cues[1] = (level - before).clamp(-3, 3) * 1.3
    cues[2] = _shortfall(smooth[1:].square().sum(0).sqrt() / smooth[0])
    cues[3] = _shortfall(arrival.square().sum(0).sqrt())
    cues[4] = 0 if foa else _shortfall(arrival[1])
    cues[5] = float(foa)
    cues[INTENSITY if foa else STOKES] = arrival * 1.5
    return cues.permute(1, 2, 0).contiguous()


def _shortfall(length: torch.Tensor) -> torch.Tensor:
    """On a log scale, since a ratio of direct to reverberant sound lives in the last few per cent."""
    return ((1 - length).clamp_min(0) + 1e-3).log10() * 1.5 + 1.5
