"""Training-free evidence for each azimuth, from single frequency bins. Mel bands blur sounds that overlap; bins do not.

Each frame has one map for each of four selections of bins and each of four guesses at the microphone.
"""

from functools import cache

import torch
from torch.nn import functional as F

from audionn.mel import power, stft
from soundscene.audio import FRAME_SAMPLES, SAMPLE_RATE
from soundscene.geometry import SPEED_OF_SOUND_M_S

AZIMUTH_BINS = 72
BIN_DEG = 360 / AZIMUTH_BINS
"""Bin n is centred on n * BIN_DEG - 180."""
LONG_FFT_SIZE = 2048
TREBLE_HZ = 1500
HEAD_RADIUS_M = 0.0875
SPACINGS_M = (0.1, 0.25)
MAPS = 16


def arrival_products(spectra: torch.Tensor) -> torch.Tensor:
    """(channel, step, bin) to (4, step, bin): the power, then FOA's intensity x, y, z, or a pair's Stokes vector."""
    powers = power(spectra)
    if len(spectra) == 4:
        products = 2 * (spectra[0].conj() * spectra[[3, 1, 2]]).real
    else:
        cross = 2 * spectra[0] * spectra[1].conj()
        products = torch.stack([powers[0] - powers[1], cross.real, cross.imag])
    return torch.cat([powers.sum(0, keepdim=True), products])


def onset_share(level: torch.Tensor) -> torch.Tensor:
    """Of power (step, bin), the share that is new since the two steps before."""
    return (1 - F.pad(level, (0, 0, 2, 0)).unfold(0, 2, 1)[:-1].amax(-1) / (level + 1e-12)).clamp_min(0)


def srp_maps(samples: torch.Tensor, short: torch.Tensor) -> torch.Tensor:
    """(frame, azimuth bin, map). `short` is `arrival_products` of a spectrum with several steps a frame."""
    long = arrival_products(stft(samples, LONG_FFT_SIZE, FRAME_SAMPLES))
    # A long window parts the notes of a chord; an onset comes before its reflections.
    foa = len(samples) == 4
    onsets = _maps(short, onset_share(short[0]), foa).unflatten(0, (long.shape[1], -1)).mean(1) * 3
    return torch.cat([_maps(long, torch.ones(()), foa), onsets], -1).asinh()


def _maps(products: torch.Tensor, weight: torch.Tensor, foa: bool) -> torch.Tensor:
    """(step, azimuth bin, map), for the bass and then the treble."""
    level = products[0] + 1e-12
    first, second, third = products[1:] / level
    weight = weight * (level / level.max()) ** 0.1
    if foa:
        azimuth_deg, purity = torch.atan2(second, first).rad2deg(), first.square() + second.square() + third.square()
    else:
        # As if the channels were W + Y and W - Y.
        side = first / (1 + torch.hypot(second, third))
        azimuth_deg, purity = side.clamp(-1, 1).asin().rad2deg(), (first.square() + second.clamp_min(0).square()) ** 4
    nearest, votes = nearest_bin(azimuth_deg), weight * purity**3
    phases = torch.stack([second, third], -1) * (weight / (torch.hypot(second, third) + 1e-3))[..., None]
    steps, bins = level.shape
    treble = TREBLE_HZ * 2 * bins // SAMPLE_RATE
    maps = []
    for band in (slice(1, treble), slice(treble, bins)):
        count = band.stop - band.start
        tally = torch.zeros(steps, AZIMUTH_BINS).scatter_add_(1, nearest[:, band], votes[:, band]) * (150 / count)
        delays = _delay_templates(bins)[band].flatten(0, 1)
        fits = torch.zeros(steps, delays.shape[1]) if foa else phases[:, band].flatten(1) @ delays * (8 / count)
        maps += [tally[..., None], fits.unflatten(1, (AZIMUTH_BINS, -1))]
    return torch.cat(maps, -1)


def nearest_bin(azimuth_deg: torch.Tensor) -> torch.Tensor:
    return ((azimuth_deg + 180) / BIN_DEG).round().long() % AZIMUTH_BINS


def mirrored_bins(values: torch.Tensor, axis: int) -> torch.Tensor:
    """Left and right swapped along an axis of azimuth bins."""
    return values.flip(axis).roll(1, axis)


@cache
def _delay_templates(bins: int) -> torch.Tensor:
    """(bin, real and imaginary, azimuth and microphone): the phase between the channels of a head and two pairs."""
    side = (torch.arange(AZIMUTH_BINS) * BIN_DEG - 180).deg2rad().sin()
    paths_m = torch.stack([HEAD_RADIUS_M * (side + side.asin()), *(spacing * side for spacing in SPACINGS_M)], -1)
    phase = 2 * torch.pi * torch.linspace(0, SAMPLE_RATE / 2, bins)[:, None] * paths_m.flatten() / SPEED_OF_SOUND_M_S
    return torch.stack([phase.cos(), phase.sin()], 1)
