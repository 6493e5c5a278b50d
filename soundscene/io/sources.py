"""A recording's bytes, wherever they come from: a path, a pipe or a file object."""

import io
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeIs, cast

from soundscene.errors import InputError
from soundscene.io.files import named_errors
from soundscene.io.spill import IN_MEMORY_BYTES, discard

STDIN = Path("-")

type ByteSource = str | Path | BinaryIO


def is_file_object(source: object) -> TypeIs[BinaryIO]:
    return hasattr(source, "read")


def standard_input() -> BinaryIO:
    """Without its buffer, whose lock a thread that waits for the first bytes would hold against Python's exit."""
    if not sys.stdin or sys.stdin.isatty():
        raise InputError(f"{STDIN}: nothing is piped in; send audio to stdin, or name a file")
    raw = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
    if isinstance(raw, io.FileIO) and os.name == "posix":
        os.set_blocking(raw.fileno(), True)  # Or a pause would look like the end.
    return cast(BinaryIO, raw)


def path_of(source: ByteSource) -> Path | None:
    """A file object's is the one that it was opened by."""
    name = getattr(source, "name", None) if is_file_object(source) else source
    return Path(name) if isinstance(name, str | Path) and name != "<stdin>" else None


def name_of(source: ByteSource) -> str:
    return str(path_of(source) or ("stdin" if getattr(source, "name", None) in ("<stdin>", 0) else "the stream"))


@contextmanager
def opened(source: ByteSource) -> Iterator[BinaryIO]:
    """An InputError raised meanwhile gains the source's name. A file object is left open."""
    with named_errors(name_of(source)):
        if isinstance(source, str | Path):
            # A buffer could not be closed while a thread waits on a named pipe.
            with Path(source).open("rb", buffering=-1 if os.path.isfile(source) else 0) as file:
                yield file
        elif isinstance(source, io.TextIOBase):
            raise InputError('it is open as text; open it with "rb", or give sys.stdin.buffer')
        elif isinstance(source, io.IOBase) and (source.closed or not source.readable()):
            raise InputError('it is not open for reading; open it with "rb"')
        else:
            yield source


def is_on_disk(file: BinaryIO) -> bool:
    """Not through a wrapper such as gzip's, which gives the descriptor of other bytes than its own."""
    return isinstance(raw := getattr(file, "raw", file), io.FileIO) and stat.S_ISREG(os.fstat(raw.fileno()).st_mode)


@contextmanager
def seekable(file: BinaryIO) -> Iterator[BinaryIO]:
    """All that is left of it. A pipe is kept in a nameless temporary file, since some formats put their index last."""
    if (is_on_disk(file) or isinstance(file, io.BytesIO)) and not file.tell():
        yield file
        return
    copy = cast(BinaryIO, tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES))  # noqa: SIM115
    try:
        try:
            shutil.copyfileobj(file, copy)
            copy.flush()
        except OSError as error:
            raise InputError(f"cannot be copied to the temporary folder ({error}); check it and TMPDIR") from error
        yield copy
    finally:
        discard(copy)
