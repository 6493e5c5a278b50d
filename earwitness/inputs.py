"""The files that users name: recordings, saved tracks, and folders of them."""

from collections.abc import Sequence
from pathlib import Path

from soundscene.audio import Audio, read_audio
from soundscene.errors import InputError
from soundscene.io.channels import LayoutOption, Numbers
from soundscene.io.dcase import read_labels
from soundscene.io.files import read_scene
from soundscene.io.sources import STDIN, standard_input
from soundscene.records import Scene

AUDIO_SUFFIXES = frozenset(
    {".wav", ".amb", ".bwf", ".rf64", ".w64", ".aif", ".aiff", ".caf", ".flac"}
    | {".aac", ".m4a", ".mka", ".mp3", ".oga", ".ogg", ".opus"}
)
VIDEO_SUFFIXES = frozenset({".3gp", ".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mts", ".webm"})
SCENE_READERS = {".json": read_scene, ".csv": read_labels}


def read_input(
    path: str | Path, layout: LayoutOption = "auto", channels: Numbers = None, stream: Numbers = None
) -> Audio | Scene:
    """A dash stands for audio on stdin."""
    if Path(path) == STDIN:
        return read_audio(standard_input(), layout, channels, stream)
    reader = SCENE_READERS.get(Path(path).suffix.lower())
    return reader(path) if reader else read_audio(path, layout, channels, stream)


def files_in(folder: Path) -> list[Path]:
    """Every file below a folder, except hidden ones such as the "._clip.wav" that macOS leaves on memory cards."""
    found = (path for path in folder.rglob("*") if not any(p.startswith(".") for p in path.relative_to(folder).parts))
    return sorted(path for path in found if not path.is_dir())


def recordings_in(inputs: Sequence[Path]) -> list[Path]:
    """Named files as they are, and the audio and video below each folder; each once."""
    found: dict[Path, Path] = {}
    for given in inputs:
        paths = [given]
        if given.is_dir():
            paths = [path for path in files_in(given) if path.suffix.lower() in AUDIO_SUFFIXES | VIDEO_SUFFIXES]
            if not paths:
                raise InputError(f"{given}: there is no audio or video in this folder; check the path")
        for path in paths:
            found.setdefault(path.resolve(), path)
    return list(found.values())
