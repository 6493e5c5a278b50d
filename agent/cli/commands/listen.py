"""`listen`: the tracks of files and folders."""

import json
import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from agent.cli import options
from agent.cli.exports import SUFFIXES, Format, ResultFolder, format_scene
from agent.cli.jobs import scenes_of
from agent.cli.plots.saving import check_picture
from agent.cli.terminal import progress
from agent.cli.track_table import print_scene
from earwitness.inputs import recordings_in
from earwitness.options import ListenOptions
from soundscene.errors import InputError
from soundscene.io.clocks import clock_of, with_clock
from soundscene.io.sources import STDIN
from soundscene.motion import warnings_for
from soundscene.records import Scene

log = logging.getLogger(__name__)


def listen(
    inputs: Annotated[
        list[Path], Argument(metavar="FILE_OR_FOLDER...", help="Recordings, folders of them, or - for stdin.")
    ],
    as_json: Annotated[bool, Option("--json", help="Print each scene as one line of JSON.")] = False,
    out: Annotated[Path | None, Option(help="A folder in which to save one result for each recording.")] = None,
    output_format: Annotated[
        Format | None, Option("--format", help="The format to save in (default: json), or without --out to print in.")
    ] = None,
    plot: Annotated[Path | None, Option(metavar="PICTURE.png", help="Draw the tracks of one recording.")] = None,
    jobs: options.Jobs = 1,
    ray: Annotated[str | None, Option(metavar="ADDRESS", help="Spread the recordings over this Ray cluster.")] = None,
    *,
    listen_options: ListenOptions,
) -> None:
    """List each sound in a recording: what it is, when it sounds, where it is and how it moves."""
    paths = recordings_in(inputs)
    printed_format = "json" if as_json else None if out else output_format
    if not out and output_format not in (None, "json") and (as_json or len(paths) > 1):
        raise InputError(
            f"--format {output_format} can print only one recording, and not with --json; add --out FOLDER"
        )
    if ray and jobs > 1:
        raise InputError("Give either --ray or --jobs; a cluster uses all its cores.")
    if STDIN in paths and (ray or (jobs > 1 and len(paths) > 1)):
        raise InputError("Other processes cannot read stdin; leave --ray and --jobs out, or name a file.")
    if plot:
        check_picture(plot, "--plot")
        if len(paths) > 1:
            raise InputError(f"--plot draws one recording, and {len(paths)} were given; name one")
    # Two formats end in .csv, and neither may pass for the other's finished result.
    kind = "starss" if output_format == "starss" else ""
    results = ResultFolder(out, SUFFIXES[output_format or "json"], kind) if out else None

    fingerprints, waiting = {}, []
    with progress("Checking", len(paths) if results else 1) as advance:  # Hashing an archive takes a while.
        for path in paths:
            fingerprints[path] = listen_options.fingerprint(path) if results else ""
            if results and not (printed_format or plot) and (saved := results.finished(path, fingerprints[path])):
                log.info("%s: already done, in %s", path, saved)
            else:
                waiting.append(path)
            advance()

    def deliver(path: Path, scene: Scene) -> None:
        scene = with_clock(scene, scene.clock or clock_of(path))
        if printed_format == "json":
            print(_named_json(scene, path), flush=True)
        elif printed_format:
            print(format_scene(scene, printed_format), end="")
        elif not results:
            print_scene(scene, path)
        if results:
            # One stream's result must not replace another's, as a file's next result does.
            source = Path(fingerprints[path], "stdin") if path == STDIN else path
            saved = results.save(source, fingerprints[path], format_scene(scene, output_format or "json"))
            log.info("%s: saved as %s", path, saved)
        if plot:
            from agent.cli.plots.scene import draw_scene  # Matplotlib is slow to import.

            draw_scene(scene, path.name, plot)
            log.info("%s: drawn in %s", path, plot)
        for warning in warnings_for(scene):
            log.warning("%s: %s", path, warning)

    failures = 0
    with scenes_of(waiting, listen_options, jobs, ray) as pending, progress("Files", len(waiting)) as advance:
        for path, scene in zip(waiting, pending, strict=True):
            try:
                deliver(path, scene())
            except InputError as error:
                log.error("%s", error)
                failures += 1
            advance()
    if failures:
        if len(paths) > 1:
            log.error("%d of %d inputs failed.", failures, len(paths))
        raise Exit(1)


def _named_json(scene: Scene, path: Path) -> str:
    return json.dumps({"file": str(path), **scene.model_dump()})
