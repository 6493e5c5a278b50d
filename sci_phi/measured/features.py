"""What the acoustics estimator is given: how sound decays in the window, and each source's echoes."""

from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional as F

from audionn.mel import peak_normalised, stft
from dsast import features
from dsast.echoes import trust_of, weighted_arrivals
from dsast.srp import arrival_products, onset_share
from sci_phi.levels import decibels
from sci_phi.measured.window import Window
from soundscene.audio import FRAME_SAMPLES, SAMPLE_RATE
from soundscene.geometry import unit_vectors

DECAY_BANDS = 12
DECAY_FEATURES = 4
ECHO_FFT_SIZE = 8192
LAGS = 28
_LAG_EDGES = np.r_[3, np.geomspace(12, ECHO_FFT_SIZE // 2 - 1, LAGS).astype(int)]
_ECHO_BANDS_HZ = ((100, 1200), (1200, 7500))
ECHO_FEATURES = len(_ECHO_BANDS_HZ) * 3 * 3
ARRIVAL_BANDS = 8
SUMMARY_SCALARS = 12
SUMMARY_WIDTH = 2 * 5 * ARRIVAL_BANDS + SUMMARY_SCALARS


class InitialEstimate(NamedTuple):
    """A source as DSAST and its mask alone have it."""

    azimuth_deg: float
    elevation_deg: float
    log_distance: float
    loudness_db: float


class AcousticFeatures(NamedTuple):
    """Of one window, or of several along a first axis."""

    decay: torch.Tensor
    """(feature, band, step)"""
    echoes: torch.Tensor
    """(source, feature, lag)"""
    summaries: torch.Tensor
    """(source, SUMMARY_WIDTH)"""


def acoustic_features(window: Window) -> tuple[AcousticFeatures, list[InitialEstimate]]:
    """The estimator's input, and for each source the estimate that it corrects."""
    samples = peak_normalised(window.samples)
    short = arrival_products(stft(samples, features.FFT_SIZE, FRAME_SAMPLES // features.STEPS_PER_FRAME))
    long = arrival_products(stft(samples, ECHO_FFT_SIZE, 2 * FRAME_SAMPLES))
    guesses = [_guess(window, source) for source in range(len(window.tracklets))]
    long_masks = window.masks_on(ECHO_FFT_SIZE, 2 * FRAME_SAMPLES)
    echoes, summaries = [], []
    for source, guess in enumerate(guesses):
        axes = _source_axes(guess) if window.audio.layout == "foa" else torch.eye(3)
        echoes.append(_echoes(long, long_masks[source], axes))
        summaries.append(_summary(window, source, guess, short, axes))
    return AcousticFeatures(_decay(short, window), torch.stack(echoes), torch.stack(summaries)), guesses


def _guess(window: Window, source: int) -> InitialEstimate:
    tracklet = window.tracklets[source]
    weight = tracklet.share.mean(1) ** 2 + 1e-6
    bearing = np.average(np.exp(1j * np.radians(tracklet.azimuth_deg)), weights=weight)
    return InitialEstimate(
        float(np.angle(bearing, deg=True)),
        float(np.average(tracklet.elevation_deg, weights=weight)) if window.audio.layout == "foa" else 0,
        float(np.average(tracklet.log_distance, weights=weight)),
        decibels(window.masked_power(source)),
    )


def _source_axes(guess: InitialEstimate) -> torch.Tensor:
    """Rows: towards the source, to its left, and above it."""
    towards, left = unit_vectors(guess.azimuth_deg, guess.elevation_deg), unit_vectors(guess.azimuth_deg + 90, 0)
    return torch.tensor(np.array([towards, left, np.cross(towards, left)]), dtype=torch.float32)


def _bands(values: torch.Tensor, count: int) -> torch.Tensor:
    """Sums over bands of the last axis that widen with frequency, from 125 Hz up."""
    edges = np.geomspace(4, values.shape[-1] - 16, count + 1).round().astype(int)
    return values.cumsum(-1)[..., edges.tolist()].diff(dim=-1)


def _decay(products: torch.Tensor, window: Window) -> torch.Tensor:
    """`arrival_products` (4, step, bin) to (feature, band, step)."""
    bands = _bands(products.double(), DECAY_BANDS).float()
    level = bands[0].clamp_min(0) + bands[0].max() * 1e-8 + 1e-20
    directness = bands[1:].square().sum(0).sqrt() / level
    claimed = _bands((products[0] * window.cell_masks.sum(0)).double(), DECAY_BANDS).float() / level
    log_level = level.log10()
    fall = F.pad(log_level.diff(dim=0), (0, 0, 1, 0)).clamp(-2, 2) * 3
    return torch.stack([log_level - log_level.amax(0) + 2, fall, directness * 4 - 2, claimed * 2 - 1]).mT


def _echoes(products: torch.Tensor, mask: torch.Tensor, axes: torch.Tensor) -> torch.Tensor:
    """Each reflection ripples the arrival vector at its own delay, so the ripple's transform is the room's response."""
    weights_and_arrivals = weighted_arrivals(products[:, : len(mask)], mask)
    weight, weighted = weights_and_arrivals[0] + 1e-12, weights_and_arrivals[1:]
    # The product of two halves' estimates keeps what repeats and averages the rest away.
    even = torch.arange(len(mask)) // 2 % 2 == 0
    totals = torch.stack([weight[half].sum(0) for half in (even, ~even)])[:, None] + 1e-12
    ripples = axes @ torch.stack([weighted[:, half].sum(1) for half in (even, ~even)]) / totals
    trust = trust_of(totals, 129).sqrt()
    features = []
    for low, high in (np.array(band) * ECHO_FFT_SIZE // SAMPLE_RATE for band in _ECHO_BANDS_HZ):
        band = ripples[..., low:high]
        band = (band - band.mean(-1, keepdim=True)) * trust[..., low:high] / (high - low)
        first, second = torch.fft.irfft(F.pad(band, (low, 0)), ECHO_FFT_SIZE) * ECHO_FFT_SIZE
        spans = np.diff(_LAG_EDGES).tolist()
        repeated, mean = (
            part[:, _LAG_EDGES[0] : _LAG_EDGES[-1]].split(spans, 1) for part in (first * second, first + second)
        )
        energy = torch.stack([part.sum(1) for part in repeated], 1) * (high - low) / ECHO_FFT_SIZE
        highest, lowest = (torch.stack([(sign * part).amax(1) for part in mean], 1) for sign in (1, -1))
        features += [(energy * 5000).asinh() / 2, (highest * 20).asinh(), (lowest * 20).asinh()]
    return torch.cat(features)


def _summary(
    window: Window, source: int, guess: InitialEstimate, products: torch.Tensor, axes: torch.Tensor
) -> torch.Tensor:
    tracklet, mask, level = window.tracklets[source], window.cell_masks[source], products[0] + 1e-12
    arrival = torch.einsum("ab,bsf->asf", axes, products[1:] / level)
    purity = arrival.square().sum(0, keepdim=True)
    onset = onset_share(products[0])
    means = []
    for weight in (level**0.3 * mask**3, level**0.3 * mask**3 * onset**4 * purity[0] ** 2):
        sums = _bands(
            (torch.cat([torch.ones_like(purity), arrival, purity]) * weight).sum(1).double(), ARRIVAL_BANDS
        ).float()
        total = sums[:1].clamp_min(0) + 1e-9
        means += [(total / total.sum() + 1e-4).log10() + 1.5, sums[1:] / total * 4]
    total_db, background_db = decibels(float(window.cell_power.sum(1).mean())), decibels(window.background_power)
    scalars = [
        window.audio.layout == "foa",
        guess.elevation_deg / 30,
        0 if window.audio.layout == "foa" else abs(guess.azimuth_deg) / 45,
        guess.log_distance * 2 - 1,
        np.clip(guess.loudness_db - total_db, -40, 20) / 5,
        np.clip(guess.loudness_db - background_db, -20, 60) / 15,
        np.log(len(tracklet.frames)) - 3.5,
        len(window.tracklets) / 2 - 1,
        tracklet.share.mean() * 4 - 2,
        tracklet.activity.mean() * 4 - 3,
        np.log(tracklet.azimuth_spread_deg.mean()),
        np.log(tracklet.log_distance_spread.mean()) + 2.5,
    ]
    return torch.cat([torch.cat(means).flatten(), torch.tensor(np.array(scalars, np.float32))])
