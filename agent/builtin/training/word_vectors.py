"""Frozen word vectors from MiniLM, so that a word that no paraphrase uses still lands near its synonyms."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download

from soundscene.io.writing import write_file

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SIZE = 128
_COMMON_WORDS = 17_000


def common_words() -> list[str]:
    """The encoder's whole words, which it lists commonest first."""
    pieces = Path(hf_hub_download(ENCODER, "vocab.txt")).read_text(encoding="utf-8").split("\n")
    return [piece for piece in pieces if piece.isascii() and piece.isalpha() and len(piece) > 1][:_COMMON_WORDS]


def word_vectors(words: Sequence[str], cache: Path) -> torch.Tensor:
    """(words, SIZE), of about unit variance. Encoded words are kept in `cache` for the next run."""
    known: dict[str, np.ndarray] = {}
    if cache.exists():
        with np.load(cache) as stored:
            known = dict(zip(stored["words"].tolist(), stored["vectors"], strict=True))
    if missing := [word for word in words if word not in known]:
        known |= zip(missing, _encode(missing), strict=True)
        np.savez(packed := io.BytesIO(), words=list(known), vectors=np.stack(list(known.values())))
        write_file(cache, packed.getvalue())
    vectors = torch.nn.functional.normalize(torch.from_numpy(np.stack([known[word] for word in words])), dim=1)
    vectors -= vectors.mean(dim=0)
    projected = vectors @ torch.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -SIZE:]
    return projected / projected.std(dim=0).sqrt() / projected.std().sqrt()


def _encode(words: list[str]) -> np.ndarray:
    from transformers import AutoModel, AutoTokenizer  # Slow to import, and not needed once the cache is full.

    tokenizer, model = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER).eval()
    batches = []
    with torch.inference_mode():
        for first in range(0, len(words), 256):
            batch = tokenizer(words[first : first + 256], padding=True, return_tensors="pt")
            batches.append((model(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(dim=1))
    return torch.cat(batches).numpy()
