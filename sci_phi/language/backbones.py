"""The pretrained parts of each preset: a frozen audio encoder, and a language model with its tokenizer."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from transformers import AutoFeatureExtractor, AutoModelForCausalLM, AutoTokenizer, Phi4MultimodalForCausalLM
from transformers.models.whisper.modeling_whisper import WhisperModel
from transformers.utils import logging

from soundscene.audio import SAMPLE_RATE
from soundscene.errors import ModelError

SMOL_LM = "HuggingFaceTB/SmolLM2-135M-Instruct"
PHI_4 = "microsoft/Phi-4-multimodal-instruct"
PHI_4_REVISION = "refs/pr/70"
"""Its main branch needs remote code."""
SPEECH_LORA = "speech-lora"


@dataclass(frozen=True)
class AudioFeatures:
    """Apart from the models, so that data workers need no copy of them."""

    extractor: Any

    def __call__(self, mono: np.ndarray) -> torch.Tensor:
        prepared = self.extractor([mono], sampling_rate=SAMPLE_RATE, padding="longest", return_tensors="pt")
        return prepared[self.extractor.model_input_names[0]][0]


@dataclass(frozen=True)
class Backbone:
    llm: Any
    tokenizer: Any
    features: AudioFeatures
    encoder: nn.Module
    encode: Callable[[torch.Tensor], torch.Tensor]
    """A batch of features to (clip, step, width)."""
    width: int
    lora_targets: str
    projector: nn.Module | None = None
    """Where the language model has its own way in for audio, which then stays frozen."""


def load_backbone(preset: str, llm: str, audio_encoder: str) -> Backbone:
    """`llm` and `audio_encoder` are names on Hugging Face, or folders."""
    logging.disable_progress_bar()
    try:
        return _phi_4(llm) if preset == "paper" else _whisper_and(llm, audio_encoder)
    except (OSError, ValueError) as error:
        raise ModelError(f"Cannot load {llm} or its audio encoder; check the name and the connection.") from error


def load_llm(source: str) -> tuple[Any, Any]:
    """A language model of text alone, and its tokenizer."""
    logging.disable_progress_bar()
    try:
        llm = AutoModelForCausalLM.from_pretrained(source, use_safetensors=True, dtype=torch.float32)
        return llm, AutoTokenizer.from_pretrained(source)
    except (OSError, ValueError) as error:
        raise ModelError(f"Cannot load {source}; check the name and the connection.") from error


def _whisper_and(llm: str, audio_encoder: str) -> Backbone:
    encoder = WhisperModel.from_pretrained(audio_encoder, use_safetensors=True).encoder

    def encode(mel: torch.Tensor) -> torch.Tensor:
        # Its own forward insists on 30 s.
        tokens = nn.functional.gelu(encoder.conv2(nn.functional.gelu(encoder.conv1(mel)))).mT
        tokens = tokens + encoder.embed_positions.weight[: tokens.shape[1]]
        for layer in encoder.layers:
            tokens = layer(tokens, None)
        return encoder.layer_norm(tokens)

    return Backbone(
        *load_llm(llm),
        AudioFeatures(AutoFeatureExtractor.from_pretrained(audio_encoder)),
        encoder,
        encode,
        encoder.config.d_model,
        r".*\.(q|v|o|down)_proj",
    )


def _phi_4(source: str) -> Backbone:
    where: dict[str, Any] = {"revision": PHI_4_REVISION} if source == PHI_4 else {}
    llm = Phi4MultimodalForCausalLM.from_pretrained(source, use_safetensors=True, **where)
    if source == PHI_4 or Path(source, SPEECH_LORA).is_dir():
        # Its keys lack the prefix that `PeftModel` looks for, which would leave every B at zero.
        report = llm.load_adapter(source, "speech", adapter_kwargs={"subfolder": SPEECH_LORA, **where})
        if report.missing_keys:
            raise ModelError(f"The speech adapter of {source} does not fit it; fetch both again.")
    audio = llm.model.embed_tokens_extend.audio_embed
    return Backbone(
        llm,
        AutoTokenizer.from_pretrained(source, **where),
        AudioFeatures(AutoFeatureExtractor.from_pretrained(source, **where)),
        audio.encoder,
        lambda mel: audio.encoder(mel.to(llm.dtype), None),
        audio.encoder.config.hidden_size,
        r"model\.layers\.\d+\.\w+\.(qkv|o|gate_up|down)_proj",
        nn.Sequential(audio.up_proj_for_speech, nn.GELU(), audio.down_proj_for_speech),
    )
