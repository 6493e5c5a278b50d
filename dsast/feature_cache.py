"""What DSAST found in each window, kept for the second pass over a recording."""

import tempfile
import weakref
from contextlib import suppress

from safetensors.torch import load, save

from dsast.model import Localization
from soundscene.io.spill import discard

IN_MEMORY = 4
MAX_BYTES = 1_000_000_000
"""About an hour. Later windows are found again."""


class FeatureCache:
    """The first few are kept as they are. The rest go to a nameless temporary file."""

    def __init__(self) -> None:
        self._kept: dict[int, Localization] = {}
        self._places: dict[int, tuple[int, int]] = {}
        self._file = tempfile.SpooledTemporaryFile(1)  # noqa: SIM115
        weakref.finalize(self, discard, self._file)

    def get(self, start: int) -> Localization | None:
        if start not in self._places:
            return self._kept.get(start)
        offset, size = self._places[start]
        self._file.seek(offset)
        return Localization(**{name: tensor.float() for name, tensor in load(self._file.read(size)).items()})

    def put(self, start: int, localization: Localization) -> None:
        if len(self._kept) < IN_MEMORY:
            self._kept[start] = localization
            return
        if self._file.seek(0, 2) > MAX_BYTES:
            return
        stored = save({name: tensor.half().contiguous() for name, tensor in localization._asdict().items()})
        with suppress(OSError):  # On a full disk the window is found again.
            offset = self._file.seek(0, 2)
            self._file.write(stored)
            self._file.flush()
            self._places[start] = offset, len(stored)
