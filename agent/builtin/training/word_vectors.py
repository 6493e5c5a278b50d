"""Frozen word vectors from MiniLM, so that a word that no paraphrase uses still lands near its synonyms."""

import io
from collections.abc import Sequence
from itertools import batched
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download

from grounding.encoders.text import TEXT_MODEL, embed_sentences
from soundscene.io.writing import write_file

SIZE = 128
_COMMON_WORDS = 17_000


def common_words() -> list[str]:
    """The encoder's whole words, which it lists commonest first."""
    pieces = Path(hf_hub_download(TEXT_MODEL, "vocab.txt")).read_text(encoding="utf-8").split("\n")
    return [piece for piece in pieces if piece.isascii() and piece.isalpha() and len(piece) > 1][:_COMMON_WORDS]


def word_vectors(words: Sequence[str], cache: Path) -> torch.Tensor:
    """(words, SIZE), of about unit variance. Encoded words are kept in `cache` for the next run."""
    # The axes come from the common words alone, so that a word keeps its vector when the paraphrases change.
    common = common_words()
    words = [*common, *words]
    known: dict[str, np.ndarray] = {}
    if cache.exists():
        with np.load(cache) as stored:
            known = dict(zip(stored["words"].tolist(), stored["vectors"], strict=True))
    if missing := [word for word in dict.fromkeys(words) if word not in known]:
        known |= zip(missing, _encode(missing), strict=True)
        np.savez(packed := io.BytesIO(), words=list(known), vectors=np.stack(list(known.values())))
        write_file(cache, packed.getvalue())
    vectors = torch.nn.functional.normalize(torch.from_numpy(np.stack([known[word] for word in words])), dim=1)
    vectors -= vectors[: len(common)].mean(dim=0)
    basis = vectors[: len(common)]
    axes = torch.linalg.eigh(basis.T @ basis).eigenvectors[:, -SIZE:]
    axes *= axes.sum(dim=0).sign()
    spread = (basis @ axes).std(dim=0)
    return vectors[len(common) :] @ axes / (spread * spread.square().mean().sqrt()).sqrt()


def _encode(words: list[str]) -> np.ndarray:
    return np.concatenate([embed_sentences(batch).numpy() for batch in batched(words, 256, strict=False)])
