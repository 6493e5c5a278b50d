"""A program that writes to a pipe cannot go back to put the sizes in the header."""

from soundscene.io.window import Window

_LIMITS = (0x7F00_1000, 1 << 31, 1 << 32, 1 << 63, 1 << 64)
"""The first is just above what SoX gives an AIFF."""
_LONGEST_AIFF = (1 << 31) - 2


def is_placeholder(size: int) -> bool:
    """Whether it is about the largest size there is."""
    return any(0 <= limit - size <= 1 << 16 for limit in _LIMITS)


def fill_in_sizes(file: Window) -> None:
    """Of AIFF and Wave64, which FFmpeg refuses without them."""
    if file.peek(0, 4) == b"FORM":
        _fill_in_aiff(file)
    elif file.peek(0, 4) == b"riff":
        _fill_in_wave64(file)


def _fill_in_aiff(file: Window) -> None:
    at, frames_at, length = 12, None, min(file.size, _LONGEST_AIFF)
    while len(header := file.peek(at, 8)) == 8 and header[:4].isascii() and header[0]:
        size = int.from_bytes(header[4:])
        if header[:4] == b"COMM":
            frames_at = at + 10
        elif header[:4] == b"SSND":
            if frames_at and (size < 8 or is_placeholder(size)) and at + 8 < length:
                for place, value in ((4, length - 8), (frames_at, 0), (at + 4, length - at - 8)):
                    file.patch(place, value.to_bytes(4))
            return
        at += 8 + size + size % 2


def _fill_in_wave64(file: Window) -> None:
    at = 40
    while len(header := file.peek(at, 24)) == 24:
        size = int.from_bytes(header[16:], "little")
        if header[:4] == b"data":
            if size <= 24 or is_placeholder(size):
                for place, value in ((16, file.size), (at + 16, file.size - at)):
                    file.patch(place, value.to_bytes(8, "little"))
            return
        if size < 24:
            return
        at += size + -size % 8
