"""Files in the formats that soundfile cannot write."""

import os

import av
import numpy as np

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


def change_unnoticed(path):
    """Other content with the same size and time, as `cp -p` or a recorder without a clock leaves it."""
    before, content = path.stat(), path.read_bytes()
    path.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
