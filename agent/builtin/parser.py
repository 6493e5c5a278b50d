"""From a question or a choice to its likeliest trees, each with the words that it leaves unaccounted for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np

from agent.builtin import idioms, words
from agent.builtin.network import shipped, softmax
from agent.builtin.symbols import (
    CONSTANTS,
    FREE,
    JOIN,
    LEFT_OVER,
    SLOT_INDEX,
    SLOTS,
    SYMBOLS,
    TIES,
    Topic,
    fits,
    job_of,
    jobs_of,
)
from soundscene.queries.language import LITERAL, Node
from soundscene.queries.naming import adds_nothing, is_anothers_verb, known_names, normalise
from soundscene.records import Scene

BEAM = 6
MAX_TOKENS, MAX_STEPS = 80, 40
MIN_PROBABILITY = 0.01
# How much of a word's tie must lie with the tree. A word that was never seen in training is believed less.
ACCOUNTED, ACCOUNTED_IF_UNSEEN = 0.15, 0.5
# A reading's weight falls to this share for each word that is tied to an operator that it lacks.
UNTIED = 0.4
# The training texts are far more tangled than real questions, on which the network is too modest.
SHARPNESS = 1.4
_EDGES = {"start": "onset", "end": "offset"}  # A moment accounts for the verb: "does it end in silence?"
_DENYING = ("Not", "Only", "Except")


@dataclass(frozen=True)
class Reading:
    tree: Node
    probability: float
    left_over: tuple[str, ...]
    """Content words that are tied to none of its nodes."""

    @property
    def is_whole(self) -> bool:
        return not self.left_over and self.tree.name != "unknown"


@dataclass(frozen=True)
class _Draft:
    probability: float
    steps: tuple[tuple[int, int], ...]
    """Each symbol so far, with the token that it copied or -1."""
    open_slots: tuple[int, ...]
    """The next is last."""


def typed_names(scene: Scene) -> frozenset[str]:
    """The scene's labels that the vocabulary lacks, and their last words."""
    labels = {normalise(label) for label in (*scene.listened_for, *(track.label for track in scene.tracks))}
    return frozenset(name for label in labels - set(known_names()) if label for name in (label, label.split()[-1]))


@lru_cache(1024)
def tokens_of(text: str, names: frozenset[str] = frozenset()) -> tuple[str, ...]:
    """In plain words, and with slips of one letter corrected."""
    said = idioms.plain(words.split(text), names)
    respelt = (word if words.is_name(word, names) else shipped().respell(word) for word in said)
    return tuple(words.joined(list(respelt), names))


@lru_cache(1024)
def parse(text: str, topic: Topic = "question", names: frozenset[str] = frozenset()) -> tuple[Reading, ...]:
    """Likeliest first. None for a text without words, or one too long to read."""
    tokens, network = list(tokens_of(text, names)), shipped()
    if not 0 < len(tokens) <= MAX_TOKENS:
        return ()
    states = network.read(tokens, [int(words.is_name(token, names)) for token in tokens], topic)
    ties, found = network.ties(states), dict[Node, Reading]()
    for draft in _search(states, tokens):
        tree = _tree(iter(draft.steps), tokens)
        probability = draft.probability + (found[tree].probability if tree in found else 0)
        copied = {tokens[at] for _, at in draft.steps if at >= 0}
        found[tree] = Reading(tree, probability, _left_over(tree, tokens, ties, copied))
    is_own_deed = len(tokens) > 1 and adds_nothing(tokens[-1], tokens[-2])  # "Was the tap running?" can be known.
    return _reweighted(list(found.values()), ties, is_own_deed and telling_words(text, names) == tokens[-1:])


def is_english(text: str, names: frozenset[str] = frozenset()) -> bool:
    """Whether enough of it is words that the parser has seen."""
    tokens = [token for token in tokens_of(text, names) if token not in ",.:"]
    return 2 * sum(shipped().was_trained_on(token) or words.is_name(token, names) for token in tokens) > len(tokens)


def telling_words(text: str, names: frozenset[str] = frozenset()) -> list[str]:
    """Those that neither make the sentence nor name a sound."""
    content = (token for token in tokens_of(text, names) if token not in words.FUNCTION_WORDS)
    return [token for token in content if not words.is_name(token, names)]


def _search(states: np.ndarray, tokens: list[str]) -> list[_Draft]:
    """A beam search in which each symbol must fit its slot, so that every tree is well typed."""
    drafts, done = [_Draft(1.0, (), (SLOT_INDEX[-1, 0],))], list[_Draft]()
    memory = np.zeros((2, 1, states.shape[1]), np.float32)
    is_number = np.array([words.number_in(token) is not None for token in tokens])
    may_be_name = np.array([token.isdecimal() or token not in words.FUNCTION_WORDS for token in tokens])
    may_be_name &= [token.isdecimal() or words.number_in(token) is None for token in tokens]
    while drafts and len(drafts[0].steps) < MAX_STEPS:
        last = [draft.steps[-1] if draft.steps else (len(SYMBOLS), -1) for draft in drafts]
        slots = [draft.open_slots[-1] for draft in drafts]
        copied = np.eye(len(tokens) + 1, len(tokens), dtype=np.float32)[[at for _, at in last]]
        logits, copy_logits, memory = shipped().write(states, [symbol for symbol, _ in last], copied, slots, memory)
        options = []
        for row, chances in enumerate(softmax(np.where(_allowed()[slots], logits, -np.inf))):
            for symbol in np.argsort(-chances)[:BEAM].tolist():
                sources = {-1: 1.0}
                if SYMBOLS[symbol].name == LITERAL:
                    fitting = is_number if SYMBOLS[symbol].gives == "number" else may_be_name
                    weights = softmax(copy_logits[row]) * fitting
                    sources = {at: float(weights[at]) for at in np.argsort(-weights)[:2].tolist()}
                options += [
                    (drafts[row].probability * chances[symbol] * share, row, symbol, at)
                    for at, share in sources.items()
                ]
        kept = [option for option in sorted(options, reverse=True)[:BEAM] if option[0] >= MIN_PROBABILITY]
        grown = [(row, _grown(drafts[row], float(probability), symbol, at)) for probability, row, symbol, at in kept]
        done += [draft for _, draft in grown if not draft.open_slots]
        drafts = [draft for _, draft in grown if draft.open_slots]
        memory = memory[:, [row for row, draft in grown if draft.open_slots]]
    return done


def _grown(draft: _Draft, probability: float, symbol: int, token: int) -> _Draft:
    opened = (SLOT_INDEX[symbol, place] for place in reversed(range(len(SYMBOLS[symbol].takes))))
    return _Draft(probability, (*draft.steps, (symbol, token)), (*draft.open_slots[:-1], *opened))


def _tree(steps: Iterator[tuple[int, int]], tokens: list[str]) -> Node:
    index, at = next(steps)
    symbol = SYMBOLS[index]
    arguments = tuple(_tree(steps, tokens) for _ in symbol.takes)
    if symbol.name == JOIN:
        return Node(LITERAL, symbol.gives, value=" ".join(str(argument.value) for argument in arguments))
    if symbol.name in CONSTANTS:
        return Node(LITERAL, "number", value=float(symbol.name))
    if symbol.name != LITERAL:
        return Node(symbol.name, symbol.gives, arguments)
    if symbol.gives == "number":
        return Node(LITERAL, "number", value=float(words.number_in(tokens[at]) or 0))
    is_track_id = symbol.gives == "sounds" and tokens[at].isdecimal()
    return Node(LITERAL, symbol.gives, value=(int(tokens[at]),) if is_track_id else tokens[at])


def _reweighted(readings: list[Reading], ties: np.ndarray, is_knowable: bool) -> tuple[Reading, ...]:
    """The ties are a second opinion on which tree is meant. The readings keep their probability in sum."""
    weights = []
    for reading in readings:
        symbols = {FREE, LEFT_OVER, LITERAL, *(node.name for node in reading.tree.walk())}
        tied = ties[:, [tie in symbols for tie in TIES]].sum(axis=1)
        weight = reading.probability**SHARPNESS * float(np.prod(UNTIED + (1 - UNTIED) * tied))
        weights.append(0 if is_knowable and reading.tree.name == "unknown" else weight)
    scale = sum(reading.probability for reading in readings) / (sum(weights) or 1)
    weighed = (replace(one, probability=scale * weight) for one, weight in zip(readings, weights, strict=True))
    return tuple(sorted(weighed, key=lambda reading: -reading.probability))


def _left_over(tree: Node, tokens: list[str], ties: np.ndarray, copied: set[str]) -> tuple[str, ...]:
    """The network ties each word to a symbol apart from writing the tree, so a tree that skips a word shows here."""
    jobs, edges = jobs_of(tree), {_EDGES.get(node.name) for node in tree.walk()}
    accounted = ties[:, [job_of(tie) in jobs or tie in edges for tie in TIES]].sum(axis=1)
    untied = (
        token
        for token, share in zip(tokens, accounted, strict=True)
        if token not in words.FUNCTION_WORDS
        and not any(adds_nothing(token, name) for name in copied)
        and share < (ACCOUNTED if shipped().was_trained_on(token) else ACCOUNTED_IF_UNSEEN)
    )
    # One Not cannot account for both denials in "no dog and no cat".
    denied = {name for node in tree.walk() if node.name in _DENYING for name in node.names}
    affirmed = (f"no {name}" for word, name in pairwise(tokens) if word == "no" and name in set(tree.names) - denied)
    return tuple(dict.fromkeys([*untied, *(affirmed if denied else ()), *_other_deeds(tree, tokens)]))


def _other_deeds(tree: Node, tokens: list[str]) -> Iterator[str]:
    """To slam the door is to make its sound, and to paint it is not."""
    if tree.name == "Any" and {node.name for node in tree[1].walk() if node.kind == "test"} <= {"heard", "During"}:
        said = ((name, word) for name, word in pairwise(tokens) if name == tree[0].value and word not in tree.names)
        yield from (word for name, word in said if is_anothers_verb(word, name))
    content = " ".join(token for token in tokens if token not in words.FUNCTION_WORDS - {"the", "my"})
    for made, maker in ((str(by[0].value), name) for by in tree.walk() if by.name == "By" for name in by[1].names):
        deeds = re.findall(rf"\b{maker} (?:\w+ )*?(?!start|turn|switch)(\w+) (?:the|my|his|her) {made}\b", content)
        yield from (verb for verb in deeds if not made.endswith("ing") and not adds_nothing(verb, made))


@cache
def _allowed() -> np.ndarray:
    return np.array([[fits(symbol, slot) for symbol in SYMBOLS] for slot in SLOTS])
