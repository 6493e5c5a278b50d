"""A server that sorts a schema's keys must still have the model write things in a useful order."""

import json
import re

import pytest

import agent
import prompts
from agent.llm.agent import instructions
from agent.llm.checking import omitted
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


def test_each_query_of_the_prompt_is_valid_and_passes_the_check(walk_up):
    examples = re.findall(r"^(.+\?) ([A-Z]\w+\(.*)$", instructions(), re.MULTILINE)
    assert len(examples) > 20
    assert [question for question, query in examples if omitted(walk_up, question, parse(query))] == []
