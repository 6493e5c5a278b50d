"""Dry signals from the bank's clips: loops, single bouts, and the steady sound of a vehicle."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np
import soxr
from scipy import ndimage

from soundscene.audio import FRAME_SAMPLES, SAMPLE_RATE
from soundscene.simulator import dsp
from soundscene.simulator.sounds import SoundBank

FADE = np.linspace(0, 1, 160, dtype=np.float32)


@dataclass(frozen=True)
class Performer:
    """One source's material: a clip, or all the clips of one talker, at one speed."""

    clips: list[np.ndarray]
    speed: float
    number: int
    """Of the first clip, among its label's."""

    @classmethod
    def draw(cls, bank: SoundBank, label: str, rng: np.random.Generator, balances_groups: bool = False) -> Self:
        clips, groups = bank.events[label], bank.groups.get(label, [])
        if groups and balances_groups:
            sizes = Counter(groups)
            odds = np.array([sizes[group] ** -0.6 for group in groups])
            number = int(rng.choice(len(clips), p=odds / odds.sum()))
        else:
            number = int(rng.integers(len(clips)))
        speech = "speech" in label
        same_talker = [clips[n] for n, group in enumerate(groups) if speech and group == groups[number]]
        # More would blur the line between male and female voices.
        return cls([clips[number], *same_talker], 1 + rng.uniform(-1, 1) * (0.04 if speech else 0.15), number)

    def loop(self, samples: int, rng: np.random.Generator) -> np.ndarray:
        """Any stretch of the first clip. One that is too short repeats, after pauses."""
        clip, needed = self.clips[0], int(samples * self.speed) + 1
        start = rng.integers(max(len(clip) - needed, 0) + 1)
        piece = self._played(clip[start : start + needed])
        sound = np.zeros(samples, np.float32)
        at = int(rng.integers(max(samples - len(piece), 0) // 3 + 1))
        while at < samples:
            sound[at : at + len(piece)] = piece[: samples - at] * rng.uniform(0.7, 1)
            at += len(piece) + int(dsp.log_uniform(rng, 0.05, 2.5) * SAMPLE_RATE)
        return sound

    def bout(self, samples: int, rng: np.random.Generator) -> np.ndarray:
        """A stretch that starts on sound. A single step or knock may repeat in rhythm."""
        clip, needed = self.clips[rng.integers(len(self.clips))], int(samples * self.speed) + 1
        peaks = np.maximum.reduceat(np.abs(clip.astype(np.float32)), np.arange(0, len(clip), FRAME_SAMPLES))
        loud = np.flatnonzero(peaks > 0.25 * peaks.max()) * FRAME_SAMPLES
        start = max(int(rng.choice(loud[loud <= max(int(loud[0]), len(clip) - needed)])) - FRAME_SAMPLES // 4, 0)
        piece = self._played(clip[start : start + needed])[:samples]
        fade = FADE[: len(piece)]
        piece[len(piece) - len(fade) :] *= fade[::-1]
        if start:
            piece[: len(fade)] *= fade
        period = len(piece) + dsp.log_uniform(rng, 0.02, 0.5) * SAMPLE_RATE if rng.random() < 0.5 else samples
        sound = np.zeros(samples, np.float32)
        for at in np.arange(0, samples - len(piece) + 1, period).astype(int):
            sound[at : at + len(piece)] = piece * rng.uniform(0.6, 1)
        return sound

    def drone(self, samples: int, rng: np.random.Generator) -> np.ndarray:
        """The loudest seconds of a recorded pass, at an even level: the road gives them a new swell and fade."""
        clip = self._played(self.clips[0])
        level = np.sqrt(ndimage.uniform_filter1d(np.square(clip), SAMPLE_RATE // 2).clip(1e-8))
        start = max(int(level.argmax()) - 3 * SAMPLE_RATE // 2, 0)
        even = (clip / level)[start : start + 3 * SAMPLE_RATE]
        return np.resize(np.roll(np.r_[even, even[::-1]], rng.integers(len(even))), samples)

    def _played(self, piece: np.ndarray) -> np.ndarray:
        return soxr.resample(piece.astype(np.float32), SAMPLE_RATE * self.speed, SAMPLE_RATE, "LQ")


def excerpt(bank: SoundBank, label: str, samples: int, rng: np.random.Generator) -> np.ndarray:
    """A stretch of any one source with this label."""
    return Performer.draw(bank, label, rng).loop(samples, rng)


def tyre_noise(samples: int, rng: np.random.Generator) -> np.ndarray:
    """Of unit power."""
    octaves_db = rng.normal([-2, -4, -5, -3, 0, -9, -22, -34], [6, 5, 3, 2, 1, 2, 4, 5])
    shape = dsp.from_db(dsp.over_octaves(octaves_db, dsp.BLOCK_FREQUENCIES_HZ))
    sound = dsp.synthesise(dsp.white_spectra(rng, 1, samples)[0] * shape, samples)
    return sound / dsp.rms(sound)
