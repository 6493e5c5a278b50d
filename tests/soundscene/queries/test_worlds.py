"""Probabilities, from the tracks' own uncertainty."""

import pytest

from soundscene.answers import CANNOT_TELL
from soundscene.queries import run
from tests.tracks import scene, track

NOISY = {"confidence": 0.95, "azimuth_noise_deg": 4, "distance_noise": 0.1}
MAN = track(**NOISY)


def chance(query, *tracks):
    return run(scene(*tracks), query).probability


def test_exact_tracks_give_certainty():
    assert [chance(f'Any("man", {test})', track(distance=(3, 1))) for test in ("approaches", "recedes")] == [1, 0]


def test_a_change_is_likelier_the_larger_it_is_and_the_less_the_noise():
    def closer(end_m, noise):
        return chance('Any("man", approaches)', track(distance=(3, end_m), distance_noise=noise))

    assert closer(2.9, 0.25) < closer(2, 0.25) < closer(1, 0.25) < 1
    assert closer(2, 0.6) < closer(2, 0.25) < closer(2, 0.05)


@pytest.mark.parametrize(("confidence", "expected"), [(0.95, "Yes"), (0.6, CANNOT_TELL), (0.3, CANNOT_TELL)])
def test_a_sound_is_there_as_likely_as_its_label_is_right(confidence, expected):
    finding = run(scene(track("dog", confidence=confidence)), 'Any("dog", heard)')
    assert finding.answer == expected
    assert finding.probability == pytest.approx(confidence, abs=0.1)


def test_one_track_is_not_two_sounds():
    either = track(confidence=0.5, other_labels=["female speech"])
    assert chance('Both("man", "woman", heard)', either) < 0.15 < chance('Any("woman", heard)', either)


def test_a_query_and_its_negation_add_up():
    walker, query = track(**NOISY, distance=(3, 2.4)), 'Any("man", approaches)'
    assert 0.1 < chance(query, walker) < 0.9
    assert chance(query, walker) + chance(f"Not({query})", walker) == pytest.approx(1)


def test_a_sound_without_a_track_may_have_been_missed():
    finding = run(scene(MAN), 'Any("cow", approaches)')
    assert (finding.answer, finding.explanation) == ("No", "No cow was heard.")
    assert 0 < finding.probability < 0.2
    assert 0 < chance('Any("cow", heard)', MAN) < 0.2


def test_asking_what_a_sound_did_makes_a_doubtful_track_likelier_to_be_it():
    sheep = track("sheep", distance=(4, 1), confidence=0.5, other_labels=["cow"])
    assert chance('Any("cow", heard)', sheep) < 0.4 < 0.8 < chance('Any("cow", approaches)', sheep)
    assert run(scene(sheep), 'Any("cow", approaches)').explanation.startswith('Taking "cow" to mean the sheep.')


def test_the_same_question_gets_the_same_probability():
    walker = track(**NOISY, azimuth=(0, 14))
    assert len({chance('Any("man", leftward)', walker) for _ in range(3)}) == 1


def test_only_a_clean_scene_shows_that_a_sound_taken_for_granted_did_nothing():
    walker = NOISY | {"distance": (3, 1), "other_labels": ["female speech"]}
    clean, murky = (track(**walker | {"confidence": confidence}) for confidence in (0.94, 0.6))
    finding = run(scene(clean), 'Any("cow", nears)')
    assert (finding.answer, finding.explanation) == ("No", "No cow was heard.")
    finding = run(scene(murky), 'Any("cow", recedes)')
    assert (finding.answer, finding.probability) == (CANNOT_TELL, pytest.approx(0.5, abs=0.1))
    assert "may have been missed" in finding.explanation


@pytest.mark.parametrize(("span", "expected"), [((0, 5), CANNOT_TELL), ((0, 1), "No")])
def test_a_sound_that_lasts_may_mask_another(span, expected):
    vacuum = track("vacuum cleaner", span=span, **NOISY | {"confidence": 0.98})
    assert run(scene(vacuum), 'Any("music", approaches)').answer == expected


def test_a_clear_voice_is_not_taken_for_its_runner_up():
    man = track(**NOISY, distance=(3, 1), other_labels=["female speech"])
    assert run(scene(man), 'Any("woman", nears)').answer == CANNOT_TELL


@pytest.mark.parametrize("trait", ["closer_then_farther", "both_change", "approaches", "leftward"])
def test_a_murky_track_that_shows_nothing_rules_out_no_movement(trait):
    blank = {"azimuth_noise_deg": 25, "distance_noise": 0.4}
    blank |= {"azimuth_change_probability": 0.35, "distance_change_probability": 0.35}
    assert run(scene(track(confidence=0.6, **blank)), f'Any("man", {trait})').answer == CANNOT_TELL


def test_a_murky_track_still_shows_a_plain_movement():
    walker = track(azimuth=(40, -40), confidence=0.6, azimuth_noise_deg=10, azimuth_change_probability=0.99)
    assert [run(scene(walker), f'Any("man", {way})').answer for way in ("rightward", "leftward")] == ["Yes", "No"]


def test_a_brief_track_says_less_against_a_movement_than_a_long_one():
    steady = {"confidence": 0.7, "azimuth_noise_deg": 15, "azimuth_change_probability": 0.02}
    brief, long = (chance('Any("man", direction_changes)', track(span=(0, end_s), **steady)) for end_s in (1, 5))
    assert long < 0.2 < brief


def test_a_distance_is_less_sure_than_its_change():
    walker = track(**NOISY, distance=(3, 1.2))
    assert chance('Any("man", During(Is(distance, "<", 1.5), end))', walker) < 0.8 < chance('Any("man", nears)', walker)


def test_doubt_about_the_type_of_a_voice_hides_no_movement():
    def answer(runner_up):
        lone = track(confidence=0.75, other_labels=[runner_up], distance_noise=0.4, distance_change_probability=0.1)
        return run(scene(lone), "Any(anything, approaches)").answer

    assert (answer("child speech"), answer("music")) == ("No", CANNOT_TELL)
