"""The Sci-Phi language model: spatial and spectral tokens, then a question, into an LLM with a spatial LoRA."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal, NamedTuple, Self

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence

from audionn.weights import save_weights
from sci_phi import LANGUAGE_FILE_NAME
from sci_phi.language import seldnet
from sci_phi.language.adapters import drop_frozen, load_trained, with_spatial_lora
from sci_phi.language.backbones import PHI_4, SMOL_LM, AudioFeatures, load_backbone
from sci_phi.language.fields import CLIP_S
from sci_phi.language.questions import DESCRIBE
from sci_phi.language.strings import Order
from soundscene.audio import SAMPLE_RATE

MAX_NEW_TOKENS = 400
IGNORED = -100

Streams = Literal["both", "spatial", "spectral"]


@dataclass(frozen=True)
class Config:
    preset: str
    llm: str
    audio_encoder: str
    lora_rank: int
    spatial_stack: int
    spectral_stack: int
    """How many of an encoder's steps make one token."""
    streams: Streams = "both"
    order: Order = "loudness"


PRESETS = {
    "paper": Config("paper", PHI_4, PHI_4, 320, 1, 1),
    "compact": Config("compact", SMOL_LM, "openai/whisper-tiny", 16, 5, 25),
}


class AudioInputs(NamedTuple):
    """The encoders' inputs, of one clip or of a stack."""

    maps: torch.Tensor
    """(map, step, band), for the spatial encoder."""
    mel: torch.Tensor
    """Of W, on the axes that the backbone's own feature extractor gives."""

    @classmethod
    def of(cls, samples: np.ndarray, features: AudioFeatures) -> AudioInputs:
        """From AmbiX (channel, sample) of up to CLIP_S."""
        samples = np.pad(samples, ((0, 0), (0, CLIP_S * SAMPLE_RATE - samples.shape[1])))
        return cls(seldnet.foa_maps(samples), features(samples[0]))

    @classmethod
    def stack(cls, clips: Sequence[AudioInputs]) -> AudioInputs:
        return cls(*map(torch.stack, zip(*clips, strict=True)))


class SciPhi(nn.Module):
    """Its state dict holds only what is trained. The rest is fetched by name."""

    mean: torch.Tensor
    spread: torch.Tensor

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.backbone = backbone = load_backbone(config.preset, config.llm, config.audio_encoder)
        self.llm = with_spatial_lora(backbone.llm, config.lora_rank, backbone.lora_targets)
        self.encoder = backbone.encoder.requires_grad_(False)
        width = self.llm.config.hidden_size
        self.spatial_encoder = seldnet.SpatialEncoder()
        self.spatial_projector = _projector(config.spatial_stack * seldnet.WIDTH, width)
        self.spectral_projector = backbone.projector or _projector(config.spectral_stack * backbone.width, width)
        self.register_buffer("mean", torch.zeros(seldnet.MAPS, 1, seldnet.BANDS))
        self.register_buffer("spread", torch.ones(seldnet.MAPS, 1, seldnet.BANDS))
        self.register_state_dict_post_hook(drop_frozen)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return load_trained(lambda settings: cls(Config(**settings)), folder)

    def save(self, folder: Path) -> None:
        save_weights(self, asdict(self.config), folder / LANGUAGE_FILE_NAME)

    def loss(self, audio_inputs: AudioInputs, questions: Sequence[str], answers: Sequence[str]) -> torch.Tensor:
        """Next-token loss over the answers alone."""
        end = [self.backbone.tokenizer.eos_token_id]
        pairs = [(self._prompt(text), self._ids(answer) + end) for text, answer in zip(questions, answers, strict=True)]
        ids = self._padded([prompt + answer for prompt, answer in pairs], end[0])
        targets = self._padded([[IGNORED] * len(prompt) + answer for prompt, answer in pairs], IGNORED)[:, 1:]
        # Padding comes last, where causal attention hides it.
        hidden = self.llm.model(
            inputs_embeds=self._inputs(audio_inputs, ids[:, :-1]), use_cache=False
        ).last_hidden_state
        scored = targets != IGNORED
        return F.cross_entropy(self.llm.lm_head(hidden[:, -scored.shape[1] :][scored]).float(), targets[scored])

    @torch.inference_mode()
    def reply(self, audio_inputs: AudioInputs, question: str = DESCRIBE) -> list[str]:
        """One greedy reply for each clip of a stack."""
        tokenizer = self.backbone.tokenizer
        inputs = self._inputs(audio_inputs, self._padded([self._prompt(question)] * len(audio_inputs.maps), 0))
        written = self.llm.generate(
            inputs_embeds=inputs,
            attention_mask=inputs.new_ones(inputs.shape[:2], dtype=torch.long),
            max_new_tokens=MAX_NEW_TOKENS,
            do_sample=False,
            eos_token_id=tokenizer.eos_token_id,
            pad_token_id=tokenizer.eos_token_id,
        )
        return tokenizer.batch_decode(written, skip_special_tokens=True)

    def _inputs(self, audio_inputs: AudioInputs, ids: torch.Tensor) -> torch.Tensor:
        config, text = self.config, self.llm.get_input_embeddings()(ids)
        tokens = []
        if config.streams != "spectral":
            encoded = self.spatial_encoder((audio_inputs.maps.to(ids.device) - self.mean) / self.spread)
            tokens.append(self.spatial_projector(_stacked(encoded, config.spatial_stack)))
        if config.streams != "spatial":
            with torch.no_grad():
                self.encoder.eval()
                encoded = self.backbone.encode(audio_inputs.mel.to(ids.device))
            tokens.append(self.spectral_projector(_stacked(encoded, config.spectral_stack)))
        return torch.cat([*(stream.to(text.dtype) for stream in tokens), text], 1)

    def _prompt(self, question: str) -> list[int]:
        return self._ids(f"{question}\n")

    def _ids(self, text: str) -> list[int]:
        return self.backbone.tokenizer(text, add_special_tokens=False, split_special_tokens=True).input_ids

    def _padded(self, rows: list[list[int]], padding: int) -> torch.Tensor:
        return pad_sequence([torch.tensor(row) for row in rows], True, padding).to(self.mean.device)


def _projector(inputs: int, width: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, width), nn.GELU(), nn.Linear(width, width))


def _stacked(steps: torch.Tensor, count: int) -> torch.Tensor:
    return steps.unflatten(1, (-1, count)).flatten(2)
