"""The only files that a tool writes: new ones, under names that we choose, in the folder that the user gave."""

import re
from pathlib import Path

from soundscene.io.writing import free_path, naming_failure
from soundscene.sounds import Sound

_STEM_BYTES = 150


def save_as_new(sound: Sound, recording: Path, folder: Path) -> Path:
    words = re.findall(r"[\w-]+", f"{recording.stem} {sound.track.id} {sound.track.label}")
    with naming_failure(folder):
        path = _reserved(folder, "-".join(words).encode()[:_STEM_BYTES].decode(errors="ignore"))
    try:
        sound.save(path)
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    return path


def _reserved(folder: Path, stem: str) -> Path:
    """An empty file, since `save` would replace an extract that another call made meanwhile."""
    while True:
        try:
            (path := free_path(folder, stem, ".wav")).touch(exist_ok=False)
        except FileExistsError:
            continue
        return path
