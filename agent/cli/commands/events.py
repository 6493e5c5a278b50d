"""`events`: every occurrence in files and folders, in time order."""

import logging
from datetime import time
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from agent.cli import options
from agent.cli.event_formats import EventFormat, print_events
from agent.cli.jobs import scenes_of
from agent.cli.terminal import one_line
from earwitness.folder import Folder
from earwitness.listing import EventFilter
from earwitness.options import ListenOptions
from soundscene.errors import InputError

_TIMES = 'Seconds (90, 5m), a time of day (23:00, 11pm) or "2026-03-01 23:00".'

log = logging.getLogger(__name__)


def events(
    inputs: Annotated[
        list[Path], Argument(metavar="FILE_OR_FOLDER...", help="Recordings, scenes, label files, or folders of them.")
    ],
    sound: Annotated[list[str] | None, Option(help="Only this sound or kind of sound. Repeat for more.")] = None,
    after: Annotated[str | None, Option(metavar="TIME", help=f"Only from this time on. {_TIMES}")] = None,
    before: Annotated[str | None, Option(metavar="TIME", help="Only up to this time.")] = None,
    min_confidence: Annotated[float, Option(min=0, max=1, help="Only labels that are at least this sure.")] = 0,
    start: options.Start = None,
    as_json: Annotated[bool, Option("--json", help="Print each event as one line of JSON.")] = False,
    output_format: Annotated[EventFormat | None, Option("--format", help="The format to print in.")] = None,
    jobs: options.Jobs = 1,
    *,
    listen_options: ListenOptions,
    no_cache: options.NoCache = False,
) -> None:
    """List what happened when: each occurrence of each sound, with its place."""
    if as_json and output_format not in (None, "json"):
        raise InputError(f"Give either --json or --format {output_format}.")
    output_format = output_format or ("json" if as_json else "text")
    wanted = EventFilter.of(sound, after, before, min_confidence)
    folder = Folder(inputs, listen_options, cache=not no_cache, start=start, listening=partial(scenes_of, jobs=jobs))
    if output_format == "audacity" and len(folder.paths) > 1:
        raise InputError(f"Audacity labels are for one recording, and {len(folder.paths)} were given; name one")
    if isinstance(first := wanted.period.after, time) and not (after and before):
        log.info("Listing from %s to %s, on any day.", first, wanted.period.before)

    listing = wanted.listing(folder.heard(wanted.new_labels(listen_options.labels)))
    print_events(listing.events, output_format, several_files=len(folder.paths) > 1 or inputs[0].is_dir())
    if output_format == "text":
        if not listing.events:
            print("No such sound was heard." if sound or after or before or min_confidence else "No sound was heard.")
        print("", *map(one_line, listing.clocks), sep="\n")
    for notice in (*(() if output_format == "text" else listing.clocks), *listing.warnings):
        log.warning("%s", notice)
    for error in folder.failures.values():
        log.error("%s", error)
    if folder.failures:
        log.error("%d of %d inputs failed.", len(folder.failures), len(folder.paths))
        raise Exit(1)
