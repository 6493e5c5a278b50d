"""Ears for other agents: `make_tools` gives LangChain tools, and `earwitness mcp` serves the same ones."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from earwitness.transcribing import DEFAULT_WHISPER

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

__all__ = ["make_tools"]


def make_tools(
    allow: Sequence[str | Path] | str | Path = (),
    *,
    labels: Sequence[str] = (),
    model: str | Path | None = None,
    device: str = "auto",
    wait_s: float | None = None,
    cache: bool = False,
    whisper: str | Path = DEFAULT_WHISPER,
    extract_to: str | Path | None = None,
) -> list[BaseTool]:
    """LangChain tools that read recordings and saved scenes below the folders in `allow`, by default the working one.

    `labels`, `model`, `device` and `cache` are as for `listen`, and `whisper` as for `transcribe`. With `wait_s`, a
    call that takes longer says so and goes on in the background. An error comes back as the tool's result, for the
    model to act on. The tools only read, unless `extract_to` is a folder: then `extract` may add new files to it.
    """
    from langchain_core.tools import StructuredTool, ToolException

    from earwitness.tools.analyses import Analyses
    from earwitness.tools.binding import bound_tools
    from earwitness.tools.folders import AllowedFolders

    folders = AllowedFolders([allow] if isinstance(allow, str | Path) else allow)
    analyses = Analyses(folders, labels, model, device, wait_s, cache, whisper, extract_to)
    return [
        StructuredTool.from_function(tool, handle_tool_error=True, handle_validation_error=str)
        for tool in bound_tools(analyses, ToolException)
    ]
