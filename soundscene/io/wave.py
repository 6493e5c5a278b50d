"""What a WAV file's chunks say, even where a recorder lost power before it could put their sizes right."""

import re
import struct
from collections.abc import Iterator
from typing import NamedTuple

from soundscene.io.placeholders import is_placeholder
from soundscene.io.track_names import TrackName, names_in_description
from soundscene.io.window import Window

SIGNATURE = re.compile(rb"(RIFF|RF64|BW64)....WAVE", re.DOTALL)
CHUNK_ID = re.compile(rb"[A-Za-z_][\w ]{3}")
OUT_OF_STEP_WARNING = (
    "Lost bytes have mixed up its channels from some point on, so there are labels and times but no positions."
)

_FUMA_GUID_TAIL = bytes.fromhex("2107d3118644c8c1ca000000")
_TRAILERS = re.compile(rb"iXML|bext|LIST|cue |[iI][dD]3 |axml|JUNK|_PMX")
_TAGS = (b"ID3", b"TAG", b"APETAGEX")
_METADATA_BYTES = 1 << 20
_SLACK_BYTES = 1024  # Some writers count the header into the length.
_STEREO_MASK = 0b11
_PLAIN_FORMATS = (1, 3, 6, 7, 0xFFFE)
"""Integers, floats, A-law, mu-law and extensible."""


class Wave(NamedTuple):
    samples_end: int
    """Where the samples really end."""
    declared_end: int
    next_start: int | None
    """Where another WAV file is joined on."""
    names: list[TrackName]
    is_cut_off: bool
    missing_s: float
    """How much less it holds than it declares, although the chunks after the samples show that it was not cut off."""
    is_out_of_step: bool
    """Whether part of a frame is missing, so that the channels change places from there on."""
    is_understated: bool
    is_compressed: bool


class _Chunk(NamedTuple):
    id: bytes
    start: int
    size: int

    @property
    def end(self) -> int:
        return self.start + self.size + self.size % 2


def read_wave(file: Window) -> Wave | None:
    """None unless it starts as a WAV file does. wavinfo's own reader gives up on wrong sizes."""
    if not SIGNATURE.match(file.peek(0, 12)):
        return None
    chunks: dict[bytes, _Chunk] = {}
    for chunk in _chunks(file, 12):
        chunks.setdefault(chunk.id, chunk)
        if chunk.id == b"data":
            break
    else:
        return None

    def body(name: bytes) -> bytes:
        return file.peek(chunks[name].start, min(chunks[name].size, _METADATA_BYTES)) if name in chunks else b""

    data = chunks[b"data"]
    if b"ds64" in chunks:
        data = data._replace(size=int.from_bytes(body(b"ds64")[8:16], "little"))
    form = body(b"fmt ").ljust(40, b"\0")
    (channels,), (bytes_per_s,), (block_bytes,), (mask,) = (
        struct.unpack_from(code, form, at) for code, at in (("<H", 2), ("<I", 8), ("<H", 12), ("<I", 20))
    )

    held = file.size - data.start
    # Not every writer pads a chunk of odd size.
    trailer = next((at for at in (data.end, data.start + data.size) if ends_samples(file, at)), None)
    if trailer is None:
        trailer = _last_chunks_start(file, data.start)
        held = trailer - data.start
    else:
        held = min(held, data.size)
    next_start = None
    for chunk in _chunks(file, trailer):
        if SIGNATURE.match(file.peek(chunk.start - 8, 12)):
            next_start = chunk.start - 8
            break
        chunks.setdefault(chunk.id, chunk)

    names = _ixml_names(body(b"iXML"), channels) or names_in_description(
        body(b"bext")[:256].decode("latin-1"), channels
    )
    if form[28:40] == _FUMA_GUID_TAIL:
        names = fuma_names(channels)
    elif not names and form[:2] == b"\xfe\xff" and mask == _STEREO_MASK and channels not in (1, 2, 4, 9, 16):
        names = [TrackName("L"), TrackName("R"), *[TrackName("")] * (channels - 2)]  # FFmpeg drops a partial mask.
    missing = 0 if is_placeholder(data.size) else max(data.size - held, 0)
    has_its_end = trailer < file.size
    return Wave(
        samples_end=data.start + held - held % max(block_bytes, 1),
        declared_end=data.start + data.size,
        next_start=next_start,
        names=names,
        is_cut_off=missing > _SLACK_BYTES and not has_its_end,
        missing_s=missing / bytes_per_s if missing > _SLACK_BYTES and has_its_end and bytes_per_s else 0,
        is_out_of_step=has_its_end and missing > 0 and held % max(block_bytes, 1) > data.size % 2,
        is_understated=not is_placeholder(data.size) and held > data.size + _SLACK_BYTES,
        is_compressed=int.from_bytes(form[:2], "little") not in _PLAIN_FORMATS,
    )


def fuma_names(channels: int) -> list[TrackName]:
    """Of an .amb file. With five channels, the last two are horizontal and of the second order."""
    letters = "WXY" if channels in (3, 5, 7) else "WXYZ"
    return [TrackName(f"FuMa {letters[at]}" if at < len(letters) else "") for at in range(channels)]


def _chunks(file: Window, at: int) -> Iterator[_Chunk]:
    while len(header := file.peek(at, 8)) == 8 and CHUNK_ID.match(header):
        yield (chunk := _Chunk(header[:4], at + 8, int.from_bytes(header[4:], "little")))
        at = chunk.end if CHUNK_ID.match(file.peek(chunk.end, 4)) else chunk.start + chunk.size


def ends_samples(file: Window, at: int) -> bool:
    """Whether what lies here is the file's end, a tag, a chunk or another file, and so not more samples."""
    ahead = file.peek(at, 12)
    if at > file.size + 1:
        return False
    if len(ahead) < 8 or ahead.startswith(_TAGS) or SIGNATURE.match(ahead) or _TRAILERS.match(ahead):
        return True
    chunk = next(_chunks(file, at), None)
    return chunk is not None and (
        abs(chunk.end - file.size) <= 1 or bool(chunk.size < _METADATA_BYTES and next(_chunks(file, chunk.end), None))
    )


def _last_chunks_start(file: Window, samples_start: int) -> int:
    """The start of the chunks that run up to the end of the file, or that end if there are none."""
    first = max(samples_start, file.size - _METADATA_BYTES)
    for match in _TRAILERS.finditer(file.peek(first, _METADATA_BYTES)):
        if any(abs(chunk.end - file.size) <= 1 for chunk in _chunks(file, first + match.start())):
            return first + match.start()
    return file.size


def _ixml_names(xml: bytes, channels: int) -> list[TrackName]:
    if b"<TRACK_LIST" not in xml:
        return []
    from wavinfo.wave_ixml_reader import WavIXMLFormat  # lxml is slow to import.

    try:
        tracks = list(WavIXMLFormat(xml.strip(b"\0 \r\n")).track_list)
    except SyntaxError, AttributeError, AssertionError:  # No XML at all, or no track list where it belongs.
        return []
    indices = [str(track.interleave_index).strip() for track in tracks]
    if not any(indices):
        indices = [str(number + 1) for number in range(len(tracks))]
    names = {
        int(index): TrackName(track.name, track.function)
        for index, track in zip(indices, tracks, strict=True)
        if index.isdecimal()
    }
    # An editor that exports some of the tracks may leave the whole list behind.
    if max(names, default=0) > channels or not any(map(any, names.values())):
        return []
    return [names.get(number + 1, TrackName("")) for number in range(channels)]
