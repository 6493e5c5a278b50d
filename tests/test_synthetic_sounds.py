import numpy as np
import pytest

from recipes.synthetic_sounds import FAMILIES, RATE, chime, smoke_alarm


def loudest_hz(sound):
    return np.abs(np.fft.rfft(sound, RATE)).argmax()


@pytest.mark.parametrize("seed", range(3))
def test_a_smoke_alarm_beeps_in_threes_near_3_khz(seed):
    sound = smoke_alarm(np.random.default_rng(seed))
    sounding = np.flatnonzero(np.abs(sound) > 0.1)
    onsets = sounding[np.diff(sounding, prepend=-RATE) > RATE // 10] / RATE
    assert np.diff(onsets) == pytest.approx([1, 1, 2, 1, 1], rel=0.1)
    assert 2700 < loudest_hz(sound) < 3600


@pytest.mark.parametrize("seed", range(3))
def test_a_chime_dies_away_below_its_first_note(seed):
    sound = chime(np.random.default_rng(seed))
    assert 0.7 < loudest_hz(sound[-RATE // 2 :]) / loudest_hz(sound[: RATE // 5]) < 0.9


@pytest.mark.parametrize("family", FAMILIES)
def test_the_seed_fixes_the_sound(family):
    *_, make = FAMILIES[family]
    first, again, other = (make(np.random.default_rng(seed)) for seed in (0, 0, 1))
    assert np.isfinite(first).all()
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
