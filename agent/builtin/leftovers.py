"""Finds what a clause says and its reading ignores. An answer to the rest would be an answer to another question."""

import re
from typing import get_args

from agent.builtin.amounts import factor_in
from agent.builtin.meanings import OF_TWO
from agent.builtin.parser import Clause
from agent.builtin.shapes import AUXILIARIES
from agent.builtin.words import find_names, value_of
from soundscene.queries import naming
from soundscene.queries.pairs import PairQuantity
from soundscene.queries.schema import Trait
from soundscene.records import Scene

_NEGATIONS = frozenset({"not", "never"})
# These say "not" themselves: "it does not change".
_NEGATIVE = (
    "still", "absent", "sounds_once", "take_turns", "keeps_side", "none", "alike", "undecidable", "unknowable", "name",
    "only_direction", "only_distance", "mostly_direction", "mostly_distance", "describe_false", "describe_constant",
    "distance_steady", "direction_steady", "level_steady", "steady_speed", "front", "has_silence", "alone",
)  # fmt: skip
# "Or not" and tags ("it didn't move, did it?") deny nothing.
_IDLE_NEGATION = re.compile(r"\bor not\b|\bnot\b.*, (do|does|did|is|was|are)\b|, (does|did|is|was) not$")
_RANKED_PAIR = re.compile(r"\b(farthest|furthest|closest|nearest) (apart|together|to each other|from each other)\b")
_WHEREABOUTS = frozenset({"left", "right", "front", "ahead", "closer", "nearer", "away", "still"})
_MEASURES = frozenset({"m", "metre", "metres", "meter", "meters", "cm", "feet", "degrees"})


def leftover(scene: Scene, clause: Clause, used: set[int]) -> str | None:
    """The ignored words, if any. `used` are the ids of the tracks that the whole text is taken to be about."""
    if clause.predicate == "unknowable":
        return None
    text = " ".join(word for word, role in clause.tagged if role != "aside")
    if ranked_pair := _RANKED_PAIR.search(text):
        return ranked_pair[0]
    return _second_claim(clause) or _negation(clause) or _number(clause) or _sound(scene, clause, used)


def _second_claim(clause: Clause) -> str | None:
    """In "her on the left, him on the right", one trait cannot be said of both."""
    subjects = [at for at, role in enumerate(clause.roles) if role == "subject"]
    if clause.predicate not in get_args(Trait) or not subjects or value_of(clause.words[subjects[-1]]):
        return None
    between = [word for word, role in clause.tagged[subjects[0] : subjects[-1]] if role == "none"]
    is_new = clause.words[subjects[-1]] not in ("it", "he", "she", "they", "its", "his", "their")
    return next((word for word in between if word in _WHEREABOUTS), None) if is_new and "," in between[-1:] else None


def _negation(clause: Clause) -> str | None:
    if clause.negated or clause.predicate in _NEGATIVE or _IDLE_NEGATION.search(" ".join(clause.plain_words)):
        return None
    body = [(word, role) for word, role in clause.tagged if role != "aside"]
    # "Isn't it moving?" asks whether it is.
    asks = len(body) > 1 and body[0][0] in AUXILIARIES and body[1][0] == "not"
    return next((word for word, role in body[2 * asks :] if role == "none" and word in _NEGATIONS), None)


def _number(clause: Clause) -> str | None:
    # Beside a second sound, a number is a margin ("2 m farther than") or bounds what lies between the two.
    is_placed = not clause.spans("object") or "than" in clause.words or clause.predicate[:-1] in get_args(PairQuantity)
    takes_value = (clause.predicate[-1] in "<>=" and is_placed) or factor_in(clause.words)
    for at, (word, role) in enumerate(clause.tagged):
        if value_of(word) is None or word in ("one", "half") or clause.predicate == "amount":
            continue
        is_measure = role == "none" and bool(_MEASURES & set(clause.words[at + 1 : at + 2]))
        if (role == "time" and not clause.when.endswith("_seconds")) or (role == "value" and not takes_value):
            return word
        if is_measure and not clause.predicate.startswith(("describe_balance", "mostly_")):
            return word
    return None


def _sound(scene: Scene, clause: Clause, used: set[int]) -> str | None:
    # An earlier sentence only sets the scene.
    ignores_anchor = not clause.when.endswith("_other") and clause.predicate not in OF_TWO and "." not in clause.words
    for first, last in find_names(clause.words):
        role, name = clause.roles[first], " ".join(clause.words[first:last])
        # Without an article, "walking" or "ringing" is a verb.
        is_loose = role == "none" and clause.words[first - 1 : first] in (("the",), ("a",), ("an",))
        if is_loose or (role == "anchor" and ignores_anchor):
            ids = {track.id for track in naming.match(scene, name).tracks}
            if not ids & used:
                return name
    return None
