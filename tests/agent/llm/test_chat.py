"""Thinking, the context and the schema, as a server really treats them."""

import json

import pytest
from langchain_ollama import ChatOllama

import agent
from agent.llm.chat import Chat
from agent.llm.server import Ollama
from soundscene.errors import ModelError

CLOSER = "did the speaker move closer?"
APPROACHES = {"query": "Any('male speech', approaches)"}


@pytest.fixture
def thinker(server):
    server.details["capabilities"].append("thinking")
    return server


def ask(scene, question=CLOSER, **settings):
    return agent.ask(scene, question, reasoner="ollama", llm=Ollama(**settings))


@pytest.mark.parametrize(("context_tokens", "thought_tokens"), [(8192, 4000), (4096, 1000)])
def test_thinking_is_not_taken_for_a_long_prompt(thinker, walk_up, context_tokens, thought_tokens):
    thinker.says({"answer": "Yes"}, thinking="Wait " * thought_tokens)
    assert ask(walk_up, context_tokens=context_tokens).llm_answer == "Yes"
    assert len(thinker.chats) == 1


def test_the_least_context_holds_a_question_with_all_its_results(thinker, walk_up):
    dogs = [walk_up.tracks[0].model_copy(update={"id": n, "label": "dog"}) for n in range(1, 12)]
    calls = [("list_sources", {}), ("source_motion", {"source": 0}), ("compare_sources", {"first": 0, "second": 1})]
    thinker.says(*({"tool": tool, "tool_arguments": given} for tool, given in calls), thinking="Let me look.")
    thinker.says({"answer": "Yes"}, thinking="He does.")
    answer = ask(walk_up.model_copy(update={"tracks": [*walk_up.tracks, *dogs]}), context_tokens=4096)
    assert (answer.llm_answer, thinker.cut_prompts) == ("Yes", 0)
    text = thinker.chats[-1]["messages"][-1]["content"]
    results = json.JSONDecoder().raw_decode(text, text.index('{"events"'))[0]["results"]
    assert [result["tool"] for result in results] == [tool for tool, _ in calls]
    assert "male speech" in results[0]["result"]


def test_a_prompt_that_the_server_would_cut_is_not_sent(server):
    server.says("Fine", "Fine")
    settings, message = Ollama(context_tokens=4096), "dog " * 5000
    with pytest.raises(ModelError, match="--context-tokens"):
        Chat(settings.find_model()).ask("Be brief.", message, {}, str)
    assert not server.chats
    reply = ChatOllama(model=settings.model, base_url=settings.url, num_ctx=4096).invoke(message)
    assert (reply.text, reply.response_metadata["prompt_eval_count"], server.cut_prompts) == ("Fine", 2048, 1)


def test_a_reply_to_a_prompt_that_filled_the_context_is_not_used(server, walk_up):
    server.answers("Yes", prompt_eval_count=8192)
    with pytest.raises(ModelError, match="--context-tokens"):
        ask(walk_up)


def test_thinking_that_never_ends_is_left_out_of_the_second_try(thinker, walk_up):
    thinker.says({"answer": "Yes"}, {"answer": "Yes"}, thinking="Wait " * 5000)
    assert ask(walk_up).llm_answer == "Yes"
    assert [chat["think"] for chat in thinker.chats] == [True, False]


@pytest.mark.parametrize("said", ["He came closer.", {"answer": "He came closer"}])
def test_a_reply_that_escaped_the_schema_is_asked_for_under_it(thinker, walk_up, said):
    thinker.without_schema = said
    thinker.says({"answer": "Yes"})
    assert ask(walk_up).llm_answer == "Yes"
    assert [chat["think"] for chat in thinker.chats] == [True, False]


def test_empty_thinking_is_no_way_around_the_query(thinker, walk_up):
    thinker.without_schema = {"answer": "Yes"}
    thinker.says(APPROACHES, {"answer": "Yes"})
    answer = ask(walk_up, "他走近了吗")
    assert answer.answer == "Yes"
    assert [chat["think"] for chat in thinker.chats] == [True, False, True]


def test_thinking_can_be_forbidden(thinker, walk_up):
    thinker.answers("Yes", thinking="He does.")
    ask(walk_up, think=False)
    assert (thinker.chats[0]["think"], thinker.chats[0]["options"]["num_predict"]) == (False, 400)


def test_a_deep_query_is_refused(thinker, walk_up):
    query = "Not(" * 40 + APPROACHES["query"] + ")" * 40
    thinker.says({"query": query}, {"answer": "Yes"})
    ask(walk_up)
    assert '"result":"Refused' in thinker.chats[1]["messages"][-1]["content"]


def test_a_callers_own_model_may_think_unasked(thinker, walk_up):
    thinker.without_schema = {"answer": "He came closer"}
    thinker.says({"answer": "Yes"})
    own = ChatOllama(model="deepseek-r1:7b", base_url=Ollama().url)
    assert agent.ask(walk_up, CLOSER, reasoner="ollama", llm=own).llm_answer == "Yes"
    assert [chat.get("think") for chat in thinker.chats] == [None, False]
