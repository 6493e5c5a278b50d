"""A server that sorts a schema's keys must still have the model write things in a useful order."""

import json
import re

import pytest
from jsonschema import Draft202012Validator

import agent
import prompts
from agent.llm.agent import instructions
from agent.llm.checking import omitted
from agent.llm.examples import examples, similar
from agent.llm.notation import as_list, as_text
from agent.llm.replies import reply_schema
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


def test_each_example_passes_the_check_and_the_schema(walk_up):
    fixed, rest = examples()
    assert len(fixed | rest) > 20
    for question, query in (fixed | rest).items():
        assert omitted(walk_up, question, parse(as_text(query))) == []
    for question, query in fixed.items():
        assert allows(question, query)


@pytest.mark.parametrize(
    ("question", "choices", "query", "is_allowed"),
    [
        ("did the dog move?", (), ["Any", "dog", ["During", "moves", ["At", 2]]], True),
        ("did the dog move?", (), "Did the dog move?", False),
        ("did the dog move?", (), ["Any", "dog", "dances"], False),
        ("did the dog move?", (), ["Any", "cow", "moves"], False),
        ("did the dog move?", (), ["Where", "dog", "moves"], False),
        ("狗动了吗", (), ["Any", "dog", "moves"], True),
        ("which one moves?", ("the dog", "the cat"), ["Where", ["And", "dog", "cat"], "moves"], True),
        ("which one moves?", ("the dog", "the cat"), ["Any", "dog", "moves"], False),
        ("the dog moves?", ("Yes, it does", "No"), ["Any", "dog", "moves"], True),
    ],
)
def test_the_schema_holds_a_query_to_its_question(question, choices, query, is_allowed):
    assert allows(question, query, choices) == is_allowed


@pytest.mark.parametrize("text", ['Any([0, 2], Than(distance, "<", others))', 'Count(Except(anything, "dog"))'])
def test_a_query_is_the_same_as_a_list(text):
    assert parse(as_text(as_list(parse(text)))) == parse(text)


def test_the_likest_example_comes_last():
    assert list(similar("was the owl further right than the crow?").values())[-1][2] == ["Than", "azimuth", "<", "hen"]
    assert similar("他走近了吗") == {}


def allows(question, query, choices=()):
    schema = reply_schema(question, choices, may_query=True, may_answer=False)
    return Draft202012Validator(schema).is_valid({"query": query})
