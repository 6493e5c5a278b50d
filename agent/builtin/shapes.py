"""Which readings the shape of a sentence allows, whatever the network makes of its words."""

import re
from collections.abc import Sequence
from typing import get_args

from agent.builtin.meanings import CHOICES_ONLY, COUNTS, OF_TWO, WITH_AN_OBJECT, Role, Topic, is_open
from soundscene.queries.schema import Relation

AUXILIARIES = frozenset("is are was were am do does did has have had can could will would should must".split())  # noqa: SIM905
_ASKS_FOR_MORE = frozenset({"what", "which", "where", "how", "why", "you"})
_AMOUNTS = frozenset({"long", "much", "far", "fast", "close", "often"})
_OF_DIRECTION = frozenset({"direction", "directions", "angle", "angles", "bearing", "azimuth"})
_OF_NEARNESS = frozenset({"closer", "nearer", "closest", "nearest"})
_OF_FARNESS = frozenset({"farther", "further", "farthest", "furthest", "away", "distant", "far"})
_OF_DISTANCE = _OF_NEARNESS | _OF_FARNESS | {"distance"}
_BARE_SIDE = frozenset({"to", "on", "the", "my", "left", "right", "side"})
_WHO_IS_NEARER = re.compile(r"(who|which( one)?) (is|'s|was) (closer|nearer)( to me)?( ,|$)")
_A_SIDE = re.compile(r"\bon (the|my) (left|right)\b")
_IN_TURN = re.compile(r"\b(before|after)\b")
# Wording, and the beginnings of the predicates that it only looks like.
_IDIOMS = (
    (
        re.compile(r"^(has|have|had) (?!.*\b(\w+ed|gone|been|come|got|on|to|towards?)\b).* left( yet| already)?$"),
        ("left",),
    ),
    (re.compile(r"\b(sound|seem|appear)(s|ed)? (farther|further|more)\b"), ("leftward_change", "rightward_change")),
    (re.compile(r"^(?!.*\b(away|farther|further|off)\b).*\b(go(es|ing)?|went|head\w*|mov\w+) left\b"), ("recedes",)),
    (re.compile(r"\bbefore\b.* (finish|stop|end)(es|s|ed|ped)\b"), ("ends_before",)),
    (re.compile(r"^when\b"), ("nearest_distance<", "farthest_distance>")),
)


class Shape:
    """One clause, in its text."""

    def __init__(self, text: Sequence[str], roles: Sequence[Role], span: slice, topic: Topic) -> None:
        body = [word for word, role in zip(text, roles, strict=True) if role not in ("aside", "context")]
        self._words, self._roles = text[span], set(roles[span])
        objects = {word for word, role in zip(text[span], roles[span], strict=True) if role == "object"}
        # In "closer than it started" there is no second sound.
        self._has_rival = bool(objects - {"it", "they", "he", "she"})
        plain = " ".join(word for word, role in zip(text[span], roles[span], strict=True) if role == "none")
        self._says_more = bool(_A_SIDE.search(plain) or (self._has_rival and _IN_TURN.search(plain)))
        self._topic, self._is_question = topic, topic == "question"
        self._ruled_out = _ruled_out({w for w, role in zip(text[span], roles[span], strict=True) if role == "none"})
        self._ruled_out += tuple(
            start for phrase, starts in _IDIOMS if phrase.search(" ".join(body)) for start in starts
        )
        self.is_yes_or_no = self._is_question and asks_yes_or_no(body)
        # "Who is closer?" compares, while "is he closer?" may mean "than before".
        self._asks_who_is = bool(_WHO_IS_NEARER.match(" ".join(body)))
        asked = body[body.index("how") + 1 :][:1] if "how" in body[:3] else []
        self._asks_times = self._is_question and ("how many times" in " ".join(body) or asked == ["often"])
        self._asks_amount = self._is_question and not span.start and bool(_AMOUNTS & set(asked))

    def allows(self, predicate: str) -> bool:
        if predicate == "unknowable":
            return True
        if is_open(predicate) and (self.is_yes_or_no or not self._is_question):
            return False
        if (self._is_question and predicate in CHOICES_ONLY) or (self._asks_amount and not is_open(predicate)):
            return False
        if self._asks_times and predicate not in COUNTS:
            return False
        if predicate in WITH_AN_OBJECT and "object" not in self._roles and self._is_question:
            return False
        if predicate == "is_a" and "there" in self._words:
            return False
        if predicate.startswith(self._ruled_out):
            return False
        if self._topic == "time" and predicate in get_args(Relation) and "object" not in self._roles:
            return False
        if self._topic == "place" and predicate in ("leftward", "rightward") and set(self._words) <= _BARE_SIDE:
            return False
        if predicate == "heard" and self._says_more:
            return False
        if predicate == "approaches" and self._asks_who_is:
            return False
        if self._has_rival and "than" in self._words:
            return takes_object(predicate)
        return True

    def allows_when(self, when: str) -> bool:
        if "time" in self._roles:
            return when.endswith("_seconds")
        return "anchor" not in self._roles or when.endswith("_other")


def asks_yes_or_no(words: list[str]) -> bool:
    """True only where the word order leaves no doubt."""
    offers_alternatives = "or" in words and "either" not in words and words[-2:] != ["or", "not"]
    return bool(AUXILIARIES & set(words[:1])) and not (offers_alternatives or _ASKS_FOR_MORE & set(words))


def _ruled_out(words: set[str]) -> tuple[str, ...]:
    """The beginnings of the predicates that the plain words of a clause contradict."""
    ruled_out: list[str] = []
    if words & _OF_DIRECTION and not words & _OF_DISTANCE:
        ruled_out += ["distance_change"]
    if "distance" in words and not words & {*_OF_DIRECTION, "angular"}:
        ruled_out += ["direction_change"]
    if words & _OF_NEARNESS:
        ruled_out += ["onset", "offset"] if words & _OF_FARNESS else ["onset", "offset", "distance>"]
    return tuple(ruled_out)


def takes_object(predicate: str) -> bool:
    return predicate[-1] in "<>=?" or predicate in get_args(Relation) or predicate in OF_TWO
