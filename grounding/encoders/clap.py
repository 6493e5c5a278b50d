"""CLAP through transformers as a grounding model. It describes whole clips, so it hears one second at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import soxr
import torch
from torch import nn
from torch.nn import functional as F

from soundscene.audio import SAMPLE_RATE
from soundscene.errors import ModelError
from soundscene.geometry import FRAMES_PER_S

SOURCE_MODEL = "laion/clap-htsat-fused"
NEUTRAL_TEXTS = ("silence", "background noise", "a sound")
"""CLAP's similarities have no absolute scale, so each label competes with these texts, and never with another label."""


@dataclass(frozen=True)
class ClapFeatures:
    """Apart from the model, so that data workers need no copy of it."""

    extractor: Any

    def __call__(self, samples: torch.Tensor) -> torch.Tensor:
        """(channel, sample) to (second, view, step, band)."""
        rate = self.extractor.sampling_rate
        seconds = [soxr.resample(second.numpy(), SAMPLE_RATE, rate) for second in samples.mean(0).split(SAMPLE_RATE)]
        return self.extractor(seconds, sampling_rate=rate, return_tensors="pt")["input_features"].float()


class Clap(nn.Module):
    neutral: torch.Tensor

    def __init__(self, source: str = SOURCE_MODEL) -> None:
        """`source` is a name on Hugging Face, or a folder."""
        from transformers import AutoTokenizer, ClapFeatureExtractor, ClapModel
        from transformers.utils import logging

        super().__init__()
        logging.disable_progress_bar()
        try:
            self.model = ClapModel.from_pretrained(source, use_safetensors=True)
            self.tokenizer = AutoTokenizer.from_pretrained(source)
            self.features = ClapFeatures(ClapFeatureExtractor.from_pretrained(source))
        except (OSError, ValueError) as error:
            raise ModelError(
                f"Cannot load CLAP from {source}; check the name or folder, and the connection."
            ) from error
        self.register_buffer("neutral", self.embed(NEUTRAL_TEXTS), persistent=False)

    @torch.no_grad()
    def embed(self, labels: Sequence[str]) -> torch.Tensor:
        """E: unit vectors (label, width)."""
        tokens = self.tokenizer(list(labels), padding=True, truncation=True, return_tensors="pt").to(self.model.device)
        return F.normalize(self.model.text_projection(self.model.text_model(**tokens).pooler_output), dim=-1)

    def forward(self, features: torch.Tensor, embeddings: torch.Tensor) -> torch.Tensor:
        """P: (clip, second, view, step, band) and E to probabilities (clip, frame, label)."""
        seconds = features.flatten(0, 1)
        # The extractor calls one input in each batch long, at random, which would make P differ from run to run.
        is_longer = seconds.new_zeros(len(seconds), 1, dtype=torch.bool)
        pooled = self.model.audio_model(input_features=seconds, is_longer=is_longer).pooler_output
        audio = F.normalize(self.model.audio_projection(pooled), dim=-1).unflatten(0, features.shape[:2])
        audio = audio * self.model.logit_scale_a.exp()
        logits = (audio @ embeddings.T).float() - (audio @ self.neutral.T).float().logsumexp(-1, keepdim=True)
        return F.interpolate(logits.sigmoid().mT, scale_factor=FRAMES_PER_S, mode="linear").mT
