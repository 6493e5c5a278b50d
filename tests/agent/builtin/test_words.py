import pytest

from agent.builtin.words import joined, options_of, split, tokens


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
        ("under 1 km, or half a mile", "under 1000 m , or 804.672 m"),
        ("100 inches for 300 ms", "2.54 m for 0.3 s"),
        ("at 36 km/h or 18 kilometres an hour", "at 10 m per s or 5 m per s"),
        ("over 10 mph", "over 4.4704 m per s"),
        ("1,000 m or 2,5 m", "1000 m or 2.5 m"),
        ("two hundred times, or half a dozen", "200 times , or 6"),
        ("is it closer then the dog", "is it closer than the dog"),
        ("is it closer then farther", "is it closer then farther"),
    ],
)
def test_split(text, words):
    assert " ".join(split(text)) == words


def test_numbers_come_in_metres_and_seconds():
    assert split("50 cm at two minutes, 3 m") == ["0.5", "m", "at", "120", "s", ",", "3", "m"]


@pytest.mark.parametrize(
    ("question", "is_closed"),
    [
        ("Did the man who coughed move?", True),
        ("Is the angle at which it arrives steady?", True),
        ("Can you say from which side it comes?", False),
        ("Is it left or right?", False),
    ],
)
def test_a_relative_clause_does_not_open_a_question(question, is_closed):
    assert bool(options_of(question, ())) == is_closed


@pytest.mark.parametrize(
    ("question", "is_closed"),
    [
        ("Did it ever go left or right?", True),
        ("Did it move or not?", True),
        ("Is anyone moving or is it all still?", False),
        ("Does it go left, right, or not at all?", False),
        ("Any idea if it went left or right?", False),
    ],
)
def test_alternatives_take_a_yes_where_either_will_do(question, is_closed):
    assert bool(options_of(question, ())) == is_closed


def test_a_name_typed_as_two_words_is_joined():
    assert tokens("the air plane and the door bell") == ["the", "airplane", "and", "the", "door bell"]


def test_the_longest_name_wins():
    words = joined(split("is the car horn near the red tractor"), frozenset({"red tractor"}))
    assert words == ["is", "the", "car horn", "near", "the", "red tractor"]
