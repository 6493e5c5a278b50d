"""Questions with their queries. A small model does better with a few that are like its own than with many."""

from collections import Counter
from collections.abc import Collection
from functools import cache, lru_cache
from statistics import harmonic_mean

import numpy as np

import prompts
from agent.builtin import words
from agent.builtin.network import shipped
from soundscene.queries import naming, parse
from soundscene.queries.language import ANSWERS, Kind

SIMILAR_COUNT = 6
UNKNOWN = "unknown"
"""Stands for the query of a question that tracks cannot settle."""
_SOUND = "<sound>"


@cache
def examples() -> tuple[dict[str, str], dict[str, str]]:
    """Those that every prompt has, and the rest. A blank line parts them in the file."""
    fixed, rest = (
        dict(line.split(" = ", 1) for line in part.splitlines()) for part in prompts.load("examples").split("\n\n")
    )
    return fixed, rest


@cache
def all_examples() -> dict[str, str]:
    return examples()[0] | examples()[1]


def similar(question: str, kinds: Collection[Kind] = ANSWERS) -> dict[str, str]:
    """Of those whose queries give one of `kinds`. The most alike comes last, next to the question."""
    vectors, weights = _words_of(question)
    if not len(weights):
        return {}

    def likeness(example: str) -> float:
        """BERTScore's F, over word vectors: each word of either text is matched with its nearest in the other."""
        other_vectors, other_weights = _words_of(example)
        cosines = (vectors @ other_vectors.T).clip(1e-6)
        return harmonic_mean([float(cosines.max(1) @ weights), float(cosines.max(0) @ other_weights)])

    fitting = {example: query for example, query in all_examples().items() if _kind_of(query) in (None, *kinds)}
    return {example: fitting[example] for example in sorted(fitting, key=likeness)[-SIMILAR_COUNT:]}


def form_of(token: str) -> str:
    """Which sound or which number is meant does not change a query's form."""
    if naming.normalise(token) in naming.known_names() or naming.stem(token) in naming.known_stems():
        return _SOUND
    return words.NUMBER if words.value_of(token) is not None else naming.stem(token)


@cache
def _kind_of(query: str) -> Kind | None:
    return None if query == UNKNOWN else parse(query).kind


@lru_cache(1024)
def _words_of(text: str) -> tuple[np.ndarray, np.ndarray]:
    """Their unit vectors, and weights that favour those which few examples have."""
    tokens = [token for token in words.tokens(text) if token not in ("the", "a", "an")]
    vectors = shipped().vectors(["dog" if form_of(token) == _SOUND else token for token in tokens])
    weights = np.log([len(all_examples()) / _examples_with().get(form_of(token), 2) for token in tokens])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True), weights / weights.sum()


@cache
def _examples_with() -> Counter[str]:
    return Counter(form for example in all_examples() for form in set(map(form_of, words.tokens(example))))
