"""The checks on a reading, given misreadings that are built here, so that they hold for any trained parser."""

import pytest

from agent.builtin.leftovers import leftover
from agent.builtin.parser import Clause, Parse
from agent.builtin.readings import agreed
from agent.builtin.shapes import Shape
from soundscene.answers import CANNOT_TELL
from soundscene.queries import Finding
from tests.tracks import scene, track

ROLES = {"S": "subject", "O": "object", "T": "time", "V": "value", "Z": "aside", "": "none"}


def clause(text, predicate="moves", likely=()):
    """Roles are marked as in "dog/S"."""
    words, _, marks = zip(*(word.partition("/") for word in text.split()), strict=True)
    roles = tuple(ROLES[mark] for mark in marks)
    return Clause(words, roles, "and", predicate, "whole", False, likely[0][1] if likely else 1, likely)


@pytest.mark.parametrize(
    ("text", "ignored"),
    [
        ("does it/S not move", "not"),
        ("does not it/S move", None),
        ("does it/S move or not", None),
        ("not/Z sure/Z does it/S move", None),
        ("does it/S move at 3/T s", "3"),
        ("does it/S move 2 metres", "2"),
        ("does it/S move to the dog", "dog"),
        ("does it/S move like a man", None),
    ],
)
def test_what_a_reading_ignores_is_found(text, ignored):
    assert leftover(scene(track(), track("dog")), clause(text), used={0}) == ignored


@pytest.mark.parametrize(
    ("text", "allowed", "refused"),
    [
        ("does it/S turn", "turns_back", "describe_heading"),
        ("how long does it/S move", "duration?", "moves"),
        ("is it/S farther than the/O dog/O", "distance>", "recedes"),
        ("has the/S man/S left", "recedes", "left"),
        ("did it/S sound farther left than the/O dog/O", "azimuth>", "leftward_change>"),
        ("which/S covers more directions", "direction_change>", "distance_change>"),
    ],
)
def test_the_shape_of_a_question_limits_its_readings(text, allowed, refused):
    read = clause(text)
    shape = Shape(read.words, read.roles, slice(0, None), "question")
    assert shape.allows(allowed)
    assert not shape.allows(refused)


@pytest.mark.parametrize(("rival_says", "expected"), [("Yes", "Yes"), ("No", CANNOT_TELL)])
def test_a_doubtful_reading_needs_its_rival_to_agree(rival_says, expected):
    def answer_to(parsed):
        (read,) = parsed.clauses
        return Finding(answer={"moves": "Yes", "left": rival_says}[read.predicate] if read.confidence else CANNOT_TELL)

    doubtful = clause("is it/S off", likely=(("moves", 0.6), ("left", 0.4)))
    assert agreed(Parse("statement", (doubtful,)), answer_to).answer == expected
