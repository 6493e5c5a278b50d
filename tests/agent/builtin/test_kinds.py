"""Questions that need more than one typed query: margins, instants, repeated sounds. All wording is model-written."""

import pytest

from agent.builtin import answer
from tests.tracks import scene, track

HALL = scene(
    track("male speech", azimuth=60, distance=(5, 1), span=(0, 8)),
    track("female speech", azimuth=(-60, 60, -60), distance=6, span=(2, 10)),
    track("telephone", azimuth=-70, distance=3, span=(1, 2)),
    track("telephone", azimuth=70, distance=2, span=(8.5, 10)),
    track("dog", azimuth=-20, distance=3, span=(4, 6)),
    duration_s=10,
)


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("Is the woman twice as far as the dog?", "Is the woman four times as far as the dog?"),
        ("Is the woman more than 2 m farther than the dog?", "Is the woman more than 4 m farther than the dog?"),
        ("Does the man halve his distance?", "Does the man double his distance?"),
        ("Is the dog between 2 and 4 m away?", "Is the dog between 4 and 6 m away?"),
        ("Does the man talk for more than half of the clip?", "Does the dog bark for more than half of the clip?"),
        ("Is the dog within 90 degrees of the man?", "Is the dog within 30 degrees of the man?"),
        ("Does the woman turn around at about 6 s?", "Does the woman turn around in the first 4 seconds?"),
        ("Is the man at his closest at the end?", "Is the man at his closest at 3 s?"),
        ("Is the man ever heard on his own?", "Is the dog ever heard on its own?"),
        ("Is there a phone on both sides?", "Is there a dog on both sides?"),
        ("Does the phone ring again?", "Does the dog bark again?"),
        ("Is the phone on the left at the end?", "Is the phone on the left at the start?"),
        ("Is the second phone closer than the first?", "Is the first phone closer than the second?"),
        ("Did the man sound farther to the left than the dog?", "Did the dog sound farther to the left than the man?"),
        ("The woman is farther away than the dog, isn't she?", "The dog is farther away than the woman, isn't it?"),
        ("Is anything closer than the dog?", "Is anything farther away than the woman?"),
        ("Are more than two sounds ever heard at once?", "Are more than three sounds ever heard at once?"),
        ("Is the woman on the left at the turning point?", "Is the woman on the right at the turning point?"),
        ("Is the phone more than 50 degrees to the right?", "Is the dog more than 50 degrees to the right?"),
        ("When the man stops, is he within 2 m?", "When the man starts, is he within 2 m?"),
        ("Is the man on the left, rather than in front?", "Is the man in front, rather than on the left?"),
        ("Over the full ten seconds, does the man approach?", "Over the full ten seconds, does the dog approach?"),
        ("A dog can be heard. Is that sound on the right?", "A dog can be heard. Is that sound on the left?"),
        ("Has the man come closer?", "Has the man left?"),
        ("Does the dog stop before the man finishes talking?", "Does the man stop before the dog finishes barking?"),
    ],
)
def test_a_statement_and_its_false_twin(true, false):
    assert (answer(HALL, true).answer, answer(HALL, false).answer) == ("Yes", "No")


@pytest.mark.parametrize(
    ("question", "choices"),
    [
        ("How many times does the woman turn around?", ["Once", "Twice", "Never"]),
        ("How many times does the woman cross the centre?", ["Twice", "Once", "Never"]),
        ("How many times does the phone ring?", ["Twice", "Once", "Three times"]),
        ("When is the woman farthest to the left?", ["6 s", "2 s", "10 s"]),
        ("When does the man get within 2 m?", ["6 s", "3 s", "8 s"]),
        ("How much farther is the woman than the dog?", ["About three metres", "About a metre", "About six metres"]),
        ("How much of the clip does the dog take up?", ["About a fifth", "About half", "All of it"]),
        ("Which sound starts third?", ["The woman", "The dog", "The man"]),
        ("Describe her path.", ["Right, then left, then right again", "Left, then right, then left again"]),
    ],
)
def test_the_right_choice_is_picked(question, choices):
    assert answer(HALL, question, sorted(choices)).answer == choices[0]


def test_silence_is_said_of_every_sound():
    heard = scene(track("dog", span=(1, 2)), track("bell", span=(3, 5)))
    assert [answer(heard, f"Is it silent in the first {span}?").answer for span in ("second", "half")] == ["Yes", "No"]


@pytest.mark.parametrize(
    "question",
    [
        "By the end, was the speaker closer, farther, or about the same distance as at the start?",
        "Did he end up nearer, further or the same as at the beginning?",
    ],
)
def test_each_of_three_listed_alternatives_can_be_the_answer(question):
    walks = {"Closer": (3, 1), "Farther": (1, 3), "About the same": 2}
    assert [answer(scene(track(distance=walk)), question, list(walks)).answer for walk in walks.values()] == list(walks)
