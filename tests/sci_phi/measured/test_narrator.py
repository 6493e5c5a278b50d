"""The shipped narrator, on scenes whose truth the simulator knows."""

import numpy as np
import pytest

import earwitness
from dsast.windows import Windows
from earwitness import Audio
from sci_phi.measured import speech
from sci_phi.metrics import word_error_rate
from sci_phi.training.truth import narration_recipe, true_description
from soundscene.audio import read_audio
from soundscene.errors import InputError, ModelError
from soundscene.motion import Motion
from soundscene.simulator.scenes import Simulator
from soundscene.simulator.sounds import read_bank
from soundscene.simulator.standard import standard_recipe
from tests.tracks import scene, track


def test_the_room_and_a_talker_are_measured(manifest):
    bank = read_bank(manifest, "test")
    simulator = Simulator(bank, [], narration_recipe(standard_recipe(bank, ["foa"]), [1]), 0)
    errors = []
    for _, simulated in zip(range(7), simulator, strict=False):
        true, said = true_description(simulated), earwitness.describe(simulated.audio, transcribe=False)
        a, b = true.sources[0], said.sources[0]
        gaps = true.room.rt60_s - said.room.rt60_s, a.loudness_db - b.loudness_db, a.c50_db - b.c50_db
        errors.append([*gaps, true.background.loudness_db - said.background.loudness_db, a.direction != b.direction])
    assert (np.median(np.abs(errors), 0) <= [0.12, 1.5, 2.5, 4, 0]).all()


def test_each_talker_gets_their_own_words(examples):
    sources = {source.label: source for source in earwitness.describe(examples / "two_talkers.flac").sources}
    man, woman = sources["male speech"], sources["female speech"]
    assert word_error_rate("I left the keys on the kitchen table", man.transcript[:36]) < 0.3
    assert "train leaves" in woman.transcript
    assert "keys" not in woman.transcript
    assert (man.language, man.direction, man.movement) == ("en", "front-left", None)
    assert "rightwards" in woman.movement


def test_the_sources_are_the_scenes_own_and_dsast_runs_once(examples, monkeypatch):
    audio = read_audio(examples / "two_talkers.flac")
    heard = earwitness.listen(audio)
    monkeypatch.setattr(Windows, "read", lambda *_: pytest.fail("DSAST ran again"))
    description = earwitness.describe(audio, scene=heard, transcribe=False)
    metres = {one.id: round(np.exp(Motion.of(one).log_distance.typical), 1) for one in heard.tracks}
    assert {source.track_id: source.distance_m for source in description.sources} == pytest.approx(metres)
    assert all(f"#{one.id} {one.label.capitalize()}:" in description.text for one in heard.tracks)


def test_a_brief_track_counts_as_it_does_in_the_scene(examples):
    brief = track("male speech", -50, 2, span=(1, 1.3)).model_copy(update={"azimuth_noise_deg": 5})
    heard = scene(track("male speech", 30, 2), brief)
    assert len(earwitness.describe(examples / "walk_up.flac", scene=heard, transcribe=False).sources) == 2


def test_levels_follow_the_gain(examples):
    audio = read_audio(examples / "speak_up.flac")
    loud, soft = (earwitness.describe(audio.samples * gain, 16_000, transcribe=False) for gain in (1, 0.1))
    assert loud.sources[0].loudness_db - soft.sources[0].loudness_db == pytest.approx(20, abs=1)
    assert loud.room == soft.room
    assert "relative to full scale" in loud.text


def test_noise_and_silence_get_no_words_and_no_room(monkeypatch):
    monkeypatch.setattr(speech, "whisper_named", lambda *_: pytest.fail("Whisper heard noise"))
    noise = earwitness.describe(Audio(np.random.default_rng(0).normal(0, 0.01, (2, 48_000)).astype("f"), "stereo"))
    assert (noise.sources, noise.room.rt60_s) == ([], None)
    assert noise.background.loudness_db == pytest.approx(-40, abs=1.5)
    assert earwitness.describe(np.zeros((2, 16_000)), 16_000).text == "No source was heard."


def test_mono_has_no_places(examples):
    description = earwitness.describe(examples / "sounds" / "man.flac", transcribe=False)
    (source,) = description.sources
    assert {source.direction, source.distance_m, source.c50_db, description.room.rt60_s} == {None}
    assert source.loudness_db < 0


@pytest.mark.parametrize("seconds", [0.1, 0.35, 1.05, 16.2, 33])
def test_any_length_is_described(examples, seconds, monkeypatch):
    def count_samples(self, samples, language):
        return speech.Utterance([speech.HeardWord(f"{len(samples)}", 0, len(samples), 1)], "en")

    monkeypatch.setattr(speech.Whisper, "hear", count_samples)
    samples = np.tile(read_audio(examples / "speak_up.flac").samples, 7)[:, 8000 : 8000 + int(seconds * 16_000)]
    description = earwitness.describe(Audio(samples, "stereo"))
    heard_s = sum(int(count) for source in description.sources for count in (source.transcript or "").split()) / 16_000
    assert heard_s == pytest.approx(seconds, rel=0.15, abs=0.4)


def test_the_rest_is_told_when_whisper_cannot_be_had(examples, monkeypatch):
    def offline(*_):
        raise ModelError("no Whisper")

    monkeypatch.setattr(speech, "whisper_named", offline)
    description = earwitness.describe(examples / "walk_up.flac")
    assert "no Whisper" in description.warnings
    assert (description.sources[0].transcript, description.sources[0].label) == (None, "male speech")


def test_an_array_needs_its_rate():
    with pytest.raises(InputError, match="rate"):
        earwitness.describe(np.zeros((2, 16_000)))


def test_in_mono_overlapping_voices_get_no_words(examples):
    voices = [track(label, None, None) for label in ("male speech", "female speech")]
    audio = read_audio(examples / "two_talkers.flac", "mono")
    sources = earwitness.describe(audio, scene=scene(*voices, layout="mono")).sources
    assert [source.transcript for source in sources] == [None, None]
