import json

import pytest

from earwitness.tools import make_tools
from earwitness.tools.querying import EXAMPLES
from soundscene.io.files import write_scene
from soundscene.queries.language import OPERATORS
from tests.tracks import bouts, scene, track


@pytest.fixture
def ask(allowed, tools):
    barks = bouts("dog", (0, 0.3), (2, 2.3), (4, 4.3), azimuth=-50, distance=5)
    knock = bouts("knock", (1, 1.2), distance=6)
    write_scene(scene(barks, knock, track("male speech", 40, (4, 1))), allowed / "a.json")
    return lambda query, file="a.json": tools()("query", file=file, query=query)


def test_the_examples_that_a_model_is_shown_are_right(ask):
    results = [ask(query) for query in EXAMPLES.values()]
    assert [result["answer"] for result in results] == ["Yes", "2", "the man", "Yes"]
    assert (results[0]["probability_of_yes"], results[1]["number"], results[2]["source_ids"]) == (1, 2, [2])
    assert "came from about 4.0 m" in results[0]["explanation"]


def test_a_model_is_shown_every_word(allowed):
    (tool,) = (tool for tool in make_tools(allowed) if tool.name == "query")
    assert all(operator.name in tool.args["query"]["description"] for operator in OPERATORS)


@pytest.mark.parametrize(
    ("query", "advice"),
    [
        ('Any("dog", aproaches)', "did you mean approaches"),
        ("Any(dog, approaches)", "name goes in quotes"),
        ('Any("dog")', "Write Any(sounds, test)"),
        ("did the dog bark?", "Examples: "),
        ("1" + "+1" * 490, "Examples: "),
        ("x" * 5000, "exceeds 1000"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_query_says_how_to_mend_it(ask, query, advice):
    assert advice in ask(query)


def test_a_result_is_bounded(ask, allowed):
    write_scene(scene(*[track("x" * 5000, span=(0, 1))] * 30), allowed / "many.json")
    result = ask("anything", "many.json")
    assert (result["source_count"], len(json.dumps(result)) < 5000) == (30, True)
