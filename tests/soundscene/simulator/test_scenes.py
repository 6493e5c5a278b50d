from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from scipy import signal

from soundscene.audio import SAMPLE_RATE
from soundscene.errors import InputError
from soundscene.geometry import to_polar, unit_vectors, wrap_deg
from soundscene.simulator import render
from soundscene.simulator.microphones import FREQUENCIES_HZ, KINDS
from soundscene.simulator.recipe import Recipe
from soundscene.simulator.rooms import draw_room
from soundscene.simulator.scenes import Simulator
from soundscene.simulator.sounds import activity, read_bank
from soundscene.simulator.standard import standard_recipe
from soundscene.simulator.trajectories import draw_trajectory

VOICES = Recipe({"male speech": 1, "female speech": 1}, outdoor_share=0)
NOISE = np.random.default_rng(0).standard_normal(5 * SAMPLE_RATE).astype(np.float32)


@pytest.fixture(scope="module")
def bank(manifest):
    return read_bank(manifest, "train")


def stage_with(bank, kind, seed=0, **changes):
    return Simulator(bank, [], replace(VOICES, microphones={kind: 1}, **changes), seed).draw_stage()


def direct_sound(stage, trajectory_m):
    low = signal.butter(4, 1500, fs=SAMPLE_RATE, output="sos")
    sound = signal.sosfilt(low, NOISE).astype(np.float32)
    return render.render_direct(stage, sound, np.broadcast_to(trajectory_m, (50, 3)), np.ones_like(FREQUENCIES_HZ))


def test_a_seed_fixes_the_scenes(bank):
    first, again, other = (next(iter(Simulator(bank, [], VOICES, seed))) for seed in (1, 1, 2))
    assert np.array_equal(first.audio.samples, again.audio.samples)
    assert first.truth() == again.truth() != other.truth()


def test_every_microphone_records_finite_audio_that_is_the_sum_of_its_parts(bank):
    for kind in KINDS:
        recipe = replace(VOICES, microphones={kind: 1}, source_counts={3: 1}, device_share=0)
        scene = next(iter(Simulator(bank, [], recipe, 3)))
        assert scene.audio.samples.shape == (4 if kind == "foa" else 2, 5 * SAMPLE_RATE)
        parts = scene.background + sum(source.stem for source in scene.sources)
        assert np.corrcoef(parts.ravel(), scene.audio.samples.ravel())[0, 1] > 0.9999


def test_foa_intensity_follows_a_source_round_the_back(bank):
    azimuth_deg = np.linspace(100, 260, 50)
    w, y, _, x = direct_sound(stage_with(bank, "foa"), 2 * unit_vectors(azimuth_deg, 0)).reshape(4, 50, -1)
    heard_deg = np.degrees(np.arctan2((w * y).sum(1), (w * x).sum(1)))
    assert np.abs(wrap_deg(heard_deg - azimuth_deg)).max() < 10


@pytest.mark.parametrize("side", [1, -1])
def test_the_nearer_channel_is_louder_when_coincident_and_earlier_when_apart(bank, side):
    place_m = 2 * unit_vectors(50 * side, 0)
    left, right = direct_sound(stage_with(bank, "coincident"), place_m)
    assert side * 20 * np.log10(left.std() / right.std()) > 4
    for kind in ("spaced", "binaural"):
        left, right = direct_sound(stage_with(bank, kind), place_m)
        lag = signal.correlate(right, left).argmax() - (len(left) - 1)
        assert 1 <= side * lag <= 14


def test_direct_sound_halves_at_twice_the_distance(bank):
    stage = stage_with(bank, "spaced")
    near, far = (direct_sound(stage, np.array([metres, 0, 0])).std() for metres in (1.0, 2.0))
    assert near / far == pytest.approx(2, rel=0.01)


@pytest.mark.parametrize("rt60_s", [0.3, 0.8])
def test_tails_decay_at_the_rooms_reverberation_time(bank, rt60_s):
    tails = stage_with(bank, "spaced", rt60_range_s=(rt60_s, rt60_s)).tails
    middle = signal.sosfilt(signal.butter(4, [400, 1200], "bandpass", fs=SAMPLE_RATE, output="sos"), tails)
    remaining = np.cumsum(np.square(middle).sum((0, 1))[::-1])[::-1]
    start, end = (np.argmax(remaining < remaining[0] * 10 ** (-drop_db / 10)) for drop_db in (5, 25))
    assert 3 * (end - start) / SAMPLE_RATE == pytest.approx(rt60_s, rel=0.2)


def test_paths_do_what_their_names_say_and_stay_in_the_room():
    rng = np.random.default_rng(0)
    for _ in range(30):
        room = draw_room(rng, False, (0.2, 1))
        paths = {move: draw_trajectory(move, room, 0, 0, 50, rng) for move in ("stand", "approach", "retreat", "cross")}
        for trajectory_m in paths.values():
            in_room_m = trajectory_m @ room.turn.T + room.recorder_m
            assert ((in_room_m > 0) & (in_room_m < room.size_m)).all()
        assert np.ptp(paths["stand"], axis=0).max() == 0
        assert np.ptp(to_polar(paths["cross"])[0]) >= 25
        if room.reach_m(unit_vectors(np.arange(-60, 61), 0)).min() > 1.5:
            assert to_polar(paths["approach"])[2][-1] < to_polar(paths["approach"])[2][0]
            assert to_polar(paths["retreat"])[2][-1] > to_polar(paths["retreat"])[2][0]


def test_a_source_that_turns_changes_its_direct_sound_and_says_so(bank):
    simulator = Simulator(bank, [], replace(VOICES, turning_share=1, levelled_share=0, ramped_share=0), 0)
    stage = stage_with(bank, "coincident", rt60_range_s=(0.01, 0.01))
    stem, drr_db, _ = simulator.render_source(stage, NOISE, np.tile([0.5, 0, 0], (50, 1)), "stand")
    first_db, *_, last_db = 10 * np.log10(np.square(stem).reshape(2, 10, -1).mean((0, 2)))
    assert abs(last_db - first_db) > 1
    assert last_db - first_db == pytest.approx(drr_db[-5:].mean() - drr_db[:5].mean(), abs=0.7)


def test_an_approaching_source_rises_in_pitch():
    tone = np.sin(2 * np.pi * 1000 * np.arange(5 * SAMPLE_RATE) / SAMPLE_RATE)
    shifted = render.with_doppler(tone, np.c_[np.linspace(54, 5, 50), np.zeros((50, 2))])
    assert np.abs(np.fft.rfft(shifted)).argmax() / 5 == pytest.approx(1000 * (1 + 10 / 343), abs=1)


def test_activity_bridges_short_pauses_only():
    frames = np.array([0, 1, 0, 0, 1, 0, 0, 0, 0, 1], np.float32)
    assert activity(np.repeat(frames, SAMPLE_RATE // 10)).tolist() == [0, 1, 1, 1, 1, 0, 0, 0, 0, 1]


def test_the_standard_test_keeps_to_its_ranges(bank):
    scenes = list(islice(Simulator(bank, [], standard_recipe(bank, ["spaced"]), 0), 12))
    assert {len(scene.sources) for scene in scenes} == {1, 2, 3}
    assert all(0.2 <= scene.stage.room.rt60_s <= 1 for scene in scenes)
    distances_m = [metres for scene in scenes for track in scene.truth().tracks for metres in track.distance_m]
    assert 0.5 <= min(distances_m) < max(distances_m) <= 6


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("path,label\nx.wav,dog", "no column 'kind'"),
        ("path,kind,label,split\nx.wav,ambience,rain,train", "line 2 has the kind 'ambience'"),
        ("kind,label,split,path\nevent,dog,train", "line 2 needs"),
        ("path,kind,label,split\nx.wav,event,dog,train", "x.wav"),
        ("path,kind,label,split\nx.wav,event,dog,test", "no event in the split train"),
    ],
)
def test_a_bad_manifest_is_explained(tmp_path, text, message):
    (tmp_path / "index.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_bank(tmp_path / "index.csv", "train")
