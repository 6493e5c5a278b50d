"""The parser's network, run on numpy. `agent.builtin.training.model` is the same thing in torch."""

from functools import cache
from pathlib import Path
from string import ascii_lowercase

import numpy as np
from safetensors import safe_open

from agent.builtin.symbols import SYMBOLS, TOPICS, Topic
from agent.builtin.words import form_of
from audionn.int8 import dequantise
from soundscene.errors import ModelError

WEIGHTS = Path(__file__).with_name("parser.safetensors")
UNKNOWN = "xunknownx"
"""Stands for any word that has no vector. It is made of letters, so that it passes through the tokeniser."""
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
        if metadata.get("symbols") != symbol_names():
            raise ModelError(f"{path} was trained for another query language; run recipes/parser.sh.")

    def was_trained_on(self, word: str) -> bool:
        return self._id(form_of(word)) < self._trained_words

    def respell(self, word: str) -> str:
        """A word that is not known, corrected to the commonest trained word that is one slip away."""
        if form_of(word) in self._index or not 3 <= len(word) <= 24 or self._stem(word, trained=True):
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

    def vectors(self, tokens: list[str]) -> np.ndarray:
        """Of each word by itself, (words, size). Words of like meaning lie close."""
        return self._weights["word_vectors"][[self._id(form_of(token)) for token in tokens]]

    def read(self, tokens: list[str], name_flags: list[int], topic: Topic) -> np.ndarray:
        """The state at each word, (words, hidden)."""
        weights = self._weights
        inputs = (
            self.vectors(tokens) + weights["flags.weight"][name_flags] + weights["topics.weight"][TOPICS.index(topic)]
        )
        states = _normed(self._both_ways(inputs, 0) + 0.3 * self._linear("lift", inputs))
        return _normed(0.5 * states + 2 * self._both_ways(states, 1))

    def ties(self, states: np.ndarray) -> np.ndarray:
        """The probability of each tie for each word, (words, ties)."""
        return softmax(self._linear("ties", states))

    def write(
        self, states: np.ndarray, previous: list[int], copied: np.ndarray, slots: list[int], memory: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """One step for several trees. `copied` is (trees, words) and `memory` (2, trees, hidden). Gives the logits of
        the next symbols, those of the words to copy, and the new memory."""
        weights = self._weights
        drive = weights["symbols.weight"][previous] + weights["slots.weight"][slots] + copied @ states
        drive = 0.5 * (drive + self._linear("gist", states.max(axis=0)))
        memory = self._step("writer.{}_l0", drive, memory)
        hidden = _normed(memory[0])

        def scores(layer: int) -> np.ndarray:
            return self._linear(f"looks.{layer}", hidden) @ states.T / hidden.shape[1] ** 0.5

        for layer in range(2):
            seen = np.concatenate([hidden, softmax(scores(layer)) @ states], axis=1)
            hidden = _normed(hidden + 2 * np.maximum(self._linear(f"mixers.{layer}", seen), 0))
        return self._linear("output", hidden), scores(2), memory

    def _id(self, token: str) -> int:
        return self._index[token if token in self._index else self._stem(token) or UNKNOWN]

    def _stem(self, word: str, trained: bool = False) -> str | None:
        limit = self._trained_words if trained else len(self._index)
        stems = (word.removesuffix(suffix) + ending for suffix, ending in _SUFFIXES if word.endswith(suffix))
        return next((stem for stem in stems if len(stem) > 3 and self._index.get(stem, limit) < limit), None)

    def _linear(self, name: str, inputs: np.ndarray) -> np.ndarray:
        return inputs @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _both_ways(self, inputs: np.ndarray, layer: int) -> np.ndarray:
        runs = []
        for ending, way in (("", 1), ("_reverse", -1)):
            names = f"readers.{layer}.{{}}_l0{ending}"
            memory, states = np.zeros((2, self._weights[names.format("weight_hh")].shape[1]), np.float32), []
            for drive in inputs[::way]:
                memory = self._step(names, drive, memory)
                states.append(memory[0])
            runs.append(np.stack(states[::way]))
        return np.concatenate(runs, axis=1)

    def _step(self, names: str, drive: np.ndarray, memory: np.ndarray) -> np.ndarray:
        """One step of an LSTM, whose memory is its state and its cell."""
        from_input, from_state, bias, more_bias = (
            self._weights[names.format(name)] for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        gates = drive @ from_input.T + memory[0] @ from_state.T + bias + more_bias
        admit, keep, _, emit = np.split(0.5 + 0.5 * np.tanh(0.5 * gates), 4, axis=-1)
        cell = keep * memory[1] + admit * np.tanh(np.split(gates, 4, axis=-1)[2])
        return np.stack([emit * np.tanh(cell), cell])


@cache
def shipped() -> Network:
    return Network(WEIGHTS)


def symbol_names() -> str:
    """Stored with the weights, whose outputs mean nothing once the language has changed."""
    return " ".join(f"{symbol.name}/{len(symbol.takes)}" for symbol in SYMBOLS)


def softmax(logits: np.ndarray) -> np.ndarray:
    raised = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return raised / raised.sum(axis=-1, keepdims=True)


def _normed(values: np.ndarray) -> np.ndarray:
    centred = values - values.mean(axis=-1, keepdims=True)
    return centred / np.sqrt((centred**2).mean(axis=-1, keepdims=True) + 1e-5)
