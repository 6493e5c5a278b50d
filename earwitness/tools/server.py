"""The tools over MCP on stdio. While it serves, the SDK sends any stray output to stderr."""

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from earwitness.tools.analyses import Analyses
from earwitness.tools.binding import bound_tools

INSTRUCTIONS = "Hears local recordings: what sounds, where it is, how it moves and what is said."


def serve(analyses: Analyses) -> None:
    server = MCPServer("earwitness", instructions=INSTRUCTIONS, log_level="WARNING")
    hints = ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)
    for tool in bound_tools(analyses, ToolError):
        server.add_tool(tool, annotations=hints)
    server.run("stdio")
