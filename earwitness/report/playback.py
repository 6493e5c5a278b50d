"""The audio that a page plays."""

import io

import numpy as np

from soundscene.audio import SAMPLE_RATE, Audio

_MID_SIDE = np.array([[1, 1, 0, 0], [1, -1, 0, 0]], np.float32)
_PEAK = 0.9
_MAX_GAIN = 10
"""20 dB. Without a cap, a silent file's dither would be played as loud noise."""
_MP3_COMPRESSION = 0.65
"""About 64 kbit/s."""


def as_mp3(audio: Audio) -> bytes:
    """What the models heard, in at most two channels. The file's own tags, such as where it was made, stay behind."""
    import soundfile

    mix = _MID_SIDE if audio.layout == "foa" else np.eye(audio.channels, dtype=np.float32)
    gain = _PEAK / max(_PEAK / _MAX_GAIN, *(float(np.abs(mix @ span).max()) for span in audio.spans()))
    encoded = io.BytesIO()
    # A constant rate is what lets a browser seek exactly.
    settings = {"format": "MP3", "bitrate_mode": "CONSTANT", "compression_level": _MP3_COMPRESSION}
    with soundfile.SoundFile(encoded, "w", SAMPLE_RATE, len(mix), **settings) as file:
        for span in audio.spans():
            file.write((mix @ span).T * gain)
    return encoded.getvalue()
