import numpy as np

from dsast.tracklets import OverlapAdd
from dsast.windows import no_progress, window_starts


def test_windows_cover_every_frame_and_fade_into_each_other():
    overlap_add = OverlapAdd(np.arange(230))
    starts = list(window_starts(230, 100, no_progress))
    for number, start in enumerate(starts):
        overlap_add.add(start, {"clock": start + np.arange(100.0), "number": np.full((100, 2), float(number))})
    np.testing.assert_allclose(overlap_add.means["clock"], np.arange(230))
    numbers = overlap_add.means["number"][:, 0]
    assert (numbers[0], numbers[-1]) == (0, len(starts) - 1)
    assert np.diff(numbers).min() >= -1e-6 and np.diff(numbers).max() < 0.1
