"""Diffuse backgrounds: coloured noise, recorded ambiences, and wind on the capsules."""

import numpy as np

from soundscene.audio import SAMPLE_RATE
from soundscene.descriptions import STEADY_NOISE
from soundscene.simulator import dsp
from soundscene.simulator.rooms import diffuse
from soundscene.simulator.sounds import SoundBank


def render_background(
    bank: SoundBank, mixer: np.ndarray, samples: int, rng: np.random.Generator
) -> tuple[np.ndarray, str]:
    """(channel, sample) of unit power, and its label."""
    channels, label = len(mixer), STEADY_NOISE
    if bank.backgrounds and rng.random() < 0.45:
        number = rng.integers(len(bank.backgrounds))
        clip, label = bank.backgrounds[number], bank.background_labels[number]
        excerpt = clip.take(rng.integers(len(clip)) + np.arange(samples), mode="wrap").astype(np.float32)
        # Every channel has the same envelope under its own phases, or a clap of thunder would have a direction.
        field = dsp.white_spectra(rng, channels, samples) * np.abs(dsp.analyse(excerpt))
    else:
        field = _coloured(rng, channels, samples, rng.uniform(0, 6))
    ambience = diffuse(field, mixer, samples)
    # Each capsule has electronic noise of its own.
    separate = dsp.synthesise(_coloured(rng, channels, samples, rng.uniform(0, 7)), samples)
    background = ambience / dsp.rms(ambience) + separate / dsp.rms(separate) * dsp.from_db(rng.uniform(-30, 12))
    return background / dsp.rms(background), label


def render_wind(channels: int, samples: int, rng: np.random.Generator) -> np.ndarray:
    """(channel, sample) of unit power. Gusts reach all capsules, while each has turbulence of its own."""
    blocks = samples // dsp.HOP + 2

    def wander_db(rows: int, period_s: float, spread_db: float) -> np.ndarray:
        knots = rng.normal(0, spread_db, (rows, int(samples / SAMPLE_RATE / period_s) + 2))
        return np.array([np.interp(np.linspace(0, len(row) - 1, blocks), range(len(row)), row) for row in knots])

    force_db = wander_db(1, rng.uniform(0.5, 2), rng.uniform(2, 7)) + wander_db(channels, 1.5, rng.uniform(0, 4))
    force_db += wander_db(channels, 0.12, rng.uniform(0, 4))
    # A stronger gust reaches higher in frequency.
    reach = 1 + dsp.BLOCK_FREQUENCIES_HZ / 4000
    spectra = _coloured(rng, channels, samples, rng.uniform(7, 13)) * dsp.from_db(force_db[..., None] * reach**0.4)
    wind = dsp.synthesise(spectra, samples)
    return wind / dsp.rms(wind)


def _coloured(rng: np.random.Generator, channels: int, samples: int, fall_db_per_octave: float) -> np.ndarray:
    shape_db = dsp.over_octaves(rng.normal(-fall_db_per_octave * np.arange(8), 2), dsp.BLOCK_FREQUENCIES_HZ)
    return dsp.white_spectra(rng, channels, samples) * dsp.from_db(shape_db)
