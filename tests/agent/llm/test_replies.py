"""A server that sorts a schema's keys must still have the model write things in a useful order."""

import json
import re

import pytest

import agent
import prompts
from agent.llm.dialogue import system_prompt
from agent.llm.replies import parse_step, query_schemas
from soundscene.queries.schema import Then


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
    queries = [query for name, query in schema["$defs"].items() if name != "Window"]
    assert {next(iter(query["properties"])) for query in queries} == {"kind"}


def test_a_window_cannot_lose_its_end():
    """A field that is not required cannot be written once a later one has been."""
    assert query_schemas()["Window"]["required"] == ["end_s", "start_s"]


def test_older_servers_get_the_same_order():
    assert all(list(schema["properties"]) == sorted(schema["properties"]) for schema in query_schemas().values())


@pytest.mark.parametrize("prompt", [system_prompt(), prompts.load("paper")], ids=["agent", "paper"])
def test_the_examples_are_in_the_order_that_the_server_allows(prompt):
    examples = [json.JSONDecoder().raw_decode(prompt, brace.start())[0] for brace in re.finditer(r'\{"', prompt)]
    assert examples
    assert json.dumps(examples) == json.dumps(examples, sort_keys=True)


def test_two_traits_keep_their_order():
    names = [name for name in sorted(query_schemas()["Then"]["required"]) if name not in ("kind", "sound")]
    query = {"kind": "then", "sound": "dog", **dict(zip(names, ["approaches", "recedes"], strict=True))}
    assert parse_step(json.dumps({"query": query}), ()) == Then(sound="dog", first="approaches", second="recedes")
    assert f"then({', '.join(names)})" in system_prompt()
