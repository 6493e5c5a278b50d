import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsast.pieces import MAX_FRAMES, pieces


def onsets(embeddings, power):
    return [rows[0] for rows in pieces(embeddings, power)]


@given(st.integers(1, 200), st.integers(0, 9))
def test_a_long_sound_is_cut_into_pieces_that_lose_no_frame(frames, seed):
    rng = np.random.default_rng(seed)
    cut = pieces(rng.normal(size=(frames, 4)), rng.random(frames) ** 8)
    assert np.concatenate(cut).tolist() == list(range(frames))
    assert max(map(len, cut)) <= MAX_FRAMES


@pytest.mark.parametrize("change", [7, 18, 25])
def test_a_run_is_cut_where_the_voice_changes_and_not_where_it_is_quietest(change):
    frame = np.arange(32)
    assert onsets(np.eye(2)[(frame >= change) * 1], np.where(frame == 12, 1e-3, 1)) == [0, change]


def test_one_source_is_cut_only_where_it_must_be_and_then_in_a_pause():
    power = np.ones(45)
    power[[8, 21]] = 1e-9, 1e-2
    assert onsets(np.ones((30, 2)), power[:30]) == [0]
    assert onsets(np.ones((45, 2)), power) in ([0, 21], [0, 22])
