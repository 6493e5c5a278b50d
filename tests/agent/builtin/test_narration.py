import pytest

from agent import builtin
from agent.builtin.narration import topic_of
from soundscene.descriptions import Background, Description, Room, Source
from tests.tracks import scene, track

SCENE = scene(track("female speech", 60), track("female speech", -60), track("dog"))
SAID = Description(
    room=Room(rt60_s=0.9, volume_m3=200),
    background=Background(label="rain", loudness_db=-50),
    sources=[
        Source(label="female speech", onset_s=0, offset_s=5, track_id=1, transcript="Good night.", c50_db=4),
        Source(label="female speech", onset_s=0, offset_s=5, track_id=0, transcript="Hola, amigo.", language="es"),
        Source(label="dog", onset_s=0, offset_s=5, track_id=2),
    ],
)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("what did the woman on the left say?", '"Hola, amigo."'),
        ("Can you tell me what the woman on the right is saying?", '"Good night."'),
        (
            "what's being said?",
            'the woman on the right: "Good night."; the woman on the left: "Hola, amigo."',
        ),
        ("who said good night?", "the woman on the right"),
        ("Did the woman on the left say 'amigo'?", "Yes"),
        ("did the woman on the right say amigo?", "Cannot tell"),
        ("what did the man say?", "Cannot tell"),
        ("what did the dog say?", "Cannot tell"),
        ("which language is the woman on the left speaking?", "language code es"),
        ("How big is the room?", "very roughly 200 m³"),
        ("is the room small?", "Cannot tell"),
        ("what's the RT60?", "about 0.9 s"),
        ("is the room echoey?", "Yes"),
        ("is this room dry?", "No"),
        ("how loud is the background noise?", "rain, at -50 dB"),
        ("how clear is the woman on the right?", "a C50 of about 4 dB"),
    ],
)
def test_the_description_answers(question, expected):
    assert builtin.answer(SCENE, question, describe=lambda: SAID).answer == expected


def test_a_choice_must_match():
    for choices, expected in ((["Wind", "Rain"], "Rain"), (["Wind", "Traffic"], "Cannot tell")):
        assert builtin.answer(SCENE, "what is in the background?", choices, lambda: SAID).answer == expected


def test_tracks_alone_cannot_tell():
    answer = builtin.answer(SCENE, "how big is the room?")
    assert (answer.answer, "recording itself" in answer.explanation) == ("Cannot tell", True)


@pytest.mark.parametrize(
    "question",
    [
        "would you say he crosses the room?",
        "did the man say anything?",
        "is the dog in the background?",
        "what do you say",
    ],
)
def test_other_questions_stay_with_the_tracks(question):
    assert topic_of(question) is None
