"""The kinds of file that users name: recordings, and tracks that were saved."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from soundscene.audio import Audio, read_audio
from soundscene.io.channels import LayoutOption
from soundscene.io.dcase import read_labels
from soundscene.io.files import read_scene
from soundscene.records import Scene

AUDIO_SUFFIXES = frozenset(
    {".wav", ".amb", ".bwf", ".rf64", ".w64", ".aif", ".aiff", ".caf", ".flac"}
    | {".aac", ".m4a", ".mka", ".mp3", ".oga", ".ogg", ".opus"}
)
VIDEO_SUFFIXES = frozenset({".3gp", ".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mts", ".webm"})
SCENE_READERS = {".json": read_scene, ".csv": read_labels}


def read_input(path: str | Path, layout: LayoutOption = "auto") -> Audio | Scene:
    reader = SCENE_READERS.get(Path(path).suffix.lower())
    return reader(path) if reader else read_audio(path, layout)


def content_key(path: Path) -> str:
    """The same only for the same content, which size and time cannot show: `cp -p` and some recorders keep both.

    The ending counts as content, since ".amb" changes what the channels mean.
    """
    with suppress(OSError):  # Reading it will say what is wrong.
        if path.is_file():  # Hashing would use a pipe up.
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() + path.suffix.lower()
    return os.urandom(16).hex()


def file_state(path: Path) -> tuple[object, ...]:
    """Changes when the file is written to, and costs no reading."""
    try:
        status = path.stat()
    except OSError:
        return (str(path),)  # Reading it will say what is wrong.
    return str(path.resolve()), status.st_size, status.st_mtime_ns
