"""Diffuse backgrounds: coloured noise, recorded ambiences, and wind on the capsules."""

import numpy as np

from soundscene.descriptions import STEADY_NOISE
from soundscene.simulator import dsp
from soundscene.simulator.rooms import diffuse
from soundscene.simulator.sounds import SoundBank


def render_background(
    bank: SoundBank, mixer: np.ndarray, samples: int, outdoors: bool, rng: np.random.Generator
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
    # Electronics and wind reach each capsule on their own.
    separate = dsp.synthesise(_coloured(rng, channels, samples, rng.uniform(0, 7)), samples)
    background = ambience / dsp.rms(ambience) + separate / dsp.rms(separate) * dsp.from_db(rng.uniform(-30, 12))
    if outdoors and rng.random() < 0.4:
        gusts = dsp.from_db(np.interp(np.arange(samples), np.linspace(0, samples, 9), rng.normal(0, 6, 9)))
        wind = dsp.synthesise(_coloured(rng, channels, samples, 11), samples) * gusts
        background += wind / dsp.rms(wind) * dsp.rms(background) * rng.uniform(0.5, 2)
    return background / dsp.rms(background), label


def _coloured(rng: np.random.Generator, channels: int, samples: int, fall_db_per_octave: float) -> np.ndarray:
    shape_db = dsp.over_octaves(rng.normal(-fall_db_per_octave * np.arange(8), 2), dsp.BLOCK_FREQUENCIES_HZ)
    return dsp.white_spectra(rng, channels, samples) * dsp.from_db(shape_db)
