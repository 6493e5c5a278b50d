"""The one way to write a file: whole or not at all and, under a name that a user gave, only over our own."""

import os
import stat
from collections.abc import Buffer, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from soundscene.errors import InputError

DRAFT_SUFFIX = ".earwitness-draft"


@dataclass(frozen=True)
class Output:
    """A kind of result, and how to know an earlier one by its content."""

    name: str
    is_own: Callable[[Path], bool]

    def check(self, path: Path) -> None:
        """Refuse before a long run what `write` would refuse after it."""
        with naming_failure(path):
            if path.is_dir():
                raise InputError(f"{path} is a folder; give the name of a new file")
            if path.is_file() and path.stat().st_size and not self.is_own(path):
                raise InputError(f"{path} exists and is not {self.name}; move it, or give the name of a new file")
            nearest = next(place for place in (path, *path.absolute().parents) if place.exists())
            if nearest != path and not nearest.is_dir():
                raise InputError(f"{path}: cannot be written ({nearest} is not a folder); choose another place")
            if not os.access(nearest, os.W_OK):
                raise InputError(f"{path}: cannot be written ({nearest} is read-only); choose another place")

    def write(self, path: Path, content: str | Buffer) -> None:
        self.check(path)  # Again, since a file may have been put there during the run.
        write_file(path, content)


def write_file(path: Path, content: str | Buffer) -> None:
    """For a name that we chose, or that a program did. Text is written as UTF-8."""
    data = content.encode() if isinstance(content, str) else content
    with naming_failure(path):
        if path.exists() and not path.is_file():  # A device or pipe must be written to, not replaced.
            path.write_bytes(data)
        else:
            replace_file(path, data)


def replace_file(path: Path, data: Buffer, mode: int = 0o666) -> None:
    """In one step, making the folder if need be. `mode` is for a new file; one that exists keeps its own."""
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{os.urandom(6).hex()}{DRAFT_SUFFIX}")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())  # Or a power cut could leave the name on an empty file.
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def free_path(folder: Path, stem: str, suffix: str) -> Path:
    """<stem><suffix>, or <stem>-2<suffix> and so on where that name is taken."""
    paths = (folder / f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
    return next(path for path in paths if not os.path.lexists(path))


def first_bytes(path: Path, size: int) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


@contextmanager
def naming_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}); choose another place") from error
