"""Label texts to MiniLM sentence embeddings."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import torch
from torch.nn import functional as F

from soundscene.errors import ModelError
from soundscene.vocabulary import LABELS

TEXT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
TEXT_WIDTH = 384


@cache
def _text_model() -> tuple[Any, Any]:
    from transformers import AutoModel, AutoTokenizer
    from transformers.utils import logging

    logging.disable_progress_bar()
    try:
        return AutoTokenizer.from_pretrained(TEXT_MODEL), AutoModel.from_pretrained(TEXT_MODEL, use_safetensors=True)
    except OSError as error:
        raise ModelError(f"New labels need {TEXT_MODEL} from Hugging Face once; connect and try again.") from error


@torch.no_grad()
def embed_sentences(texts: Sequence[str]) -> torch.Tensor:
    """Unit vectors (text, TEXT_WIDTH)."""
    tokenizer, model = _text_model()
    tokens = tokenizer(list(texts), padding=True, truncation=True, return_tensors="pt")
    return F.normalize((model(**tokens).last_hidden_state * tokens["attention_mask"][..., None]).sum(1), dim=-1)


def wordings(label: str) -> list[str]:
    return [label, *(LABELS[label].phrases if label in LABELS else ())]


def embed_labels(labels: Sequence[str]) -> torch.Tensor:
    """A label of the vocabulary is the mean of its wordings; any other text is itself."""
    return F.normalize(torch.stack([embed_sentences(wordings(label)).mean(0) for label in labels]), dim=-1)
