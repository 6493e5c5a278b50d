import io
import re

import av
import numpy as np
import pytest
import soundfile
import soxr
from scipy import signal

from soundscene.audio import SAMPLE_RATE, read_audio
from soundscene.io.timeline import CUT_OFF_WARNING, UNDERSTATED_WARNING
from soundscene.io.wave import OUT_OF_STEP_WARNING
from tests.media import RATE, chunk, ixml, mp3, mux, wav

CODECS = {
    "m4a": "aac",
    "aac": "aac",
    "ts": "aac",
    "mkv": "aac",
    "mp3": "mp3",
    "opus": "libopus",
    "flac": "flac",
    "wav": "pcm_s24le",
    "au": "pcm_s16be",
    "wv": "wavpack",
    "tta": "tta",
}


@pytest.fixture
def save(clips, tmp_path):
    def write(ending, start_s=0, stop_s=3, rate=RATE, mono=False, **options):
        samples = soxr.resample(
            clips["head"][:, round(start_s * SAMPLE_RATE) : stop_s * SAMPLE_RATE].T, SAMPLE_RATE, rate
        ).T
        if ending == "mp3":
            return mp3(tmp_path / "a.mp3", samples, rate)
        track = (samples[:1], "mono") if mono else (samples, "stereo")
        return mux(tmp_path / f"a.{ending}", track, codec=CODECS[ending], rate=rate, **options)

    return write


@pytest.fixture
def shift_s(clips):
    """How much later than in the clip its sound from 2.3 s is heard."""

    def find(audio):
        scores = signal.correlate(audio.samples[0], clips["head"][0, 36_800:46_400], "valid")
        energies = signal.correlate(audio.samples[0].astype(float) ** 2, np.ones(9600), "valid")
        return (scores / np.sqrt(energies + 1e-3)).argmax() / SAMPLE_RATE - 2.3

    return find


def overwrite(path, at, content):
    data = path.read_bytes()
    path.write_bytes(data[:at] + content + data[at + len(content) :])
    return path


@pytest.mark.parametrize("ending", CODECS)
def test_a_whole_file_gets_no_warning(save, shift_s, ending):
    audio = read_audio(save(ending))
    assert (audio.warnings, shift_s(audio)) == ((), pytest.approx(0, abs=0.03))


@pytest.mark.parametrize("ending", ["m4a", "aac", "ts", "mp3", "flac"])
@pytest.mark.parametrize("share", [0.3, 0.5])
def test_damage_leaves_a_named_hole_and_moves_nothing(save, shift_s, ending, share):
    size = (path := save(ending)).stat().st_size
    audio = read_audio(overwrite(path, int(size * share), bytes(size // 15)))
    warning, *estimate = audio.warnings
    assert bool(estimate) == (ending == "aac")  # Bare frames of a variable rate.
    start_s, stop_s = map(float, warning.split("from ")[1].split(" s")[0].split(" to "))
    # A transport stream loses whole packets, of about a quarter of a second each.
    assert (start_s, stop_s) == pytest.approx((3 * share, 3 * share + 0.2), abs=0.4 if ending == "ts" else 0.3)
    assert shift_s(audio) == pytest.approx(0, abs=0.06)


def test_a_flac_whose_first_frames_are_damaged_keeps_its_clock(save, shift_s):
    size = (path := save("flac")).stat().st_size
    audio = read_audio(overwrite(path, size // 10, bytes(size // 15)))
    assert (shift_s(audio), audio.duration_s, len(audio.warnings)) == (pytest.approx(0, abs=0.01), 3, 1)


@pytest.fixture
def fragmented(save):
    return save("m4a", options={"movflags": "empty_moov", "frag_duration": "500000"})


@pytest.mark.parametrize("box", [b"moof", b"mdat"])
def test_an_mp4_is_heard_past_a_damaged_fragment(fragmented, shift_s, box):
    at = [match.start() for match in re.finditer(box, fragmented.read_bytes())][2]
    audio = read_audio(overwrite(fragmented, at - 20, np.random.default_rng(0).bytes(40)))
    (warning,) = audio.warnings
    assert (shift_s(audio), "missing" in warning) == (pytest.approx(0, abs=0.03), True)


def test_a_fragmented_mp4_is_cut_off_only_if_it_ends_within_a_fragment(fragmented):
    assert read_audio(fragmented).warnings == ()
    fragmented.write_bytes((data := fragmented.read_bytes())[: len(data) * 3 // 4])
    assert read_audio(fragmented).warnings == (CUT_OFF_WARNING,)


@pytest.mark.parametrize("ending", ["caf", "w64", "aiff"])
def test_bare_samples_that_end_before_their_header_says(clips, tmp_path, ending):
    soundfile.write(path := tmp_path / f"a.{ending}", clips["head"].T, SAMPLE_RATE)
    assert read_audio(path).warnings == ()
    path.write_bytes(path.read_bytes()[:200_000])
    assert read_audio(path).warnings == (CUT_OFF_WARNING,)


@pytest.mark.parametrize("ending", ["m4a", "ts", "mkv"])
def test_a_stall_is_silence(save, shift_s, ending):
    audio = read_audio(save(ending, clock=lambda at_s: at_s + 4 * (at_s > 1)))
    assert shift_s(audio) == pytest.approx(4, abs=0.03)
    assert np.abs(audio.span(13, 47)).max() < 1e-3
    assert "from 1.0" in audio.warnings[0]


@pytest.mark.parametrize("ending", ["m4a", "ts", "mkv"])
def test_times_count_from_the_start_of_the_picture(save, shift_s, ending):
    audio = read_audio(save(ending, video=True, clock=lambda at_s: at_s + 0.8))
    assert (shift_s(audio), "0.8 s into" in audio.warnings[0]) == (pytest.approx(0.8, abs=0.03), True)


@pytest.mark.parametrize("wobble_s", [0.008, 20])
def test_wobbling_timestamps_and_a_single_wrong_one_change_nothing(clips, tmp_path, wobble_s):
    path = mux(
        tmp_path / "a.mkv", (clips["head"], "stereo"), rate=SAMPLE_RATE, clock=lambda at_s: at_s + 0.008 * (at_s > 2)
    )
    with av.open(path) as container:
        # A Matroska block's time follows its one byte of track number.
        at = [packet.pos for packet in container.demux()][20] + 1
    stamp = int.from_bytes(path.read_bytes()[at : at + 2]) + round(1000 * wobble_s)
    audio = read_audio(overwrite(path, at, stamp.to_bytes(2)))
    assert audio.warnings == ()
    np.testing.assert_allclose(audio.samples, clips["head"], atol=2e-4)


@pytest.mark.parametrize("ending", CODECS)
def test_joined_files_of_different_rates_are_heard_to_the_end(save, shift_s, ending):
    first = save(ending, 0, 2).read_bytes()
    path = save(ending, 2, 3, rate=24_000)
    path.write_bytes(first + path.read_bytes())
    audio = read_audio(path)
    assert shift_s(audio) == pytest.approx(0, abs=0.1)
    assert all("joined" in warning for warning in audio.warnings)


def test_a_picture_in_the_tag_of_a_joined_mp3_takes_no_time(save, shift_s):
    first = save("mp3", 0, 2).read_bytes()
    data = (path := save("mp3", 2, 3)).read_bytes()
    picture = np.random.default_rng(0).bytes(2**14 - 10)
    tag = b"ID3\3\0\0\0\1\0\0APIC" + len(picture).to_bytes(4) + bytes(2) + picture
    path.write_bytes(first + b"TAG" + bytes(125) + tag + data[data.index(b"\xff\xfb") :])
    audio = read_audio(path)
    assert (shift_s(audio), len(audio.warnings)) == (pytest.approx(0, abs=0.06), 1)


def test_a_stream_that_turns_mono_is_heard_without_positions_from_there(save):
    first = save("aac", 0, 3).read_bytes()
    path = save("aac", 0, 3, mono=True)
    path.write_bytes(first + path.read_bytes())
    ((start_s, stop_s),) = read_audio(path).limits.faulty_s
    assert (1.5 < start_s <= 3.1, stop_s) == (True, pytest.approx(6, abs=0.1))


@pytest.mark.parametrize("ending", ["aac", "mkv", "mp3", "opus"])
def test_a_cut_off_file_says_so(save, ending):
    data = (path := save(ending)).read_bytes()
    path.write_bytes(data[: len(data) * 3 // 4])
    audio = read_audio(path)
    assert (audio.warnings, 1.9 < audio.duration_s < 2.4) == ((CUT_OFF_WARNING,), True)


@pytest.mark.parametrize("size", [0, 6000, 6001])
def test_a_stale_length_hides_neither_the_samples_nor_the_names_after_them(clips, tmp_path, size):
    path = wav(tmp_path / "a.wav", clips["head"][::-1], after=ixml("R", "L") + chunk(b"note", b"odd"))
    audio = read_audio(overwrite(path, 40, size.to_bytes(4, "little")))
    np.testing.assert_allclose(audio.samples, clips["head"], atol=1e-5)
    assert audio.warnings[1:] == (UNDERSTATED_WARNING,)


@pytest.mark.parametrize("after", [b"", ixml("L", "R"), chunk(b"LIST", bytes(60_000))], ids=["none", "short", "long"])
def test_bytes_left_out_of_a_wav_are_reported(clips, tmp_path, after):
    data = (path := wav(tmp_path / "a.wav", clips["head"], after=after)).read_bytes()
    path.write_bytes(data[:100_000] + data[148_000:])
    audio = read_audio(path)
    assert (audio.layout, audio.duration_s, "early" in audio.warnings[-1]) == ("stereo", 4.5, True)
    assert (CUT_OFF_WARNING in audio.warnings, "0.50 s" in audio.warnings[-1]) == (not after, bool(after))


@pytest.mark.parametrize("count", [3, 48_003])
def test_a_wav_whose_sides_change_places_midway_has_no_positions(clips, tmp_path, count):
    data = (path := wav(tmp_path / "a.wav", clips["head"], after=ixml("L", "R"))).read_bytes()
    path.write_bytes(data[:100_000] + data[100_000 + count :])
    audio = read_audio(path)
    assert (audio.layout, audio.warnings[0]) == ("mono", OUT_OF_STEP_WARNING)


class Pipe(io.BytesIO):
    name = "a.wma"

    def seekable(self):
        return False


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("video", [False, True])
def test_a_wma_is_cut_off_only_if_it_is(clips, tmp_path, piped, video):
    path = tmp_path / "a.wma"
    written = mux(Pipe() if piped else path, (clips["head"], "stereo"), codec="wmav2", rate=SAMPLE_RATE, video=video)
    path.write_bytes(data := written.getvalue() if piped else path.read_bytes())
    assert read_audio(path).warnings == ()
    path.write_bytes(data[: len(data) * 3 // 4])
    assert CUT_OFF_WARNING in read_audio(path).warnings


@pytest.mark.parametrize("size", [0x7FFFEFFC, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF])
def test_the_lengths_written_to_a_pipe_are_no_cut(clips, tmp_path, size):
    path = overwrite(wav(tmp_path / "a.wav", clips["head"]), 4, size.to_bytes(4, "little"))
    audio = read_audio(overwrite(path, 40, size.to_bytes(4, "little")))
    assert (audio.duration_s, audio.warnings) == (5, ())


@pytest.mark.parametrize(
    "trailer",
    [b"TAG" + bytes(125), chunk(b"minf", bytes(3000)), chunk(b"LIST", bytes(5000))[:-9]],
    ids=["tag", "chunk", "cut chunk"],
)
def test_what_follows_the_samples_is_not_sound(clips, tmp_path, trailer):
    path = wav(tmp_path / "a.wav", clips["head"])
    path.write_bytes(path.read_bytes() + trailer)
    assert (read_audio(path).duration_s, read_audio(path).warnings) == (5, ())


def test_an_aiff_with_a_stale_length_is_read_whole(clips, tmp_path):
    soundfile.write(path := tmp_path / "a.aiff", clips["head"].T, SAMPLE_RATE)
    audio = read_audio(overwrite(path, path.read_bytes().index(b"SSND") + 4, (64_008).to_bytes(4)))
    np.testing.assert_allclose(audio.samples, clips["head"], atol=2e-4)
    assert audio.warnings == (UNDERSTATED_WARNING,)


@pytest.mark.parametrize("ending", ["wv", "tta"])
@pytest.mark.parametrize("count", [40, 60_000], ids=["within a block", "across blocks"])
def test_a_lossless_block_that_fails_its_checksum_is_a_hole(save, shift_s, ending, count):
    size = (path := save(ending)).stat().st_size
    audio = read_audio(overwrite(path, size // 4, bytes(min(count, size // 4))))
    assert (shift_s(audio), audio.duration_s) == pytest.approx((0, 3), abs=0.001)
    assert np.abs(audio.span(7, 8)).max() < 1e-3


def test_wavpack_keeps_its_clock_and_its_channels_where_bytes_are_left_out(clips, tmp_path):
    path = mux(tmp_path / "a.wv", (clips["foa"], "quad"), codec="wavpack", rate=SAMPLE_RATE)
    path.write_bytes((data := path.read_bytes())[: len(data) // 3] + data[len(data) // 2 :])
    np.testing.assert_allclose(read_audio(path).span(40, 50), clips["foa"][:, 64_000:], atol=0.005)  # 8 bits.


@pytest.mark.parametrize("share", [0.5, 0.7])
@pytest.mark.parametrize(("ending", "subtype"), [("ogg", "VORBIS"), ("wav", "MS_ADPCM")])
def test_the_sound_just_after_damage_is_not_heard_early(tmp_path, ending, subtype, share):
    # Each moment has its own pitch.
    sweep = 0.3 * signal.chirp(np.arange(20 * SAMPLE_RATE) / SAMPLE_RATE, 200, 20, 2200)
    soundfile.write(path := tmp_path / f"a.{ending}", sweep, SAMPLE_RATE, subtype)
    audio = read_audio(overwrite(path, int(path.stat().st_size * share), b"\x5a" * 1000))
    spectra = np.abs(np.fft.rfft(audio.samples[0, : 19 * SAMPLE_RATE].reshape(-1, 1600)))
    late_s = np.arange(190) / 10 + 0.05 - (10 * spectra.argmax(1) - 200) / 100
    assert np.count_nonzero(np.abs(late_s[spectra.max(1) > 100]) > 0.11) <= 2  # ADPCM decodes a spoilt block.
    assert ("missing" in audio.warnings[0], audio.duration_s) == (True, pytest.approx(20, abs=0.1))


@pytest.mark.parametrize("codec", ["libopus", "flac"])
def test_an_ogg_whose_last_page_is_damaged_says_so(clips, tmp_path, codec):
    path = mux(tmp_path / "a.ogg", (clips["head"][:, :76_000], "stereo"), codec=codec, rate=SAMPLE_RATE)
    assert read_audio(overwrite(path, path.stat().st_size - 200, b"Z" * 100)).warnings == (CUT_OFF_WARNING,)


@pytest.mark.parametrize(
    ("ending", "mark", "size"),
    [
        ("aiff", b"SSND", bytes(4)),
        ("aiff", b"SSND", (0x7F000008).to_bytes(4)),
        ("w64", b"data", bytes(8)),
        ("w64", b"data", (2**63 - 1).to_bytes(8, "little")),
    ],
)
def test_aiff_and_wave64_from_a_pipe_are_whole(clips, tmp_path, ending, mark, size):
    soundfile.write(path := tmp_path / f"a.{ending}", clips["head"].T, SAMPLE_RATE)
    first = 4 if ending == "aiff" else 16
    audio = read_audio(overwrite(overwrite(path, first, size), path.read_bytes().index(mark) + first, size))
    np.testing.assert_allclose(audio.samples, clips["head"], atol=2e-4)
    assert audio.warnings == ()


def test_a_joined_wav_with_its_tracks_in_another_order_keeps_its_sides(clips, tmp_path):
    first = wav(tmp_path / "a.wav", clips["head"], ixml("L", "R")).read_bytes()
    path = wav(tmp_path / "a.wav", clips["head"][::-1], ixml("R", "L"))
    path.write_bytes(first + path.read_bytes())
    np.testing.assert_allclose(read_audio(path).samples, np.tile(clips["head"], 2), atol=1e-4)
