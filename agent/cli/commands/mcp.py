"""`mcp`: the tool server."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from agent.cli import options
from earwitness.options import ListenOptions
from earwitness.transcribing import DEFAULT_WHISPER

WAIT_S = 40
"""Hosts cancel a call after about a minute."""

log = logging.getLogger(__name__)


def mcp(
    allow: Annotated[
        list[Path] | None,
        Option(metavar="DIR", help="A folder whose recordings may be read. Repeat for more. Default: the working one."),
    ] = None,
    wait_s: Annotated[
        float, Option("--wait", min=0, help="Seconds after which a call says that its work goes on in the background.")
    ] = WAIT_S,
    cache: Annotated[bool, Option("--cache", help="Keep scenes on disk, in the cache that `ask` uses.")] = False,
    extract_to: Annotated[
        Path | None, Option(metavar="DIR", help="Offer the tool `extract`, which adds new files to this folder.")
    ] = None,
    whisper: options.Whisper = DEFAULT_WHISPER,
    labels: options.Labels = None,
    model: options.Model = None,
    device: options.Device = "auto",
) -> None:
    """Serve the tools to an MCP host, on stdin and stdout."""
    from earwitness.tools.analyses import Analyses
    from earwitness.tools.folders import AllowedFolders
    from earwitness.tools.server import serve

    listen_options, folders = ListenOptions(labels or (), model), AllowedFolders(allow or ())
    if not folders.folders:
        log.warning("Started in the root or home folder, so no file can be read; add --allow DIR.")
    serve(Analyses(folders, listen_options.labels, listen_options.model, device, wait_s, cache, whisper, extract_to))
