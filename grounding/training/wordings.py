"""Label embeddings that vary in wording from step to step."""

from collections.abc import Sequence

import torch
from torch import nn

from grounding.encoders.text import embed_labels, embed_sentences, wordings


class ParaphraseEmbeddings(nn.Module):
    table: torch.Tensor

    def __init__(self, labels: Sequence[str]) -> None:
        super().__init__()
        texts = [embed_sentences(wordings(label)) for label in labels]
        # Half of the draws are the label's mean wording, which is what listening uses by default.
        texts = [torch.cat([own, mean.expand_as(own)]) for own, mean in zip(texts, embed_labels(labels), strict=True)]
        self.register_buffer("table", nn.utils.rnn.pad_sequence(texts, batch_first=True), persistent=False)

    def forward(self) -> torch.Tensor:
        """(label, width)"""
        return self.table[torch.arange(len(self.table)), self.table.any(-1).float().multinomial(1)[:, 0]]
