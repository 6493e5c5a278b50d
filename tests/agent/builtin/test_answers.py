"""Questions in, answers out, through the shipped parser. All wording is model-written."""

import pytest

from agent.builtin import answer
from soundscene.answers import CANNOT_TELL
from tests.tracks import scene, track

ROOM = scene(
    track("male speech", azimuth=30, distance=(3.4, 1.2), span=(0.3, 4.8)),
    track("dog", azimuth=(-60, 60), distance=4, span=(1, 4)),
    track("ringtone", azimuth=-70, distance=1, span=(4.2, 5)),
)
STREET = scene(
    track("car", azimuth=(75, 0, -75), distance=(12, 3, 12)),
    track("female speech", azimuth=(-20, -70, -20), distance=(1.5, 3), span=(0.5, 3.5)),
)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("did the speaker move closer?", "Yes"),
        ("Is the guy walking away from us?", "No"),
        ("Didn't he come nearer?", "Yes"),
        ("Is it true that the man did not approach?", "No"),
        ("did the speker mvoe closr", "Yes"),
        ("dog going left?", "Yes"),
        ("Does the barking sweep from left to right?", "No"),
        ("Does the dog cross the centre line?", "Yes"),
        ("Does the dog keep a constant distance while changing direction?", "Yes"),
        ("Does the dog start on the right and finish on the left?", "Yes"),
        ("Does the dog go from the front to the right?", "No"),
        ("Did the phone stay where it was?", "Yes"),
        ("Does the phone never move?", "Yes"),
        ("Is the phone nearer than the dog?", "Yes"),
        ("Compared with the phone, is the dog closer?", "No"),
        ("Is the dog to the left of the man at the end?", "Yes"),
        ("Does the dog move faster than the man?", "Yes"),
        ("Does the man's direction change more than the dog's?", "No"),
        ("Does the man's distance change more than his direction?", "Yes"),
        ("Is the dog's movement mostly sideways?", "Yes"),
        ("Does the man approach while the phone stays still?", "Yes"),
        ("Does the man approach while the dog stays still?", "No"),
        ("Do the man and the dog both move?", "Yes"),
        ("Are all the sources moving?", "No"),
        ("Is the man the only one who comes closer?", "Yes"),
        ("Does anything move away?", "No"),
        ("Do at least two sounds move?", "Yes"),
        ("Does the man start before the dog?", "Yes"),
        ("Does the phone ring after the dog has stopped?", "Yes"),
        ("Do the dog and the phone overlap?", "No"),
        ("Is the man talking while the phone rings?", "Yes"),
        ("Do the man and the dog cross paths?", "Yes"),
        ("Is the dog barking at 4.5 seconds?", "No"),
        ("Was the dog on the right in the first two seconds?", "Yes"),
        ("Does the man get within 2 m of me?", "Yes"),
        ("Is the dog more than 5 metres away?", "No"),
        ("Is there a dog?", "Yes"),
        ("Did a car come?", "No"),
        ("Did anyone laugh?", "No"),
        ("Are there more than three sounds?", "No"),
        ("Is the sound on the right moving?", "No"),
        ("Does the first sound come closer?", "Yes"),
        ("Is the speaker a woman?", "No"),
        ("Is the dog more distant than both the man and the phone?", "Yes"),
        ("Is the dog the only sound on the right at 1.2 s?", "Yes"),
        ("Is the dog still barking when the phone starts?", "No"),
        ("Is the man no closer at the end than at the start?", "No"),
        ("Never mind how loud it is. Listen to the dog: does it drift leftwards?", "Yes"),
        ("Apart from the man, what moves?", "the dog"),
        ("Does the man move while the phone does not?", "Yes"),
        ("is the dog going left or right", "to the left"),
        ("what is on my left?", "the man"),
        ("Which sound is farthest away?", "the dog"),
        ("Which is closer, the dog or the man?", "the man"),
        ("Who is speaking?", "the man"),
        ("What is moving away?", "nothing"),
        ("What can you hear at 2 s?", "the man and the dog"),
        ("How many sounds are there?", "3"),
        ("How many of the sources move?", "2"),
        ("How far away is the dog?", "about 4.0 m"),
        ("How close does the man get?", "about 1.2 m"),
        ("When does the phone start ringing?", "about 4.2 s"),
        ("How long does the dog bark?", "about 3.0 s"),
        ("Where is the phone?", "on the right"),
        ("Where does the dog end up?", "on the left"),
        ("Which way is the dog going?", "to the left"),
        ("Did the man come closer or move away?", "closer"),
        ("Does the dog start before or after the man?", "after"),
        ("Did the dog's direction or distance change more?", "direction"),
        ("In what order do the sounds start?", "the man, then the dog, then the ringtone"),
        ("Rank the sounds from farthest to nearest", "the dog, then the man, then the ringtone"),
        ("How long do the man and the dog overlap?", "about 3.0 s"),
        ("How long is the pause between the dog and the phone?", "about 0.2 s"),
        ("How much later does the dog start than the man?", "about 0.7 s"),
        ("How long before the phone starts?", "about 4.2 s"),
        ("What's the angle between the man and the phone?", "about 100°"),
        ("Does the angle between the dog and the man shrink?", "Yes"),
        ("When is the dog heard relative to the phone?", "before"),
        ("What stays the same for the dog?", "distance"),
        ("Which is the second sound to start?", "the dog"),
        ("What comes right after the man?", "the dog"),
        ("Is the dog between the man and the phone?", "Yes"),
        ("Is the phone between the man and the dog?", "No"),
        ("Does the dog bark throughout the man's speech?", "No"),
        ("Is the dog contained within the man's speech?", "Yes"),
        ("Is there a moment where all three are heard?", "No"),
        ("Does the clip start with silence?", "Yes"),
        ("Does the clip end with silence?", "No"),
        ("Is the left side empty?", "No"),
        ("Is the man on the left and the phone on the right?", "Yes"),
        ("Is the man on the right and the phone on the left?", "No"),
        ("Does the man fail to get closer?", "No"),
        ("Does the phone change either its direction or its distance?", "No"),
        ("Do I need to look right to see the phone?", "Yes"),
        ("Is there a dog as well as a cat?", "No"),
        ("Is the man closer than the dog at the start?", "Yes"),
        ("is the dog closer then the phone", "No"),
    ],
)
def test_questions_about_a_room(question, expected):
    assert answer(ROOM, question).answer == expected


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Did the traffic pass by?", "Yes"),
        ("Does the car come closer and then move away?", "Yes"),
        ("Does the car move away and then come back?", "No"),
        ("Does the car ever get closer?", "Yes"),
        ("Does the car turn back?", "No"),
        ("Did the car end up closer?", "No"),
        ("Who's closer, the car or her?", "the woman"),
        ("Does the lady double back?", "Yes"),
        ("Does she move right and then left?", "Yes"),
        ("Does she move left and then right?", "No"),
        ("Is the car approaching between 0.5 and 2 seconds?", "Yes"),
        ("Is the car approaching in the second half?", "No"),
        ("When is the car closest?", "about 2.5 s"),
        ("Is the car moving fast?", "Yes"),
    ],
)
def test_questions_about_a_street(question, expected):
    assert answer(STREET, question).answer == expected


@pytest.mark.parametrize(
    ("question", "choices"),
    [
        ("How does the dog move?", ["*Right to left", "Left to right", "It stays still"]),
        ("What happens to the man's distance?", ["*It decreases", "It increases", "It stays about the same"]),
        ("What happens to the dog's distance?", ["It decreases", "It increases", "*It stays about the same"]),
        ("Where is the man?", ["Left", "*Front-left", "Front", "Right"]),
        ("Where does the dog start?", ["Left", "Centre", "*Right"]),
        ("Which way does the dog go?", ["*Left", "Right", "Neither"]),
        ("Which source approaches?", ["*The man", "The dog", "Both", "Neither"]),
        ("Which source moves?", ["The man", "The dog", "*Both", "Neither"]),
        ("Which source moves away?", ["The man", "The dog", "Both", "*Neither"]),
        ("Which sound sweeps the wider angle?", ["male speech", "*dog", "About the same"]),
        ("Which is closer?", ["*The man", "The dog"]),
        ("What changes more for the man?", ["Direction", "*Distance", "Both equally", "Neither"]),
        ("What changes more for the phone?", ["Direction", "Distance", "Both equally", "*Neither"]),
        ("How many sources move?", ["None", "One", "*Two", "Three or more"]),
        ("How far away is the man at the end?", ["*About 1 m", "About 2 m", "About 3.5 m"]),
        ("When is the man closest?", ["At the start", "In the middle", "*At the end"]),
        ("When does the dog cross the centre?", ["0-1 s", "*2-3 s", "After 3 s"]),
        ("In what order do the sounds start?", ["Dog, man, phone", "*Man, dog, phone", "Phone, dog, man"]),
        ("Did the man come closer?", ["*Yes", "No"]),
        ("In which half of the clip is the phone heard?", ["The first half", "*The second half", "Both halves"]),
        ("What is true of the man and the dog?", ["*Both move", "Neither moves"]),
        ("Which two overlap?", ["*The man and the dog", "The dog and the phone"]),
        ("Did the dog come closer?", ["Yes, it approached", "No, it moved away", "*No, it kept its distance"]),
        ("Where is the cat?", ["Left", "Right", "*It cannot be determined"]),
        ("How does the phone move?", ["It approaches", "It recedes", "*None of the above"]),
        ("What changes least for the man?", ["*Direction", "Distance"]),
        ("What stays the same for the dog?", ["its direction", "*its distance", "both", "neither"]),
        ("Where is the phone not?", ["*Left", "Right"]),
        ("Which of these is not heard?", ["a dog", "*a cat", "a phone"]),
        ("Which is closer?", ["*him", "the dog"]),
        ("Where are they?", ["*Man left, phone right", "Man right, phone left"]),
        ("Sort them by distance, nearest first", ["dog, man, phone", "*phone, man, dog"]),
        ("Does the dog bark before, during or after the man?", ["before", "*during", "after"]),
        ("What happens to the angle between the dog and the man?", ["It grows", "*It shrinks", "It stays the same"]),
        ("Is the man closer at the start or at the end?", ["At the start", "*At the end"]),
        ("Which statement is false?", ["The man approaches", "The dog moves left", "*The phone moves"]),
        (
            "Which statement is true?",
            [
                "The man moves away while the dog moves left",
                "*The man comes closer while the dog moves left",
                "The man comes closer and the dog stays still",
                "Both stay still",
            ],
        ),
    ],
)
def test_multiple_choice_in_either_order(question, choices):
    (expected,) = [choice[1:] for choice in choices if choice[0] == "*"]
    texts = [choice.lstrip("*") for choice in choices]
    assert answer(ROOM, question, texts).answer == answer(ROOM, question, texts[::-1]).answer == expected


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("What colour is the dog?", "but not that"),
        ("Is the man upset?", "but not that"),
        ("What is he talking about?", "name the recording itself"),
        ("Is the dog behind me?", "front from back"),
        ("Is the man in front or behind?", "front from back"),
        ("Is the phone above me?", "height"),
        ("Did the cat come closer?", 'like "cat"'),
        ("Where is the tractor?", 'like "tractor"'),
        ("Is there a tractor?", "listened for"),
        ("Is the dog closer than the cat?", 'like "cat"'),
        ("Where is the dog at 9 seconds?", "lasts only"),
        ("Where is the phone at 1 s?", "no sound at that time"),
        ("???", "no words"),
        ("Ist der Sprecher näher gekommen oder weggegangen?", "not understood"),
        ("他走近了吗", "not understood"),
        ("est-ce que la femme s'approche?", "not understood"),
        ("Which two are farthest apart?", "not understood"),
        ("is de man links", "not understood"),
        ("Where is the phone not?", "not understood"),
        ("How long do the dog and the cat overlap?", 'like "cat"'),
    ],
)
def test_what_cannot_be_told_says_why(question, reason):
    result = answer(ROOM, question)
    assert result.answer == CANNOT_TELL
    assert reason in result.explanation
