"""A stretch of an open file, read as a file of its own."""

import io
import re
from collections.abc import Iterator
from typing import BinaryIO

_SCAN_BYTES = 1 << 20
_OVERLAP_BYTES = 32


class Window(io.RawIOBase):
    """It keeps its own position, so that several can read one file in turn."""

    def __init__(
        self, file: BinaryIO, start: int = 0, stop: int | None = None, patches: dict[int, bytes] | None = None
    ) -> None:
        self._file, self._start, self._position = file, start, 0
        self._patches = {} if patches is None else patches
        self.size = (file.seek(0, io.SEEK_END) if stop is None else stop) - start
        name = getattr(file, "name", "")
        self.name = name if isinstance(name, str) else ""  # FFmpeg takes the ending as a hint.

    def within(self, start: int = 0, stop: int | None = None) -> Window:
        stop = self.size if stop is None else stop
        return Window(self._file, self._start + start, self._start + stop, self._patches)

    def patch(self, at: int, content: bytes) -> None:
        """From now on this is read in place of what the file has there. The file itself is never written."""
        self._patches[self._start + at] = content

    def peek(self, at: int, count: int) -> bytes:
        if not 0 <= at < self.size:
            return b""
        self._file.seek(first := self._start + at)
        content = self._file.read(min(count, self.size - at))
        for place, patch in self._patches.items():
            low, high = max(place - first, 0), min(place + len(patch) - first, len(content))
            if low < high:
                content = content[:low] + patch[first + low - place : first + high - place] + content[high:]
        return content

    def scan(self, signature: re.Pattern[bytes], first: int = 0) -> Iterator[int]:
        """Each place where a signature of up to 32 bytes starts."""
        for at in range(first, self.size, _SCAN_BYTES):
            matches = signature.finditer(self.peek(at, _SCAN_BYTES + _OVERLAP_BYTES))
            yield from (at + match.start() for match in matches if match.start() < _SCAN_BYTES)

    def read(self, size: int = -1) -> bytes:
        content = self.peek(self._position, self.size if size < 0 else size)
        self._position += len(content)
        return content

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self.size)[whence]
        return self._position

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True
