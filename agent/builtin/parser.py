"""Reads a question or a choice as clauses: who, what is said of them, and when."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise

import numpy as np

from agent.builtin import words
from agent.builtin.language import is_english
from agent.builtin.meanings import FORMS, JOINERS, ROLES, Form, Joiner, Role, Topic, form_for
from agent.builtin.network import Network, shipped
from agent.builtin.shapes import Shape

type Words = tuple[str, ...]

_LIKELY = 6
SURE = 0.9
# Where the readings that fit a sentence's shape have less than this between them, none is trusted.
_MIN_FITTING = 0.05
_LISTING = frozenset({",", "and", "then"})
_ARTICLES = frozenset({"the", "a", "an"})
_PLACED_NAME = re.compile(
    r"(the )?(# )+(on|to|towards?|at) (the|my) (left|right)|(the )?(left|right) (hand )?(#|one)( #)*"
)
_SIDE = re.compile("(on|to) (the|my) (left|right)")
_OF_TIME = frozenset({"while", "when", "whilst", "during", "once", "since"})
_UNITS = {"cm": 0.01, "centimeters": 0.01, "centimetres": 0.01, "feet": 0.3048, "foot": 0.3048, "ft": 0.3048}
_UNITS |= {"ms": 0.001, "minute": 60, "minutes": 60, "min": 60, "mins": 60, "hour": 3600, "hours": 3600}


@dataclass(frozen=True)
class Clause:
    words: Words
    roles: tuple[Role, ...]
    joiner: Joiner
    predicate: str
    """A trait, a relation, a quantity followed by <, >, = or ?, or another heading of the paraphrase files."""
    when: str
    negated: bool
    confidence: float
    likely: tuple[tuple[str, float], ...]
    """The few predicates that were in the running, best first, with their probabilities."""

    @property
    def tagged(self) -> list[tuple[str, Role]]:
        return list(zip(self.words, self.roles, strict=True))

    def spans(self, role: Role) -> list[Words]:
        runs = groupby(zip(self.roles, self.words, strict=True), key=lambda pair: pair[0])
        return [tuple(word for _, word in run) for run_role, run in runs if run_role == role]

    def numbers(self, role: Role) -> list[float]:
        """In metres and seconds."""
        return [number for at, number in numbers_in(self.words) if self.roles[at] == role]

    @property
    def plain_words(self) -> Words:
        return tuple(word for word, role in zip(self.words, self.roles, strict=True) if role == "none")


@dataclass(frozen=True)
class Parse:
    form: Form
    clauses: tuple[Clause, ...]


def numbers_in(text: Words) -> list[tuple[int, float]]:
    """Each number's position, and its value in metres or seconds by the first unit that follows it."""
    found = []
    for at, word in enumerate(text):
        if (value := words.value_of(word)) is not None:
            unit = next((later for later in text[at + 1 : at + 4] if later in _UNITS or later in ("m", "s")), "")
            found.append((at, value * _UNITS.get(unit, 1)))
    return found


@lru_cache(maxsize=4096)
def parse(text: str, topic: Topic = "question", extra_names: frozenset[str] = frozenset()) -> Parse:
    """`extra_names` are normalised labels outside the vocabulary. A text without words has no clauses."""
    network = shipped()
    typed = {word for name in extra_names for word in name.split()}
    written = words.without_tag(words.join_split_names(words.split(text)))
    tokens = [word if word in typed else network.respell(word) for word in written]
    if not tokens:
        return Parse("statement", ())
    flags = words.name_flags(tokens, extra_names)
    if not is_english(written, [bool(flag) or network.knows(word) for word, flag in zip(tokens, flags, strict=True)]):
        return _settled(tokens, ["none"] * len(tokens), "unknowable", confidence=0)
    unnamed = {word for word, flag in zip(tokens, flags, strict=True) if not flag}
    is_list = unnamed <= _LISTING | _ARTICLES | {"him", "her"} and tokens[0] not in _LISTING
    is_placed = _PLACED_NAME.fullmatch(
        " ".join("#" if flag else word for word, flag in zip(tokens, flags, strict=True))
    )
    if topic in ("which", "order") and (is_list or is_placed):
        return _settled(tokens, ["none" if word in _LISTING else "subject" for word in tokens], "name", confidence=1)
    states = network.encode(tokens, flags, topic)
    roles = [ROLES[index] for index in network.tag("role", states)]
    _mend_roles(tokens, roles, extra_names)
    joiners = [JOINERS[index] for index in network.tag("joiner", states)]
    _part_parallel_clauses(tokens, roles, joiners)
    _part_listed_alternatives(tokens, roles, joiners)
    parsed = _read(network, states, tokens, roles, joiners, topic)
    has_long_name = any(last - first > 1 for first, last in words.find_names(tokens, extra_names))
    if _confidence(parsed) >= SURE and not has_long_name:
        return parsed
    # A name can pass for a movement ("where is the frying *pan*?"), so try again with a plain one in its place.
    plain = ["dog" if flag and role != "none" else word for word, flag, role in zip(tokens, flags, roles, strict=True)]
    again = _read(network, network.encode(plain, flags, topic), tokens, roles, joiners, topic)
    return again if _confidence(again) >= SURE else max(parsed, again, key=_confidence)


def _settled(tokens: list[str], roles: list[Role], predicate: str, confidence: float) -> Parse:
    """A reading that needs no network."""
    clause = Clause(tuple(tokens), tuple(roles), "and", predicate, "whole", False, confidence, likely=())
    return Parse("statement", (clause,))


def _confidence(parsed: Parse) -> float:
    return min(clause.confidence for clause in parsed.clauses)


def _read(
    network: Network, states: np.ndarray, tokens: list[str], roles: list[Role], joiners: list[Joiner], topic: Topic
) -> Parse:
    # Two marks in a row, as on ", and", are one boundary.
    marks = [at for at in range(1, len(tokens)) if joiners[at] != "inside" and joiners[at - 1] == "inside"]
    body = next((at for at, role in enumerate(roles) if role not in ("aside", "context")), 0)
    starts = [0, *(at for at in marks if at > body and roles[at] != "aside")]
    clauses, forms = [], []
    for first, last in pairwise([*starts, len(tokens)]):
        heads = network.classify(states, first, last)
        shape = Shape(tokens, roles, slice(first, last), topic)
        likely = _fitting(heads["predicate"], network.predicates, shape.allows)
        when, when_probability = _fitting(heads["when"], network.whens, shape.allows_when)[0]
        forms.append("statement" if shape.is_yes_or_no else form_for(FORMS[heads["form"].argmax()], likely[0][0]))
        clauses.append(
            Clause(
                words=tuple(tokens[first:last]),
                roles=tuple(roles[first:last]),
                joiner=joiners[first] if first else "and",
                predicate=likely[0][0],
                when=when if when_probability > 0.5 else network.whens[heads["when"].argmax()],
                negated=bool(heads["negated"].argmax()),
                confidence=likely[0][1],
                likely=likely,
            )
        )
    return Parse(forms[0], tuple(clauses))


def _fitting(
    probabilities: np.ndarray, names: list[str], allows: Callable[[str], bool]
) -> tuple[tuple[str, float], ...]:
    """The likeliest of the allowed names, which share out the probability of the others."""
    kept = probabilities * [allows(name) for name in names]
    kept /= max(kept.sum(), _MIN_FITTING)
    return tuple((names[index], float(kept[index])) for index in kept.argsort()[::-1][:_LIKELY])


def _part_parallel_clauses(tokens: list[str], roles: list[Role], joiners: list[Joiner]) -> None:
    """In "is the man on the left and the dog on the right?", "on the left" is a claim and no part of a mention."""
    for at in range(4, len(tokens) - 4):
        if tokens[at] != "and" or set(joiners) != {"inside"} or roles[at + 1] != "subject":
            continue
        if roles[at - 1] == "subject" and all(
            _SIDE.fullmatch(" ".join(side)) for side in (tokens[at - 3 : at], tokens[-3:])
        ):
            roles[at - 3 : at] = roles[-3:] = ["none", "none", "none"]
            joiners[at] = "and"


def _part_listed_alternatives(tokens: list[str], roles: list[Role], joiners: list[Joiner]) -> None:
    """In "A, B, or C", where "or" parts two claims, so does the comma before a one-word B."""
    for at in range(1, len(tokens) - 3):
        if tokens[at] == "," and joiners[at + 2] == "or" and roles[at - 1] == roles[at + 1] == "none":
            joiners[at], joiners[at + 1] = "or", "inside"


def _mend_roles(tokens: list[str], roles: list[Role], extra_names: frozenset[str]) -> None:
    """A name is tagged whole or not at all, and what is listed after an object is an object too."""
    for first, last in words.find_names(tokens, extra_names):
        if first and tokens[first - 1] in _ARTICLES and roles[first] == "none":
            roles[first] = roles[first - 1]
        if roles[first] not in ("subject", "object", "anchor"):
            continue
        role = roles[first]
        opening = first - (first > 0 and tokens[first - 1] in _ARTICLES)
        follows_time_word = opening > 0 and tokens[opening - 1] in _OF_TIME and "subject" in roles[:opening]
        if follows_time_word and (role == "object" or roles[opening] == "anchor"):
            role = "anchor"
        roles[opening:last] = [role] * (last - opening)
        if tokens[last : last + 1] == ["'s"] and roles[last] in ("object", "anchor"):
            roles[last : last + 2] = [role if other != "none" else other for other in roles[last : last + 2]]
    for at in range(1, len(tokens) - 1):
        if tokens[at - 1] in ("just", "only", "exactly") and roles[at] == "subject" and words.value_of(tokens[at]):
            roles[at - 1] = "subject"
        ends_text = all(role == "subject" for role in roles[at + 1 :])
        if roles[at - 1] == "object" and tokens[at] == "and" and ends_text:
            roles[at + 1 :] = [roles[at - 1]] * (len(tokens) - at - 1)
