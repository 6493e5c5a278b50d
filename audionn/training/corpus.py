"""The sounds that both models train on, and how often each label is drawn."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from soundscene.errors import InputError
from soundscene.simulator.microphones import Head, read_heads
from soundscene.simulator.recipe import Recipe, Script
from soundscene.simulator.scenes import Simulator
from soundscene.simulator.scripts import VEHICLES
from soundscene.simulator.sounds import SoundBank, read_bank
from soundscene.vocabulary import LABELS, is_a

TURNING_SHARE = 0.25
EVERYDAY = ("person", "dog", "cat", "door", "knock", "doorbell", "telephone", "smoke alarm", "glass breaking", "music")


@dataclass(frozen=True)
class Corpus:
    training: SoundBank
    validation: SoundBank
    heads: list[Head]

    @property
    def labels(self) -> list[str]:
        return sorted(self.training.events)

    def simulator(
        self, bank: SoundBank, seed: list[int], speech_share: float, scripts: Mapping[Script, float] | None = None
    ) -> Simulator:
        """Rare labels are drawn more often than their clips alone would have it. The odds become the nets' priors."""
        odds = {
            label: len(clips) ** 0.3 * _commonness(label)
            for label, clips in bank.events.items()
            if label in self.training.events
        }
        voices = {label: len(bank.events[label]) for label in odds if label.endswith("speech")}
        others = sum(weight for label, weight in odds.items() if label not in voices) or 1
        odds |= {
            label: others * speech_share / (1 - speech_share) * clips / sum(voices.values())
            for label, clips in voices.items()
        }
        has_vehicles = bool(odds.keys() & VEHICLES.keys())
        playable = {script: share for script, share in (scripts or {}).items() if script != "road" or has_vehicles}
        return Simulator(bank, self.heads, Recipe(odds, playable or {"mixture": 1}, turning_share=TURNING_SHARE), seed)


def _commonness(label: str) -> float:
    """Most for what people listen for at home, then for DCASE's other classes."""
    if is_a(label, "musical instrument"):  # There are many, and they all add to music's odds.
        return 0.7
    if any(is_a(label, kind) for kind in EVERYDAY):
        return 4
    return 2.5 if label in LABELS and LABELS[label].dcase_class else 1


def read_corpus(manifest: Path, heads: Path | None) -> Corpus:
    validation, training = read_bank(manifest, "valid"), read_bank(manifest, "train")
    if not validation.events.keys() & training.events.keys():
        raise InputError(f"{manifest}: no label is in both the splits train and valid; move some clips.")
    return Corpus(training, validation, read_heads(heads))
