import pickle
import tempfile
import tracemalloc

import av
import numpy as np
import pytest
import soundfile
import soxr

from soundscene.audio import FRAME_SAMPLES, SAMPLE_RATE, Audio, read_audio
from soundscene.errors import InputError
from soundscene.geometry import unit_vectors
from soundscene.io.timeline import CUT_OFF_WARNING, UNDERSTATED_WARNING
from tests.media import RATE, encode

TETRAHEDRON = unit_vectors([45, -45, 135, -135], [35, -35, -35, 35])


def noise(seed=0, seconds=2.0):
    """Below 4 kHz, so that every rate and codec keeps it."""
    return soxr.resample(np.random.default_rng(seed).normal(0, 0.1, int(seconds * 8000)), 8000, RATE)


def stereo():
    """The left channel is 6 dB louder."""
    return np.stack([noise(), 0.4 * noise() + 0.3 * noise(1)])


def ambix(azimuth_deg=60, elevation_deg=20):
    x, y, z = unit_vectors(azimuth_deg, elevation_deg)
    return np.outer([1, y, z, x], noise())


def direction_deg(audio):
    _, y, z, x = audio.samples @ audio.samples[0] / (audio.samples[0] @ audio.samples[0])
    return np.degrees([np.arctan2(y, x), np.arcsin(z)])


def balance_db(audio):
    return 20 * np.log10(audio.samples[0].std() / audio.samples[1].std())


def save(path, samples, rate=RATE, **options):
    soundfile.write(path, soxr.resample(samples.T, RATE, rate), rate, **options)
    return path


@pytest.mark.parametrize(
    ("name", "rate", "options"),
    [
        ("a.wav", 8000, {"subtype": "PCM_U8"}),
        ("Café take 1.WAV", 44_100, {}),
        ("a.wav", 96_000, {"subtype": "PCM_24", "format": "WAVEX"}),
        ("a.wav", 192_000, {"subtype": "PCM_32", "format": "RF64"}),
        ("12:30.wav", 16_000, {"subtype": "DOUBLE"}),
        ("a.flac", 24_000, {}),
        ("a.ogg", 44_100, {}),
        ("a.mp3", 44_100, {}),
        ("a.opus", 48_000, {"format": "OGG", "subtype": "OPUS"}),
    ],
)
def test_every_format_gives_the_same_sound(tmp_path, name, rate, options):
    audio = read_audio(save(tmp_path / name, stereo(), rate, **options))
    expected = Audio.from_array(stereo(), RATE)
    assert (audio.layout, audio.warnings, audio.samples.dtype) == ("stereo", (), np.float32)
    assert audio.samples.shape == (2, 2 * SAMPLE_RATE)
    assert np.corrcoef(audio.samples.ravel(), expected.samples.ravel())[0, 1] > 0.95
    assert balance_db(audio) == pytest.approx(6, abs=0.5)


@pytest.mark.parametrize("name", ["a.m4a", "a.mp4", "a.MOV", "a.mkv"])
def test_the_sound_of_a_video(tmp_path, name):
    audio = read_audio(encode(tmp_path / name, stereo(), "aac", video=name != "a.m4a"))
    assert audio.warnings == ()
    assert audio.duration_s == pytest.approx(2, abs=0.1)
    assert balance_db(audio) == pytest.approx(6, abs=0.5)


def test_a_stream_with_no_decoder_is_passed_over(tmp_path):
    path = tmp_path / "phone.mov"
    with av.open(path, "w") as container:
        streams = [container.add_stream(codec, rate=RATE) for codec in ("pcm_s16le", "pcm_s16be")]
        for stream, samples in zip(streams, (stereo()[::-1], stereo()), strict=True):
            frame = av.AudioFrame.from_ndarray(samples.T.astype("float32").reshape(1, -1), "flt", "stereo")
            frame.rate, frame.pts = RATE, 0
            container.mux([*stream.encode(frame), *stream.encode()])
    path.write_bytes(path.read_bytes().replace(b"sowt", b"apac"))
    assert balance_db(read_audio(path)) == pytest.approx(6, abs=0.5)


@pytest.mark.parametrize(("name", "channels"), [("a.wav", 4), ("a.flac", 4), ("a.ogg", 4), ("a.wav", 9), ("a.wav", 64)])
def test_ambix_of_any_order_keeps_its_direction(tmp_path, name, channels):
    audio = read_audio(save(tmp_path / name, np.pad(ambix(), ((0, channels - 4), (0, 0)))))
    assert (audio.layout, len(audio.samples), audio.has_elevation) == ("foa", 4, True)
    assert direction_deg(audio) == pytest.approx([60, 20], abs=2)


def test_fuma_by_option_ending_or_track_names_and_never_as_ambix(tmp_path):
    fuma = ambix()[[0, 3, 1, 2]] * [[0.5**0.5], [1], [1], [1]]
    plain = save(tmp_path / "a.wav", fuma)
    named = encode(tmp_path / "b.wav", fuma, "pcm_s16le", layout="quad", comment="zTRK1=W\nzTRK2=X\nzTRK3=Y\nzTRK4=Z")
    for audio in (
        read_audio(plain, "fuma"),
        read_audio(save(tmp_path / "a.amb", fuma, format="WAV")),
        read_audio(named),
    ):
        assert direction_deg(audio) == pytest.approx([60, 20], abs=0.1)
    assert (read_audio(plain).layout, "--layout fuma" in read_audio(plain).warnings[0]) == ("mono", True)


def a_format(azimuth_deg):
    reflections = np.random.default_rng(0).normal(size=(12, 3))
    directions = [unit_vectors(azimuth_deg, 0), *(reflections / np.linalg.norm(reflections, axis=1, keepdims=True))]
    waves = np.stack([noise(seed, 0.5) * (0.15 if seed else 1) for seed in range(13)])
    return (1 + TETRAHEDRON @ np.transpose(directions)) / 2 @ waves


@pytest.mark.parametrize("azimuth_deg", range(0, 360, 45))
def test_a_format_in_a_room_gets_no_positions(azimuth_deg):
    audio = Audio.from_array(a_format(azimuth_deg), RATE)
    assert (audio.layout, "A-format" in audio.warnings[0]) == ("mono", True)
    assert Audio.from_array(a_format(azimuth_deg), RATE, "ambix").layout == "foa"


def noisy_ambix(hiss):
    return ambix(-60, 0) + hiss * np.stack([noise(seed) for seed in range(1, 5)])


def test_noise_as_loud_as_the_source_does_not_make_ambix_look_like_fuma():
    assert direction_deg(Audio.from_array(noisy_ambix(1), RATE)) == pytest.approx([-60, 0], abs=2)


def test_a_source_overhead_does_not_make_ambix_look_like_fuma():
    assert direction_deg(Audio.from_array(ambix(-60, 75), RATE)) == pytest.approx([-60, 75], abs=0.1)


def test_ambix_with_mismatched_capsules_needs_its_layout_named():
    samples = noisy_ambix(0.4) * [[1], [1.25], [1.25], [1.25]]
    audio = Audio.from_array(samples, RATE)
    assert (audio.layout, "--layout ambix" in audio.warnings[0]) == ("mono", True)
    assert Audio.from_array(samples, RATE, "ambix").layout == "foa"


@pytest.mark.parametrize("gain", [1, 0.25])
def test_stereo_with_a_safety_track_is_stereo(gain):
    audio = Audio.from_array(np.vstack([stereo(), gain * stereo()]), RATE)
    assert (audio.layout, "safety track" in audio.warnings[0]) == ("stereo", True)
    assert balance_db(audio) == pytest.approx(6, abs=0.2)


def test_ambix_from_where_every_channel_is_in_phase_is_accepted():
    assert direction_deg(Audio.from_array(ambix(45, 35), RATE)) == pytest.approx([45, 35], abs=0.1)


def test_horizontal_ambix_has_no_elevation():
    audio = Audio.from_array(ambix(60, 0), RATE)
    assert (audio.layout, audio.has_elevation) == ("foa", False)


def test_mid_side_becomes_left_and_right():
    left, right = stereo()
    assert balance_db(Audio.from_array([left + right, left - right], RATE, "ms")) == pytest.approx(6, abs=0.2)


def test_surround_needs_the_option(tmp_path):
    path = encode(tmp_path / "a.flac", np.vstack([stereo(), ambix()]), "flac", layout="5.1")
    assert (read_audio(path).layout, "--channels" in read_audio(path).warnings[0]) == ("mono", True)
    assert balance_db(read_audio(path, "stereo")) == pytest.approx(6, abs=0.2)


@pytest.mark.parametrize(
    ("samples", "warning"),
    [
        (np.stack([noise(), noise()]), "identical"),
        (np.stack([noise()] * 4), "identical"),
        (np.stack([noise(), -0.9 * noise()]), "only in gain"),
        (stereo() * [[1e-3], [1]], "left channel is silent"),
        (ambix() * [[1], [1], [1], [0]], "X channel is silent"),
    ],
)
def test_channels_that_cannot_give_a_direction_become_mono(samples, warning):
    audio = Audio.from_array(samples, RATE)
    assert (audio.layout, len(audio.samples)) == ("mono", 1)
    assert audio.samples.std() > 0.04
    assert warning in audio.warnings[0]


@pytest.mark.parametrize(("channels", "layout"), [(1, "mono"), (2, "stereo"), (4, "foa")])
def test_silence_with_an_offset_is_silence(channels, layout):
    audio = Audio.from_array(np.full((channels, RATE), 0.2), RATE)
    assert audio.layout == layout
    assert np.abs(audio.samples).max() < 1e-6


def test_offset_and_integer_samples_change_nothing():
    expected = Audio.from_array(stereo(), RATE).samples
    for samples in (stereo() + 0.3, (stereo() * 32768).astype("int16")):
        np.testing.assert_allclose(Audio.from_array(samples, RATE).samples, expected, atol=2e-4)


@pytest.mark.parametrize("name", ["a.wav", "a.flac"])
def test_a_cut_off_file_is_read_as_far_as_it_goes(tmp_path, name):
    path = save(tmp_path / name, stereo())
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 + 1])
    audio = read_audio(path)
    assert audio.duration_s == pytest.approx(1, abs=0.15)
    assert audio.warnings == (CUT_OFF_WARNING,)


@pytest.mark.parametrize("declared_bytes", [0, 40_000])
def test_a_wav_whose_header_was_never_finished_is_read_whole(tmp_path, declared_bytes):
    path = save(tmp_path / "a.wav", stereo())
    data = bytearray(path.read_bytes())
    data[4:8], data[40:44] = (declared_bytes + 36).to_bytes(4, "little"), declared_bytes.to_bytes(4, "little")
    path.write_bytes(data)
    audio = read_audio(path)
    assert (audio.duration_s, audio.warnings) == (2, (UNDERSTATED_WARNING,))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: None, "no such file"),
        (lambda path: path.mkdir(), "folder"),
        (lambda path: path.touch(), "empty"),
        (lambda path: path.write_text("a shopping list\n" * 50), "not audio"),
        (
            lambda path: path.write_bytes(encode(path.with_suffix(".m4a"), stereo(), "aac").read_bytes()[:9000]),
            "cut-off",
        ),
        (lambda path: soundfile.write(path, np.zeros((0, 2)), RATE), "0.00 s"),
        (lambda path: soundfile.write(path, np.full(RATE, np.nan), RATE, "FLOAT"), "NaN"),
        (lambda path: soundfile.write(path, np.zeros((800, 81)), 8000), "81 channels"),
        (lambda path: encode(path.with_suffix(".mp4"), None, None, video=True).rename(path), "no audio stream"),
    ],
)
def test_unusable_files_are_named_with_the_cause(tmp_path, make, message):
    make(tmp_path / "bad.wav")
    with pytest.raises(InputError, match=rf"bad\.wav: .*{message}"):
        read_audio(tmp_path / "bad.wav")


def test_a_playlist_cannot_pull_in_other_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "other.wav", stereo())
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(InputError, match="not audio"):
        read_audio("list.wav")


@pytest.mark.parametrize(
    ("samples", "rate", "layout", "message"),
    [
        (stereo().T, RATE, "auto", "transpose"),
        (stereo() * 1e30, RATE, "auto", "absurdly large"),
        (stereo(), 48, "auto", "sample rate"),
        (stereo(), RATE, "ambix", "needs 4 channels"),
        (stereo(), RATE, "quad", "unknown layout"),
        (stereo()[None], RATE, "auto", "channels, samples"),
        (np.broadcast_to(0.0, 13 * 3600 * 8000), 8000, "auto", "12 hours"),
    ],
)
def test_unusable_arrays(samples, rate, layout, message):
    with pytest.raises(InputError, match=message):
        Audio.from_array(samples, rate, layout)


def test_tags_in_an_old_encoding_do_not_stop_a_file(tmp_path):
    path = tmp_path / "tagged.wav"
    with soundfile.SoundFile(path, "w", 16_000, 1) as file:
        file.comment = "cafe"
        file.write(noise())
    path.write_bytes(path.read_bytes().replace(b"cafe", "café".encode("latin-1")))
    assert read_audio(path).layout == "mono"


def test_a_loud_note_at_a_node_of_the_room_is_still_ambix(tmp_path):
    samples = ambix()
    samples[1] += 0.3 * np.sin(2 * np.pi * 440 * np.arange(samples.shape[1]) / RATE)
    assert read_audio(save(tmp_path / "note.wav", samples)).layout == "foa"


@pytest.mark.parametrize(("name", "codec", "level"), [("a.wav", "pcm_s16le", 0.5), ("a.m4a", "aac", 1)])
def test_heavy_clipping_is_named_with_its_time(tmp_path, name, codec, level):
    samples = np.hstack([stereo(), np.clip(10 * stereo(), -1, 1)]) * level
    (warning,) = read_audio(encode(tmp_path / name, samples, codec)).warnings
    assert "clipped for about 2 s, first at 2 s" in warning


@pytest.mark.parametrize(
    "samples",
    [
        np.sin(2 * np.pi * 1000 * np.arange(RATE) / RATE),
        np.clip(noise(), -0.35, 0.35),
        20 * noise(),
        np.clip((10 * noise()).round(), -1, 1).astype("int16"),
    ],
    ids=["a full-scale tone", "a few peaks", "floats past full scale", "the last bit"],
)
def test_what_is_not_heavy_clipping(samples):
    assert Audio.from_array(samples, RATE).warnings == ()


@pytest.fixture
def on_disk(monkeypatch):
    monkeypatch.setattr("soundscene.io.spill.IN_MEMORY_BYTES", 1000)


@pytest.mark.parametrize("in_memory", [False, True])
def test_spans_and_excerpts_are_the_frames_asked_for(on_disk, in_memory):
    source = stereo()[:, : int(1.95 * RATE)]
    whole = Audio.from_array(source, RATE).samples
    audio = Audio(whole, "stereo") if in_memory else Audio.from_array(source, RATE)
    by_frame = whole[:, : 19 * FRAME_SAMPLES].reshape(2, 19, -1)
    assert (audio.channels, audio.frames, audio.span(30, 40).shape) == (2, 19, (2, 0))
    np.testing.assert_array_equal(audio.span(3, 5), whole[:, 4800:8000])
    np.testing.assert_array_equal(np.hstack(list(audio.spans(7))), whole)
    np.testing.assert_array_equal(audio.excerpt(np.array([2, 9, 4])).span(1, 3), by_frame[:, [9, 4]].reshape(2, -1))
    np.testing.assert_array_equal(audio.swing, np.ptp(by_frame, axis=2).max(0))
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(audio)).samples, whole)


def test_memory_does_not_grow_with_length(on_disk, tmp_path):
    def peak_bytes(seconds):
        soundfile.write(tmp_path / "a.wav", np.random.default_rng(0).normal(0, 0.1, (8000 * seconds, 2)), 8000)
        tracemalloc.start()
        frames = len(read_audio(tmp_path / "a.wav").swing)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert frames == 10 * seconds
        return peak

    assert peak_bytes(300) < 1.2 * peak_bytes(30)


def test_a_channel_is_judged_by_the_whole_recording():
    late_right = np.hstack([stereo() * [[1], [0]], stereo(), stereo() * [[1], [0]]])
    assert Audio.from_array(late_right, RATE).layout == "stereo"


def test_an_unusable_temporary_folder_is_named(on_disk, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    with pytest.raises(InputError, match=r"a\.wav: .*TMPDIR"):
        read_audio(save(tmp_path / "a.wav", stereo()))
