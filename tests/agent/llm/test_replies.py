"""A server that sorts a schema's keys must still have the model write things in a useful order."""

import json
import re

import pytest

import agent
import prompts
from agent.llm.agent import instructions
from agent.llm.coverage import omitted
from agent.llm.examples import UNKNOWN, examples, similar
from agent.llm.replies import kinds_that_answer, parse_step
from soundscene.queries import parse


def test_the_baseline_reasons_before_it_answers(server, walk_up):
    server.answers("Yes")
    answer = agent.ask(walk_up, "did he move closer?", reasoner="paper")
    assert list(server.chats[0]["format"]["properties"])[-1] == list(json.loads(server.written[0]))[-1] == "answer"
    assert answer.explanation == "It is 99 m away."


def test_what_is_asked_for_is_named_before_its_details(server, walk_up):
    server.answers("Yes")
    agent.ask(walk_up, "did he move closer?", reasoner="ollama")
    schema = server.chats[0]["format"]
    assert [next(iter(step["properties"])) for step in schema["anyOf"]] == ["query", "answer", "tool"]
    assert all(len(step["properties"]) == 1 for step in schema["anyOf"][:2])


@pytest.mark.parametrize("prompt", [instructions(), prompts.load("paper")], ids=["agent", "paper"])
def test_the_examples_are_in_the_order_that_the_server_allows(prompt):
    examples = [json.JSONDecoder().raw_decode(prompt, brace.start())[0] for brace in re.finditer(r'\{"', prompt)]
    assert examples
    assert json.dumps(examples) == json.dumps(examples, sort_keys=True)


def test_each_example_passes_the_check(walk_up):
    queries = {question: query for part in examples() for question, query in part.items() if query != UNKNOWN}
    assert len(queries) > 20
    assert [question for question, query in queries.items() if omitted(walk_up, question, parse(query))] == []


@pytest.mark.parametrize(
    ("question", "choices", "query", "is_allowed"),
    [
        ("did the dog move?", (), "Any('dog', During(moves, At(2)))", True),
        ("did the dog move?", (), "Where('dog', moves)", False),
        ("狗动了吗", (), "Any('dog', moves)", True),
        ("which one moves?", ("the dog", "the cat"), "Where(And('dog', 'cat'), moves)", True),
        ("which one moves?", ("the dog", "the cat"), "Any('dog', moves)", False),
        ("the dog moves?", ("Yes, it does", "No"), "Any('dog', moves)", True),
    ],
)
def test_a_query_must_give_what_the_question_asks_for(question, choices, query, is_allowed):
    assert (parse(query).kind in kinds_that_answer(question, choices)) == is_allowed


@pytest.mark.parametrize("ending", ["", ")", "))", ")))"])
def test_the_last_brackets_need_not_be_counted(ending):
    step = parse_step(json.dumps({"query": f"Count(Events('dog'{ending}"}), ())
    assert step.tool_arguments == {"query": "Count(Events('dog'))"}


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Any('dog', heard) And Any('cat', heard)", "And(Any('dog', heard), Any('cat', heard))"),
        (
            "Any('dog', left) or Any('dog', right) or Silent(end)",
            "Or(Any('dog', left), Or(Any('dog', right), Silent(end)))",
        ),
        ("Any(car_horn, During(heard, While(dog)))", "Any('car horn', During(heard, While('dog')))"),
        ("Any('dog', Before('cat'))", "Any('dog', During(heard, Before('cat')))"),
    ],
)
def test_a_query_is_read_as_it_was_meant(written, meant):
    assert parse(parse_step(json.dumps({"query": written}), ()).tool_arguments["query"]) == parse(meant)


def test_the_likest_example_comes_last():
    assert list(similar("was the owl further right than the crow?").values())[-1].endswith("azimuth, '<', 'hen'))")
    assert similar("?") == {}


def test_examples_are_found_by_meaning():
    assert "noisiest" not in prompts.load("examples")
    assert list(similar("which was noisiest?").values())[-1] == "Top(anything, level, '>')"


def test_examples_give_what_the_question_asks_for():
    assert {
        parse(query).kind
        for query in similar("is the cow closer than the hen?", ["number"]).values()
        if query != UNKNOWN
    } == {"number"}
