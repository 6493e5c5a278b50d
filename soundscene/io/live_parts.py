"""The parts of a feed, as `joins` finds those of a file, but without looking ahead."""

import io
from collections.abc import Iterator

from soundscene.errors import InputError
from soundscene.io.feed import Feed
from soundscene.io.joins import Part
from soundscene.io.placeholders import fill_in_sizes
from soundscene.io.wave import CHUNK_ID, SIGNATURE, Wave, ends_samples, read_wave
from soundscene.io.window import Window

_HEAD_BYTES = 1024
_ENDLESS_BYTES = 1 << 60
_METADATA_BYTES = 2_000_000
_BEFORE_MP4_INDEX = (b"ftyp", b"free", b"wide")


def live_parts(feed: Feed) -> Iterator[Part]:
    """Each must be read to its end before the next is asked for."""
    if _has_its_index_last(feed):
        raise InputError("its MP4 index comes last, so it cannot be followed; send WAV, Matroska or fragmented MP4")
    if not (wave := _wave_ahead(feed)):
        fill_in_sizes(endless := Window(io.BytesIO(feed.peek(_HEAD_BYTES)), stop=_ENDLESS_BYTES))
        feed.overwrite(endless.peek(0, _HEAD_BYTES))
        yield Part(_ahead(feed, _HEAD_BYTES), feed=feed)
        if len(feed.peek(_METADATA_BYTES)) == _METADATA_BYTES:
            raise InputError("it goes on past the length that its format allows or declares; send WAV or Matroska")
    while wave:
        yield Part(_ahead(feed, _HEAD_BYTES), wave._replace(is_cut_off=False), feed=_WaveFeed(feed, wave))
        while (ahead := feed.peek(12)) and not SIGNATURE.match(ahead):
            feed.read(1)
        wave = _wave_ahead(feed)


class _WaveFeed:
    """It ends where the header says, unless more samples follow."""

    def __init__(self, feed: Feed, wave: Wave) -> None:
        self._feed, self._declared = feed, wave.declared_end
        self._padding = wave.declared_end % 2

    def read(self, size: int) -> bytes:
        if not self._declared and self._is_at_its_end():
            return b""
        content = self._feed.read(min(size, self._declared) if self._declared > 0 else size)
        self._declared -= len(content)
        return content

    def _is_at_its_end(self) -> bool:
        ahead = _ahead(self._feed, 13)
        places = {0, self._padding}
        if not any(ends_samples(ahead, at) for at in places) and CHUNK_ID.match(ahead.peek(self._padding, 4)):
            ahead = _ahead(self._feed, _METADATA_BYTES)  # An unknown chunk shows itself only by where it ends.
        return any(ends_samples(ahead, at) for at in places)


def _ahead(feed: Feed, count: int) -> Window:
    return Window(io.BytesIO(feed.peek(count)))


def _has_its_index_last(feed: Feed) -> bool:
    at, kind = 0, feed.peek(8)[4:]
    while kind in _BEFORE_MP4_INDEX and 0 < (size := int.from_bytes(feed.peek(at + 4)[at:])) < _METADATA_BYTES - at:
        at += size
        kind = feed.peek(at + 8)[at + 4 :]
    return at > 0 and kind == b"mdat"


def _wave_ahead(feed: Feed) -> Wave | None:
    count = _HEAD_BYTES
    while SIGNATURE.match(feed.peek(12)) and count < _METADATA_BYTES:
        if wave := read_wave(_ahead(feed, count)):
            return wave
        count *= 2
    return None
