"""Keys that change when a file, the options or the program do, so that no stale result is reused."""

import hashlib
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from earwitness.inputs import files_in
from soundscene.io.channels import Selection

_PACKAGES = ("agent", "prompts", "earwitness", "sci_phi", "dsast", "grounding", "audionn", "soundscene")
_SAMPLE_BYTES = 4096
_COARSEST_TICK_S = 2
"""FAT keeps file times to two seconds."""


def digest(*values: object) -> str:
    """A short name for these values that is the same in every run."""
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:32]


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


def quick_key(path: Path) -> str | None:
    """Stands for the content of a file that stays where it is, and reads next to none of it.

    No copy can keep the inode's change time. Memory cards have no such time, so three samples of the content count too.
    None for a file written so lately that another write could leave its times as they are.
    """
    try:
        with path.open("rb") as file:
            status = os.fstat(file.fileno())
            samples = hashlib.sha256()
            for at in (0, status.st_size // 2, max(status.st_size - _SAMPLE_BYTES, 0)):
                file.seek(at)
                samples.update(file.read(_SAMPLE_BYTES))
    except OSError:
        return None
    if any(abs(time.time() - changed) < _COARSEST_TICK_S for changed in (status.st_mtime, status.st_ctime)):
        return None
    return digest(file_state(path), status.st_ino, status.st_ctime_ns, samples.hexdigest())


def settings_key(labels: Sequence[str], model: Path | None, selection: Selection) -> str:
    """All that a scene depends on besides the audio: these options, the weights and the program."""
    folders = [Path(__file__).parents[1] / package for package in _PACKAGES]
    files = [file for folder in folders for file in files_in(folder) if file.suffix != ".pyc"]
    if model:
        files += [model, *files_in(model)]
    weights = sorted(model.glob("*.safetensors")) if model else []
    return digest(list(labels), selection, *map(file_state, files), *map(content_key, weights))
