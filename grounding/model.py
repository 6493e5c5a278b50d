"""The grounding model: how likely each label text is to be sounding in each frame."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import nn
from torch.nn import functional as F

from audionn.stored import StoredModel
from grounding.encoders.text import TEXT_WIDTH, embed_labels
from grounding.encoders.whisper import ENCODED_WIDTH, WhisperEncoder

FILE_NAME = "grounding.safetensors"
WIDTH = 256
CLIP_FRAMES = 50
"""The length of the training clips."""


class Matcher(nn.Module):
    """The trained part. It brings encoded audio and text embeddings into one space."""

    mean: torch.Tensor
    spread: torch.Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(ENCODED_WIDTH))
        self.register_buffer("spread", torch.ones(ENCODED_WIDTH))
        self.audio_in = nn.Sequential(nn.Linear(ENCODED_WIDTH, WIDTH), nn.GELU())
        self.nearby = nn.Linear(3 * WIDTH, WIDTH)
        self.salience = nn.Linear(WIDTH, WIDTH)
        self.audio_out = nn.Sequential(nn.Linear(2 * WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, WIDTH))
        self.text = nn.Linear(TEXT_WIDTH, WIDTH)

    def forward(self, encoded: torch.Tensor, embeddings: torch.Tensor) -> torch.Tensor:
        """(clip, frame, ENCODED_WIDTH) and (label, TEXT_WIDTH) to logits (clip, frame, label)."""
        return self.logits(self.embed(encoded), embeddings)

    def embed(self, encoded: torch.Tensor) -> torch.Tensor:
        """(clip, frame, WIDTH)"""
        frames = self.audio_in(self._drop((encoded - self.mean) / self.spread, 0.25))
        padded = F.pad(frames, (0, 0, 1, 1))
        frames = frames + F.gelu(self.nearby(torch.cat([padded[:, :-2], frames, padded[:, 2:]], -1)))
        whole = (self.salience(frames).softmax(1) * frames).sum(1, keepdim=True).expand_as(frames)
        return self.audio_out(self._drop(torch.cat([frames, whole], -1), 0.25))

    def logits(self, audio: torch.Tensor, embeddings: torch.Tensor) -> torch.Tensor:
        return (audio @ self.text(embeddings).T).float() - 5

    def _drop(self, frames: torch.Tensor, share: float) -> torch.Tensor:
        """Dropout that is the same in all of a clip's frames, since averaging over time would undo any other."""
        return frames * F.dropout(torch.ones_like(frames[:, :1]), share, self.training)


@dataclass(frozen=True)
class Config:
    labels: list[str]


class Grounding(StoredModel):
    """Holds the embeddings of its own labels, so that only new texts need the text model."""

    config_type = Config
    int8 = skips_initial_weights = True
    label_embeddings: torch.Tensor

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config, self.labels = config, config.labels
        self.encoder, self.matcher = WhisperEncoder(), Matcher()
        self.register_buffer("label_embeddings", torch.zeros(len(self.labels), TEXT_WIDTH))

    def embed(self, labels: Sequence[str]) -> torch.Tensor:
        """E: (label, TEXT_WIDTH)."""
        known = dict(zip(self.labels, self.label_embeddings, strict=True))
        if new := [label for label in labels if label not in known]:
            known |= zip(new, embed_labels(new).to(self.label_embeddings.device), strict=True)
        return torch.stack([known[label] for label in labels])

    def embed_audio(self, mel: torch.Tensor) -> torch.Tensor:
        """Mel power (clip, step, band) to (clip, frame, WIDTH), on which the matcher can score any text later."""
        return self.matcher.embed(self.encoder(mel))

    def forward(self, mel: torch.Tensor, embeddings: torch.Tensor) -> torch.Tensor:
        """P: mel power (clip, step, band) and E to probabilities (clip, frame, label)."""
        return self.matcher(self.encoder(mel), embeddings).sigmoid()
