"""What the header of an ASF (WMA, WMV) file says of its length. Where that is wrong, FFmpeg guesses another."""

import struct

from soundscene.io.window import Window

SIGNATURE = b"\x30\x26\xb2\x75\x8e\x66\xcf\x11\xa6\xd9"

_FILE_PROPERTIES = b"\xa1\xdc\xab\x8c\x47\xa9\xcf\x11\x8e\xe4"
_FIELDS = struct.Struct("<88xII")
"""The flags, and the size of a packet."""
_HEADER_BYTES = 1 << 20
_DATA_HEADER_BYTES = 50
_PACKET_START = b"\x82\0\0"


def is_streamed(file: Window) -> bool:
    """Whether it was written to a pipe, and so declares no length."""
    return bool(_properties(file)[0] & 1)


def is_cut_off(file: Window) -> bool:
    """Whether it ends before its data do or, from a pipe, within a packet."""
    data_start = _object_bytes(file, 0)
    if not is_streamed(file):
        return file.size < data_start + _object_bytes(file, data_start)
    beyond = (file.size - data_start - _DATA_HEADER_BYTES) % max(_properties(file)[1], 1)
    return file.peek(file.size - beyond, 3) == _PACKET_START


def _object_bytes(file: Window, at: int) -> int:
    return int.from_bytes(file.peek(at + 16, 8), "little")


def _properties(file: Window) -> tuple[int, int]:
    at = file.peek(0, min(_object_bytes(file, 0), _HEADER_BYTES)).find(_FILE_PROPERTIES)
    return _FIELDS.unpack(file.peek(at, _FIELDS.size).ljust(_FIELDS.size, b"\0"))
