"""What reaches a stand-in for LangSmith. Each case has its own process, since LangSmith reads its variables once."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

PROGRAM = """
import sys
from pathlib import Path

import langsmith
from langchain_core.language_models import FakeListChatModel
from langchain_core.runnables import RunnableLambda
from langchain_core.tracers import LangChainTracer
from langchain_core.tracers.context import tracing_v2_enabled
from langchain_core.tracers.langchain import wait_for_all_tracers

import agent
from agent.benchmark.batch import Clips, answer_batch
from agent.benchmark.rewording import reworded
from agent.llm.chat import Chat
from agent.llm.server import Ollama
from agent.reasoners import Reasoner
from earwitness.options import ListenOptions
from earwitness.tools import make_tools
from soundscene.answers import Question

clip = Path(sys.argv[1])

def ask(word, **options):
    agent.ask(clip, f"did the {word} move closer?", reasoner="ollama", **options)

def own_model(**options):
    return FakeListChatModel(responses=['{"answer": "Yes"}'], **options)
"""


class _LangSmith(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.received.append(self.rfile.read(int(self.headers.get("Content-Length", 0))))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"{}")

    do_POST = do_PATCH = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def uploads(walk_up_csv):
    """Runs code with a tracing variable set, and gives the body of each request that LangSmith got."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _LangSmith) as mock:
        mock.received = []
        threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()

        def run(code, switch="LANGSMITH_TRACING"):
            variables = {switch: "true", "LANGSMITH_API_KEY": "test", "LANGSMITH_DISABLE_RUN_COMPRESSION": "true"}
            variables |= {"LANGSMITH_ENDPOINT": f"http://127.0.0.1:{mock.server_port}", "no_proxy": "127.0.0.1"}
            command = [sys.executable, "-c", f"{PROGRAM}{code}\nwait_for_all_tracers()", walk_up_csv]
            subprocess.run(command, env=os.environ | variables, check=True, timeout=120)
            return mock.received

        yield run
        mock.shutdown()


@pytest.mark.parametrize("switch", ["LANGSMITH_TRACING", "LANGCHAIN_TRACING_V2", "LANGCHAIN_TRACING"])
def test_the_variables_alone_trace_none_of_our_calls(server, uploads, switch):
    server.says({"tool": "list_sources", "tool_arguments": {}})
    server.answers("Yes", "Yes")
    server.says({"question": "Tell me: did the man move closer?"})
    code = """
ask("man")
ask("man", llm=own_model())
question = Question(clip_id=clip.stem, type="boolean", prompt="did the man move closer?", sounds=["man"])
out = clip.with_name("answers.jsonl")
answer_batch([question], Clips(clip.parent), ListenOptions(), Reasoner("paper", Ollama()), out)
reworded(Chat(Ollama().find_model()), question)
"""
    assert uploads(code, switch) == []
    assert len(server.chats) == 4


def test_the_mcp_server_traces_nothing(uploads):
    code = """
import asyncio, os
from mcp import Client, StdioServerParameters

async def call():
    code = "from agent.cli import main; main()"
    arguments = ["-c", code, "mcp", "--allow", str(clip.parent)]
    async with Client(StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))) as client:
        result = await client.call_tool("list_sources", {"file": clip.name})
        assert result.structured_content["source_count"] == 1

asyncio.run(call())
"""
    assert uploads(code) == []


def test_a_caller_who_asks_is_traced_and_so_is_their_own_work(server, uploads):
    server.answers(*["Yes"] * 6)
    code = """
with langsmith.tracing_context(enabled=True):
    ask("speaker")
with tracing_v2_enabled():
    ask("talker")
langsmith.traceable(lambda: ask("fellow"))()
RunnableLambda(lambda _: ask("gentleman")).invoke(None)
ask("narrator", llm=own_model(callbacks=[LangChainTracer()]))
ask("stranger")
make_tools(clip.parent)[0].invoke({"file": clip.name})
"""
    sent = b"".join(uploads(code)).decode()
    words = ["speaker", "talker", "fellow", "gentleman", "narrator", "stranger"]
    assert [word for word in words if f"did the {word}" in sent] == words[:-1]
    assert "label_confidence" in sent
