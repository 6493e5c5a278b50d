"""Every expected value is worked out by hand."""

import pytest

from sci_phi.metrics import METRICS, score_descriptions, source_values, word_error_rate
from soundscene.descriptions import Background, Description, Room, Source


def similarity(a, b):
    return 1.0 if a == b else 0.2


def source(label="dog", direction="horizontal left", onset_s=0, offset_s=4, **fields):
    return Source(label=label, direction=direction, onset_s=onset_s, offset_s=offset_s, **fields)


def means(true, said, matching="tuple"):
    return score_descriptions([(true, said)], similarity, matching)["all"].means


def test_all_fifteen():
    true = Description(
        room=Room(rt60_s=0.5, volume_m3=100),
        background=Background(label="rain"),
        sources=[source("male speech", transcript="one two three four", distance_m=2, loudness_db=-20, c50_db=10)],
    )
    heard = {"transcript": "One, two; free four!", "distance_m": 3, "loudness_db": -23, "c50_db": 14}
    said = Description(
        room=Room(rt60_s=0.7, volume_m3=400),
        background=Background(label="wind"),
        sources=[source("female speech", "upper left", 2, 6, **heard), source("dog", "below", 8, 9)],
    )
    expected = {
        "count_accuracy": 0, "volume_log2_error": 2, "rt60_error_s": 0.2, "background_similarity": 0.2,
        "tuple_score": (0.75 * 0.75 / 3) ** (1 / 3), "label_similarity": 0.2, "wer": 0.25, "time_iou": 1 / 3,
        "zone_26_accuracy": 0, "zone_8_accuracy": 1, "zone_5_accuracy": 0, "zone_error_deg": 45,
        "relative_distance_error": 0.5, "loudness_error_db": 3, "c50_error_db": 4, "recall": 1,
    }  # fmt: skip
    assert len(set(METRICS) - {"recall"}) == 15
    assert means(true, said) == pytest.approx(expected)


def test_recall_wants_a_source_of_its_own_at_that_time_within_one_zone():
    true = Description(sources=[source(), source("cat"), source("bell", "above"), source("cow", "lower back", 5, 9)])
    said = Description(sources=[source("fox", "upper left"), source("bell", "below"), source("cow", "lower back")])
    assert means(true, said)["recall"] == 0.25
    assert means(true, Description(sources=[]))["recall"] == 0


def test_only_tuple_matching_catches_swapped_sides():
    true = Description(sources=[source("dog", "horizontal left"), source("cat", "horizontal right")])
    said = Description(sources=[source("cat", "horizontal left"), source("dog", "horizontal right")])
    separate, once = means(true, said, "separate"), means(true, said, "tuple")
    assert (separate["label_similarity"], separate["zone_26_accuracy"]) == (1, 1)
    assert (once["label_similarity"], once["zone_26_accuracy"]) == pytest.approx((0.2, 1))
    assert once["tuple_score"] == pytest.approx(0.6 ** (1 / 3))


@pytest.mark.parametrize(
    ("a", "b", "angle_deg"),
    [("upper left", "upper front", 60), ("above", "lower back", 135), ("horizontal front-right", "front", 45)],
)
def test_zone_error_is_on_the_sphere(a, b, angle_deg):
    assert source_values(source(direction=a), source(direction=b), similarity)["zone_error_deg"] == pytest.approx(
        angle_deg
    )


def test_nulls_are_left_out_and_counted():
    true = Description(room=Room(rt60_s=0.5), sources=[source(distance_m=2, transcript="hello")])
    scores = score_descriptions([(true, Description(sources=[source()]))], similarity, "tuple")["all"]
    assert scores.means["rt60_error_s"] is scores.means["relative_distance_error"] is None
    assert (scores.compared["rt60_error_s"], scores.compared["time_iou"], scores.means["wer"]) == (0, 1, 1)


def test_groups_follow_the_truth():
    one = Description(room=Room(rt60_s=0.3), sources=[source()], snr_db=25)
    two = Description(room=Room(rt60_s=0.9), sources=[source(), source("cat")], snr_db=25)
    groups = score_descriptions([(two, one), (one, one)], similarity, "tuple")
    assert {name: group.means["count_accuracy"] for name, group in groups.items()} == {
        "all": 0.5, "sources: 1": 1, "sources: 2": 0, "SNR >= 20 dB": 0.5, "RT60 < 0.4 s": 1, "RT60 >= 0.7 s": 0,
    }  # fmt: skip


def test_case_and_punctuation_are_no_errors():
    assert word_error_rate("THAT'S IT", "That\u2019s it.") == 0
