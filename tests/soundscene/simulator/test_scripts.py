from itertools import islice

import numpy as np
import pytest

from soundscene.geometry import FRAMES_PER_S, runs
from soundscene.simulator.backgrounds import render_wind
from soundscene.simulator.recipe import Recipe
from soundscene.simulator.scenes import Simulator
from soundscene.simulator.sounds import SoundBank, read_bank


@pytest.fixture(scope="module")
def scenes(manifest):
    bark = np.random.default_rng(0).uniform(-1, 1, 9000).astype(np.float16)
    bank = SoundBank(read_bank(manifest, "train").events | {"dog": [bark]}, [])

    def draw(script, count=3, **recipe):
        recipe = Recipe(dict.fromkeys(bank.events, 1), {script: 1}, frames=150, device_share=0, **recipe)
        return list(islice(Simulator(bank, [], recipe, 1), count))

    return draw


def test_sounds_come_in_turn_from_one_place(scenes):
    for scene in scenes("one place"):
        assert len(scene.sources) > 2
        assert sum(source.active for source in scene.sources).max() == 1
        assert np.ptp([source.trajectory_m for source in scene.sources], axis=(0, 1)).max() == 0


def test_short_sounds_fall_under_the_talk(scenes):
    for talk, *others in (scene.sources for scene in scenes("under speech")):
        assert "speech" in talk.label and {source.label for source in others} == {"dog"}
        assert max(source.active.sum() for source in others) <= 26
        assert any((source.active & talk.active).any() for source in others)


def test_a_wanderer_moves_only_while_silent(scenes):
    for (source,) in (scene.sources for scene in scenes("wanderer")):
        turns = [source.trajectory_m[turn] for turn in runs(np.flatnonzero(source.active))]
        assert all(np.ptp(turn, axis=0).max() == 0 for turn in turns)
        assert len({tuple(turn[0]) for turn in turns}) > 1


def test_vehicles_pass_at_road_speeds_and_are_loudest_when_nearest(scenes):
    vehicles = [source for scene in scenes("road", microphones={"spaced": 1}) for source in scene.sources]
    assert len(vehicles) > 6
    for vehicle in vehicles:
        assert 20 <= np.linalg.norm(vehicle.trajectory_m[1] - vehicle.trajectory_m[0]) * FRAMES_PER_S * 3.6 <= 100
        assert vehicle.active[np.square(vehicle.stem[0]).reshape(150, -1).mean(1).argmax()]


def test_wind_is_a_rumble_of_its_own_in_each_channel():
    wind = render_wind(2, 80_000, np.random.default_rng(0))
    spectrum = np.abs(np.fft.rfft(wind)) ** 2
    assert spectrum[:, :5000].sum() > 0.9 * spectrum.sum()
    assert abs(np.corrcoef(wind)[0, 1]) < 0.3
