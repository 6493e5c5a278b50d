"""One source's sound without the others, and saving it."""

import mmap
import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from soundscene.audio import LazySamples
from soundscene.errors import InputError
from soundscene.io.writing import Output, naming_failure
from soundscene.records import Track

COMMENT = "One source, extracted by Earwitness"
_MAX_WAV_SAMPLES = 2**30 - 2**10
"""Of four bytes each. More need RF64."""


@dataclass(frozen=True)
class Sound:
    track: Track
    rate: int
    lazy: LazySamples
    warnings: Sequence[str] = ()
    recording: Path | None = None
    """The file that it came from, which `save` never replaces."""

    @property
    def samples(self) -> np.ndarray:
        """(channels, samples), all in memory at once."""
        return self.lazy.read(0, self.lazy.shape[1])

    def save(self, path: str | Path) -> None:
        """As a WAV of floats or a 24-bit FLAC. Only an earlier extract is replaced."""
        import soundfile

        check_destination(path := Path(path), self.recording)
        channels, length = self.lazy.shape
        wave = "WAV" if channels * length <= _MAX_WAV_SAMPLES else "RF64"
        kind, subtype = ("FLAC", "PCM_24") if path.suffix.lower() == ".flac" else (wave, "FLOAT")
        with naming_failure(path), tempfile.TemporaryFile() as draft:
            try:
                with soundfile.SoundFile(
                    draft.fileno(), "w", self.rate, channels, subtype, format=kind, closefd=False
                ) as file:
                    file.comment = COMMENT
                    for start in range(0, length, self.rate):
                        file.write(self.lazy.read(start, min(start + self.rate, length)).T)
            except soundfile.LibsndfileError as error:
                raise InputError(
                    f"{path}: cannot be made ({error.error_string}); give a .wav, and a TMPDIR with room for it"
                ) from error
            with mmap.mmap(draft.fileno(), 0, access=mmap.ACCESS_READ) as content:
                _EXTRACT.write(path, content)


def check_destination(path: Path, recording: Path | None) -> None:
    if path.suffix.lower() not in (".wav", ".flac"):
        raise InputError(f"{path}: give the sound a file that ends in .wav or .flac")
    if recording and os.path.exists(recording) and os.path.exists(path) and path.samefile(recording):
        raise InputError(f"{path} is the recording itself; give the name of a new file")
    _EXTRACT.check(path)


def _is_extract(path: Path) -> bool:
    import soundfile

    try:
        with path.open("rb") as stored, soundfile.SoundFile(stored) as file:
            return file.comment == COMMENT
    except soundfile.LibsndfileError:
        return False


_EXTRACT = Output("a sound that `extract` wrote", _is_extract)
