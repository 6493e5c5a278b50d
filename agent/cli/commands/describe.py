"""`describe`: the whole scene of files and folders, in Sci-Phi's terms."""

import json
import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from agent.cli import options
from agent.cli.exports import ResultFolder
from agent.cli.terminal import one_line, progress
from earwitness.inputs import recordings_in
from earwitness.options import ListenOptions
from earwitness.transcribing import DEFAULT_WHISPER
from sci_phi import Narrator
from soundscene.errors import InputError

log = logging.getLogger(__name__)


def describe(
    inputs: Annotated[list[Path], Argument(metavar="FILE_OR_FOLDER...", help="Recordings, or folders of them.")],
    as_json: Annotated[bool, Option("--json", help="Print each description as one line of JSON.")] = False,
    out: Annotated[Path | None, Option(help="A folder in which to save one JSON file for each recording.")] = None,
    narrator: Annotated[
        Narrator | None,
        Option(help="language is the Sci-Phi language model. Default: measured, unless --model holds one."),
    ] = None,
    no_words: options.NoWords = False,
    whisper: options.Whisper = DEFAULT_WHISPER,
    labels: options.Labels = None,
    model: options.Model = None,
    layout: options.Layout = "auto",
    channels: options.Channels = None,
    stream: options.Stream = None,
    device: options.Device = "auto",
) -> None:
    """Describe the room, the background, and each source: its words, time, direction, distance, level and clarity."""
    listen_options, paths = ListenOptions(labels or (), model, layout, device, channels, stream), recordings_in(inputs)
    results = ResultFolder(out, ".json", "description") if out else None
    failures = 0
    with progress("Files", len(paths)) as advance:
        for path in paths:
            fingerprint = f"{listen_options.fingerprint(path)}{no_words or whisper}{narrator or ''}" if results else ""
            try:
                if results and not as_json and (saved := results.finished(path, fingerprint)):
                    log.info("%s: already done, in %s", path, saved)
                    continue
                description = listen_options.description_of(
                    path, transcribe=not no_words, whisper=whisper, narrator=narrator
                )
                if as_json:
                    print(json.dumps({"file": str(path), **description.model_dump()}), flush=True)
                elif not results:
                    print(*map(one_line, [path, *description.text.split("\n")]), sep="\n", flush=True)
                if results:
                    saved = results.save(path, fingerprint, description.model_dump_json() + "\n")
                    log.info("%s: saved as %s", path, saved)
                for warning in description.warnings:
                    log.warning("%s: %s", path, warning)
            except InputError as error:
                log.error("%s", error)
                failures += 1
            finally:
                advance()
    if failures:
        raise Exit(1)
