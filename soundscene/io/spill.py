"""Decoded samples kept in a temporary file, so that a recording's length costs no memory."""

import tempfile
import threading
import weakref
from array import array
from contextlib import suppress
from typing import IO

import numpy as np

from soundscene.errors import InputError

IN_MEMORY_BYTES = 32_000_000
"""Four minutes of stereo. Anything shorter never reaches the disk."""


class Spill:
    """Rows of float32, appended and then read in any order. The file has no name, so even a crash leaves nothing."""

    def __init__(self, channels: int) -> None:
        self.channels, self.length = channels, 0
        self._row_bytes = channels * np.float32().nbytes
        self._file = tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        self._sums, self._edges, self._covariances = np.zeros(channels), array("q", [0]), array("d")
        self._position = threading.Lock()
        weakref.finalize(self, discard, self._file)

    def append(self, rows: np.ndarray) -> None:
        """`rows` is (samples, channels), about a second long."""
        if not len(rows):
            return
        try:
            self._file.write(rows.astype(np.float32, copy=False).tobytes())
            self._file.flush()
        except OSError as error:
            raise InputError(
                f"its samples cannot be kept in the temporary folder ({error.strerror}); set TMPDIR to one with room"
            ) from error
        exact = rows.T.astype(np.float64, order="C")
        self.length += len(rows)
        self._sums += (sums := exact.sum(1))
        exact -= sums[:, None] / len(rows)
        self._edges.append(self.length)
        self._covariances.extend((exact @ exact.T).ravel() / len(rows))

    @property
    def mean(self) -> np.ndarray:
        return self._sums / self.length

    def covariances(self) -> tuple[np.ndarray, np.ndarray]:
        """The edges of the appended pieces in samples, and the covariance (piece, channel, channel) within each."""
        return np.array(self._edges), np.array(self._covariances).reshape(-1, self.channels, self.channels)

    def read(self, start: int, stop: int) -> np.ndarray:
        """(channels, samples)"""
        rows = np.empty((stop - start, self.channels), np.float32)
        with self._position:
            self._file.seek(start * self._row_bytes)
            self._file.readinto(rows.reshape(-1).view(np.uint8).data)
        return rows.T

    def mixed(self, matrix: np.ndarray, start: int, stop: int) -> np.ndarray:
        """(matrix's row, samples), without the DC offset."""
        centred = np.subtract(self.read(start, stop), self.mean[:, None].astype(np.float32), order="C")
        # Not `@`: it wakes BLAS's threads, whose spinning then slows torch's by a third.
        return np.einsum("ij,js->is", matrix.astype(np.float32), centred)


def discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # On a full disk, closing tries the failed write again.
        file.close()
