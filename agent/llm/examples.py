"""Questions with their queries. A small model does better with a few that are like its own than with many."""

import math
from collections import Counter
from functools import cache
from itertools import pairwise
from typing import Any

import prompts
from agent.builtin import words
from agent.llm.notation import as_list
from soundscene.queries import naming, parse

SIMILAR_COUNT = 4


@cache
def examples() -> tuple[dict[str, Any], dict[str, Any]]:
    """Those that every prompt has, and the rest. A blank line parts them in the file."""
    fixed, rest = (
        {question: as_list(parse(query)) for question, query in (line.split(" = ", 1) for line in part.splitlines())}
        for part in prompts.load("examples").split("\n\n")
    )
    return fixed, rest


def similar(question: str) -> dict[str, Any]:
    """The most alike comes last, next to the question."""
    rest, own = examples()[1], _terms(question)
    terms = {example: _terms(example) for example in rest}
    counts = Counter(term for found in terms.values() for term in found)

    def likeness(example: str) -> float:
        weights = {term: math.log(len(rest) / counts[term]) ** 2 for term in terms[example]}
        return math.fsum(weights[term] for term in own & terms[example]) / math.fsum(weights.values()) ** 0.5

    return {example: rest[example] for example in sorted(filter(likeness, rest), key=likeness)[-SIMILAR_COUNT:]}


def _terms(question: str) -> set[str]:
    """Words and pairs of words. Which sound or which number is meant does not change a query's form."""
    found = [
        "<sound>"
        if naming.normalise(token) in naming.known_names() or naming.stem(token) in naming.known_stems()
        else words.NUMBER
        if words.value_of(token) is not None
        else naming.stem(token)
        for token in words.tokens(question)
        if token not in ("the", "a", "an")
    ]
    return {*found, *map(" ".join, pairwise(found))}
