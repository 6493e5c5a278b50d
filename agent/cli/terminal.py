"""Output for people. Names, labels and a model's words are shown as they are, never as markup or escape codes."""

import logging
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count

from earwitness.progress import bar

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]+")


def one_line(text: object) -> str:
    return _UNPRINTABLE.sub(" ", str(text)).strip()


class NoticeHandler(logging.Handler):
    """One line on stderr for each log record. Looks stderr up each time, since a progress bar redirects it."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Error: " if record.levelno >= logging.ERROR else ""
        print(prefix + one_line(record.getMessage()), file=sys.stderr)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns lined up with spaces, one row a line however narrow the terminal, so that grep finds whole rows."""
    from rich.cells import cell_len, set_cell_size

    lines = [[one_line(cell) for cell in row] for row in (headings, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(set_cell_size, line, widths, strict=True)).rstrip())


@contextmanager
def progress(description: str, total: int) -> Iterator[Callable[[], None]]:
    """A bar on stderr, if that is a terminal. Yields the function that advances it."""
    done = count(1)
    with bar(description, wanted=total > 1) as report:
        yield lambda: report(next(done) / total)
