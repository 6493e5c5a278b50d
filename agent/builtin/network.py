"""The parser's network, run on numpy: word vectors, two bidirectional LSTM layers, and a few small heads."""

import json
from functools import cache
from pathlib import Path
from string import ascii_lowercase

import numpy as np
from safetensors import safe_open

from agent.builtin.meanings import TOPICS, Topic
from agent.builtin.words import token_of
from audionn.int8 import dequantise

WEIGHTS = Path(__file__).with_name("parser.safetensors")
UNKNOWN = "<unknown>"
SCALES = ".scales"
_SUFFIXES = (("s", ""), ("ed", ""), ("ed", "e"), ("ing", ""), ("ing", "e"), ("ly", ""), ("er", ""), ("est", ""))


class Network:
    def __init__(self, path: Path) -> None:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata()
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        self._weights = dequantise(tensors, SCALES)
        self._index = {word: index for index, word in enumerate(metadata["words"].split())}
        self._trained_words = int(metadata["trained_words"])
        self.predicates: list[str] = json.loads(metadata["predicates"])
        self.whens: list[str] = json.loads(metadata["whens"])

    def knows(self, word: str) -> bool:
        return self._id(token_of(word)) != self._index[UNKNOWN]

    def respell(self, word: str) -> str:
        """A word that is not known, corrected to the commonest trained word that is one slip away."""
        if word.startswith("halve"):  # Too rare to be known, and one slip from "have".
            return word
        if token_of(word) in self._index or not 3 <= len(word) <= 24 or self._stem(word, trained=True):
            return word
        cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
        likeliest_first = (
            [head + tail[1] + tail[0] + tail[2:] for head, tail in cuts if len(tail) > 1],
            [head + letter + tail for head, tail in cuts for letter in ascii_lowercase]
            + [head + tail[1:] for head, tail in cuts if tail],
            [head + letter + tail[1:] for head, tail in cuts if tail and len(word) > 4 for letter in ascii_lowercase],
        )
        for slips in likeliest_first:
            if known := [slip for slip in slips if self._index.get(slip, self._trained_words) < self._trained_words]:
                return min(known, key=self._index.__getitem__)
        return word

    def encode(self, words: list[str], name_flags: list[int], topic: Topic) -> np.ndarray:
        """The state at each word, (words, 2 * hidden)."""
        weights = self._weights
        ids = [self._id(token_of(word)) for word in words]
        inputs = (
            weights["word_vectors"][ids]
            + weights["flags.weight"][name_flags]
            + weights["topics.weight"][TOPICS.index(topic)]
        )
        states = self._layer(inputs, 0)
        return states + self._layer(states, 1)

    def tag(self, head: str, states: np.ndarray) -> list[int]:
        return self._linear(head, states).argmax(axis=1).tolist()

    def classify(self, states: np.ndarray, first: int, last: int) -> dict[str, np.ndarray]:
        """Probabilities from each clause head, for the clause that spans those words."""
        pooled = np.concatenate([states[first:last].max(axis=0), states[first:last].mean(axis=0)])
        hidden = np.maximum(self._linear("clause", pooled), 0)
        return {head: _softmax(self._linear(head, hidden)) for head in ("predicate", "when", "negated", "form")}

    def _id(self, token: str) -> int:
        return self._index[token if token in self._index else self._stem(token) or UNKNOWN]

    def _stem(self, word: str, trained: bool = False) -> str | None:
        limit = self._trained_words if trained else len(self._index)
        stems = (word.removesuffix(suffix) + ending for suffix, ending in _SUFFIXES if word.endswith(suffix))
        return next((stem for stem in stems if len(stem) > 3 and self._index.get(stem, limit) < limit), None)

    def _linear(self, name: str, inputs: np.ndarray) -> np.ndarray:
        return inputs @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _layer(self, inputs: np.ndarray, layer: int) -> np.ndarray:
        backwards = self._lstm(inputs[::-1], layer, "_reverse")[::-1]
        return np.concatenate([self._lstm(inputs, layer, ""), backwards], axis=1)

    def _lstm(self, inputs: np.ndarray, layer: int, direction: str) -> np.ndarray:
        input_weight, state_weight, input_bias, state_bias = (
            self._weights[f"lstms.{layer}.{name}_l0{direction}"]
            for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        state = cell = np.zeros(state_weight.shape[1], np.float32)
        states = []
        for drive in inputs @ input_weight.T + input_bias + state_bias:
            gates = (drive + state_weight @ state).reshape(4, -1)
            admit, keep, _, emit = 0.5 + 0.5 * np.tanh(0.5 * gates)
            cell = keep * cell + admit * np.tanh(gates[2])
            state = emit * np.tanh(cell)
            states.append(state)
        return np.stack(states)


@cache
def shipped() -> Network:
    return Network(WEIGHTS)


def _softmax(logits: np.ndarray) -> np.ndarray:
    raised = np.exp(logits - logits.max())
    return raised / raised.sum()
