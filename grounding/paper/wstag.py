"""Phrase-level WSTAG, the paper's grounding model: eight convolutions and a BiGRU, and mean-pooled word embeddings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import nn
from torch.nn import functional as F

from audionn.mel import mel_filterbank, power, stft
from audionn.stored import StoredModel
from soundscene.audio import FRAME_SAMPLES
from soundscene.errors import InputError

FILE_NAME = "wstag.safetensors"
FFT_SIZE = 512
STEPS_PER_FRAME = 10
BANDS = 64
POOLS = ((2, 2), (2, 2), (1, 2), (1, 2))
STEPS_PER_OUTPUT = 4


@dataclass(frozen=True)
class Config:
    words: list[str]
    width: int = 512


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def log_mel(samples: torch.Tensor) -> torch.Tensor:
    """(channel, sample) to decibels (step, band), of the channels' mean power."""
    bins = power(stft(samples, FFT_SIZE, FRAME_SAMPLES // STEPS_PER_FRAME)).mean(0)
    return 10 * (bins @ mel_filterbank(FFT_SIZE, BANDS) + 1e-10).log10()


def _convolution(inputs: int, outputs: int) -> list[nn.Module]:
    return [nn.Conv2d(inputs, outputs, 3, padding=1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()]


class WSTAG(StoredModel):
    config_type = Config
    config: Config

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config, width = config, config.width
        self.word_numbers = {word: number for number, word in enumerate(config.words)}
        self.band_norm = nn.BatchNorm1d(BANDS)
        channels = [width // 8, width // 4, width // 2, width]
        self.blocks = nn.ModuleList(
            nn.Sequential(*_convolution(inputs, outputs), *_convolution(outputs, outputs))
            for inputs, outputs in zip([1, *channels], channels, strict=False)
        )
        self.mix = nn.Linear(width, width)
        self.gru = nn.GRU(width, width // 2, batch_first=True, bidirectional=True)
        self.word_table = nn.EmbeddingBag(len(config.words), width, mode="mean")

    def embed(self, labels: Sequence[str]) -> torch.Tensor:
        """E: (label, width). Words that training never saw are left out."""
        numbers: list[int] = []
        starts = []
        for label in labels:
            starts.append(len(numbers))
            numbers += [self.word_numbers[word] for word in words_of(label) if word in self.word_numbers]
            if len(numbers) == starts[-1]:
                raise InputError(f'This WSTAG model knows no word of "{label}"; use words from its training captions.')
        device = self.word_table.weight.device
        return self.word_table(torch.tensor(numbers, device=device), torch.tensor(starts, device=device))

    def logits(self, mel_db: torch.Tensor, embeddings: torch.Tensor) -> torch.Tensor:
        """(clip, step, band) and E to (clip, 40 ms output, label)."""
        maps = self.band_norm(mel_db.mT).mT[:, None]
        for block, pool in zip(self.blocks, POOLS, strict=True):
            maps = block(maps)
            maps = F.dropout(F.avg_pool2d(maps, pool) + F.max_pool2d(maps, pool), 0.2, self.training)
        audio, _ = self.gru(self.mix(maps.mean(-1).mT).relu())
        # A scaled product, as in WSTAG's code: the sigmoid of a bare cosine stays between 0.27 and 0.73.
        return (audio @ embeddings.mT).float() * self.config.width**-0.5

    def forward(self, mel_db: torch.Tensor, embeddings: torch.Tensor) -> torch.Tensor:
        """P: (clip, frame, label)."""
        probabilities = self.logits(mel_db, embeddings).sigmoid()
        return F.adaptive_avg_pool1d(probabilities.mT, mel_db.shape[1] // STEPS_PER_FRAME).mT
