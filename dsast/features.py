"""Level and spatial features on a grid of 20 ms steps by 64 mel bands.

A plane wave has a unit "arrival vector" in every cell: the Stokes vector of two channels (level difference, then the
cross-spectrum), or the intensity vector of FOA. Reverberation shortens it, which is the cue for distance.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch.nn import functional as F

from audionn.mel import mel_band_power, mel_filterbank, peak_normalised, stft
from dsast.srp import BIN_DEG, arrival_products, mirrored_bins, srp_maps
from soundscene.audio import FRAME_SAMPLES

FFT_SIZE = 512
STEPS_PER_FRAME = 5
BANDS = 64
BAND_FEATURES = 12
LEVEL = 0
LEVEL_SCALE = 1.5
"""Decades of power in one unit of the level."""
STOKES = slice(6, 9)
INTENSITY = slice(9, 12)
"""x, y, z."""
LEFT_RIGHT_FEATURES = [6, 8, 10]
LEVEL_RANGE_DB = 75


class Features(NamedTuple):
    """Of one clip, or of several along a first axis."""

    band_features: torch.Tensor
    """(step, band, feature)"""
    srp: torch.Tensor
    """(frame, azimuth bin, map)"""

    @classmethod
    def stack(cls, clips: Sequence[Features]) -> Features:
        return cls(*map(torch.stack, zip(*clips, strict=True)))

    def cast(self, dtype: torch.dtype) -> Features:
        return Features(self.band_features.to(dtype), self.srp.to(dtype))

    def cast_for(self, device: torch.device) -> Features:
        """To the precision that the device is computing in."""
        mixed = torch.is_autocast_enabled(device.type)
        return self.cast(torch.get_autocast_dtype(device.type) if mixed else torch.float32)

    def mirrored(self) -> Features:
        """The same scene with left and right swapped."""
        signs = self.band_features.new_ones(BAND_FEATURES)
        signs[LEFT_RIGHT_FEATURES] = -1
        return Features(self.band_features * signs, mirrored_bins(self.srp, -2))

    def turned(self, bins: int) -> Features:
        """The same FOA scene turned to the left by whole azimuth bins."""
        cos, sin = math.cos(math.radians(bins * BIN_DEG)), math.sin(math.radians(bins * BIN_DEG))
        x, y, _ = self.band_features[..., INTENSITY].unbind(-1)
        band_features = self.band_features.clone()
        band_features[..., INTENSITY.start], band_features[..., INTENSITY.start + 1] = (
            x * cos - y * sin,
            x * sin + y * cos,
        )
        return Features(band_features, self.srp.roll(bins, -2))


def band_power(samples: torch.Tensor) -> torch.Tensor:
    """(..., channel, sample) to (..., step, band), summed over the channels."""
    return mel_band_power(samples, FFT_SIZE, STEPS_PER_FRAME, BANDS)


def spatial_features(samples: torch.Tensor) -> Features:
    """From two or four channels (channel, sample). The recording's gain does not change them."""
    samples = peak_normalised(samples)
    products = arrival_products(stft(samples, FFT_SIZE, FRAME_SAMPLES // STEPS_PER_FRAME))
    return Features(
        _band_features(products @ mel_filterbank(FFT_SIZE, BANDS), len(samples) == 4), srp_maps(samples, products)
    )


def _band_features(bands: torch.Tensor, foa: bool) -> torch.Tensor:
    bands[0] += bands[0].max() * 10 ** (-LEVEL_RANGE_DB / 10) + 1e-20
    arrival = bands[1:] / bands[0]
    smooth = F.pad(bands, (0, 0, 2, 2)).unfold(1, 5, 1).sum(-1)
    level = bands[0].log10()
    before = torch.cat([level[:1].expand(3, -1), level[:-1]]).unfold(0, 3, 1).mean(-1)
    band_features = torch.zeros(BAND_FEATURES, *level.shape)
    band_features[LEVEL] = (level - level.mean()) / LEVEL_SCALE
    band_features[1] = (level - before).clamp(-3, 3) * 1.3
    band_features[2] = _shortfall(smooth[1:].square().sum(0).sqrt() / smooth[0])
    band_features[3] = _shortfall(arrival.square().sum(0).sqrt())
    band_features[4] = 0 if foa else _shortfall(arrival[1])
    band_features[5] = float(foa)
    band_features[INTENSITY if foa else STOKES] = arrival * 1.5
    return band_features.permute(1, 2, 0).contiguous()


def _shortfall(length: torch.Tensor) -> torch.Tensor:
    """On a log scale, since a ratio of direct to reverberant sound lives in the last few per cent."""
    return ((1 - length).clamp_min(0) + 1e-3).log10() * 1.5 + 1.5
