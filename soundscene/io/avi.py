"""The clock of an AVI file's sound. It has no timestamps, and FFmpeg counts only the chunks that it could read."""

import re
import struct
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from itertools import chain, groupby, islice
from typing import NamedTuple

import av

from soundscene.io.timeline import Anchor
from soundscene.io.window import Window

_STREAM_CHUNK = re.compile(rb"\d\d(?:wb|d[bc])")
_ANY_CHUNK = re.compile(rb"\d\d[a-z_]{2}|ix\d\d|idx1|JUN[KQ]|LIST|RIFF")
_STREAM_HEADER = re.compile(rb"strh[\x30-\x40]\0\0\0(....).{16}(.{28})", re.DOTALL)
_HEADER_BYTES = 1 << 20
_PIPED_LENGTH = 1 << 30
_LOOK_AHEAD = 256
_STALL_S = 0.5
"""So much picture with no sound between its frames, in a file that otherwise interleaves them finely."""


class _Chunk(NamedTuple):
    stream: int | None
    """None for unreadable bytes."""
    start: int
    size: int


class _Pace(NamedTuple):
    """A stream's time passes in ticks: one for so many bytes or, where that is 0, one for each chunk."""

    is_picture: bool
    tick_s: float
    tick_bytes: int
    start_s: float
    declared_s: float

    def lasting_s(self, size: int) -> float:
        return self.tick_s * (size / self.tick_bytes if self.tick_bytes else 1)


def is_cut_off(file: Window) -> bool:
    return any(chunk.start + chunk.size > file.size for chunk in _chunks(file))


def anchors(file: Window, stream: av.AudioStream, is_cut: bool) -> Iterator[Anchor]:
    """Each place where the sound does not follow straight on from what came before."""
    paces = list(_paces(file))
    if stream.index >= len(paces):  # DV keeps its sound within the pictures.
        return
    own, picture = paces[stream.index], next((at for at, pace in enumerate(paces) if pace.is_picture), -1)
    now_s, shown_s, stalled_s = own.start_s, paces[picture].start_s, 0.0
    first, moved, is_guess = None, now_s > 0, False
    unaccounted_s = cache(lambda: _unaccounted_s(file, stream.index, own))
    chunks = (chunk for chunk in _chunks(file) if chunk.stream in (None, picture, stream.index))
    for number, group in groupby(chunks, lambda chunk: chunk.stream):
        run = list(islice(group, _LOOK_AHEAD))
        first = first or run[0].start
        if number is None:
            start, stop = run[0].start, run[-1].start + run[-1].size
            # For a file that was never finished, FFmpeg's index lists only what it has read so far.
            lost_s = _indexed_s(file, stream, own, start, stop) if own.declared_s and not is_cut else None
            lost_s = unaccounted_s() if lost_s is None else lost_s
            is_guess |= lost_s is None
            if lost_s is None:
                lost_s = (stop - start) * (now_s - own.start_s) / max(start - first, 1)
            now_s, shown_s, moved = now_s + lost_s, shown_s + lost_s, True
        elif number == picture:
            stalled_s = sum(1 for _ in chain(run, group)) * paces[picture].tick_s
            shown_s += stalled_s
        else:
            # Where time is counted in bytes, an empty chunk cannot mark a gap. Only the place among the pictures does.
            heard_s = sum(own.lasting_s(chunk.size) for chunk in run)
            if own.tick_bytes and min(stalled_s, shown_s - now_s) > _STALL_S > 2 * heard_s:
                now_s, moved, is_guess = shown_s - paces[picture].tick_s / 2, True, True
            for chunk in chain(run, group):
                if moved and chunk.size:
                    yield Anchor(chunk.start, now_s, is_guess)
                    moved = is_guess = False
                moved |= not chunk.size
                now_s += own.lasting_s(chunk.size)
            stalled_s = 0


def _paces(file: Window) -> Iterator[_Pace]:
    for kind, fields in _STREAM_HEADER.findall(file.peek(0, _HEADER_BYTES).partition(b"movi")[0]):
        scale, rate, start, length, _, _, tick_bytes = struct.unpack("<7I", fields)
        tick_s = scale / max(rate, 1)
        yield _Pace(kind == b"vids", tick_s, tick_bytes, start * tick_s, length * tick_s * (length != _PIPED_LENGTH))


def _indexed_s(file: Window, stream: av.AudioStream, pace: _Pace, start: int, stop: int) -> float | None:
    """How much sound the index lists in these bytes. None if there is no index, or it no longer fits the file."""
    entries = stream.index_entries
    first, last = (bisect_left(entries, at, key=lambda entry: entry.pos) for at in (start, stop))
    if last == len(entries) or not _STREAM_CHUNK.match(file.peek(entries[last].pos, 4)):
        return None
    return sum(pace.lasting_s(entries[at].size) for at in range(first, last))


def _unaccounted_s(file: Window, number: int, pace: _Pace) -> float | None:
    """How much less sound there is than the header declares, if only one hole can have taken it."""
    holes, missing_s = 0, pace.declared_s
    for chunk in _chunks(file):
        holes += chunk.stream is None
        missing_s -= pace.lasting_s(chunk.size) if chunk.stream == number else 0
    return missing_s if holes == 1 and missing_s >= 0 else None


def _chunks(file: Window) -> Iterator[_Chunk]:
    """Those of all streams, in the order in which they are stored. In a cut file, the last runs past the end."""
    at = end = 0
    while len(header := file.peek(at, 12)) >= 8:
        size = int.from_bytes(header[4:8], "little")
        if header[8:] in (b"AVI ", b"AVIX", b"movi", b"rec ") and header[:4] in (b"RIFF", b"LIST"):
            if header[8:] == b"movi":  # A pipe leaves a placeholder.
                end = at + 8 + size if 4 < size < 0xFFFFFFFF else file.size
            at += 12
        elif _ANY_CHUNK.match(header) and at + 8 + size <= file.size:
            if _STREAM_CHUNK.match(header):
                yield _Chunk(int(header[:2]), at, size)
            elif header[:4] == b"idx1":  # The last chunk was reached, even if bytes were left out on the way.
                end = 0
            at += 8 + size + size % 2
        elif found := next((place for place in file.scan(_STREAM_CHUNK, at + 1) if _is_chunk(file, place)), None):
            yield _Chunk(None, at, found - at)
            at = found
        else:
            break
    if at < end:
        yield _Chunk(None, at, file.size)


def _is_chunk(file: Window, at: int) -> bool:
    """Four such letters also turn up in sound, and in the index, but no other chunk then follows at their length."""
    size = int.from_bytes(file.peek(at + 4, 4), "little")
    is_indexed = _STREAM_CHUNK.match(file.peek(at + 16, 4)) and _STREAM_CHUNK.match(file.peek(at - 16, 4))
    return bool(size and not is_indexed and _ANY_CHUNK.match(file.peek(at + 8 + size + size % 2, 4)))
