"""The prompt that `ask` opens when it is given no question."""

import logging
import sys
from collections.abc import Iterator
from contextlib import suppress

from soundscene.errors import InputError

_PROMPT = "? "
_ENDINGS = ("quit", "exit")

log = logging.getLogger(__name__)


def typed_questions() -> Iterator[str]:
    """One for each line of stdin that is not blank, until it ends or says "quit"."""
    at_terminal = sys.stdin.isatty()
    if at_terminal:
        log.info('Ask a question. "quit" or Ctrl-D ends.')
        with suppress(ImportError):  # Windows has line editing without it.
            import readline  # noqa: F401
    any_typed = False
    while (line := _next_line(at_terminal)) is not None:
        any_typed = any_typed or bool(line)
        if line.lower() in _ENDINGS:
            return
        if line:
            yield line
    if not any_typed and not at_terminal:  # A script that lost its question must not seem to have succeeded.
        raise InputError("No question was given; put one after the file, or one a line on stdin.")


def _next_line(at_terminal: bool) -> str | None:
    try:
        if at_terminal and sys.stdout.isatty():
            return input(_PROMPT).strip()
        if at_terminal:  # `input` would put the prompt among the redirected answers.
            print(_PROMPT, end="", file=sys.stderr, flush=True)
        return input().strip()
    except EOFError:
        if at_terminal:
            print(file=sys.stderr)
        return None
    except UnicodeDecodeError as error:
        raise InputError(
            "The questions on stdin are not text in this system's encoding; save them as UTF-8."
        ) from error
