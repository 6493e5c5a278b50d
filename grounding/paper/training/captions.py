"""Clips with captions or labels but no times, and the phrases that are true and false of each."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import soundfile
import torch
from torch.utils.data import Dataset

from grounding.encoders.text import wordings
from grounding.paper.wstag import log_mel, words_of
from soundscene.audio import MIN_DURATION_S, SAMPLE_RATE, read_audio
from soundscene.errors import InputError
from soundscene.io.files import open_text
from soundscene.io.manifests import known_label, manifest_rows
from soundscene.vocabulary import LABELS, ancestors, related

PHRASES_PER_CLIP = 32
LONGEST_S = 10
_BETWEEN_EVENTS = re.compile(r"[,;.]|\b(?:and|then|while|as|with|before|after|followed by)\b")


@dataclass
class ClipText:
    """What is said of one clip."""

    labels: set[str] = field(default_factory=set)
    caption_phrases: set[str] = field(default_factory=set)

    def phrases(self) -> dict[str, str]:
        """Each true phrase, and the label that it words. A cello is also music, and a blender a domestic sound."""
        implied = self.labels.union(*map(ancestors, self.labels))
        implied |= {name for label in self.labels if label in LABELS and (name := LABELS[label].dcase_class)}
        worded = {wording: label for label in sorted(implied) for wording in wordings(label)}
        return {phrase: phrase for phrase in sorted(self.caption_phrases)} | worded


def split_caption(caption: str) -> list[str]:
    """One phrase for each event of an English caption."""
    return [" ".join(words) for part in _BETWEEN_EVENTS.split(caption.lower()) if (words := words_of(part))]


def read_clip_texts(manifest: Path, split: str) -> dict[Path, ClipText]:
    """From a CSV with the columns path, split, and caption or label. Rows of one path add up."""
    clips: dict[Path, ClipText] = defaultdict(ClipText)
    with open_text(manifest) as text:
        for line, row in manifest_rows(text, ("path", "split")):
            if not row.keys() & {"caption", "label"}:
                raise InputError("it needs the columns path, split, and caption or label")
            if row["split"] != split or row.get("kind") == "background":
                continue
            clip = clips[_checked(manifest.parent / row["path"])]
            clip.labels |= {known_label(label) for label in row.get("label", "").split(";") if words_of(label)}
            clip.caption_phrases.update(split_caption(row.get("caption", "")))
            if not clip.labels and not clip.caption_phrases:
                raise InputError(f"line {line} has no caption or label")
        if not clips:
            raise InputError(f"it lists no clip in the split {split}")
    return dict(clips)


def _checked(path: Path) -> Path:
    try:
        duration_s = soundfile.info(path).duration
    except soundfile.LibsndfileError as error:
        raise InputError(f"{path} is missing or is not readable audio") from error
    if duration_s < MIN_DURATION_S:
        raise InputError(f"{path} is shorter than {MIN_DURATION_S} s")
    return path


class CaptionedClips(Dataset[tuple[torch.Tensor, list[str], list[str]]]):
    """A clip's log-mel spectrum, phrases that are true of it, and random ones of `phrases` that are not."""

    def __init__(self, clips: dict[Path, ClipText], phrases: dict[str, str], fixed: bool = False) -> None:
        """`fixed` draws the same for a clip each time, so that validation losses can be compared."""
        self.clips, self.phrases, self.fixed = list(clips.items()), list(phrases.items()), fixed
        self.known_words = {word for phrase in phrases for word in words_of(phrase)}

    def __len__(self) -> int:
        return len(self.clips)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, list[str], list[str]]:
        path, description = self.clips[index]
        generator = torch.Generator().manual_seed(index) if self.fixed else None
        own = description.phrases()
        true = [phrase for phrase in own if self.known_words.intersection(words_of(phrase))]
        true = [true[number] for number in torch.randperm(len(true), generator=generator)[: PHRASES_PER_CLIP // 4]]
        said = {word for phrase in own for word in words_of(phrase)}
        drawn = torch.randperm(len(self.phrases), generator=generator)[: 4 * PHRASES_PER_CLIP].tolist()
        false = [
            phrase
            for phrase, label in (self.phrases[number] for number in drawn)
            if not said.issuperset(words_of(phrase)) and not any(related(label, kind) for kind in description.labels)
        ]
        samples, longest = torch.from_numpy(read_audio(path, "mono").samples), LONGEST_S * SAMPLE_RATE
        start = int(torch.randint(max(samples.shape[1] - longest, 0) + 1, (), generator=generator))
        return log_mel(samples[:, start : start + longest]), true, false[: PHRASES_PER_CLIP - len(true)]


@dataclass
class PhraseBatch:
    mel_db: torch.Tensor
    """(clip, step, band), padded with silence."""
    steps: torch.Tensor
    """(clip,): the lengths before padding."""
    phrases: list[str]
    targets: torch.Tensor
    """(clip, phrase): 1 where true, 0 where false, and NaN where the phrase was not drawn for the clip."""


def collate(examples: Sequence[tuple[torch.Tensor, list[str], list[str]]]) -> PhraseBatch:
    phrases = sorted({phrase for _, true, false in examples for phrase in true + false})
    columns = {phrase: column for column, phrase in enumerate(phrases)}
    targets = torch.full((len(examples), len(phrases)), torch.nan)
    for row, (_, true, false) in zip(targets, examples, strict=True):
        row[[columns[phrase] for phrase in true]] = 1
        row[[columns[phrase] for phrase in false]] = 0
    mels = [mel for mel, _, _ in examples]
    padded = torch.nn.utils.rnn.pad_sequence(mels, batch_first=True, padding_value=-100)
    return PhraseBatch(padded, torch.tensor([len(mel) for mel in mels]), phrases, targets)
