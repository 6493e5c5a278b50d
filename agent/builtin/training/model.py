"""The parser's network in torch, for training. `agent.builtin.network` runs the same thing on numpy."""

from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from safetensors.numpy import save
from torch import Tensor, nn
from torch.nn.functional import dropout

from agent.builtin.network import SCALES, symbol_names
from agent.builtin.symbols import SLOTS, SYMBOLS, TIES, TOPICS, fits
from audionn.int8 import quantise
from audionn.weights import has_header_field
from soundscene.io.writing import Output

PARSER = Output("a parser's weights", lambda path: has_header_field(path, "trained_words"))
CHECKPOINT = Output("a parser's checkpoint", lambda path: has_header_field(path, "own_words"))
WIDTH, HIDDEN = 96, 192
# Hiding a word's own vector this often makes its frozen vector carry the meaning, as it must for unseen words.
_OWN_VECTOR_DROPOUT = 0.2
_INPUT_DROPOUT = 0.05


def words_of(checkpoint: Path) -> list[str]:
    """Those with a vector of their own."""
    with safe_open(checkpoint, "pt") as stored:
        return stored.metadata()["own_words"].split()


class Parser(nn.Module):
    """A bidirectional LSTM reads the words. An LSTM with attention writes the tree, parents first."""

    def __init__(self, frozen: Tensor, trained_words: int) -> None:
        """The first `trained_words` rows of `frozen` belong to words of the paraphrases."""
        super().__init__()
        self.frozen, self.trained_words = frozen, trained_words
        self.allowed = torch.tensor([[fits(symbol, slot) for symbol in SYMBOLS] for slot in SLOTS])
        self.projection = nn.Linear(frozen.shape[1], WIDTH, bias=False)
        self.own = nn.Embedding(trained_words + 1, WIDTH, padding_idx=trained_words)
        self.flags, self.topics = nn.Embedding(2, WIDTH), nn.Embedding(len(TOPICS), WIDTH)
        for table in (self.own, self.flags, self.topics):
            table.weight.data *= 0.3
        self.readers = nn.ModuleList(
            nn.LSTM(width, HIDDEN // 2, batch_first=True, bidirectional=True) for width in (WIDTH, HIDDEN)
        )
        self.lift, self.norm = nn.Linear(WIDTH, HIDDEN), nn.LayerNorm(HIDDEN, elementwise_affine=False)
        self.ties = nn.Linear(HIDDEN, len(TIES))
        self.symbols, self.slots = nn.Embedding(len(SYMBOLS) + 1, HIDDEN), nn.Embedding(len(SLOTS), HIDDEN)
        self.gist = nn.Linear(HIDDEN, HIDDEN)
        self.writer = nn.LSTM(HIDDEN, HIDDEN, batch_first=True)
        self.looks = nn.ModuleList(nn.Linear(HIDDEN, HIDDEN) for _ in range(3))
        self.mixers = nn.ModuleList(nn.Linear(2 * HIDDEN, HIDDEN) for _ in range(2))
        self.output = nn.Linear(HIDDEN, len(SYMBOLS))
        for name, bias in self.named_parameters():
            if "bias_ih" in name:  # Open forget gates carry the start of a long question to its end.
                bias.data[len(bias) // 4 : len(bias) // 2] = 1

    def embed(self, ids: Tensor) -> Tensor:
        own_ids = ids.clamp(max=self.trained_words)
        if self.training:
            own_ids = own_ids.masked_fill(torch.rand(ids.shape) < _OWN_VECTOR_DROPOUT, self.trained_words)
        return self.projection(self.frozen[ids]) + self.own(own_ids)

    def forward(
        self, ids: Tensor, flags: Tensor, topics: Tensor, previous: Tensor, copied: Tensor, slots: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Texts of equal length, (texts, words), and their trees so far, (texts, steps). `copied` is (texts, steps,
        words), with the word that the step before took. Gives the logits of symbols, of words to copy and of ties."""
        inputs = (
            dropout(self.embed(ids), _INPUT_DROPOUT, self.training) + self.flags(flags) + self.topics(topics)[:, None]
        )
        states = self.norm(self.readers[0](inputs)[0] + 0.3 * self.lift(inputs))
        states = self.norm(0.5 * states + 2 * self.readers[1](states)[0])
        drive = self.symbols(previous) + self.slots(slots) + copied @ states + self.gist(states.amax(dim=1))[:, None]
        hidden = self.norm(self.writer(0.5 * drive)[0])

        def scores(layer: int) -> Tensor:
            return self.looks[layer](hidden) @ states.mT / HIDDEN**0.5

        for layer, mixer in enumerate(self.mixers):
            hidden = self.norm(
                hidden + 2 * torch.relu(mixer(torch.cat([hidden, scores(layer).softmax(-1) @ states], -1)))
            )
        return self.output(hidden).masked_fill(~self.allowed[slots], -1e4), scores(2), self.ties(states)

    def save_checkpoint(self, words: list[str], path: Path) -> None:
        tensors = {name: value.numpy() for name, value in self.state_dict().items()}
        CHECKPOINT.write(path, save(tensors, {"own_words": " ".join(words[: self.trained_words])}))

    def resume(self, words: list[str], path: Path) -> None:
        """The paraphrases may have gained or lost words since."""
        with safe_open(path, "pt") as stored:
            state = {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118
        rows = {word: row for row, word in enumerate(words_of(path))}
        # The last row is all zeros.
        state["own.weight"] = state["own.weight"][[*(rows.get(word, -1) for word in words[: self.trained_words]), -1]]
        self.load_state_dict(state)

    @torch.no_grad()
    def save(self, words: list[str], path: Path) -> None:
        """Both vectors of each word are summed."""
        kept = {name: value for name, value in self.state_dict().items() if not name.startswith(("own", "projection"))}
        kept["word_vectors"] = self.eval().embed(torch.arange(len(words)))
        write_parser({name: value.numpy() for name, value in kept.items()}, words, self.trained_words, path)


def write_parser(weights: dict[str, np.ndarray], words: list[str], trained_words: int, path: Path) -> None:
    """Matrices are stored in eight bits, with a scale for each row."""
    tensors: dict[str, np.ndarray] = {}
    for name, value in weights.items():
        tensors |= {name: value} if value.ndim == 1 else quantise(name, value, SCALES)
    metadata = {"words": " ".join(words), "trained_words": str(trained_words), "symbols": symbol_names()}
    PARSER.write(path, save(tensors, metadata))
