"""One audio stream → blocks of samples on the container's clock, through damage, joins and changes of rate."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, groupby, pairwise
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer
from av.format import Flags
from av.stream import Discard

from soundscene.errors import InputError
from soundscene.io import asf, avi, ogg, wavpack
from soundscene.io.joins import Part, id3_bytes
from soundscene.io.media import Media
from soundscene.io.timeline import Anchor, Timeline
from soundscene.io.wave import CHUNK_ID
from soundscene.io.window import Window

_WITHOUT_CLOCK = frozenset({"mp3", "aac", "loas", "ac3", "eac3", "dts"})
"""Bare frames, whose times and length FFmpeg only guesses."""
_BARE_SAMPLES = frozenset({"aiff", "w64", "caf", "au"})
_TAGS = (b"ID3", b"TAG", b"APETAGEX", b"LYRICS")
_CHECKSUMMED = frozenset({"wavpack", "tta"})
"""Unless asked to check, these decode damage as loud noise."""
_LONGEST_STALL_S = 600
"""In a file that declares no length to hold a jump against, or whose clock may jump by design."""
_END_SLACK_S = 0.2
_FIRST_FRAMES_S = 2
_MAX_FAILURES_IN_A_ROW = 100
_PACKET_SAMPLES = 4096
_CONSTANT_RATE_SIZES = 4
_OGG_JUMP_S = 0.1


class Block(NamedTuple):
    samples: np.ndarray
    """(channels, samples) of float32, about a second long."""
    rate: int


class _Piece(NamedTuple):
    samples: np.ndarray
    """(channels, samples), in the codec's own number format."""
    rate: int
    stamped_s: float | None = None
    lost_s: float = 0
    """How much could not be read just before it."""
    is_guess: bool = False
    """Whether the file leaves open how long a hole before it was."""
    byte: int | None = None
    """Where its packet starts or, in Ogg, its page."""


class Decoder:
    """`timeline` and `bits_per_s` are complete once `blocks` has been read to its end."""

    def __init__(self, media: Media, number: int) -> None:
        self._media, self._number = media, number
        self.channels = next(len(stream.names) for stream in media.streams if stream.number == number)
        self.timeline = Timeline()
        self._bytes, self._decoded_s = 0, 0.0
        self._last_second, self._most_bits_per_s = (0, 0.0), 0.0

    @property
    def bits_per_s(self) -> float:
        """What the encoder was allowed. At a variable rate it takes less for silence and simple sounds."""
        return max(self._most_bits_per_s, self._mean_bits_per_s)

    @property
    def _mean_bits_per_s(self) -> float:
        return 8 * self._bytes / self._decoded_s if self._decoded_s else 0

    def blocks(self) -> Iterator[Block]:
        waiting: list[np.ndarray] = []
        count = rate = 0
        for samples, own_rate in chain.from_iterable(map(self._placed, self._media.parts)):
            if waiting and (count >= rate or own_rate != rate or samples.dtype != waiting[0].dtype):
                yield Block(_as_floats(waiting), rate)
                waiting, count = [], 0
            waiting.append(samples)
            count, rate = count + samples.shape[1], own_rate
        if count:
            yield Block(_as_floats(waiting), rate)

    def _placed(self, part: Part) -> Iterator[tuple[np.ndarray, int]]:
        """One part's samples, with silence for what is missing."""
        timeline = self.timeline
        try:
            container = self._media.open(part)
        except InputError:
            timeline.is_cut_off = True
            return
        with container:
            streams = container.streams.audio
            if len(streams) < self._number or not (stream := streams[self._number - 1]).codec_context:
                timeline.is_cut_off = True
                return
            self._most_bits_per_s = max(self._most_bits_per_s, stream.codec_context.bit_rate or 0)
            if timeline.now_s:
                timeline.restarts_s.append(timeline.now_s)
            origin_s = _start_s(container) - timeline.now_s
            end_s = None if part.wave or part.feed else _declared_end_s(container, stream, part.file)
            kind, codec = container.format.name, stream.codec_context.name
            if part.wave:
                has_clock = codec.startswith("adpcm_")  # Its decoder passes over bad blocks without an error.
            else:
                has_clock = kind not in _WITHOUT_CLOCK and not (kind in _BARE_SAMPLES and codec.startswith("pcm_"))
            pieces = self._pieces(container, stream, part)
            if kind == "avi" and not part.feed:
                pieces = _anchored(pieces, avi.anchors(part.file, stream, part.is_cut_off))
            elif kind == "ogg" and "opus" not in codec and not part.feed:
                pieces = _ending_with_their_pages(pieces, {ogg.last_page_start(part.file): end_s})
            is_first, order = True, self._order(part)
            for piece, following in pairwise(chain(pieces, [None])):
                assert piece
                samples, rate, stamped_s, shift_s, *_ = piece
                if has_clock and stamped_s is not None:
                    # One wrong timestamp must not move the rest, so the next frame has to agree.
                    if following and following.stamped_s is not None and not is_first and not piece.lost_s:
                        implied_s = following.stamped_s - samples.shape[1] / rate
                        if abs(implied_s - origin_s - timeline.now_s) < abs(stamped_s - origin_s - timeline.now_s):
                            stamped_s = implied_s
                    longest_s = _LONGEST_STALL_S if end_s is None else end_s - origin_s - timeline.now_s + 1
                    believed_s = timeline.shift_s(stamped_s - origin_s, rate, longest_s, is_first or shift_s > 0)
                    if believed_s is None:
                        origin_s = stamped_s - timeline.now_s
                        timeline.restarts_s += [] if is_first else [timeline.now_s]
                    shift_s = believed_s or 0
                is_first = False
                timeline.guesses_s += [timeline.now_s] * piece.is_guess
                if (shift := round(shift_s * rate)) > 0:
                    timeline.skip(shift / rate)
                    for done in range(0, shift, rate):
                        yield np.zeros((self.channels, min(rate, shift - done)), np.float32), rate
                elif shift:
                    samples = samples[:, -shift:]
                timeline.now_s += samples.shape[1] / rate
                yield samples if order is None else samples[order], rate
            timeline.is_cut_off |= part.is_cut_off
            if part.wave:
                timeline.is_understated |= part.wave.is_understated
                timeline.missing_s += part.wave.missing_s
            elif kind == "ogg" and not part.feed and ogg.ends_within_a_page(part.file):
                timeline.is_cut_off = True
            elif end_s is not None:
                timeline.is_cut_off |= timeline.now_s < end_s - origin_s - _END_SLACK_S

    def _order(self, part: Part) -> list[int] | None:
        """Where a WAV that was joined on keeps the first one's tracks, if it names the same ones in another order."""
        first, own = (each.wave.names if each.wave else [] for each in (self._media.first, part))
        is_shuffled = own != first and sorted(own) == sorted(set(first)) and len(own) == self.channels
        return [own.index(name) for name in first] if is_shuffled else None

    def _pieces(self, container: InputContainer, stream: av.AudioStream, part: Part) -> Iterator[_Piece]:
        is_bare = container.format.name in _WITHOUT_CLOCK
        if stream.codec_context.name in _CHECKSUMMED:
            stream.codec_context.options = {"err_detect": "crccheck+explode"}
        lost_s, next_byte = 0.0, None
        sizes: set[int] = set()
        for packet in self._packets(container, stream, part):
            size, position = packet.size, packet.pos if is_bare else None
            if position is not None and size:
                if next_byte is not None and position > next_byte:
                    lost_s += self._lasting_s(part.file, next_byte, position - next_byte)
                next_byte = position + size
            try:
                frames = stream.decode(packet)
            except av.FFmpegError:
                if position is not None:
                    lost_s += self._lasting_s(part.file, position, size)
                elif part.wave:
                    lost_s += 8 * size / (stream.codec_context.bit_rate or np.inf)
                elif size:
                    lost_s += float((packet.duration or 1) * (stream.time_base or 1))
                continue
            self._bytes += size
            if is_bare:
                sizes.add(size)
            for frame in frames:
                samples, rate = self._samples(frame), frame.sample_rate
                self._decoded_s += frame.samples / rate
                # Bytes tell a time only at a constant rate, whose frames differ by no more than their padding.
                is_guess = lost_s > 0 and len(sizes) > _CONSTANT_RATE_SIZES
                yield _Piece(samples, rate, frame.time, lost_s, is_guess, packet.pos)
                lost_s = 0.0
            if (passed_s := self._decoded_s - self._last_second[1]) >= 1:
                self._most_bits_per_s = max(self._most_bits_per_s, 8 * (self._bytes - self._last_second[0]) / passed_s)
                self._last_second = self._bytes, self._decoded_s
        self.timeline.is_cut_off |= lost_s > 0

    def _packets(self, container: InputContainer, stream: av.AudioStream, part: Part) -> Iterator[av.Packet]:
        file = part.file
        for other in container.streams:
            other.discard = Discard.default if other is stream else Discard.all
        failures, last = 0, None
        while failures < _MAX_FAILURES_IN_A_ROW:
            with suppress(av.FFmpegError):  # Most demuxers find their way back after damage.
                is_wavpack = container.format.name == "wv" and not part.feed
                for packet in wavpack.packets(file, stream) if is_wavpack else container.demux(stream):
                    if packet.size:
                        failures, last = 0, packet
                        yield packet
                break
            failures += 1
        else:
            self.timeline.is_cut_off = True
        codec = stream.codec_context
        if last and last.pos and container.format.name in _BARE_SAMPLES and codec.name.startswith("pcm_"):
            # These demuxers stop at the length in the header, even where more samples follow.
            step = _PACKET_SAMPLES * (codec.bit_rate or 0) // (8 * codec.sample_rate)
            first = last.pos + last.size
            if 0 < step < file.size - first and not CHUNK_ID.search(file.peek(first, 11)):
                self.timeline.is_understated = True
                yield from (av.Packet(file.peek(at, step)) for at in range(first, file.size, step))
        yield av.Packet()  # Flushes the decoder.

    def _lasting_s(self, file: Window, first: int, count: int) -> float:
        """How long unreadable bytes would have lasted, at the bit rate so far. A tag takes no time."""
        is_tag = any(tag in file.peek(first, 16) for tag in _TAGS)
        return 8 * count / self._mean_bits_per_s if self._bytes and self._decoded_s and not is_tag else 0

    def _samples(self, frame: av.AudioFrame) -> np.ndarray:
        samples = frame.to_ndarray()
        if not frame.format.is_planar:
            samples = samples.reshape(frame.samples, -1).T
        if len(samples) == self.channels:
            return samples
        # Other channels mean other things. Copies of their mix are heard, and the check gives them no position.
        return np.tile(_as_floats([samples]).mean(0), (self.channels, 1))


def _anchored(pieces: Iterator[_Piece], anchors: Iterator[Anchor]) -> Iterator[_Piece]:
    """With these times in place of their own."""
    coming = next(anchors, None)
    for piece in pieces:
        stamped_s, is_guess = None, False
        while coming and piece.byte is not None and piece.byte >= coming.byte:
            stamped_s, is_guess = coming.time_s, is_guess or coming.is_guess
            coming = next(anchors, None)
        yield piece._replace(stamped_s=stamped_s, is_guess=is_guess)


def _ending_with_their_pages(pieces: Iterator[_Piece], ends_s: dict[int | None, float | None]) -> Iterator[_Piece]:
    """An Ogg page says when it ends. FFmpeg starts it where the last one read ended, even if some were lost between."""
    pages = (list(page) for _, page in groupby(pieces, lambda piece: piece.byte))
    for page, following in pairwise(chain(pages, [[]])):
        last, jump_s = page[-1], 0.0
        next_s = following[0].stamped_s if following else ends_s.get(last.byte)
        if next_s is not None and last.stamped_s is not None:
            jump_s = next_s - last.stamped_s - last.samples.shape[1] / last.rate
        moves = jump_s > _OGG_JUMP_S
        for piece in page:
            yield piece._replace(stamped_s=piece.stamped_s + jump_s) if moves and piece.stamped_s is not None else piece


def _as_floats(pieces: list[np.ndarray]) -> np.ndarray:
    """End to end, with full scale at 1."""
    floats = np.empty((len(pieces[0]), sum(piece.shape[1] for piece in pieces)), np.float32)
    with np.errstate(over="ignore"):
        np.concatenate(pieces, axis=1, out=floats, casting="unsafe")
    if (kind := pieces[0].dtype).kind != "f":
        floats *= 2.0 ** (1 - 8 * kind.itemsize)
    return floats - 1 if kind.kind == "u" else floats


def _start_s(container: InputContainer) -> float:
    start_s = (container.start_time or 0) / av.time_base
    if container.format.name == "avi":
        return 0
    # FLAC counts from 0. FFmpeg starts it later if its first frames are damaged, or it was cut out of a longer one.
    return 0 if container.format.name == "flac" and start_s < _FIRST_FRAMES_S else start_s


def _declared_end_s(container: InputContainer, stream: av.AudioStream, file: Window) -> float | None:
    """Where the file says that this stream ends, on its clock."""
    if container.format.name == "ogg" and len(container.streams) == 1:
        return (sample := ogg.last_sample(file)) and float(sample * (stream.time_base or 0))
    if container.format.flags & Flags.ts_discont.value:  # FFmpeg only looks at the last timestamp.
        return None
    if container.format.name == "avi":  # FFmpeg scales its length by the file's size.
        return None
    if container.format.name == "asf" and asf.is_streamed(file):
        return None
    if container.format.name in _WITHOUT_CLOCK:
        first_frame = file.peek(id3_bytes(file), 64)
        if container.format.name != "mp3" or not any(mark in first_frame for mark in (b"Xing", b"Info", b"VBRI")):
            return None
    if stream.duration and stream.time_base:
        start = 0 if container.format.name == "flac" else stream.start_time or 0
        return float((start + stream.duration) * stream.time_base)
    with suppress(ValueError):  # Matroska has a tag in its place.
        hours, minutes, seconds = map(float, stream.metadata.get("DURATION", "").split(":"))
        # A tag that outlasts the file was copied from the one that this was cut out of.
        return min(3600 * hours + 60 * minutes + seconds, (container.duration or np.inf) / av.time_base)
    return container.duration / av.time_base if container.duration and len(container.streams) == 1 else None
