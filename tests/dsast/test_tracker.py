"""The shipped tracker on simulated rooms, with the two example voices."""

import numpy as np
import pytest
from scipy import signal

from audionn.training.corpus import read_corpus
from audionn.training.plan import Plan
from dsast.judges import FILE_NAME, Judges
from dsast.listener import Listener
from dsast.training import tracker
from earwitness import Audio, describe, listen
from soundscene.audio import FRAME_SAMPLES, SAMPLE_RATE, read_audio
from soundscene.errors import InputError
from soundscene.geometry import unit_vectors
from soundscene.motion import Motion
from soundscene.simulator import dsp
from soundscene.simulator.backgrounds import render_wind
from soundscene.simulator.recipe import Recipe
from soundscene.simulator.scenes import Simulator
from soundscene.simulator.sounds import SoundBank
from soundscene.vocabulary import is_a

ROOM = Recipe({}, microphones={"binaural": 1}, rt60_range_s=(0.2, 0.5), outdoor_share=0, frames=140)


@pytest.fixture(scope="module")
def voices(examples):
    return {
        name: read_audio(examples / "sounds" / f"{name}.flac").samples[0, : 35 * FRAME_SAMPLES]
        for name in ("man", "woman")
    }


def staged(*parts):
    """Each part is a dry sound, its onset in seconds, its azimuth and, unless it is 1.2 m, its distance."""
    simulator = Simulator(SoundBank({}, []), [], ROOM, 3)
    stage = simulator.draw_stage()
    mix = stage.background * dsp.from_db(-35)
    for sound, onset_s, azimuth_deg, *distance_m in parts:
        dry = np.pad(sound / dsp.rms(sound), (int(onset_s * SAMPLE_RATE), simulator.samples))[: simulator.samples]
        place_m = np.tile(unit_vectors(azimuth_deg, 0) * (distance_m or [1.2])[0], (ROOM.frames, 1))
        mix = mix + simulator.render_source(stage, dry.astype(np.float32), place_m, "stand")[0]
    return Audio((mix / np.abs(mix).max()).astype(np.float32), "stereo")


def beeps(seconds):
    time_s = np.arange(seconds * SAMPLE_RATE) / SAMPLE_RATE
    return np.sin(2 * np.pi * 3100 * time_s) * (time_s % 0.5 < 0.35)


@pytest.mark.parametrize("channels", [1, 2])
def test_an_alarm_and_then_a_voice_from_one_place_are_two_tracks(voices, channels):
    samples = staged((beeps(3), 1, 30), (voices["woman"], 4.5, 30)).samples[:channels]
    alarm, voice = listen(samples, SAMPLE_RATE).tracks
    assert not is_a(alarm.label, "speech") and alarm.time_s[-1] < 4.5
    assert voice.label == "female speech" and voice.time_s[0] > 4.3


def test_a_talker_who_moves_in_the_pauses_is_one_track(voices):
    (track,) = listen(staged((voices["man"], 0.5, -50), (voices["man"][8000:], 8, 40))).tracks
    assert Motion.of(track).azimuth.start == pytest.approx(-50, abs=12)
    assert Motion.of(track).azimuth.end == pytest.approx(40, abs=12)


def test_two_talkers_in_turn_at_one_place_are_two_tracks(voices):
    scene = listen(staged((voices["man"], 0.5, 10), (voices["woman"], 4.5, 10), (voices["man"], 8.5, 10)))
    assert scene.tracks[0].time_s[-1] > 9
    assert [track.label for track in scene.tracks] == ["male speech", "female speech"]


def test_the_step_between_two_talkers_is_no_walk_by_either(voices):
    scene = listen(staged((voices["man"][:36_000], 0.2, 10, 0.5), (voices["woman"][:36_000], 2.6, 10, 2)))
    assert [Motion.of(track).log_distance.changes for track in scene.tracks] == [False, False]


def test_wind_on_the_microphone_does_not_move():
    for seed in range(3):
        tracks = listen(Audio(render_wind(2, 5 * SAMPLE_RATE, np.random.default_rng(seed)) / 30, "stereo")).tracks
        assert not any(Motion.of(track).azimuth.changes for track in tracks)


def test_steady_noise_in_the_pauses_of_a_mono_recording_is_no_sound(voices):
    samples = staged((voices["woman"], 0.5, 30)).samples[0]
    rumble = signal.lfilter([1], [1, -0.95], np.random.default_rng(0).standard_normal(30 * SAMPLE_RATE))
    recording = np.pad(samples, (0, len(rumble) - len(samples))) + rumble / dsp.rms(rumble) * dsp.rms(samples) / 20
    assert [track.label for track in listen(recording, SAMPLE_RATE).tracks] == ["female speech"]


def test_one_pass_serves_new_labels_and_describe(examples, monkeypatch):
    audio = read_audio(examples / "two_talkers.flac")
    scene = listen(audio)
    monkeypatch.setattr("dsast.windows.Windows.direction_map", lambda *_: pytest.fail("a second pass"))
    assert "a lady talking" in [track.label for track in listen(audio, labels=["a lady talking"]).tracks]
    assert len(describe(audio, transcribe=False).sources) == len(scene.tracks) == 2


def test_training_writes_judges_that_listening_can_use(manifest, tmp_path, examples, monkeypatch):
    monkeypatch.setattr(tracker, "KINDS", [tracker.Kind(1, 5, 0.5, 0.1, {})])
    listener = Listener()
    tracker.train_tracker(read_corpus(manifest, None), tmp_path, Plan(12, 1), listener.dsast, listener.tagger)
    assert Judges.load(tmp_path / FILE_NAME).config == listener.judges.config
    assert "male speech" in [track.label for track in listen(examples / "walk_up.flac", model=tmp_path).tracks]


def test_too_little_to_learn_from_is_one_error():
    with pytest.raises(InputError, match="Too little was heard"):
        tracker.fit_judges([], [])
