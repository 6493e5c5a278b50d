"""`watch`: a line of JSON for each event of a stream, as soon as it is over."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Abort, Argument, Option

from earwitness import watching
from earwitness.options import ListenOptions
from soundscene.io.sources import STDIN, standard_input


def watch(
    file: Annotated[Path, Argument(metavar="FILE_OR_-", help="A recording, which may be growing, or - for stdin.")],
    wait: Annotated[
        float, Option(min=0, help="A file has ended once it has not grown for so many seconds; inf never ends.")
    ] = watching.WAIT_S,
    start: Annotated[
        str | None, Option(metavar="TIME", help='When the stream began: now, or "2026-03-01 22:00".')
    ] = None,
    *,
    listen_options: ListenOptions,
) -> None:
    """Print each sound of a live stream as a line of JSON, within seconds of its end."""
    with _stop_on_signal() as stop:
        events = watching.watch(
            standard_input() if file == STDIN else file,
            **listen_options.of_models,
            **listen_options.of_channels,
            start=start,
            wait_s=wait,
            stop=stop,
        )
        try:
            for event in events:
                print(event.model_dump_json(), flush=True)
        except BrokenPipeError:  # The reader has had enough, as `head` has. Python would flush again at its exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if stop.is_set():
        raise Abort


@contextmanager
def _stop_on_signal() -> Iterator[threading.Event]:
    """The first Ctrl-C or SIGTERM lets what has arrived be heard. A second one ends the program at once."""
    stop = threading.Event()

    def handle(number: int, frame: object) -> None:
        stop.set()
        signal.signal(number, signal.SIG_DFL)

    before = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
