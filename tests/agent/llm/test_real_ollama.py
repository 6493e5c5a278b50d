"""The protocol, on a real server. A tiny model's answers are noise; what is tested is that they are safe to use."""

import os

import pytest

import agent
from agent.llm.agent import instructions
from agent.llm.chat import Chat, estimate_tokens
from agent.llm.prompting import scene_message
from agent.llm.replies import parse_step, reply_schema
from agent.llm.server import Ollama
from soundscene.errors import ModelError

HOST, LLM = os.environ.get("EARWITNESS_TEST_OLLAMA"), os.environ.get("EARWITNESS_TEST_LLM")

pytestmark = pytest.mark.skipif(
    not (HOST and LLM), reason="no Ollama server: set EARWITNESS_TEST_OLLAMA and EARWITNESS_TEST_LLM (docs/ollama.md)"
)


def test_the_agent_answers_rightly_whatever_the_model_says(walk_up):
    answer = agent.ask(walk_up, "did the speaker move closer?", reasoner="ollama", llm=Ollama(LLM, HOST))
    assert (answer.answer, answer.reasoner) == ("Yes", "ollama")
    assert answer.evidence[0].distance_m == pytest.approx((3.4, 1.2), abs=0.1)


def test_the_baseline_keeps_to_the_choices(walk_up):
    choices = ["Closer", "Farther"]
    answer = agent.ask(walk_up, "Which way did he go?", choices, reasoner="paper", llm=Ollama(LLM, HOST))
    assert answer.answer in [*choices, "Cannot tell"]


def test_the_server_holds_the_model_to_a_query():
    only_queries = reply_schema("did the man come closer?", (), may_query=True, may_answer=False)
    chat = Chat(Ollama(LLM, HOST).find_model(), greedy=True)
    message = f'{instructions()}\n\n{{"question":"did the man come closer?"}}'
    step = chat.ask("", message, only_queries, lambda text: parse_step(text, ()))
    assert (step.tool, list(step.tool_arguments)) == ("query", ["query"])


def test_the_token_estimate_is_on_the_safe_side(walk_up):
    from langchain_ollama import ChatOllama

    message = scene_message(walk_up, "Où est l'homme? 他在哪里", (), 4000, max_points=15, with_facts=True)
    reply = ChatOllama(model=LLM, base_url=Ollama(LLM, HOST).url, num_ctx=8192, num_predict=1).invoke(message)
    assert 100 < reply.response_metadata["prompt_eval_count"] <= estimate_tokens(message)


def test_a_missing_model_is_named(walk_up):
    with pytest.raises(ModelError, match="ollama pull no-such-model"):
        agent.ask(walk_up, "did he move?", reasoner="ollama", llm=Ollama("no-such-model", HOST))
