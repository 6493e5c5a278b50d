"""Reading users' files, with errors that name the file; and the JSON of scenes and descriptions."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from pydantic import ValidationError

from soundscene.descriptions import Description
from soundscene.errors import InputError
from soundscene.io.writing import write_file
from soundscene.records import Record, Scene

EMPTY_FILE = "the file is empty; record or copy it again"


@contextmanager
def open_input(path: Path, may_be_empty: bool = False) -> Iterator[BinaryIO]:
    """Open a file to read. An InputError raised while it is open gains the file's name."""
    with named_errors(path), path.open("rb") as file:
        if not may_be_empty and not file.peek(1):
            raise InputError(EMPTY_FILE)
        yield file


@contextmanager
def named_errors(path: Path | str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise InputError(f"{path}: no such file; check the path") from error
    except IsADirectoryError as error:
        raise InputError(f"{path}: this is a folder; name a file in it") from error
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror or error})") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


@contextmanager
def open_text(path: Path, may_be_empty: bool = False) -> Iterator[str]:
    """The text of a UTF-8 file, under the same terms as `open_input`."""
    with open_input(path, may_be_empty) as file:
        try:
            text = _decoded(file.read())
        except UnicodeDecodeError as error:
            raise InputError("not UTF-8 text; save it as UTF-8") from error
        yield text


def _decoded(data: bytes) -> str:
    """Windows and spreadsheets also save UTF-16, and their own code page with nothing to mark it."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16")
    else:
        try:
            text = data.decode()
        except UnicodeDecodeError:
            if re.search(rb"[\x00-\x08]", data):
                raise
            text = data.decode("cp1252")
    # Joining files leaves byte-order marks inside, and Windows' `copy` ends them with Ctrl-Z.
    return re.sub("(?m)^\ufeff", "", text).removesuffix("\x1a")


def first_problem(error: ValidationError) -> str:
    """One line from pydantic's many."""
    problem = error.errors()[0]
    place = ".".join(map(str, problem["loc"]))
    message = problem["msg"].removeprefix("Value error, ")
    return f"{place}: {message}" if place else message


def read_scene(path: str | Path) -> Scene:
    """Read scene JSON."""
    return _read_record(Path(path), Scene, "a scene as `listen` saves them")


def read_description(path: Path) -> Description:
    return _read_record(path, Description, "a description as `describe` saves them")


def _read_record[Kind: Record](path: Path, kind: type[Kind], expected: str) -> Kind:
    with open_text(path) as text:
        try:
            return kind.model_validate_json(text)
        except ValidationError as error:
            raise InputError(f"not {expected} ({first_problem(error)})") from error


def write_scene(scene: Scene, path: str | Path) -> None:
    """Write scene JSON."""
    write_file(Path(path), scene.model_dump_json() + "\n")
