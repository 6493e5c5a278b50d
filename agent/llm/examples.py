"""Questions with their queries. A small model does better with a few that are like its own than with many."""

import math
from collections import Counter
from collections.abc import Collection
from functools import cache
from itertools import pairwise

import prompts
from agent.builtin import words
from soundscene.queries import naming, parse
from soundscene.queries.language import ANSWERS, Kind

SIMILAR_COUNT = 6
UNKNOWN = "unknown"
"""Stands for the query of a question that tracks cannot settle."""


@cache
def examples() -> tuple[dict[str, str], dict[str, str]]:
    """Those that every prompt has, and the rest. A blank line parts them in the file."""
    fixed, rest = (
        dict(line.split(" = ", 1) for line in part.splitlines()) for part in prompts.load("examples").split("\n\n")
    )
    return fixed, rest


def similar(question: str, kinds: Collection[Kind] = ANSWERS) -> dict[str, str]:
    """Of those whose queries give one of `kinds`. The most alike comes last, next to the question."""
    queries, own = examples()[0] | examples()[1], _terms(question)
    terms = {example: _terms(example) for example in queries}
    counts = Counter(term for found in terms.values() for term in found)

    def likeness(example: str) -> float:
        weights = {term: math.log(len(queries) / counts[term]) ** 2 for term in terms[example]}
        return math.fsum(weights[term] for term in own & terms[example]) / math.fsum(weights.values()) ** 0.5

    fitting = (example for example, query in queries.items() if query == UNKNOWN or parse(query).kind in kinds)
    return {example: queries[example] for example in sorted(filter(likeness, fitting), key=likeness)[-SIMILAR_COUNT:]}


def form_of(token: str) -> str:
    """Which sound or which number is meant does not change a query's form."""
    if naming.normalise(token) in naming.known_names() or naming.stem(token) in naming.known_stems():
        return "<sound>"
    return words.NUMBER if words.value_of(token) is not None else naming.stem(token)


def _terms(question: str) -> set[str]:
    """Words and pairs of words."""
    found = [form_of(token) for token in words.tokens(question) if token not in ("the", "a", "an")]
    return {*found, *map(" ".join, pairwise(found))}
