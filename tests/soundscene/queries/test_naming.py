import pytest

from soundscene.queries import Check, run
from soundscene.queries.naming import adds_nothing, match
from soundscene.queries.verbs import DOES, IS_DONE
from soundscene.vocabulary import GROUPS, LABELS
from tests.tracks import scene, track


@pytest.mark.parametrize(
    ("name", "labels", "expected", "certain"),
    [
        ("The guy", ["male speech", "female speech"], ["male speech"], True),
        ("speakers", ["male speech", "dog", "child speech"], ["male speech", "child speech"], True),
        ("the traffic", ["engine", "dog"], ["engine"], True),
        ("phone", ["ringtone"], ["ringtone"], True),
        ("music", ["music", "cello"], ["music"], True),
        ("cello", ["musical instrument"], ["musical instrument"], False),
        ("piano", ["flute"], ["flute"], False),
        ("tractor", ["a red tractor idling"], ["a red tractor idling"], True),
        ("jangling keys", ["keys dropping", "dog"], ["keys dropping"], True),
        ("teeth cleaned", ["brushing teeth"], ["brushing teeth"], True),
        ("toddler chatting", ["child speech", "male speech"], ["child speech"], True),
        ("police helicopter", ["helicopter"], [], False),
        ("cello", ["flute"], [], False),
        ("man", ["female speech"], [], False),
    ],
)
def test_names_find_their_tracks(name, labels, expected, certain):
    found = match(scene(*map(track, labels)), name)
    assert ([one.label for one in found.tracks], found.certain) == (expected, certain)


def test_a_runner_up_label_counts_when_nothing_better_was_heard():
    doubtful = track("female speech", other_labels=["male speech"])
    assert not match(scene(doubtful), "man").certain
    assert [one.id for one in match(scene(doubtful), "man").tracks] == [0]
    assert [one.id for one in match(scene(doubtful, track("male speech")), "man").tracks] == [1]


@pytest.mark.parametrize(
    ("heard", "listened_for", "expected"),
    [
        ("dog", ["dog", "car"], False),
        ("dog", ["dog"], None),
        ("unknown sound", ["car"], None),
        ("engine", ["car"], None),
    ],
)
def test_a_sound_is_ruled_out_only_if_it_was_listened_for_and_nothing_could_be_it(heard, listened_for, expected):
    assert run(scene(track(heard), listened_for=listened_for), Check(sound="car", trait="heard")).holds is expected


@pytest.mark.parametrize(
    ("word", "name", "expected"),
    [("droning", "fridge", True), ("idled", "bus", True), ("person", "sneezed", True), ("growling", "dog", False),
     ("person", "dog", False), ("droning", "man", False)],
)  # fmt: skip
def test_a_sounds_own_verb_adds_nothing_to_its_name(word, name, expected):
    assert adds_nothing(word, name) == expected


def test_every_verb_belongs_to_a_known_sound():
    assert {*DOES, *IS_DONE} <= {*LABELS, *GROUPS}
