import numpy as np
import pytest

from sci_phi.levels import c50_db, loudness_db


@pytest.mark.parametrize(("frequency_hz", "weighting_db"), [(100, -19.1), (1000, 0), (4000, 1)])
def test_a_sine_reads_as_the_standards_table_says(frequency_hz, weighting_db):
    sine = np.sin(2 * np.pi * frequency_hz * np.arange(16_000) / 16_000)
    assert loudness_db(np.stack([sine, sine])) == pytest.approx(weighting_db - 3.01, abs=0.1)
    assert loudness_db(np.stack([sine, *[sine * 9] * 3])) == pytest.approx(weighting_db - 3.01, abs=0.1)


def test_clarity_sets_the_first_50_ms_against_the_rest():
    response = np.zeros((1, 8000))
    response[0, [30, 2000]] = 1, 0.1
    assert c50_db(response) == pytest.approx(20, abs=0.01)
