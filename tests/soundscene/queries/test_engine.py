from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from soundscene.answers import CANNOT_TELL
from soundscene.queries import Check, Compare, Find, Measure, Query, Rank, Relate, Then, When, Window, run
from soundscene.queries.schema import Moment, Quantity, Relation, Trait
from soundscene.queries.traits import PLACES
from tests.tracks import scene, track

seeded = settings(derandomize=True, max_examples=25, deadline=None)
tracks = st.builds(
    track,
    azimuth=st.lists(st.integers(-89, 89).map(lambda degrees: degrees + 0.37), min_size=1, max_size=3),
    distance=st.lists(st.floats(0.5, 9), min_size=1, max_size=3),
    span=st.sampled_from([(0, 5), (1, 3.1), (2, 2.1), (2, 2.3)]),
    azimuth_noise_deg=st.sampled_from([0, 4, 20]),
    distance_noise=st.sampled_from([0, 0.1, 0.4]),
)


def holds(one, trait, layout="stereo", **scope):
    return run(scene(one, layout=layout), Check(trait=trait, **scope)).holds


@pytest.mark.parametrize(
    ("one", "true", "false"),
    [
        (track(distance=(4, 1)), "approaches moves only_distance mostly_distance keeps_side", "recedes still returns"),
        (
            track(azimuth=(70, 20)),
            "rightward toward_centre left only_direction",
            "crosses_rightward turns_back leftward",
        ),
        (
            track(azimuth=(60, 0, -60), distance=(6, 2, 6)),
            "passes_by closer_then_farther ends_as_far",
            "turns_back approaches",
        ),
        (
            track(distance=(1, 4, 1)),
            "farther_then_closer turns_back returns distance_changes",
            "recedes distance_steady",
        ),
        (track(azimuth=(0, 0, 0, 60)), "starts_moving speeds_up", "stops_moving steady_speed"),
        (track(azimuth=(28, 32), distance=(2, 2.2)), "still slightly_left", "moves far_left front mostly_direction"),
        (track(azimuth=(0, 30), distance=(1, 4)), "mostly_distance both_change", "mostly_direction equal_change"),
        (track(level=(-40, -25)), "louder still", "approaches quieter"),
    ],
)
def test_traits(one, true, false):
    assert [trait for trait in true.split() if holds(one, trait) is not True] == []
    assert [trait for trait in false.split() if holds(one, trait) is not False] == []


def test_behind_the_recorder_a_growing_azimuth_is_a_move_to_the_right():
    passing = track(azimuth=(150, 210), elevation=0)
    assert [holds(passing, trait, "foa") for trait in ("rightward", "anticlockwise", "behind")] == [True] * 3


def test_a_poor_track_is_not_called_still_but_a_large_change_still_counts():
    assert holds(track(distance=(2, 2.4), distance_noise=0.3), "still") is None
    assert holds(track(distance=(2, 2.4), distance_noise=0.1), "still") is True
    assert holds(track(distance=(1, 4), distance_noise=0.3), "recedes") is True


@pytest.mark.parametrize("trait", sorted(set(get_args(Trait)) - {"heard", "pauses", "starts", "stops"}))
def test_a_track_without_positions_never_gets_one(trait):
    assert holds(track(azimuth=None, distance=None), trait, "mono") is None


def test_a_stray_fragment_does_not_speak_for_the_talker():
    heard = scene(track(), track(distance=(3, 1), span=(2, 2.5)))
    assert run(heard, Check(sound="the speaker", trait="approaches")).holds is False


def test_windows_and_moments():
    passing = track(azimuth=(60, -60), distance=(6, 2, 6))
    assert holds(passing, "approaches", window=Window(end_s=2)) is True
    assert holds(passing, "approaches", window=Window(start_s=4, end_s=4)) is False
    assert holds(passing, "approaches", moment="ever") is True
    assert [holds(passing, "left", moment=moment) for moment in ("start", "end", "always")] == [True, False, False]
    assert holds(passing, "left", window=Window(start_s=9)) is None
    with pytest.raises(ValidationError):
        Window(start_s=2, end_s=1)


def test_a_steady_walk_is_no_rest_followed_by_a_walk():
    query = Then(first="still", second="leftward")
    assert run(scene(track(azimuth=(0, 20))), query).holds is False
    assert run(scene(track(azimuth=(0, 0, 40))), query).holds is True


@pytest.mark.parametrize(("trait", "span_s"), [("recedes", (2.5, 4.9)), ("still", (0, 2.5)), ("near", (0, 2.8))])
def test_when(trait, span_s):
    assert run(scene(track(distance=(1, 1, 5))), When(trait=trait)).span_s == pytest.approx(span_s, abs=0.11)


def test_two_sounds():
    heard = scene(track("dog", (60, -60), 3, (0, 4)), track("cat", (-30, 30), 1, (1, 5)))
    assert run(heard, Rank(quantity="direction_change", sense="more")).answer == "the dog"
    assert run(heard, Compare(sound="cat", quantity="distance", sense="less", other="dog")).holds is True
    assert run(heard, Compare(sound="cat", quantity="duration", sense="same", other="dog")).holds is True
    assert run(heard, Compare(sound="dog", quantity="distance", sense="less", other=2)).holds is False
    assert run(heard, Measure(sound="dog", quantity="crossing_time")).number == pytest.approx(2)
    assert run(heard, Find(trait="left", moment="end")).track_ids == [1]
    true = {name for name in get_args(Relation) if run(heard, Relate(sound="dog", relation=name, other="cat")).holds}
    assert true - {"same_side", "converge", "diverge"} == {"overlaps", "opposite_ways", "cross_paths", "followed_by"}


def test_a_difference_within_the_noise_is_not_ranked():
    heard = scene(track("dog", distance=2, distance_noise=0.2), track("cat", distance=2.1, distance_noise=0.2))
    assert run(heard, Rank(quantity="distance", sense="less")).answer == CANNOT_TELL


def test_queries_come_from_json():
    query = TypeAdapter(Query).validate_json(
        '{"kind": "measure", "sound": [0], "quantity": "distance", "moment": "end"}'
    )
    assert run(scene(track(distance=(3, 1))), query).answer == "about 1.0 m"


@seeded
@given(tracks)
def test_mirroring_swaps_left_and_right(one):
    mirrored = one.model_copy(update={"azimuth_deg": [-azimuth for azimuth in one.azimuth_deg]})
    for trait in get_args(Trait):
        other = trait.replace("left", "right") if "left" in trait else trait.replace("right", "left")
        other = {"clockwise": "anticlockwise", "anticlockwise": "clockwise"}.get(trait, other)
        assert holds(one, trait) == holds(mirrored, other), trait


@seeded
@given(tracks)
def test_reversing_time_swaps_coming_and_going(one):
    backwards = one.model_copy(update={"azimuth_deg": one.azimuth_deg[::-1], "distance_m": one.distance_m[::-1]})
    swapped = [("approaches", "recedes"), ("leftward", "rightward"), ("crosses_leftward", "crosses_rightward")]
    kept = [(trait, trait) for trait in ("still", "closer_then_farther", "mostly_direction", *PLACES)]
    for trait, other in swapped + kept:
        assert holds(one, trait) == holds(backwards, other), trait


@settings(seeded, max_examples=12)
@given(tracks, tracks, st.sampled_from(get_args(Moment)))
def test_every_query_answers_with_evidence(one, other, moment):
    heard = scene(one, other)
    queries = [Rank(quantity=quantity, sense="more", moment=moment) for quantity in get_args(Quantity)]
    queries += [Relate(relation=relation, moment=moment) for relation in get_args(Relation)]
    queries += [kind(trait=trait, moment=moment) for trait in get_args(Trait) for kind in (When, Check)]
    for query in queries:
        finding = run(heard, query)
        assert finding.evidence and (finding.answer != CANNOT_TELL or finding.remark), query


@pytest.mark.parametrize(
    ("quantity", "expected"),
    [("turns", 2), ("crossings", 3), ("leftmost", 70), ("rightmost", -50), ("leftmost_time", 6), ("rightmost_time", 3)],
)
def test_what_is_counted_and_timed_on_a_zigzag(quantity, expected):
    zigzag = scene(track(azimuth=(40, -50, 70, -20), span=(0, 9)), duration_s=9)
    assert run(zigzag, Measure(quantity=quantity)).number == pytest.approx(expected, rel=0.06)


def test_a_steady_walk_has_no_fastest_moment():
    assert run(scene(track(azimuth=(-60, 60))), Measure(quantity="fastest_time")).answer == "Cannot tell"
    assert run(scene(track(azimuth=(-60, -50, -40, 60))), Measure(quantity="fastest_time")).number > 3.3
