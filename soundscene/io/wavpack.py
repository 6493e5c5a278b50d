"""A WavPack file's packets. Each block says where it belongs, but FFmpeg gives up at the first that it cannot find."""

import re
import struct
from collections.abc import Iterator

import av

from soundscene.io.window import Window

_BLOCK = re.compile(rb"wvpk..[\x00-\x0f]\x00[\x02-\x10]\x04.{22}", re.DOTALL)
_FIRST_CHANNELS, _LAST_CHANNELS = 0x800, 0x1000


def packets(file: Window, stream: av.AudioStream) -> Iterator[av.Packet]:
    """One for each moment whose blocks, of one or two channels each, are all there."""
    blocks: list[bytes] = []
    moment = None
    for at in file.scan(_BLOCK):
        size, index, samples, flags = struct.unpack("<4xI8x3I", file.peek(at, 28))
        if flags & _FIRST_CHANNELS:
            blocks, moment = [], index
        if samples and index == moment:
            blocks.append(file.peek(at, size + 8))
            if flags & _LAST_CHANNELS:
                packet = av.Packet(b"".join(blocks))
                packet.stream, packet.pts, packet.duration = stream, index, samples
                packet.time_base = stream.time_base
                yield packet
