"""Split a file where others were joined on, since FFmpeg would read only the first or stumble at each join."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple, Protocol

from soundscene.io import asf, avi
from soundscene.io.placeholders import fill_in_sizes
from soundscene.io.wave import Wave, read_wave
from soundscene.io.window import Window

_ID3 = re.compile(rb"ID3[\x02-\x04]\x00.[\x00-\x7f]{4}(?:[A-Z][A-Z0-9]{2}|\x00{3})", re.DOTALL)
_SIGNATURES = [
    re.compile(signature, re.DOTALL)
    for signature in (
        rb"fLaC[\x00\x80]\x00\x00\x22",
        rb"OggS\x00\x02\x00{8}",
        rb"\x1a\x45\xdf\xa3.{1,8}\x42\x86\x81\x01",  # Matroska
        rb"FORM....AIF[FC]",
        rb"riff\x2e\x91\xcf\x11\xa5\xd6",  # Wave64
        rb"caff\x00\x01\x00\x00desc",
        rb"RIFF....AVI LIST",
        rb"FLV\x01.\x00\x00\x00\x09",
        re.escape(asf.SIGNATURE),
        rb"\.snd\x00\x00.{6}\x00\x00\x00[\x01-\x1b]\x00...\x00\x00\x00",  # AU
        rb"TTA1\x01\x00.\x00[\x08\x10\x18]\x00",
        rb"\x06\x0e\x2b\x34\x02\x05\x01\x01\x0d\x01\x02\x01\x01\x02",  # MXF
        # WavPack: a block at sample 0 that has samples, and is marked as holding the first channels.
        rb"wvpk.{5}\x04.{6}\x00{4}(?!\x00{4}).{5}[\x08-\x0f\x18-\x1f]",
    )
]
"""How files start. Each is too long to turn up in ten hours of sound by chance."""
_OGG_HEADERS_BYTES = 1024
"""The streams of one Ogg file each have a first page, and these lie together."""
_CAF_HEADER_BYTES = 1 << 20
_SLACK_BYTES = 1024
_FRAGMENT = re.compile(rb"moof\x00\x00\x00\x10mfhd")


class Arriving(Protocol):
    def read(self, size: int) -> bytes: ...


class Part(NamedTuple):
    file: Window
    wave: Wave | None = None
    is_cut_off: bool = False
    """By its own structure, where FFmpeg would not tell."""
    feed: Arriving | None = None
    """Its bytes, if they are still arriving. `file` then holds only the first few."""


def parts_of(file: Window) -> Iterator[Part]:
    if wave := read_wave(file):
        while wave:
            yield Part(file.within(0, wave.samples_end), wave, wave.is_cut_off)
            wave = read_wave(file := file.within(wave.next_start)) if wave.next_start else None
        return
    if file.peek(4, 4) == b"ftyp":
        yield from _mp4_parts(file)
        return
    starts = [0]
    for start in _starts(file):
        if start > starts[-1] + _OGG_HEADERS_BYTES:
            starts.append(start)
    for start, stop in pairwise([*starts, file.size]):
        fill_in_sizes(part := file.within(start, stop))
        yield Part(part, is_cut_off=_is_cut_off(part))


def id3_bytes(file: Window, at: int = 0) -> int:
    """The length of the ID3v2 tag here, or 0."""
    header = file.peek(at, 13)
    return 10 + sum(byte << 7 * place for place, byte in enumerate(header[9:5:-1])) if _ID3.match(header) else 0


def _starts(file: Window) -> Iterator[int]:
    first = id3_bytes(file)
    head = file.peek(first, 32)
    if len(head) > 1 and head[0] == 0xFF and head[1] & 0xE6 == 0xE2:  # MPEG layer 3.
        # A tag at the very end belongs to the sound before it.
        yield from (at for at in file.scan(_ID3, first) if file.peek(at + id3_bytes(file, at), 1) == b"\xff")
    elif signature := next((each for each in _SIGNATURES if each.match(head)), None):
        yield from file.scan(signature, first + 1)


def _is_cut_off(file: Window) -> bool:
    if file.peek(8, 4) == b"AVI ":
        return avi.is_cut_off(file)
    if file.peek(0, 16).startswith(asf.SIGNATURE):
        return asf.is_cut_off(file)
    return _declared_bytes(file) > file.size + _SLACK_BYTES


def _declared_bytes(file: Window) -> int:
    """Of Wave64 and CAF, whose length FFmpeg takes from what the file holds. A pipe's placeholder declares none."""
    head, size = file.peek(0, _CAF_HEADER_BYTES if file.peek(0, 4) == b"caff" else 24), 0
    if head.startswith(b"riff"):
        size = int.from_bytes(head[16:24], "little", signed=True)
    elif head.startswith(b"caff") and (at := head.find(b"data\0\0\0")) > 0:
        size = at + int.from_bytes(head[at + 4 : at + 12])
    return size if size < 1 << 48 else 0


def _mp4_parts(file: Window) -> Iterator[Part]:
    """A fragment whose boxes are damaged becomes free space, since FFmpeg would stop at it."""
    start = at = 0
    fragment, is_open = None, False
    while len(header := file.peek(at, 16)) >= 8:
        kind, size = header[4:8], int.from_bytes(header[:4])
        size = int.from_bytes(header[8:]) if size == 1 else size
        if kind == b"mdat" and not size:
            size = file.size - at
        elif kind == b"ftyp" and at:
            yield Part(file.within(start, at))
            start, fragment = at, None
        elif kind == b"moof":
            fragment, is_open = at, True
        if fragment is not None and not (8 <= size <= file.size - at and kind.isalnum()):
            if (found := next(file.scan(_FRAGMENT, at + 20), None)) is None:
                break
            at = fragment if is_open else at
            size = found - 4 - at
            file.patch(at, (1).to_bytes(4) + b"free" + size.to_bytes(8))
        if size < 8:
            break
        at, is_open = at + size, kind == b"moof"
    # Without fragments the index gives the length, and cameras may append anything.
    yield Part(file.within(start), is_cut_off=fragment is not None and at != file.size)
