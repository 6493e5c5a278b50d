"""The sounds that both models train on, and how often each label is drawn."""

from dataclasses import dataclass
from pathlib import Path

from soundscene.errors import InputError
from soundscene.simulator.microphones import Head, read_heads
from soundscene.simulator.scenes import Recipe, Simulator
from soundscene.simulator.sounds import VEHICLE, SoundBank, read_bank
from soundscene.vocabulary import LABELS


@dataclass(frozen=True)
class Corpus:
    training: SoundBank
    validation: SoundBank
    heads: list[Head]

    @property
    def labels(self) -> list[str]:
        return sorted({*self.training.events, *([VEHICLE] if "engine" in self.training.events else [])})

    def simulator(self, bank: SoundBank, seed: list[int], speech_share: float) -> Simulator:
        """Rare labels are drawn more often than their clips alone would have it, and DCASE's twice so."""
        odds = {
            label: len(clips) ** 0.5
            * (4 if label == "music" else 2 if label in LABELS and LABELS[label].dcase_class else 1)
            for label, clips in bank.events.items()
            if label in self.training.events
        }
        voices = {label: len(bank.events[label]) for label in odds if label.endswith("speech")}
        others = sum(weight for label, weight in odds.items() if label not in voices) or 1
        odds |= {
            label: others * speech_share / (1 - speech_share) * clips / sum(voices.values())
            for label, clips in voices.items()
        }
        return Simulator(bank, self.heads, Recipe(odds), seed)


def read_corpus(manifest: Path, heads: Path | None) -> Corpus:
    validation, training = read_bank(manifest, "valid"), read_bank(manifest, "train")
    if not validation.events.keys() & training.events.keys():
        raise InputError(f"{manifest}: no label is in both the splits train and valid; move some clips.")
    return Corpus(training, validation, read_heads(heads))
