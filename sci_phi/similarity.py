"""How alike two labels are, by the cosine of their text embeddings."""

from functools import cache
from typing import Literal

import torch

from grounding.encoders import clap, text
from sci_phi.metrics import Similarity
from soundscene.errors import ModelError

Embedding = Literal["clap", "minilm"]
SOURCE_MODELS: dict[Embedding, str] = {"clap": clap.SOURCE_MODEL, "minilm": text.TEXT_MODEL}


def label_similarity(embedding: Embedding) -> Similarity:
    try:
        embed = clap.Clap().embed if embedding == "clap" else text.embed_sentences
    except ModelError as error:
        raise ModelError(f"Cannot load {clap.SOURCE_MODEL}; connect, or pass --similarity minilm.") from error

    @cache
    def vector(label: str) -> torch.Tensor:
        return embed([label])[0]

    return lambda a, b: float(vector(a) @ vector(b))
