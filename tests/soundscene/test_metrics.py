import pytest

from soundscene.metrics import score_clips, spherical_errors_deg


def rows(frames=range(10), azimuth=30, distance=200, label=0):
    return [{"frame": frame, "class": label, "azimuth": azimuth, "distance": distance} for frame in frames]


@pytest.mark.parametrize(
    ("references", "predictions", "expected"),
    [
        (rows(), rows(), (1, 0.0769, 0, 0)),
        (rows(), rows(range(50)), (1, 0.0769, 0, 0)),
        (rows(range(40, 50)), rows(range(50)), (0.3103, 0.0239, 0, 0)),
        (rows(), rows(range(9)), (1, 0.0769, 0, 0)),
        (rows(), rows(azimuth=50, distance=400), (1, 0.0769, 20, 1)),
        (rows(), rows(azimuth=51), (0, 0, 21, 0)),
        (rows(), rows(distance=0), (1, 0.0769, 0, 1)),
        (rows(), rows(azimuth=150), (1, 0.0769, 0, 0)),
        (rows(range(11)), rows(range(5)) + rows(range(5, 11), azimuth=60), (0.5, 0.0385, 15, 0)),
        (rows() + rows(azimuth=-40), rows(azimuth=-35), (0.6667, 0.0513, 5, 0)),
        (rows(), [], (0, 0, None, None)),
    ],
)
def test_official_scores_match_the_challenge_scorer(references, predictions, expected):
    scores = score_clips([(references, predictions)], official=True)
    macro = scores.macro
    found = (scores.labels["female speech"].f, macro.f, macro.direction_error_deg, macro.relative_distance_error)
    assert found == pytest.approx(expected, abs=1e-4)


def test_false_alarms_after_the_last_label_count_by_default():
    assert score_clips([(rows(), rows(range(50)))]).macro.f == pytest.approx(10 / (10 + 40 / 2))


def test_a_missing_prediction_counts_as_misses_unless_official():
    clips = [(rows(), rows()), (rows(), None)]
    assert score_clips(clips).macro.f == pytest.approx(10 / (10 + 10 / 2))
    assert score_clips(clips, official=True).labels["female speech"].f == 1


def test_an_invented_class_lowers_the_macro_score():
    assert score_clips([(rows(), rows() + rows(label=3))]).macro.f == 0.5


def test_ambisonic_errors_are_measured_on_the_sphere():
    def clip(azimuth, elevation):
        return [{"frame": 0, "class": 0, "azimuth": azimuth, "elevation": elevation, "distance": 100}]

    def error_deg(true, said):
        return score_clips([(true, said), (true, [])], errors_deg=spherical_errors_deg).macro.direction_error_deg

    assert error_deg(clip(30, 0), clip(150, 0)) == pytest.approx(120)
    assert error_deg(clip(0, 80), clip(180, 80)) == pytest.approx(20)
