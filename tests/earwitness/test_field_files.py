"""What is chosen and checked while reading reaches the tracks, the description and the cache."""

import numpy as np
import soxr

import agent
import earwitness
from soundscene.audio import SAMPLE_RATE, Audio, read_audio
from tests.media import ixml, mp3, wav


def test_a_side_that_dies_costs_only_the_later_talker_her_position(examples):
    walk_up, woman = (read_audio(examples / f"{name}.flac").samples for name in ("walk_up", "sounds/woman"))
    pause = np.zeros((2, 2 * SAMPLE_RATE))
    audio = Audio.from_array(np.hstack([walk_up, pause, [[0.5], [0]] * woman]), SAMPLE_RATE)
    scene = earwitness.listen(audio)
    placed = {(track.time_s[0] < 5, track.azimuth_deg is not None) for track in scene.tracks}
    assert placed == {(True, True), (False, False)}
    sources = earwitness.describe(audio, scene=scene, transcribe=False).sources
    assert {(source.onset_s < 5, source.direction) for source in sources} == {(True, None), (False, None)}


def test_tracks_from_a_starved_mp3_admit_their_error(examples, tmp_path):
    samples = soxr.resample(read_audio(examples / "two_talkers.flac").samples.T, SAMPLE_RATE, 44_100).T
    tracks = earwitness.listen(mp3(tmp_path / "a.mp3", samples, 44_100, squeeze=0.999)).tracks
    assert min(track.azimuth_noise_deg for track in tracks) >= 20


def test_other_channels_of_one_file_are_not_answered_from_the_cache(examples, tmp_path):
    path = wav(tmp_path / "a.wav", read_audio(examples / "walk_up.flac").samples / 2, ixml("L", "R"))
    question = "is the man on the left?"
    answers = [agent.ask(path, question, reasoner="builtin", channels=channels).answer for channels in (None, "R,L")]
    assert answers == ["Yes", "No"]
