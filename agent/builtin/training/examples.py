"""Turns a drawn text into what the network learns from, roughened the way that typed questions are."""

import re
from dataclasses import dataclass
from functools import lru_cache

from agent.builtin import words
from agent.builtin.symbols import CONSTANTS, FREE, GRAMMAR, INDEX, JOIN, LEFT_OVER, SLOT_INDEX, Topic, is_vacuous
from agent.builtin.training.texts import TextWriter
from agent.builtin.training.trees import Claim, Target, target_of
from soundscene.errors import InputError
from soundscene.queries.language import LITERAL, Node, parse
from soundscene.queries.naming import stem

_DROPPED_WHEN_TERSE = frozenset({"the", "a", "an", "does", "did", "do", "is", "was", ",", "'s", "its"})
_OPENING_VERBS = frozenset({"does", "did", "do", "is", "was", "were", "are"})
_DENIALS = frozenset({"not", "never", "no", "without", "neither", "nor", "nothing", "nobody", "none", "fail", "fails"})
_QUANTIFIERS = {"only": "Only", "sole": "Only", "every": "Every", "each": "Every"}
_MOMENT_VERBS = {"start": r"start\w*|beg[iau]n\w*", "end": r"end(s|ed|ing)?|finish\w*"}
_TELLING = ("test", "quantity", "gap", "relation", "aspect")
_MAX_WORDS, _MAX_STEPS = 44, 30


@dataclass(frozen=True)
class Step:
    symbol: int
    slot: int
    copies: tuple[int, ...] = ()
    """The tokens, any of which a literal may be copied from."""


@dataclass(frozen=True)
class Example:
    tokens: list[str]
    topic: Topic
    ties: list[str]
    steps: list[Step]
    tree: Node


def draw_example(writer: TextWriter) -> Example:
    """Parts drawn at random now and then make no query together, or lose a number to the tokeniser. Those go."""
    while True:
        writer.grammar.drawn.clear()
        text = writer.write()
        try:
            target = target_of(text)
            tree = parse(target.tree, table=GRAMMAR)
            tokens, ties = _roughened(target, tree, writer)
            steps = _steps(tree, SLOT_INDEX[-1, 0], tokens)
        except InputError, LookupError:
            continue
        if 0 < len(tokens) <= _MAX_WORDS and len(steps) <= _MAX_STEPS and not is_vacuous(tree):
            for step in steps:
                for at in step.copies:
                    ties[at] = LITERAL
            return Example(tokens, text.topic, ties, steps, tree)


def _roughened(target: Target, tree: Node, writer: TextWriter) -> tuple[list[str], list[str]]:
    rng = writer.rng
    symbols = {node.name for node in tree.walk()}
    said = [
        (word, _tie(word, mark, claim, target, writer, symbols))
        for claim in target.claims
        for word, mark in claim.clause.said
    ]
    marks = [mark for claim in target.claims for _, mark in claim.clause.said]
    gaps = [at for at in range(2, len(said) + 1) if not marks[at - 1] or at == len(said) or not marks[at]]
    if gaps and rng.random() < 0.24 and "Z" not in marks:
        # A hedge changes nothing. Any other stray word might, so the parser must say that it was left over.
        at = len(said) if rng.random() < 0.35 else rng.choice(gaps)
        stray, tie = (writer.draw("$HEDGE"), FREE) if rng.random() < 0.7 else (writer.stray(), LEFT_OVER)
        said[at:at] = [(word, tie) for word in stray.split()]
    elif rng.random() < 0.02 and "Z" not in marks:
        said[:0] = [(word, LEFT_OVER) for word in writer.draw("(in|at|on|by|near|inside|from) the $PROP ,").split()]
    if rng.random() < 0.08 and "Z" not in marks:
        said = [pair for pair in said if pair[0] not in _DROPPED_WHEN_TERSE] or said
    elif rng.random() < 0.06 and len(said) > 3 and said[0][0] in _OPENING_VERBS:
        said = said[2 if said[1][0] == "the" else 1 :]
    if rng.random() < 0.1:
        said = [pair for pair in said if pair[0] != ","] or said
    by_word = {part: tie for word, tie in reversed(said) for part in _split(word) if tie != FREE}
    tokens = words.tokens(" ".join(word for word, _ in said))
    tokens = ["'s" if token == "is" and at and rng.random() < 0.1 else token for at, token in enumerate(tokens)]
    ties = [FREE if token in words.FUNCTION_WORDS else by_word.get(token.split()[0], FREE) for token in tokens]
    return tokens, ties


def _tie(word: str, mark: str, claim: Claim, target: Target, writer: TextWriter, symbols: set[str]) -> str:
    """The symbol that a word stands for: that of the paraphrase or the phrase of time that it came from."""
    if mark == "Z":
        return FREE
    tie = target.ties.get(word) if mark else None
    tie = tie or ("Not" if word in _DENIALS else _QUANTIFIERS.get(word))
    if not mark and re.fullmatch(_MOMENT_VERBS.get(claim.part.when, ""), word):
        tie = claim.part.when  # So a tree without the moment leaves its verb over.
    if tie in symbols:
        return tie or FREE
    if "unknown" in symbols and not mark and stem(word) in writer.grammar.drawn:
        return "unknown"
    origin = None if mark else writer.grammar.drawn.get(stem(word))
    if origin == "time" and (head := re.match(r"\w*", claim.time)) and head[0] in symbols:
        return head[0]
    key = _key(claim.test or target.tree) if origin else FREE
    return key if key in symbols else FREE


@lru_cache(4096)
def _key(tree: str) -> str:
    """Its first symbol that says what is asked."""
    names = re.findall(r"\w+", re.sub(r'"[^"]*"', "", tree))
    plain = ("During", "Not", "And", "Is", "Than", "Relate", "Falls", "Apart", "heard")
    found = (name for name in names if name not in plain and any((name, kind) in GRAMMAR for kind in _TELLING))
    return next(found, FREE if "heard" in names[:2] or not names else names[0])


def _steps(node: Node, slot: int, tokens: list[str]) -> list[Step]:
    if node.name != LITERAL:
        symbol = INDEX[node.name, node.kind]
        below = (_steps(child, SLOT_INDEX[symbol, at], tokens) for at, child in enumerate(node.arguments))
        return [Step(symbol, slot), *(step for steps in below for step in steps)]
    if isinstance(node.value, str):
        copies = tuple(at for at, token in enumerate(tokens) if f" {node.value} " in f" {token} ")
        if not copies and " " in node.value:
            join = INDEX[JOIN, node.kind]
            halves = enumerate(node.value.split(" ", 1))
            below = (_steps(Node(LITERAL, "name", value=half), SLOT_INDEX[join, at], tokens) for at, half in halves)
            return [Step(join, slot), *(step for steps in below for step in steps)]
    else:
        number = node.value[0] if isinstance(node.value, tuple) else node.value
        copies = tuple(at for at, token in enumerate(tokens) if words.number_in(token) == number)
        if not copies and f"{number:g}" in CONSTANTS:
            return [Step(INDEX[f"{number:g}", "number"], slot)]
    if not copies:
        raise LookupError(node.value)
    return [Step(INDEX[LITERAL, node.kind], slot, copies)]


@lru_cache(65536)
def _split(chunk: str) -> list[str]:
    return words.split(chunk)
