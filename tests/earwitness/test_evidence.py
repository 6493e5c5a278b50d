"""Which moments a page highlights."""

import pytest

from earwitness.evidence import deciding_spans
from soundscene.answers import Answer
from soundscene.queries.engine import run
from tests.tracks import bouts, scene, track

MAN, DOG, KNOCK = range(3)
BARKS = [(1, 2, DOG), (12, 13, DOG), (16, 17, DOG)]
YARD = scene(
    track("male speech", 30, (4, 4, 4, 1, 1), span=(0, 12.5)),
    bouts("dog", (1, 2), (12, 13), (16, 17)),
    bouts("knock", (8, 9), (18, 19)),
    duration_s=20,
)


def answer_to(query):
    finding = run(YARD, query)
    return Answer(answer=finding.answer, explanation="", query=query, evidence=finding.evidence, reasoner="builtin")


@pytest.mark.parametrize(
    ("query", "moments"),
    [
        ('Any("man", approaches)', [(6.3, 9.3, MAN)]),
        ('Describe("man", range)', [(6.3, 9.3, MAN)]),
        ('Any("man", recedes)', [(0, 12.5, MAN)]),
        ('Any("man", During(recedes, Between(2, 5)))', [(2, 5, MAN)]),
        ('Any("man", Or(recedes, approaches))', [(6.3, 9.3, MAN)]),
        ('Any("dog", heard)', BARKS),
        ('Any("cat", heard)', []),
        ('Count(During(Events("dog"), After(While(Nth(Events("knock"), 1)))))', [(8, 9, KNOCK), *BARKS[1:]]),
        ('Nth(Events("dog"), 2)', BARKS[1:2]),
        ('Measure("dog", onset)', [(1, 1.1, DOG)]),
        ('Measure("dog", offset)', [(16.9, 17, DOG)]),
        ('Any("dog", Relate(overlaps, "man"))', [(1, 2, MAN), (1, 2, DOG), (12, 12.5, MAN), (12, 12.5, DOG)]),
    ],
)
def test_only_what_decides_is_marked(query, moments):
    assert deciding_spans(YARD, answer_to(query)) == [pytest.approx(moment, abs=0.11) for moment in moments]


@pytest.mark.parametrize("query", [None, "Unread(", "Any([7], heard)"])
def test_without_a_query_that_runs_the_pauses_are_still_left_out(query):
    assert deciding_spans(YARD, answer_to('Any("dog", heard)').model_copy(update={"query": query})) == BARKS
