"""The shipped weights on the example clips, whose truth is in examples/make_clips.py."""

import subprocess
import sys

import numpy as np
import pytest
import soundfile
import soxr

import agent
import earwitness
from earwitness import Audio
from soundscene.audio import SAMPLE_RATE, LazySamples, read_audio
from soundscene.geometry import wrap_deg
from soundscene.io.timeline import CUT_OFF_WARNING
from tests import media

CLOSER = "did the speaker move closer?"


def ask(source, question):
    return agent.ask(source, question, reasoner="builtin").answer


def heard(samples):
    return earwitness.listen(Audio.from_array(samples, SAMPLE_RATE))


def error_deg(track, start_deg, end_deg):
    return np.abs(wrap_deg(track.azimuth_deg - np.interp(track.time_s, [0, 5], [start_deg, end_deg]))).mean()


@pytest.fixture(scope="module")
def walk_up(examples):
    return read_audio(examples / "walk_up.flac").samples


@pytest.fixture(scope="module")
def walker(walk_up):
    (track,) = heard(walk_up).tracks
    return track


def gap_deg(track, reference):
    """The mean gap in azimuth, frame by frame."""
    return np.abs(track.azimuth_deg - np.interp(track.time_s, reference.time_s, reference.azimuth_deg)).mean()


def assert_hears_the_walker(scene, walker):
    (track,) = scene.tracks
    assert (track.label, scene.warnings, ask(scene, CLOSER)) == (walker.label, [], "Yes")
    assert gap_deg(track, walker) < 5


def test_the_demo_command_answers_yes(examples):
    command = [sys.executable, "-m", "agent", "ask", examples / "walk_up.flac", CLOSER]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert result.stdout.startswith("Yes. The man came from about")


def test_one_talker_is_one_track_in_the_right_place(walk_up):
    (track,) = heard(walk_up).tracks
    assert track.label == "male speech"
    assert len(track.time_s) >= 40
    assert error_deg(track, 25, 25) < 8


def test_a_raised_voice_is_not_an_approach(examples):
    assert ask(examples / "speak_up.flac", CLOSER) == "No"


def test_each_of_two_talkers_gets_their_own_direction(examples):
    scene = earwitness.listen(examples / "two_talkers.flac")
    woman, man = sorted(scene.tracks, key=lambda track: track.label)
    assert (woman.label, man.label) == ("female speech", "male speech")
    assert error_deg(woman, 0, -60) < 15
    assert error_deg(man, 50, 50) < 15
    assert ask(scene, "did the woman move to the right?") == "Yes"
    assert ask(scene, "did the man move to the right?") == "No"


def test_ambisonics_hears_behind(examples):
    (track,) = earwitness.listen(examples / "behind.flac").tracks
    assert error_deg(track, 120, 240) < 10
    assert np.abs(track.elevation_deg).mean() < 12


def test_swapping_the_channels_mirrors_the_track(walk_up, walker):
    (swapped,) = heard(walk_up[::-1]).tracks
    np.testing.assert_allclose(walker.azimuth_deg, np.negative(swapped.azimuth_deg), atol=1)


@pytest.mark.parametrize(
    ("name", "rate", "subtype", "gain", "offset"),
    [
        ("plain.wav", 44_100, "PCM_16", 1, 0),
        ("studio.wav", 96_000, "PCM_24", 1, 0),
        ("quiet.wav", 44_100, "PCM_16", 10 ** (-30 / 20), 0),
        ("offset.wav", 16_000, "PCM_16", 1, 0.1),
        ("lossy.mp3", 44_100, None, 1, 0),
    ],
)
def test_how_a_clip_was_saved_does_not_matter(walk_up, walker, tmp_path, name, rate, subtype, gain, offset):
    soundfile.write(tmp_path / name, soxr.resample(walk_up.T, SAMPLE_RATE, rate) * gain + offset, rate, subtype)
    assert_hears_the_walker(earwitness.listen(tmp_path / name), walker)


@pytest.mark.parametrize(("name", "codec"), [("memo.m4a", "aac"), ("note.opus", "libopus"), ("film.mp4", "aac")])
def test_what_a_phone_saves_is_heard_the_same(walk_up, walker, tmp_path, name, codec):
    samples = soxr.resample(walk_up.T, SAMPLE_RATE, media.RATE).T
    path = media.encode(tmp_path / name, samples, codec, video=name == "film.mp4")
    assert_hears_the_walker(earwitness.listen(path), walker)


def test_a_wav_cut_off_by_a_flat_battery_is_heard_as_far_as_it_goes(walk_up, walker, tmp_path):
    path = tmp_path / "cut.wav"
    soundfile.write(path, walk_up.T, SAMPLE_RATE)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 4 // 5])
    scene = earwitness.listen(path)
    assert (round(scene.duration_s, 1), scene.warnings) == (4, [CUT_OFF_WARNING])
    assert gap_deg(scene.tracks[0], walker) < 5


@pytest.mark.parametrize("channels", [1, 2])
def test_a_long_recording_is_read_by_span_and_reports_progress(walk_up, channels):
    samples, shares, lengths = np.tile(walk_up[:channels], 7), [], []

    def read(start, stop):
        lengths.append(stop - start)
        return samples[:, start:stop]

    audio = Audio(LazySamples(samples.shape, read), "mono" if channels == 1 else "stereo")
    assert earwitness.listen(audio, progress=shares.append).tracks
    assert max(lengths) < samples.shape[1]
    assert (shares[0], shares[-1], shares) == (0, 1, sorted(shares))
    assert len(set(shares)) > 3


def test_a_talker_keeps_one_track_across_windows_and_a_long_pause(examples):
    clip = read_audio(examples / "two_talkers.flac").samples
    pause = np.random.default_rng(0).normal(0, 1e-3, (2, 7 * SAMPLE_RATE))
    tracks = heard(np.hstack([clip, pause, clip])).tracks
    (man,) = [track for track in tracks if track.label == "male speech"]
    assert man.time_s[0] < 1 and man.time_s[-1] > 16
    assert not [time_s for time_s in man.time_s if 5.5 < time_s < 11.5]


def test_the_shortest_clip_is_heard(walk_up):
    (track,) = heard(walk_up[:, 64_000:68_800]).tracks
    assert error_deg(track, 25, 25) < 15


@pytest.mark.parametrize("channels", [1, 2, 4])
@pytest.mark.parametrize("level", [0, 1e-4])
def test_silence_gives_no_tracks(channels, level):
    hiss = np.random.default_rng(0).normal(0, level, (channels, 3 * SAMPLE_RATE))
    hiss[1:] *= 0.58 if channels == 4 else 1
    assert heard(hiss).tracks == []


def test_mono_gives_labels_and_times_but_no_position(walk_up):
    scene = heard(walk_up[0])
    (track,) = scene.tracks
    assert (track.label, track.azimuth_deg, track.distance_m) == ("male speech", None, None)
    assert ask(scene, CLOSER) == ask(scene, "where is the man?") == "Cannot tell"


def test_a_sound_that_was_not_heard_gets_no_position(walk_up):
    assert ask(heard(walk_up), "where is the dog?") == "Cannot tell"


def test_own_labels_name_what_they_fit_and_nothing_else(examples):
    scene = earwitness.listen(examples / "walk_up.flac", labels=["a gentleman is talking", "a lawn mower"])
    assert [track.label for track in scene.tracks] == ["a gentleman is talking"]


def test_a_folder_without_weights_is_refused(examples, tmp_path):
    with pytest.raises(earwitness.EarwitnessError, match="name a folder that `train` wrote"):
        earwitness.listen(examples / "walk_up.flac", model=tmp_path)


@pytest.mark.parametrize("channels", [slice(1), slice(2)])
def test_digital_silence_after_speech_adds_no_track(walk_up, channels):
    (track,) = heard(np.pad(walk_up[channels], ((0, 0), (0, 10 * SAMPLE_RATE)))).tracks
    assert track.time_s[-1] < 5.5


def test_a_studio_mix_has_sides_but_no_distances(examples):
    man, woman = (read_audio(examples / "sounds" / f"{name}.flac").samples for name in ("man", "woman"))
    scene = heard(np.array([[0.5], [0.15]]) * man + np.array([[0.15], [0.5]]) * woman)
    sides = {(track.label, np.sign(np.mean(track.azimuth_deg)), track.distance_m) for track in scene.tracks}
    assert sides == {("male speech", 1, None), ("female speech", -1, None)}
    assert "panned" in scene.warnings[0]


def test_a_moment_is_too_brief_to_call_still(walk_up):
    assert ask(heard(walk_up[:, 64_000:68_800]), "is the speaker stationary?") == "Cannot tell"
