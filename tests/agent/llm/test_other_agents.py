import subprocess
import sys


def test_a_stock_langchain_agent_gets_the_tools_and_their_results(server, examples):
    call = {"function": {"name": "list_sources", "arguments": {"file": "walk_up.flac"}}}
    server.replies.append({"message": {"role": "assistant", "content": "", "tool_calls": [call]}})
    server.says("Yes.")
    subprocess.run([sys.executable, examples / "langchain_agent.py", "any"], check=True, capture_output=True)
    first, second = server.chats
    assert len(first["tools"]) == 9
    assert "came from about" in second["messages"][-1]["content"]
