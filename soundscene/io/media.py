"""Open a media file, and read what it says about its audio streams."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition

from soundscene.errors import InputError
from soundscene.io.channels import Stream
from soundscene.io.files import EMPTY_FILE
from soundscene.io.joins import Part, id3_bytes
from soundscene.io.track_names import TrackName, groups_in, names_in_description
from soundscene.io.wave import fuma_names

_WAV_PACKET_BYTES = 1 << 16
_COMPRESSED_PACKET_BYTES = 1024
_LIVE_WAV_PACKET_BYTES = 1 << 13
_LIVE_PROBE_US = 1_000_000
_STOCK_HANDLER = re.compile("handle|media|sound|audio", re.IGNORECASE)
_ADTS = re.compile(rb"\xff[\xf0\xf1\xf8\xf9]")


class Media:
    def __init__(self, parts: Iterator[Part], path: Path | None = None) -> None:
        """The parts of a feed can be read only once."""
        self.first = next(parts)
        if not self.first.file.size:
            raise InputError("nothing came through it; check what writes to it" if self.first.feed else EMPTY_FILE)
        self.is_live = self.first.feed is not None
        self.parts: Iterable[Part] = chain([self.first], parts) if self.is_live else [self.first, *parts]
        self._unread: InputContainer | None = open_part(self.first)
        # iPhone videos add a stream that has no decoder.
        readable = {
            number: stream
            for number, stream in enumerate(self._unread.streams.audio, 1)
            if stream.codec_context and stream.codec_context.sample_rate
        }
        if not readable:
            raise InputError("there is no audio stream in it; give a recording with sound")
        self.streams = [
            Stream(
                number,
                _names(path, self.first, stream),
                bool(stream.disposition & Disposition.default),
                (stream.language or "").removeprefix("und"),
            )
            for number, stream in readable.items()
        ]
        # FFmpeg scales the placeholder of an AVI from a pipe into a length that can be of many hours.
        declaring = {} if self._unread.format.name == "avi" or self.is_live else readable
        self.declared_s = dict.fromkeys(readable, 0.0) | {
            number: float((stream.duration or 0) * (stream.time_base or 0)) for number, stream in declaring.items()
        }
        self.lossy_codecs = {
            number: stream.codec_context.codec.canonical_name
            for number, stream in readable.items()
            if not stream.codec_context.codec.lossless
        }

    def open(self, part: Part) -> InputContainer:
        """A container at its start, for the caller to close. Opening is slow, so the first is used again."""
        container, self._unread = self._unread, None
        return container or open_part(part)


def open_part(part: Part) -> InputContainer:
    # No protocols: a playlist posing as audio must not make FFmpeg open other files or the network.
    options = {"protocol_whitelist": "none"}
    if part.wave:
        # Searching many packets for compressed sound that poses as PCM takes longer than decoding a minute.
        options |= {"ignore_length": "1", "max_probe_packets": "1"}
        # A bad block takes the rest of its packet with it, and a live packet is not heard until it is full.
        plain_bytes = _LIVE_WAV_PACKET_BYTES if part.feed else _WAV_PACKET_BYTES
        options["max_size"] = str(_COMPRESSED_PACKET_BYTES if part.wave.is_compressed else plain_bytes)
    elif _ADTS.match(part.file.peek(id3_bytes(part.file), 2)):
        options["fflags"] = "+noparse"  # The parser would hide how many bytes the demuxer passed over.
    if part.feed:
        options["analyzeduration"] = str(_LIVE_PROBE_US)
    try:
        return av.open(part.feed or part.file.within(), "r", container_options=options)
    except (av.FFmpegError, OSError) as error:
        if part.file.peek(4, 4) == b"ftyp":
            raise InputError("its MP4 index is missing or damaged, as in a cut-off file; copy it again") from error
        raise InputError("not audio that can be read; give a WAV, FLAC, MP3, Ogg, M4A or video file") from error


def _names(path: Path | None, part: Part, stream: av.AudioStream) -> list[TrackName]:
    """The recorder's own names come before the container's layout, which is often only a default."""
    speakers = [channel.name for channel in stream.codec_context.layout.channels]
    count = len(speakers)
    tags = {key.lower(): text for key, text in (stream.container.metadata | stream.metadata).items()}
    if path and path.suffix.lower() == ".amb" and count > 2:
        return fuma_names(count)
    if part.wave and part.wave.names and len(part.wave.names) == count:
        return part.wave.names
    if names := names_in_description(f"{tags.get('comment', '')}\n{tags.get('description', '')}", count):
        return names
    if count == 1 and speakers[0] not in ("FL", "FR"):
        own = {key.lower(): text for key, text in stream.metadata.items()}
        # QuickTime editors put the name in the handler, which otherwise describes the writer.
        handler = own.get("handler_name", "")
        return [TrackName(own.get("title") or own.get("name") or ("" if _STOCK_HANDLER.search(handler) else handler))]
    # Writers give any four channels the mask of quad, so loudspeakers count only where they are a pair at most.
    names = [TrackName(name if name.startswith("AMBI") or name in ("FL", "FR") else "") for name in speakers]
    is_field = any(name.startswith("AMBI") for name in speakers)
    is_pair = set(speakers) <= {"FL", "FR", "LFE"} and (count == 1 or groups_in(names))
    return names if is_field or is_pair else [TrackName("")] * count
