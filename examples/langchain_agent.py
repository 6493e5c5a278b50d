"""Give ears to a stock LangChain agent. Needs `pip install langchain` and an Ollama model that can call tools.

python examples/langchain_agent.py qwen3:8b
"""

import sys
from pathlib import Path

from langchain.agents import create_agent
from langchain_ollama import ChatOllama

from earwitness.tools import make_tools

agent = create_agent(
    ChatOllama(model=sys.argv[1], temperature=0, num_ctx=8192, num_predict=1000),
    make_tools(allow=Path(__file__).parent),
)
question = "List the sounds in the file walk_up.flac. Did the speaker move closer?"
for step in agent.stream({"messages": [("user", question)]}, {"recursion_limit": 8}, stream_mode="values"):
    step["messages"][-1].pretty_print()
