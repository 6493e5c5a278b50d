import numpy as np
import pytest

import earwitness
from earwitness import Audio
from soundscene.audio import read_audio
from soundscene.errors import InputError, ModelError
from tests.tracks import bouts, scene, track


def test_words_keep_their_times_across_a_long_pause_in_mono(examples):
    speech = read_audio(examples / "sounds" / "man.flac").samples[:, :38_400]
    audio = Audio(np.hstack([speech, np.zeros((1, 176_000), np.float32), speech]), "mono")
    talker = bouts("male speech", (0, 2.4), (13.4, 15.8)).model_copy(update={"azimuth_deg": None, "distance_m": None})
    heard = scene(talker, layout="mono", duration_s=15.8)
    first, second = earwitness.transcribe(audio, scene=heard, whisper="tiny").turns
    assert "kitchen table" in first.text
    assert first.azimuth_deg is None
    kitchens = [word.onset_s for turn in (first, second) for word in turn.words if word.text == "kitchen"]
    assert kitchens == pytest.approx([1, 14.4], abs=0.3)


def test_silence_and_music_yield_no_words():
    time_s = np.arange(32_000) / 16_000
    chord = sum(np.sin(2 * np.pi * hz * time_s) for hz in (262, 330, 392, 523)) * np.exp(-4 * (time_s % 0.5)) / 5
    assert [earwitness.transcribe(samples, 16_000).turns for samples in (chord, chord * 0)] == [[], []]


def test_a_wrong_language_model_or_scene_is_one_clear_error(examples, tmp_path):
    clip = examples / "walk_up.flac"
    with pytest.raises(InputError, match=r"no language 'english'.* en,"):
        earwitness.transcribe(clip, whisper="tiny", language="english")
    with pytest.raises(ModelError, match="check the name"):
        earwitness.transcribe(clip, whisper=tmp_path)
    with pytest.raises(InputError, match="another recording"):
        earwitness.transcribe(clip, scene=scene(track(span=(0, 9))))
