"""Who sounds when and where, in each kind of scene that people record."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from soundscene.geometry import FRAMES_PER_S
from soundscene.simulator.dsp import log_uniform
from soundscene.simulator.microphones import Microphone
from soundscene.simulator.recipe import Recipe, Script, pick
from soundscene.simulator.trajectories import Move
from soundscene.vocabulary import is_a

VEHICLES = {"car": 0.7, "bus": 0.18, "tram": 0.12}


@dataclass(frozen=True)
class Part:
    """One source's part in a scene."""

    label: str
    span: np.ndarray
    """(frame,): where it may sound."""
    azimuth_deg: float
    move: Move
    in_bouts: bool = True
    """Whether each run of the span starts a sound afresh. Otherwise one excerpt loops through them all."""
    shares_place: bool = False
    """Whether it stands where the part before it does."""
    gain_db: float = 0


@dataclass(frozen=True)
class Director:
    recipe: Recipe
    microphone: Microphone
    rng: np.random.Generator

    def parts(self, script: Script) -> Iterator[Part]:
        scripts: dict[Script, Callable[[], Iterator[Part]]] = {
            "mixture": self._mixture,
            "one place": self._one_place,
            "under speech": self._under_speech,
            "meeting": self._meeting,
            "wanderer": self._wanderer,
            "road": self._road,
        }
        return (part for part in scripts[script]() if part.span.any())

    def azimuth_deg(self) -> float:
        variant = self.rng.random()
        if self.microphone.faces_front:
            return self.rng.uniform(-65, 65)
        if variant < 0.15:
            return self.rng.normal(0, 4)
        all_round = self.microphone.kind == "foa" or variant > 0.85
        return self.rng.uniform(-180, 180) if all_round else self.rng.uniform(-85, 85)

    def _mixture(self) -> Iterator[Part]:
        """Unrelated sources, at once or with the first two taking turns."""
        rng, recipe = self.rng, self.recipe
        count = pick(recipe.source_counts, rng)
        taking_turns = count > 1 and rng.random() < recipe.turn_taking_share
        spans = self._alternating(count) if taking_turns else [self._span() for _ in range(count)]
        azimuths_deg = [self.azimuth_deg() for _ in range(count)]
        if taking_turns and rng.random() < 0.65:
            azimuths_deg[1] = azimuths_deg[0] + rng.normal(0, 10)
        alike_share, label = recipe.same_label_share * (4 if taking_turns else 1), ""
        for number, (span, azimuth_deg) in enumerate(zip(spans, azimuths_deg, strict=True)):
            if not (number == 1 and alike_share and rng.random() < alike_share):
                label = pick(recipe.labels, rng)
            yield Part(label, span, azimuth_deg, pick(recipe.moves, rng), in_bouts=False)

    def _one_place(self) -> Iterator[Part]:
        """Steps, a knock, a voice: one sound after another at a door."""
        azimuth_deg = self.azimuth_deg()
        for turn in self._turns((0.4, 3.5), (0.1, 2)):
            label = self._label(speech=self.rng.random() < 0.15)
            yield Part(label, turn, azimuth_deg, "stand", shares_place=True)

    def _under_speech(self) -> Iterator[Part]:
        """Short sounds during a talk, a few of them from the talker's own place."""
        rng = self.rng
        move = pick(self.recipe.moves, rng) if rng.random() < 0.3 else "stand"
        talk = np.any([*self._turns((3, 9), (0.1, 0.6))], axis=0)
        yield Part(self._label(speech=True), talk, self.azimuth_deg(), move)
        for turn in self._turns((0.4, 2.5), (0.3, 3)):
            label, close = self._label(speech=False), rng.random() < 0.15
            yield Part(label, turn, self.azimuth_deg(), "stand", shares_place=close, gain_db=-2)

    def _meeting(self) -> Iterator[Part]:
        """Talkers, or other sources, in turn: often of one kind, and at times in one place."""
        rng = self.rng
        spans = np.zeros((rng.integers(2, 5), self.recipe.frames), bool)
        talker = 0
        for turn in self._turns((1, 5), (0.1, 1.5)):
            spans[talker] |= np.roll(turn, -rng.integers(8)) if rng.random() < 0.1 and not turn[:8].any() else turn
            talker = (talker + int(rng.integers(1, len(spans)))) % len(spans)
        speech = rng.random() < 0.75
        label = self._label(speech)
        for span in spans:
            label = self._label(speech) if rng.random() < 0.6 else label
            yield Part(label, span, self.azimuth_deg(), "stand", shares_place=rng.random() < 0.12)

    def _wanderer(self) -> Iterator[Part]:
        """One source that moves only while it is silent."""
        turns = np.any([*self._turns((1.5, 6), (1, 5))], axis=0)
        yield Part(self._label(speech=self.rng.random() < 0.85), turns, self.azimuth_deg(), "relocate")

    def _road(self) -> Iterator[Part]:
        """Each span is the one frame in which a vehicle is nearest."""
        rng, clock = self.rng, np.arange(self.recipe.frames)
        frame = rng.uniform(0.7, 4) * FRAMES_PER_S
        vehicles = {label: odds for label, odds in VEHICLES.items() if label in self.recipe.labels} or VEHICLES
        while frame < len(clock):
            yield Part(pick(vehicles, rng), clock == int(frame), 0, "drive by")
            frame += log_uniform(rng, 1.5, 9) * FRAMES_PER_S

    def _label(self, speech: bool) -> str:
        odds = {label: odds for label, odds in self.recipe.labels.items() if is_a(label, "speech") == speech}
        return pick(odds or self.recipe.labels, self.rng)

    def _turns(self, length_s: tuple[float, float], pause_s: tuple[float, float]) -> Iterator[np.ndarray]:
        """Spans that follow one another, with lengths and pauses in these ranges."""
        time_s = np.arange(self.recipe.frames) / FRAMES_PER_S
        onset_s = self.rng.uniform(0, min(pause_s[1], time_s[-1] / 4))
        while onset_s <= max(time_s[-1] - length_s[0] / 2, time_s[-1] / 4):
            offset_s = onset_s + self.rng.uniform(*length_s)
            yield (time_s >= onset_s) & (time_s < offset_s)
            onset_s = offset_s + self.rng.uniform(*pause_s)

    def _span(self) -> np.ndarray:
        """All frames, one stretch, or all but one pause."""
        frames, variant = self.recipe.frames, self.rng.random()
        length = self.rng.integers(frames // 8, frames * 3 // 4 if variant > 0.75 else frames // 2)
        start = self.rng.integers(frames - length + 1)
        stretch = (np.arange(frames) >= start) & (np.arange(frames) < start + length)
        return stretch if variant > 0.75 else ~stretch if variant > 0.6 else np.ones(frames, bool)

    def _alternating(self, count: int) -> list[np.ndarray]:
        """The first two sources alternate; a third sounds as it likes."""
        clock = np.linspace(0, 1, self.recipe.frames)
        changes = self.rng.uniform([0.2, 0.72], [0.52, 1.5])
        second = np.searchsorted(changes, clock) == 1
        spoken = np.abs(clock[:, None] - changes).min(1) > self.rng.uniform(0, 0.07)
        return [~second & spoken, second & spoken] + [self._span() for _ in range(count - 2)]
