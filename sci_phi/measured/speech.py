"""Whisper: the language and the words of one talker's beam."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch

from audionn.devices import fastest_dtype
from soundscene.audio import SAMPLE_RATE
from soundscene.errors import ModelError

SOURCE_MODEL = "openai/whisper-base"
CPU = torch.device("cpu")
MAX_TOKENS_PER_S = 7
MIN_MEAN_LOG_PROBABILITY = -1.0
MIN_SURE_LANGUAGE = 0.85
MIN_ENGLISH = 0.15
"""Muffled English passes for many languages, so an unsure one is read as English where that is at all likely."""


class Transcription(NamedTuple):
    words: str
    language: str | None


@cache
def _whisper(device: torch.device) -> tuple[Any, Any]:
    from transformers import WhisperForConditionalGeneration, WhisperProcessor
    from transformers.utils import logging

    logging.disable_progress_bar()
    logging.set_verbosity_error()
    try:
        processor = WhisperProcessor.from_pretrained(SOURCE_MODEL)
        model = WhisperForConditionalGeneration.from_pretrained(
            SOURCE_MODEL, use_safetensors=True, dtype=fastest_dtype(device)
        )
        return processor, torch.nn.Module.to(model, device)
    except OSError as error:
        raise ModelError(f"Transcripts need {SOURCE_MODEL} from Hugging Face once; connect and try again.") from error


@torch.inference_mode()
def transcribe(samples: np.ndarray, device: torch.device = CPU) -> Transcription | None:
    """Of up to 30 s. None where Whisper is guessing or going in circles."""
    processor, model = _whisper(device)
    settings = model.generation_config
    mel = processor(samples / max(np.abs(samples).max(), 1e-9) / 2, sampling_rate=SAMPLE_RATE, return_tensors="pt")
    state = {"encoder_outputs": model.model.encoder(mel.input_features.to(device, model.dtype)), "use_cache": True}

    def after(*tokens: int) -> torch.Tensor:
        # Not `generate`, which encodes again to find the language and keeps no plain account of its confidence.
        output = model(decoder_input_ids=torch.tensor([tokens], device=device), **state)
        state["cache"] = output.cache
        return output.logits[0, -1].float().cpu()

    marks, ids = zip(*settings.lang_to_id.items(), strict=True)
    shares = dict(zip(marks, after(settings.decoder_start_token_id)[list(ids)].softmax(0).tolist(), strict=True))
    sure = next((mark for mark, share in shares.items() if share >= MIN_SURE_LANGUAGE), None)
    if not sure and shares["<|en|>"] < MIN_ENGLISH:
        return None
    language = sure or "<|en|>"
    logits = after(settings.lang_to_id[language], settings.task_to_id["transcribe"], settings.no_timestamps_token_id)
    tokens: list[int] = []
    certainty = 0.0
    for _ in range(int(len(samples) / SAMPLE_RATE * MAX_TOKENS_PER_S) + 10):
        logits[settings.suppress_tokens] = -np.inf
        best, token = logits[: settings.eos_token_id + 1].log_softmax(0).max(0)
        certainty += float(best)
        if token == settings.eos_token_id:
            words = processor.tokenizer.decode(tokens).strip()
            if any(map(str.isalnum, words)) and certainty / (len(tokens) + 1) > MIN_MEAN_LOG_PROBABILITY:
                return Transcription(words, sure and sure.strip("<|>"))
            break
        tokens.append(int(token))
        logits = after(tokens[-1])
    return None
