"""Bytes that are still arriving, through a pipe or at the end of a growing file."""

import io
import os
import threading
import time
from collections.abc import Callable, Iterator
from typing import BinaryIO

from soundscene.io.wave import read_wave
from soundscene.io.window import Window

_CHUNK_BYTES = 1 << 16
_BACKLOG_BYTES = 4_000_000
"""Twenty seconds of stereo at 48 kHz. A pipe itself holds a third of a second, and then its writer drops sound."""
_POLL_S = 0.1

type Read = Callable[[int], bytes]
"""Waits for some bytes, and is told how many would do. It gives none at the end."""


class Feed:
    """A thread reads ahead while the models are busy. Once `stop` is set, the feed ends with what has arrived."""

    def __init__(self, read: Read, stop: threading.Event) -> None:
        self._read, self._stop = read, stop
        self._backlog, self._changed, self._has_ended = bytearray(), threading.Condition(), False
        self.failure: BaseException | None = None
        """What ended it early. FFmpeg calls `read`, so nothing can be raised there."""
        threading.Thread(target=self._fill, daemon=True).start()

    def peek(self, count: int) -> bytes:
        """Waits for so many bytes, or for the end."""
        with self._changed:
            try:
                while len(self._backlog) < count and not self._is_over:
                    self._changed.wait(_POLL_S)
            except KeyboardInterrupt as interrupt:
                self.end(interrupt)
            return bytes(self._backlog[:count])

    def read(self, size: int) -> bytes:
        self.peek(1)
        with self._changed:
            content = bytes(self._backlog[:size])
            del self._backlog[:size]
            self._changed.notify_all()
        return content

    def overwrite(self, content: bytes) -> None:
        """Read this in place of as many bytes that have been peeked at."""
        with self._changed:
            self._backlog[: len(content)] = content

    def end(self, failure: BaseException | None = None) -> None:
        with self._changed:
            if not self._has_ended:
                self._has_ended, self.failure = True, failure
            self._changed.notify_all()

    @property
    def _is_over(self) -> bool:
        return self._has_ended or self._stop.is_set()

    def _fill(self) -> None:
        try:
            while not self._is_over and (content := self._read(_CHUNK_BYTES)):
                with self._changed:
                    self._backlog += content
                    self._changed.notify_all()
                    self._changed.wait_for(lambda: len(self._backlog) < _BACKLOG_BYTES or self._has_ended)
        except Exception as error:  # Whatever a user's file object raises belongs in their own thread.
            self.end(error)
        else:
            self.end()


def pipe_reader(file: BinaryIO) -> Read:
    """A buffered `read` would wait for all that is asked of it, and hold a lock that closing and exiting need."""
    if isinstance(file, io.BufferedReader):
        reads: Iterator[Read] = iter([lambda size: file.read1()])  # What the buffer already holds.
        return lambda size: next(reads, file.raw.read)(size) or b""
    return file.read1 if isinstance(file, io.BufferedIOBase) else file.read


class GrowingFile:
    """It has ended once nothing has been written to it for `wait_s`."""

    def __init__(self, file: BinaryIO, wait_s: float, stop: threading.Event) -> None:
        self._file, self._wait_s, self._stop = file, wait_s, stop
        status = os.fstat(file.fileno())
        self._position, self._end, self._size = file.tell(), -1, status.st_size
        self._written_at = time.monotonic() - max(time.time() - status.st_mtime, 0)

    def grows(self) -> bool:
        """Waits to see, unless it has been left alone for long enough already."""
        while (size := os.fstat(self._file.fileno()).st_size) == self._size:
            if time.monotonic() - self._written_at >= self._wait_s or self._stop.is_set():
                return False
            time.sleep(_POLL_S)
        self._size, self._written_at = size, time.monotonic()
        return True

    def read(self, size: int) -> bytes:
        while self._position >= self._end:
            if self._end >= 0 and not self.grows():
                return b""
            if self._size < self._position:
                raise OSError(0, "it became shorter, as when a recorder starts it anew")
            # A recorder ends a WAV with chunks that are not sound, and only then puts its header right.
            wave = read_wave(Window(self._file, stop=self._size))
            self._end = wave.samples_end if wave else self._size
        self._file.seek(self._position)
        content = self._file.read(min(size, self._end - self._position))
        self._position += len(content)
        return content
