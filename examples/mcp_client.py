"""Start the MCP server and call its tools, as a host would."""

import asyncio
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters


async def main() -> None:
    arguments = ["-m", "agent", "mcp", "--allow", str(Path(__file__).parent)]
    async with Client(StdioServerParameters(command=sys.executable, args=arguments)) as client:
        result = {"status": "working"}
        while result.get("status") == "working":
            result = (await client.call_tool("list_sources", {"file": "walk_up.flac"})).structured_content
        for source in result["sources"]:
            print(source["label"], source["movement"])
        asked = {"file": "walk_up.flac", "query": 'Any("speaker", approaches)'}
        print("Did the speaker come closer?", (await client.call_tool("query", asked)).structured_content["answer"])


asyncio.run(main())
