"""Progress bars on stderr, if that is a terminal. A bar that opens within another appears below it."""

import multiprocessing
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress


@contextmanager
def bar(description: str, *, wanted: bool) -> Iterator[Callable[[float], None]]:
    """Yields the function that takes the share done, from 0 to 1."""
    if not (wanted and _terminal_is_free()):
        yield lambda share: None
        return
    display = _display()
    task = display.add_task(description, total=1)
    display.start()
    try:
        yield lambda share: display.update(task, completed=share)
    finally:
        display.remove_task(task)
        if not display.tasks:
            display.stop()


def _terminal_is_free() -> bool:
    """Two displays would draw over each other: a worker's and its parent's, or ours and the caller's own."""
    if multiprocessing.parent_process() or not (sys.stderr and sys.stderr.isatty()):
        return False
    return bool(_display().tasks) or not hasattr(sys.stderr, "rich_proxied_file")


@cache
def _display() -> Progress:
    from rich.console import Console
    from rich.progress import Progress

    return Progress(console=Console(stderr=True, soft_wrap=True), transient=True, redirect_stdout=sys.stdout.isatty())
