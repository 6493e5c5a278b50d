"""The tools over MCP on stdio. While it serves, the SDK sends any stray output to stderr."""

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from earwitness.tools.analyses import Analyses
from earwitness.tools.binding import WRITING, bound_tools

INSTRUCTIONS = "Hears local recordings: what sounds, where it is, how it moves and what is said."


def serve(analyses: Analyses) -> None:
    server = MCPServer("earwitness", instructions=INSTRUCTIONS, log_level="WARNING")
    for tool in bound_tools(analyses, ToolError):
        only_reads = all(tool.__name__ != writer.__name__ for writer in WRITING)
        hints = ToolAnnotations(
            read_only_hint=only_reads, destructive_hint=False, idempotent_hint=only_reads, open_world_hint=False
        )
        server.add_tool(tool, annotations=hints)
    server.run("stdio")
