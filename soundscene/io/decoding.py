"""Media file → blocks of float samples, with every channel in the place that the file gives it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np

from soundscene.errors import InputError

CUT_OFF_WARNING = "The file is cut off or damaged, and was analysed as far as it goes."

_FUMA_WAV_GUID_TAIL = bytes.fromhex("2107d3118644c8c1ca000000")
_WAV_LENGTH_OF_A_PIPE = 0xFFFFFFFF
_WAV_LENGTH_SLACK_BYTES = 1024  # Some writers leave a chunk or two out of the length.


@dataclass
class MediaStream:
    """An open audio stream. `warnings` is complete once `blocks` has been read to its end."""

    stream: av.AudioStream
    channel_names: list[str]
    """What the recorder called its tracks, such as W, X, Y, Z; empty if the file does not say."""
    warnings: list[str] = field(default_factory=list)

    @property
    def rate(self) -> int:
        return self.stream.codec_context.sample_rate

    @property
    def channel_count(self) -> int:
        return self.stream.codec_context.layout.nb_channels

    @property
    def declared_duration_s(self) -> float:
        return float((self.stream.duration or 0) * (self.stream.time_base or 0))

    @property
    def is_lossy(self) -> bool:
        return not self.stream.codec_context.codec.lossless

    def blocks(self) -> Iterator[np.ndarray]:
        """Yield (samples, channels) float32 arrays of about a second each."""
        waiting, count = [], 0
        for piece in self._pieces():
            waiting.append(piece)
            count += len(piece)
            if count >= self.rate:
                yield np.concatenate(waiting)
                waiting, count = [], 0
        if count:
            yield np.concatenate(waiting)

    def _pieces(self) -> Iterator[np.ndarray]:
        container = self.stream.container
        assert isinstance(container, av.container.InputContainer)
        to_float = av.AudioResampler(format="flt")  # Given no layout or rate, it changes only the number format.
        decoded_s = 0.0
        try:
            for frame in container.decode(self.stream):
                for converted in to_float.resample(frame):
                    decoded_s += converted.samples / self.rate
                    yield converted.to_ndarray().reshape(-1, self.channel_count)
        except av.FFmpegError, ValueError:
            cut_off = True
        else:
            length_is_a_guess = container.format.name in ("mp3", "aac")
            cut_off = not length_is_a_guess and decoded_s < self.declared_duration_s - 0.5
        if cut_off and CUT_OFF_WARNING not in self.warnings:
            self.warnings.append(CUT_OFF_WARNING)


@contextmanager
def open_media(path: Path, file: BinaryIO) -> Iterator[MediaStream]:
    """Open the first audio stream that has a decoder (iPhone videos add one that has none)."""
    head = file.read(4096)
    surplus_bytes = _wav_surplus_bytes(head, file)
    # No protocols: a playlist posing as audio must not make FFmpeg open other files or the network.
    options = {"protocol_whitelist": "none", "ignore_length": str(int(surplus_bytes > 0))}
    file.seek(0)
    try:
        container = av.open(file, "r", options=options)
    except (av.FFmpegError, OSError) as error:
        if head[4:8] == b"ftyp":
            raise InputError("its MP4 index is missing or damaged, as in a cut-off file; copy it again") from error
        raise InputError("not audio that can be read; give a WAV, FLAC, MP3, Ogg, M4A or video file") from error
    with container:
        stream = next((s for s in container.streams.audio if s.codec_context and s.codec_context.sample_rate), None)
        if stream is None:
            raise InputError("there is no audio stream in it; give a recording with sound")
        # Field recorders list their tracks in the Broadcast WAV description: "zTRK1=W".
        names = [name.upper() for name in re.findall(r"TRK\d+=(\w+)", container.metadata.get("comment", ""))]
        if path.suffix.lower() == ".amb" or _FUMA_WAV_GUID_TAIL in head:
            names = list("WXYZ")
        yield MediaStream(stream, names, [CUT_OFF_WARNING] if surplus_bytes else [])


def _wav_surplus_bytes(head: bytes, file: BinaryIO) -> int:
    """How much longer a WAV file is than its header says. A recorder that loses power leaves the two at odds."""
    if head[:4] not in (b"RIFF", b"RF64") or head[8:12] != b"WAVE":
        return 0
    length = int.from_bytes(head[4:8] if head[:4] == b"RIFF" else head[20:28], "little")
    surplus = file.seek(0, 2) - 8 - length
    if length == _WAV_LENGTH_OF_A_PIPE or abs(surplus) <= _WAV_LENGTH_SLACK_BYTES:
        return 0
    if surplus > 0:
        file.seek(8 + length)
        if file.read(3) == b"ID3":
            return 0
    return surplus
