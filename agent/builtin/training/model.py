"""The parser's network in torch, for training. `agent.builtin.network` runs the same thing on numpy."""

import json
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save
from torch import Tensor, nn
from torch.nn.functional import dropout

from agent.builtin.meanings import FORMS, JOINERS, ROLES, TOPICS
from agent.builtin.network import SCALES
from audionn.int8 import quantise
from audionn.weights import has_header_field
from soundscene.io.writing import Output

PARSER = Output("a parser's weights", lambda path: has_header_field(path, "predicates"))
WIDTH, HIDDEN, CLAUSE_WIDTH = 72, 128, 256
CLAUSE_HEADS = ("predicate", "when", "negated", "form")
# Hiding a word's own vector this often makes its frozen vector carry the meaning, as it must for unseen words.
_OWN_VECTOR_DROPOUT = 0.25
_INPUT_DROPOUT = 0.1


class Parser(nn.Module):
    def __init__(self, frozen: Tensor, trained_words: int, predicates: list[str], whens: list[str]) -> None:
        """The first `trained_words` rows of `frozen` belong to words of the paraphrases."""
        super().__init__()
        self.frozen, self.trained_words, self.predicates, self.whens = frozen, trained_words, predicates, whens
        self.projection = nn.Linear(frozen.shape[1], WIDTH, bias=False)
        self.own = nn.Embedding(trained_words + 1, WIDTH, padding_idx=trained_words)
        self.flags, self.topics = nn.Embedding(2, WIDTH), nn.Embedding(len(TOPICS), WIDTH)
        for table in (self.own, self.flags, self.topics):
            table.weight.data *= 0.2
        self.lstms = nn.ModuleList(
            nn.LSTM(width, HIDDEN, batch_first=True, bidirectional=True) for width in (WIDTH, 2 * HIDDEN)
        )
        for name, bias in self.lstms.named_parameters():
            if "bias_ih" in name:  # Open forget gates carry the start of a long question to its end.
                bias.data[HIDDEN : 2 * HIDDEN] = 1
        self.role, self.joiner = nn.Linear(2 * HIDDEN, len(ROLES)), nn.Linear(2 * HIDDEN, len(JOINERS))
        self.clause = nn.Linear(4 * HIDDEN, CLAUSE_WIDTH)
        self.predicate, self.when = nn.Linear(CLAUSE_WIDTH, len(predicates)), nn.Linear(CLAUSE_WIDTH, len(whens))
        self.negated, self.form = nn.Linear(CLAUSE_WIDTH, 2), nn.Linear(CLAUSE_WIDTH, len(FORMS))

    def embed(self, ids: Tensor) -> Tensor:
        own_ids = ids.clamp(max=self.trained_words)
        if self.training:
            own_ids = own_ids.masked_fill(torch.rand(ids.shape) < _OWN_VECTOR_DROPOUT, self.trained_words)
        return self.projection(self.frozen[ids]) + self.own(own_ids)

    def forward(self, ids: Tensor, flags: Tensor, topics: Tensor, clause_ids: Tensor) -> dict[str, Tensor]:
        """Texts of equal length, (texts, words). `clause_ids` numbers the clauses through the whole batch."""
        inputs = self.embed(ids) + self.flags(flags) + self.topics(topics)[:, None]
        states = self.lstms[0](dropout(inputs, _INPUT_DROPOUT, self.training))[0]
        states = (states + self.lstms[1](states)[0]).flatten(0, 1).float()
        lengths = torch.bincount(clause_ids.flatten())
        pooled = [torch.segment_reduce(states, reduction, lengths=lengths) for reduction in ("max", "mean")]
        hidden = torch.relu(self.clause(torch.cat(pooled, dim=1)))
        clause_logits = {head: getattr(self, head)(hidden) for head in CLAUSE_HEADS}
        return {"role": self.role(states), "joiner": self.joiner(states)} | clause_logits

    @torch.no_grad()
    def save(self, words: list[str], path: Path) -> None:
        """Both vectors of each word are summed. Matrices are stored in eight bits, with a scale for each row."""
        kept = {name: value for name, value in self.state_dict().items() if not name.startswith(("own", "projection"))}
        tensors: dict[str, np.ndarray] = {}
        for name, value in (kept | {"word_vectors": self.eval().embed(torch.arange(len(words)))}).items():
            tensors |= {name: value.numpy()} if value.dim() == 1 else quantise(name, value.numpy(), SCALES)
        metadata = {
            "words": " ".join(words),
            "trained_words": str(self.trained_words),
            "predicates": json.dumps(self.predicates),
            "whens": json.dumps(self.whens),
        }
        PARSER.write(path, save(tensors, metadata))
