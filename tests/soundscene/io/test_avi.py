import io
from fractions import Fraction

import av
import numpy as np
import pytest
from scipy import signal

from soundscene.audio import SAMPLE_RATE, read_audio
from soundscene.io.timeline import CUT_OFF_WARNING

NOISE = np.random.default_rng(0).normal(0, 0.1, 6 * SAMPLE_RATE).astype("f")
STEP = SAMPLE_RATE // 25

pytestmark = pytest.mark.parametrize("codec", ["pcm_s16le", "mp3"])


class Pipe(io.BytesIO):
    def seekable(self):
        return False


def film(codec, gap_at_s=0, gap_s=0, file=io.BytesIO):
    """The bytes of an AVI with 25 pictures a second, which go on through a gap in the sound."""
    with av.open(out := file(), "w", format="avi") as container:
        picture = container.add_stream("mpeg4", rate=25, width=32, height=32)
        sound = container.add_stream(codec, rate=SAMPLE_RATE, layout="mono")
        for _ in range(25 * (6 + gap_s)):
            container.mux(picture.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), "uint8"))))
        for at in range(0, len(NOISE), STEP):
            frame = av.AudioFrame.from_ndarray(NOISE[None, at : at + STEP], "flt", "mono")
            frame.rate, frame.time_base = SAMPLE_RATE, Fraction(1, SAMPLE_RATE)
            frame.pts = at + gap_s * SAMPLE_RATE * (at >= gap_at_s * SAMPLE_RATE)
            container.mux(sound.encode(frame))
        container.mux([*sound.encode(), *picture.encode()])
    return out.getvalue()


@pytest.fixture
def hear(tmp_path):
    def read(data):
        """How much later the sound from 5 s is heard, and the warnings."""
        (path := tmp_path / "a.avi").write_bytes(data)
        audio = read_audio(path)
        scores = signal.correlate(audio.samples[0], NOISE[80_000:84_000], "valid")
        return scores.argmax() / SAMPLE_RATE - 5, " ".join(audio.warnings)

    return read


def about(seconds):
    return pytest.approx(seconds, abs=0.09)  # AVI cannot mark an MP3 encoder's delay, 0.07 s at this rate.


def spoilt(data, share, fill=b"\0"):
    at, count = int(share * len(data)), len(data) // 12
    return data[:at] + fill * count + data[at + count :]


@pytest.mark.parametrize("file", [io.BytesIO, Pipe])
def test_a_whole_film_gets_no_warning(hear, codec, file):
    assert hear(film(codec, file=file)) == (about(0), "")


@pytest.mark.parametrize(("at_s", "said"), [(0, "s into the file"), (3, "missing or unreadable from 3.")])
def test_sound_that_starts_late_or_stalls_stays_with_the_picture(hear, codec, at_s, said):
    shift_s, warnings = hear(film(codec, at_s, 2))
    assert (shift_s, said in warnings, "estimates" in warnings) == (about(2), True, codec != "mp3")


def test_the_index_gives_the_length_of_each_hole(hear, codec):
    shift_s, warnings = hear(spoilt(spoilt(data := film(codec), 0.3), 0.55, b"\x5a"))
    assert shift_s == pytest.approx(hear(data)[0], abs=0.001)
    assert (warnings.count(" to "), "estimates" in warnings) == (2, False)


def test_the_header_gives_the_length_of_bytes_that_were_left_out(hear, codec):
    shift_s, warnings = hear(spoilt(data := film(codec), 0.4, b""))
    assert shift_s == pytest.approx(hear(data)[0], abs=0.001)
    assert ("missing" in warnings, "estimates" in warnings, CUT_OFF_WARNING in warnings) == (True, False, False)


@pytest.mark.parametrize(("share", "place"), [(0.1, "0."), (0.43, "2.")])
def test_with_neither_the_length_is_an_estimate_and_its_place_is_named(hear, codec, share, place):
    shift_s, warnings = hear(spoilt(film(codec, file=Pipe), share))
    assert (shift_s, f"how long the gap at {place}" in warnings) == (about(0), True)


def test_a_cut_counts_only_if_it_takes_sound(hear, codec):
    end = (data := film(codec)).rindex(b"idx1")
    assert [hear(data[:at])[1] for at in (end - 1000, end + 100)] == [CUT_OFF_WARNING, ""]
