import pickle

import numpy as np
import pytest
import soundfile
import soxr

from soundscene.audio import SAMPLE_RATE, Audio, read_audio
from soundscene.geometry import unit_vectors
from soundscene.io.channel_check import NO_ELEVATION_WARNING, PANNED_WARNING
from soundscene.io.limits import Limits
from tests.media import mp3
from tests.tracks import track

PAIRS = ("xy", "head", "spaced")


def checked(samples, layout="auto"):
    return Audio.from_array(samples, SAMPLE_RATE, layout)


def with_channel(clip, at, samples):
    changed = clip.copy()
    changed[at] = samples
    return changed


def hiss(like, db):
    return np.random.default_rng(0).normal(0, like.std() * 10 ** (db / 20), like.shape[-1])


def assert_no_positions(samples, cause):
    audio = checked(samples)
    assert (audio.layout, audio.channels, cause in audio.warnings[0]) == ("mono", 1, True), audio.warnings
    assert audio.samples.std() > 0.2 * np.std(samples, 1).max()


@pytest.mark.parametrize("name", [*PAIRS, "foa"])
@pytest.mark.parametrize("seconds", [1, 5])
def test_good_recordings_pass(clips, name, seconds):
    audio = checked(clips[name][:, : seconds * SAMPLE_RATE])
    assert (audio.channels, audio.warnings, audio.limits) == (len(clips[name]), (), Limits())


@pytest.mark.parametrize("name", PAIRS)
@pytest.mark.parametrize(("at", "side"), [(0, "left"), (1, "right")])
def test_a_faulty_side_is_named(clips, name, at, side):
    clip = clips[name]
    assert_no_positions(with_channel(clip, at, -clip[at]), "polarity")
    assert_no_positions(with_channel(clip, at, hiss(clip, -18)), f"{side} channel is dead")
    assert_no_positions(with_channel(clip, at, hiss(clip, -36) + clip[1 - at] / 40), f"{side} channel is dead")
    assert_no_positions(with_channel(clip, at, clips["man"][0, ::-1] * clip.std() / clips["man"].std()), "unrelated")
    for late_ms in (2, 19, 90):
        assert_no_positions(with_channel(clip, at, np.roll(clip[at], 16 * late_ms)), f"The {side} channel is")


def test_a_layout_that_the_user_gives_is_believed(clips):
    assert checked(clips["head"] * [[1], [-1]], "stereo").layout == "stereo"


def test_what_is_not_ambix(clips):
    foa = clips["foa"]
    assert_no_positions(foa[[0, 3, 1, 2]] * [[0.5**0.5], [1], [1], [1]], "FuMa")
    assert_no_positions(foa * [[1], *[[3**0.5]] * 3], "N3D")
    assert_no_positions([np.roll(foa[0], shift) for shift in (0, 1, 2, 1)], "array")
    assert_no_positions(with_channel(foa, 1, hiss(foa, -25)), "dead")
    assert_no_positions(with_channel(foa, 3, np.roll(foa[3], 80)), "out of step by 5.0 ms")
    assert_no_positions(np.vstack([clips["xy"], clips["man"] / 4, clips["woman"] / 4]), "separate microphones")


@pytest.mark.parametrize("place", [(45, 35), (30, 45), (60, 25)])
@pytest.mark.parametrize("reflection", [0, 0.1, 0.2])
def test_a_source_up_front_left_is_not_taken_for_raw_capsules(clips, place, reflection):
    rng = np.random.default_rng(0)
    ways = np.vstack([unit_vectors(*place), unit_vectors(rng.uniform(-180, 180, 20), rng.uniform(-60, 60, 20))])
    waves = [clips["man"][0], *(reflection * np.roll(clips["man"][0], late) for late in rng.integers(80, 1600, 20))]
    foa = np.c_[np.ones(21), ways[:, [1, 2, 0]]].T @ waves
    assert checked(foa).layout == "foa"
    assert_no_positions((1 + unit_vectors([45, -45, 135, -135], [35, -35, -35, 35]) @ ways.T) / 2 @ waves, "array")


def test_a_diffuse_field_is_ambix_but_four_equal_noises_are_not():
    noises = np.random.default_rng(0).normal(0, 0.1, (4, 5 * SAMPLE_RATE))
    assert checked(noises * [[1], *[[3**-0.5]] * 3]).warnings == ()
    assert_no_positions(noises, "separate microphones")


def test_a_z_that_only_hisses_costs_the_elevation(clips):
    audio = checked(with_channel(clips["foa"], 2, hiss(clips["foa"], -36)))
    assert (audio.layout, audio.has_elevation, audio.warnings) == ("foa", False, (NO_ELEVATION_WARNING,))


@pytest.mark.parametrize("fault", [lambda clip: hiss(clip, -45), lambda clip: clip[0]], ids=["dead", "a copy"])
def test_a_fault_that_comes_and_goes_costs_only_the_tracks_in_it(clips, fault):
    clip = clips["head"]
    audio = pickle.loads(pickle.dumps(checked(np.hstack([clip, with_channel(clip, 1, fault(clip)), clip]))))
    ((start_s, stop_s),) = audio.limits.faulty_s
    assert (audio.layout, 3 < start_s <= 5, 10 <= stop_s < 12) == ("stereo", True, True)
    before, within = (audio.limits.applied_to(track(span=span)) for span in ((0, 3), (2, 7)))
    assert (before, within.azimuth_deg, within.distance_m) == (track(span=(0, 3)), None, None)


def test_a_long_recording_is_judged_where_it_sounds(clips):
    samples = np.random.default_rng(0).normal(0, 1e-4, (2, 200 * SAMPLE_RATE))
    samples[:, 99 * SAMPLE_RATE : 104 * SAMPLE_RATE] += clips["head"]
    assert checked(samples).warnings == ()
    assert_no_positions(samples * [[1], [-1]], "polarity")


def test_a_studio_mix_has_no_room(clips):
    audio = checked([[1], [0.3]] * clips["man"] + [[0.3], [1]] * clips["woman"])
    assert (audio.layout, audio.warnings) == ("stereo", (PANNED_WARNING,))
    assert audio.limits.applied_to(track()).distance_m is None


def test_heavy_coding_widens_the_uncertainty_and_is_not_called_panning(clips, tmp_path):
    def coded(squeeze):
        return read_audio(mp3(tmp_path / "a.mp3", soxr.resample(clips["xy"].T, SAMPLE_RATE, 48_000).T, squeeze=squeeze))

    (warning,) = (poor := coded(0.999)).warnings
    assert ("lossy coding" in warning, "panned" in warning) == (True, False)
    assert poor.limits.applied_to(track(azimuth_noise_deg=2)).azimuth_noise_deg > 15
    assert coded(0.65).limits == Limits()
    fair = coded(0.78)  # 96 kbit/s.
    widened = fair.limits.applied_to(track(azimuth_noise_deg=3, azimuth_change_probability=0.9))
    assert (fair.warnings, widened.azimuth_noise_deg, widened.azimuth_change_probability) == ((), 5, 0.9)


def test_silence_at_a_variable_rate_is_not_heavy_coding(clips, tmp_path):
    samples = np.pad(clips["head"], ((0, 0), (0, 20 * SAMPLE_RATE)))
    soundfile.write(path := tmp_path / "a.mp3", samples.T, SAMPLE_RATE, bitrate_mode="VARIABLE", compression_level=0)
    assert (path.stat().st_size * 8 / 25 < 48_000, read_audio(path).warnings) == (True, ())


@pytest.mark.parametrize("name", [*PAIRS, "foa"])
def test_digital_silence_does_not_sway_the_verdict(clips, name):
    offsets = [[0.01], [-0.01], [0.01], [0.01]][: len(clips[name])]
    assert checked(np.pad(clips[name] + offsets, ((0, 0), (0, 20 * SAMPLE_RATE)))).warnings == ()
