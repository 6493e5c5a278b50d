"""The recogniser names one source as a whole, in CLAP's space of sounds and texts."""

from functools import cached_property

import torch
from torch import nn
from torch.nn import functional as F

from audionn.stored import StoredModel
from grounding.encoders.htsat import HTSAT, SUMMARY_WIDTH, summary
from grounding.encoders.text import TEXT_WIDTH
from grounding.model import Config
from soundscene.vocabulary import implied

FILE_NAME = "recogniser.safetensors"
CLAP_WIDTH = 512
WIDTH = 512
SHARPNESS = 30
GROUNDING_WEIGHT = 0.5
TEMPERATURE = 1.5
"""Both models have met their training sounds many times, and are too sure of new ones."""


class Head(nn.Module):
    mean: torch.Tensor
    spread: torch.Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(SUMMARY_WIDTH))
        self.register_buffer("spread", torch.ones(SUMMARY_WIDTH))
        self.audio = nn.Sequential(
            nn.Dropout(0.2), nn.Linear(SUMMARY_WIDTH, WIDTH), nn.GELU(), nn.Dropout(0.2), nn.Linear(WIDTH, CLAP_WIDTH)
        )
        self.bridge = nn.Sequential(nn.Linear(TEXT_WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, CLAP_WIDTH))
        """From MiniLM's embedding of a text to CLAP's."""

    def forward(self, summaries: torch.Tensor, embeddings: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Logits (clip, label), and each clip's unit vector in CLAP's space."""
        sounds = F.normalize(self.audio((summaries - self.mean) / self.spread).float(), dim=-1)
        texts = F.normalize(self.bridge(embeddings).float(), dim=-1)
        with torch.autocast(sounds.device.type, enabled=False):
            return sounds @ texts.T * SHARPNESS, sounds


class Recogniser(StoredModel):
    config_type = Config
    int8 = skips_initial_weights = True

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.encoder, self.head = HTSAT(), Head()

    @cached_property
    def implies(self) -> torch.Tensor:
        return torch.tensor(implied(self.config.labels)).float()

    def identify(self, mel: torch.Tensor, embeddings: torch.Tensor, grounded: torch.Tensor) -> torch.Tensor:
        """How likely each label is to name a source, from its mel power (step, band) and grounding's opinion (label,).

        The embeddings are of the model's own labels, then of any new texts.
        """
        own = len(self.config.labels)
        logits = self.head(summary(self.encoder(mel[None])), embeddings)[0][0]
        support = GROUNDING_WEIGHT * (grounded[:own] + 1e-3).log()
        known = (logits[:own] + support) / TEMPERATURE
        # Grounding knows rewordings of its labels, but no new sounds: it may speak for a new text, never against it.
        # Each is set against the own labels alone, so that asking for one changes no other score.
        new = ((logits[own:] + support.max()) / TEMPERATURE - known.logsumexp(0)).sigmoid().maximum(grounded[own:])
        kinds = (known.softmax(0)[:, None] * self.implies.to(known.device)).sum(0)
        return torch.cat([kinds.clamp(max=1), new])
