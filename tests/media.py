"""Files in the formats that soundfile cannot write."""

import io
import os
import struct
from fractions import Fraction

import av
import numpy as np
import soundfile

RATE = 48_000


def encode(path, samples, codec, *, layout="stereo", video=False, comment=None):
    with av.open(path, "w") as container:
        if comment:
            container.metadata["comment"] = comment
        picture = container.add_stream("mpeg4", rate=1, width=32, height=32) if video else None
        if samples is not None:
            sound = container.add_stream(codec, rate=RATE, layout=layout)
            frame = av.AudioFrame.from_ndarray(samples.T.astype("float32").reshape(1, -1), "flt", layout)
            frame.rate, frame.pts = RATE, 0
            container.mux([*sound.encode(frame), *sound.encode()])
        if picture:
            frame = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), "uint8"))
            container.mux([*picture.encode(frame), *picture.encode()])
    return path


def mux(path, *tracks, codec="pcm_s16le", rate=RATE, video=False, clock=lambda at_s: at_s, options=None):
    """Each track is (samples, layout) or (samples, layout, title). `clock` gives each moment its timestamp."""
    with av.open(path, "w", container_options=options) as container:
        picture = container.add_stream("mpeg4", rate=25, width=32, height=32) if video else None
        streams = [container.add_stream(codec, rate=rate, layout=track[1]) for track in tracks]
        for stream, (samples, _, *title) in zip(streams, tracks, strict=True):
            stream.codec_context.bit_rate = 96_000 * len(samples)
            if title:
                stream.metadata["title"] = title[0]
        if picture:
            container.mux(
                [*picture.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), "uint8"))), *picture.encode()]
            )
        for stream, (samples, layout, *_) in zip(streams, tracks, strict=True):
            for at in range(0, samples.shape[1], 1024):
                rows = samples[:, at : at + 1024].T.astype("float32").reshape(1, -1)
                frame = av.AudioFrame.from_ndarray(rows, "flt", layout)
                frame.rate, frame.time_base, frame.pts = rate, Fraction(1, rate), round(clock(at / rate) * rate)
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
    return path


def mp3(path, samples, rate=RATE, squeeze=0.5):
    """At a constant rate, which for 48 kHz falls from 320 to 32 kbit/s as `squeeze` goes from 0 to 1."""
    soundfile.write(path, samples.T, rate, bitrate_mode="CONSTANT", compression_level=squeeze)
    return path


def chunk(name, body):
    return name + struct.pack("<I", len(body)) + body + bytes(len(body) % 2)


def wav(path, samples, before=b"", after=b"", mask=None, rate=16_000):
    """24-bit, with these chunks around the samples."""
    count = len(samples)
    form = struct.pack("<HHIIHH", 1 if mask is None else 0xFFFE, count, rate, 3 * count * rate, 3 * count, 24)
    if mask is not None:
        form += struct.pack("<HHI", 22, 24, mask) + bytes.fromhex("0100000000001000800000aa00389b71")
    whole = np.ascontiguousarray(np.transpose(samples) * 2**23, "<i4").view("u1").reshape(-1, 4)[:, :3]
    path.write_bytes(chunk(b"RIFF", b"WAVE" + chunk(b"fmt ", form) + before + chunk(b"data", whole.tobytes()) + after))
    return path


def ixml(*names):
    """A name may be followed by "=" and a function. The list is backwards, since only the indices count."""
    tracks = [
        f"<TRACK><INTERLEAVE_INDEX>{number}</INTERLEAVE_INDEX><NAME>{name}</NAME><FUNCTION>{function}</FUNCTION></TRACK>"
        for number, (name, _, function) in enumerate((name.partition("=") for name in names), 1)
    ]
    return chunk(b"iXML", f"<BWFXML><TRACK_LIST>{''.join(tracks[::-1])}</TRACK_LIST></BWFXML>\0\0".encode())


def bext(description):
    return chunk(b"bext", description.encode().ljust(602, b"\0"))


def change_unnoticed(path):
    """Other content with the same size and time, as `cp -p` or a recorder without a clock leaves it."""
    before, content = path.stat(), path.read_bytes()
    path.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def piped(content):
    """As a pipe gives it: a little at a time, with no going back."""

    class Pipe(io.RawIOBase):
        def readinto(self, buffer):
            return source.readinto(memoryview(buffer)[:5000])

        def readable(self):
            return True

    source = io.BytesIO(content)
    return Pipe()
