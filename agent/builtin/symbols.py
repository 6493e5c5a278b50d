"""What the parser writes: the operators of the query language, and a few more for choices."""

import re
from functools import cache
from typing import Literal, get_args

from soundscene.queries.language import LITERAL, OPERATORS, Kind, Node, Operator, table_of
from soundscene.queries.naming import may_be_one
from soundscene.queries.traits import PLACES, TRENDS

Topic = Literal[
    "question", "path", "place", "heading", "range", "level", "pace", "balance", "which", "order", "time", "amount"
]  # fmt: skip
"""What a choice answers. "Left" is a place after "where is it?" and a heading after "which way does it go?"."""
TOPICS: tuple[Topic, ...] = get_args(Topic)

_MORE = (
    Operator("subject", "sounds"),  # What the question is about.
    Operator("unknown", "words"),  # Something that no track shows, such as a colour.
    Operator("Untrue", "words", ("sounds",)),  # "Which statement is false?"
    Operator("Amount", "words", ("sense", "number")),
    *(Operator(name, "words") for name in ("all", "none", "alike", "undecidable")),
)
# The network never writes Makers; `intent.py` puts it around a tree.
GRAMMAR = table_of((*(operator for operator in OPERATORS if operator.name != "Makers"), *_MORE))

COPIED: tuple[Kind, ...] = ("sounds", "name", "number")
"""Literals of these kinds are copied from the text."""
JOIN = "Join"
CONSTANTS = ("0", "0.5", "1", "2", "-1")
"""Numbers that a word can imply: "again" is more than 1."""
SYMBOLS: tuple[Operator, ...] = (
    *(Operator(LITERAL, kind) for kind in COPIED),
    *GRAMMAR.values(),
    *(Operator(JOIN, kind, ("name", "name")) for kind in COPIED[:2]),  # A name of several words.
    *(Operator(number, "number") for number in CONSTANTS),
)
INDEX = {(symbol.name, symbol.gives): index for index, symbol in enumerate(SYMBOLS)}
SLOTS: tuple[tuple[int, int], ...] = (
    (-1, 0),
    *((index, place) for index, symbol in enumerate(SYMBOLS) for place in range(len(symbol.takes))),
)
"""Each place where a symbol can stand, as (its parent, which argument). The first is the root."""
SLOT_INDEX = {slot: index for index, slot in enumerate(SLOTS)}

FREE, LEFT_OVER = "<free>", "<left over>"
TIES = (FREE, LEFT_OVER, LITERAL, *dict.fromkeys(symbol.name for symbol in GRAMMAR.values()))
"""What a word can be tied to: nothing, since it only makes the sentence; nothing, though it matters; or a node."""

_SIDE, _ASKED = "side", "what is asked"
_OF_DIRECTION = re.compile("left|right|cross|side|azimuth|centre|clock|front|direction|angle|_way|turn|passes|Amid")


@cache
def job_of(name: str) -> str:
    """Symbols with one job can account for each other's words, since many trees say the same thing."""
    if name in (FREE, LEFT_OVER, LITERAL, "unknown", "Not", "Only"):
        return name
    if name == "Silent":
        return "Not"
    if name in PLACES and re.search("left|right", name):
        return _SIDE
    if name in ("separation", "angle", "converge", "diverge", "spacing"):
        return "between two"
    if name in ("Where", "During", "By", "And", "Or", "Any", "heard", "anything", "subject"):
        return FREE
    return "time" if (name, "time") in GRAMMAR else _ASKED


def jobs_of(tree: Node) -> set[str]:
    jobs = {FREE, *(job_of(node.name) for node in tree.walk() if node.name != LITERAL)}
    if any(node.name in ("onset", "offset", "Relate", "Then") for node in tree.walk()):
        jobs.add(job_of("Before"))
    if tree.kind == "sounds":  # "Only the dog" is the answer "the dog".
        jobs.add("Only")
    if tree.name == "At" or any(node.kind == "aspect" or _OF_DIRECTION.search(node.name) for node in tree.walk()):
        jobs |= {_SIDE, _ASKED}
    return jobs


def is_senseless(question: Node) -> bool:
    """Nobody would ask it, so the tree has lost some of the question."""
    only_lists_sounds = (question.name, question.kind) == ("And", "sounds")
    return only_lists_sounds or is_vacuous(question) or contradicts_itself(question) or equates_strangers(question)


def is_vacuous(tree: Node) -> bool:
    """ "While anything is heard" is no time at all. A tree that says so has swallowed a clause that it did not read."""
    return any(node.name == "While" and node[0].name == "anything" for node in tree.walk())


def contradicts_itself(tree: Node) -> bool:
    """Nobody asks whether one sound ends both closer and farther, so such a tree has lost its second subject."""
    pairs = ([TRENDS.get(part.name) for part in node.arguments] for node in tree.walk() if node.name == "And")  # type: ignore[call-overload]
    return any(one and other and one == (other[0], -other[1]) for one, other in pairs)


def equates_strangers(tree: Node) -> bool:
    """Nobody asks whether the man is the dog, so such a tree has lost the words between them."""
    pairs = ((node[0], node[1][0]) for node in tree.walk() if node.name == "Any" and node[1].name == "Among")
    names = ((a.value, b.value) for a, b in pairs if a.names == [a.value] and b.names == [b.value])
    return any(a != b and not may_be_one(a, b) for a, b in names)


def fits(symbol: Operator, slot: tuple[int, int]) -> bool:
    parent, place = slot
    if parent < 0:
        return symbol.gives in ("truth", "sounds", "number", "time", "words")
    return symbol.gives == SYMBOLS[parent].takes[place]
