"""Whisper: the language of one talker's beam, and its words with their times and probabilities."""

from collections.abc import Iterator
from copy import copy
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch

from audionn.devices import fastest_dtype
from sci_phi.measured.alignment import STEP_SAMPLES, first_steps
from soundscene.audio import SAMPLE_RATE
from soundscene.errors import InputError, ModelError
from soundscene.transcripts import UNSPACED_LANGUAGES

MAX_SAMPLES = 30 * SAMPLE_RATE
MAX_TOKENS_PER_S = 12
MIN_SURE_LANGUAGE = 0.85
MIN_ENGLISH = 0.15
"""Muffled English passes for many languages, so an unsure one is read as English where that is at all likely."""
MAX_NO_SPEECH = 0.6
MIN_MEAN_LOG_PROBABILITY = -1.0
"""Whisper's own rule for silence needs both."""
MIN_LOOP_ROUNDS, MIN_LOOP_TOKENS = 3, 16


class HeardWord(NamedTuple):
    text: str
    start: int
    stop: int
    """In samples."""
    probability: float


class Utterance(NamedTuple):
    words: list[HeardWord]
    language: str | None
    """None unless it is sure."""


@lru_cache(maxsize=1)
def whisper_named(name: str, device: torch.device) -> Whisper:
    return Whisper(name, device)


class Whisper:
    def __init__(self, name: str, device: torch.device) -> None:
        """`name` is one on Hugging Face, or a folder."""
        from transformers import AutoConfig, WhisperForConditionalGeneration, WhisperProcessor
        from transformers.utils import logging

        logging.disable_progress_bar()
        logging.set_verbosity_error()
        try:
            if AutoConfig.from_pretrained(name, trust_remote_code=False).model_type != "whisper":
                raise ModelError(f"{name} is not a Whisper model; name one such as base or small.")
            self._processor = WhisperProcessor.from_pretrained(name)
            self._model: Any = WhisperForConditionalGeneration.from_pretrained(
                name, use_safetensors=True, dtype=fastest_dtype(device), attn_implementation="eager"
            )
        except (OSError, ValueError) as error:
            raise ModelError(
                f"Transcripts need {name}, from Hugging Face once or from a folder; check the name and the connection."
            ) from error
        self._model.to(device)
        # Only the decoder must show its attention, and the encoder is much faster when it need not.
        fused = copy(self._model.config)
        fused._attn_implementation = "sdpa"
        for layer in self._model.model.encoder.layers:
            layer.self_attn.config = fused
        self._settings: Any = self._model.generation_config
        self._languages = {mark.strip("<|>"): id for mark, id in getattr(self._settings, "lang_to_id", {}).items()}
        self._end, self._no_timestamps = self._processor.tokenizer.convert_tokens_to_ids(
            ["<|endoftext|>", "<|notimestamps|>"]
        )

    def check_language(self, language: str | None) -> None:
        known = self._languages or ["en"]
        if language is not None and language not in known:
            raise InputError(f"This Whisper knows no language {language!r}; give one of {', '.join(sorted(known))}.")

    @torch.inference_mode()
    def hear(self, samples: np.ndarray, language: str | None = None) -> Utterance:
        """Of up to MAX_SAMPLES. Where Whisper goes in circles, the words end after the first round."""
        peak = max(np.abs(samples).max(), 1e-9)
        mel = self._processor(samples / peak / 2, sampling_rate=SAMPLE_RATE, return_tensors="pt").input_features
        decoder = _Decoder(self._model, mel)
        opening = decoder.after(self._settings.decoder_start_token_id)
        spoken, is_sure = (language, True) if language else self._language(opening)
        prompt = [self._languages[spoken], self._settings.task_to_id["transcribe"]] if self._languages else []
        tokens, chances, attention = self._decode(decoder, [*prompt, self._no_timestamps], len(samples))
        no_speech = opening.softmax(0)[self._no_timestamps - 1]
        if not tokens or (no_speech > MAX_NO_SPEECH and np.log(chances).mean() < MIN_MEAN_LOG_PROBABILITY):
            return Utterance([], None)
        starts = first_steps(attention[..., : -(-len(samples) // STEP_SAMPLES)]) * STEP_SAMPLES
        words = [
            HeardWord(text, int(starts[first]), int(starts[last]), float(np.prod(chances[first:last])))
            for text, first, last in self._words(tokens, spoken)
        ]
        return Utterance(words, spoken if is_sure else None)

    def _language(self, opening: torch.Tensor) -> tuple[str, bool]:
        """And whether it is sure."""
        if not self._languages:
            return "en", False
        shares = dict(zip(self._languages, opening[list(self._languages.values())].softmax(0).tolist(), strict=True))
        best = max(shares, key=shares.__getitem__)
        if shares[best] >= MIN_SURE_LANGUAGE:
            return best, True
        return "en" if shares["en"] >= MIN_ENGLISH else best, False

    def _decode(self, decoder: _Decoder, prompt: list[int], length: int) -> tuple[list[int], list[float], torch.Tensor]:
        """The tokens, their probabilities, and the attention (head, token, step) of each and of what ends them."""
        most = min(length * MAX_TOKENS_PER_S // SAMPLE_RATE + 10, self._model.config.max_target_positions - 5)
        logits, tokens, chances = decoder.after(*prompt), list[int](), list[float]()
        attention = [decoder.attention]
        while len(tokens) < most:
            logits[self._settings.suppress_tokens or []] = -np.inf
            chance, token = logits[: self._end + 1].softmax(0).max(0)
            if token == self._end:
                break
            tokens.append(int(token))
            chances.append(float(chance))
            if surplus := looped_tokens(tokens):
                del tokens[-surplus:], chances[-surplus:]
                break
            logits = decoder.after(tokens[-1])
            attention.append(decoder.attention)
        return tokens, chances, torch.stack(attention[: len(tokens) + 1], 1)

    def _words(self, tokens: list[int], language: str) -> Iterator[tuple[str, int, int]]:
        """Each word's text, and the range of its tokens without the punctuation that follows."""
        decode = self._processor.tokenizer.decode
        # A token may hold only a part of a character.
        whole = [at for at in range(1, len(tokens)) if not decode(tokens[:at]).endswith("\N{REPLACEMENT CHARACTER}")]
        words: list[tuple[str, int, int]] = []
        for first, last in pairwise([0, *whole, len(tokens)]):
            text = decode(tokens[first:last])
            is_spoken = any(map(str.isalnum, text))
            if not words or text[:1].isspace() or (is_spoken and language in UNSPACED_LANGUAGES):
                words.append((text, first, last))
            else:
                words[-1] = words[-1][0] + text, words[-1][1], last if is_spoken else words[-1][2]
        return ((text.strip(), first, last) for text, first, last in words if any(map(str.isalnum, text)))


def looped_tokens(tokens: list[int]) -> int:
    """How many at the end only repeat a phrase, more often than anybody would."""
    for period in range(1, len(tokens) // MIN_LOOP_ROUNDS + 1):
        rounds = max(MIN_LOOP_ROUNDS, -(-MIN_LOOP_TOKENS // period))
        if tokens[-period * rounds :] == tokens[-period:] * rounds:
            return period * (rounds - 1)
    return 0


class _Decoder:
    """Not `generate`, which encodes again to find the language and keeps every head's attention at every step."""

    def __init__(self, model: Any, mel: torch.Tensor) -> None:
        self._model, self._cache = model, None
        self._encoded = model.model.encoder(mel.to(model.device, model.dtype))
        layers, heads = model.config.decoder_layers, model.config.decoder_attention_heads
        upper_half = [(layer, head) for layer in range(layers // 2, layers) for head in range(heads)]
        self._heads = getattr(model.generation_config, "alignment_heads", None) or upper_half
        self.attention = torch.zeros(0)
        """(head, step), of the heads that follow the words, as they chose the next token."""

    def after(self, *tokens: int) -> torch.Tensor:
        """The logits of the next token."""
        output = self._model(
            decoder_input_ids=torch.tensor([tokens], device=self._model.device),
            encoder_outputs=self._encoded,
            cache=self._cache,
            use_cache=True,
            output_attentions=True,
        )
        self._cache, looks = output.cache, output.cross_attentions
        self.attention = torch.stack([looks[layer][0, head, -1] for layer, head in self._heads]).float().cpu()
        return output.logits[0, -1].float().cpu()
