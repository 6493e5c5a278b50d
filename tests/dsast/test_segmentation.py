import numpy as np
import pytest

from dsast.segmentation import Segmenter

LABELS = ["male speech", "female speech", "coughing", "knock", "footsteps", "clapping", "music", "cello"]


def heard(frames, *sounds, active=()):
    """Each sound is a label, a start, a stop and a probability."""
    probabilities = np.full((frames, len(LABELS)), 1e-3)
    for label, start, stop, probability in sounds:
        probabilities[start:stop, LABELS.index(label)] = probability
    segments = Segmenter(LABELS).segments(probabilities, np.isin(np.arange(frames), active) * 1.0)
    return sorted((int(each.rows[0]), int(each.rows[-1]) + 1, LABELS[each.scores.sum(0).argmax()]) for each in segments)


def test_sounds_in_turn_from_one_place_keep_their_own_names():
    turns = [("footsteps", 2, 14, 0.9), ("knock", 14, 22, 0.9), ("male speech", 24, 40, 0.9)]
    assert heard(45, *turns) == [(2, 14, "footsteps"), (14, 22, "knock"), (24, 40, "male speech")]


def test_a_cough_and_music_under_a_voice_are_three_events():
    sounds = [("female speech", 0, 25, 0.95), ("music", 0, 25, 0.95), ("coughing", 10, 16, 0.9)]
    assert heard(25, *sounds) == [(0, 25, "female speech"), (0, 25, "music"), (10, 16, "coughing")]


def test_one_sound_with_an_unsure_name_is_one_event():
    assert heard(20, ("knock", 5, 15, 0.35), ("footsteps", 5, 15, 0.3), ("clapping", 5, 15, 0.3)) == [(5, 15, "knock")]


@pytest.mark.parametrize(("first", "second"), [("male speech", "female speech"), ("cello", "music")])
def test_wavering_within_a_family_does_not_cut_an_event(first, second):
    assert heard(20, (first, 0, 12, 0.9), (second, 12, 20, 0.9)) == [(0, 20, first)]


def test_a_flicker_is_no_event_and_a_dip_is_no_pause():
    assert heard(30, ("knock", 3, 4, 0.5), ("music", 10, 30, 0.9), ("music", 18, 19, 0.2)) == [(10, 30, "music")]


def test_a_brief_sound_that_dsast_is_sure_of_is_found_though_the_tagger_is_not():
    faint = ("footsteps", 5, 8, 0.1)
    assert (heard(15, faint), heard(15, faint, active=range(5, 8))) == ([], [(5, 8, "footsteps")])
