import numpy as np
import pytest
import soundfile
import soxr
from scipy.signal import butter, sosfiltfilt

import earwitness
from earwitness.extracting import ONLY_BY_TIME
from soundscene.audio import read_audio
from tests.tracks import scene, track

RATE = 44_100


def level_db(samples):
    return 10 * np.log10(np.square(samples).mean())


def test_a_talker_comes_out_alone_at_the_own_rate_with_their_treble(examples):
    man, woman = (soundfile.read(examples / "sounds" / f"{name}.flac", 48_010) for name in ("man", "woman"))
    man, woman = (soxr.resample(voice / voice.std() / 30, rate, RATE) for voice, rate in (man, woman))
    treble = butter(8, 9000, "high", fs=RATE, output="sos")
    man += sosfiltfilt(treble, man * np.cos(2 * np.pi * 7000 * np.arange(len(man)) / RATE))
    wanted = np.outer([1, 0.2], man)
    mix = wanted + np.outer([0.2, 1], woman)
    sound = earwitness.extract(mix, "man", rate=RATE)
    assert (sound.rate, sound.samples.shape) == (RATE, mix.shape)
    assert level_db(mix - wanted) - level_db(sound.samples - wanted) > 6
    assert level_db(sosfiltfilt(treble, sound.samples)) == pytest.approx(level_db(sosfiltfilt(treble, wanted)), abs=3)


@pytest.mark.parametrize("rate", [8000, 11_025])
def test_mono_is_cut_out_in_time_and_windows_join_without_a_seam(rate):
    tone = np.sin(2 * np.pi * 440 * np.arange(round(20.04 * rate)) / rate) / 2
    heard = scene(track("siren", None, None, (2, 18)), layout="mono", duration_s=20.04)
    sound = earwitness.extract(tone, 0, rate=rate, scene=heard)
    (samples,) = sound.samples
    assert len(samples) == len(tone)
    assert np.abs(samples - tone)[2 * rate : 18 * rate].max() < 1e-3
    assert not samples[:rate].any()
    assert ONLY_BY_TIME in sound.warnings


def test_a_place_chooses_the_source_and_a_doubtful_name_is_remarked_on(examples):
    heard = scene(track("car", 60, span=(0, 1)), track("car", -60, span=(0, 1)), duration_s=1.5)
    clip = read_audio(examples / "two_talkers.flac").samples[:, :24_000]
    sound = earwitness.extract(earwitness.Audio(clip, "stereo"), "the truck on the right", scene=heard)
    assert sound.track.id == 1
    assert 'Source 1 may or may not be "the truck on the right".' in sound.warnings
