import pytest

from agent.builtin.words import joined, split, tokens


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Didn\u2019t the dog's bark move?", "did not the dog 's bark move"),
        ("Listen. Is it at -30°?", "listen . is it at -30 degrees"),
        ("L->R in 1.5-3s", "left to right in 1.5 to 3 s"),
        ("after two and a half seconds", "after 2.5 seconds"),
        ("a metre and a half", "1.5 metre"),
        ("at 1:05", "at 65 s"),
        ("at 1:02:50.5", "at 3770.5 s"),
        ("after 2 minutes and forty seconds", "after 160 s"),
        ("after an hour 5 min", "after 3900 s"),
        ("in the first minute", "in the first 60 s"),
        ("in the third minute", "between 120 s and 180 s"),
        ("the first half hour", "the first 1800 s"),
        ("for half a minute", "for 30 s"),
        ("a minute and a half", "90 s"),
        ("is it closer then the dog", "is it closer than the dog"),
        ("is it closer then farther", "is it closer then farther"),
    ],
)
def test_split(text, words):
    assert " ".join(split(text)) == words


def test_numbers_come_in_metres_and_seconds():
    assert split("50 cm at two minutes, 3 m") == ["0.5", "m", "at", "120", "s", ",", "3", "m"]


def test_a_name_typed_as_two_words_is_joined():
    assert tokens("the air plane and the door bell") == ["the", "airplane", "and", "the", "door bell"]


def test_the_longest_name_wins():
    words = joined(split("is the car horn near the red tractor"), frozenset({"red tractor"}))
    assert words == ["is", "the", "car horn", "near", "the", "red tractor"]
