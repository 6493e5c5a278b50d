"""The server as a process, with the SDK's own client."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters


def test_a_host_lists_calls_waits_and_gets_errors(examples, tmp_path):
    command = ["-m", "agent", "mcp", "--allow", str(examples), "--wait", "0", "--extract-to", str(tmp_path)]

    async def talk():
        server = StdioServerParameters(command=sys.executable, args=command, cwd=tmp_path, env=dict(os.environ))
        async with Client(server) as client:
            tools = (await client.list_tools()).tools
            results = []
            while not results or results[-1].get("status") == "working":
                reply = await client.call_tool("source_motion", {"file": "walk_up.flac", "source": "the man"})
                results.append(reply.structured_content)
                await asyncio.sleep(0.2)
            return tools, results, await client.call_tool("list_sources", {"file": "../README.md"})

    tools, results, refused = asyncio.run(asyncio.wait_for(talk(), 120))
    assert len(tools) == 10
    assert all(tool.input_schema["required"][0] == "file" for tool in tools[:5])
    assert [tool.name for tool in tools if not tool.annotations.read_only_hint] == ["extract"]
    assert results[0]["status"] == "working"
    assert results[-1]["facts"]["approaches"] == "Yes"
    assert refused.is_error
    assert "outside the allowed folders" in refused.content[0].text
