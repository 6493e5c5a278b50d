"""Imperfect scenes and odd input: the answer says what it rests on, or why there is none."""

import subprocess
import sys
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.builtin import answer
from agent.builtin.answering import decide
from agent.builtin.parser import Reading
from agent.builtin.readings import agreed
from agent.builtin.training.examples import draw_example
from agent.builtin.training.texts import TextWriter
from soundscene.answers import CANNOT_TELL
from soundscene.errors import InputError
from soundscene.motion import TURNED_TOGETHER
from soundscene.queries import parse
from soundscene.vocabulary import LABELS
from tests.tracks import scene, track

CLOSER = "did the speaker move closer?"


def test_an_answer_cites_its_track():
    result = answer(scene(track(azimuth=30, distance=(3.4, 1.2), span=(0.3, 4.8)), track("dog")), CLOSER)
    assert result.text == (
        "Yes. The man came from about 3.4 m to about 1.2 m between 0.3 s and 4.8 s, staying slightly left."
    )
    assert [(item.track_id, item.distance_m) for item in result.evidence] == [(0, (3.4, 1.2))]


def test_with_two_speakers_the_answer_says_which():
    result = answer(scene(track(), track("female speech", distance=(3, 1))), CLOSER)
    assert result.text.startswith("Yes. That holds for the woman only.")
    assert len(result.evidence) == 2


def test_one_and_the_other_may_be_either_track():
    walkers = scene(track("footsteps", 40, (1, 4)), track("footsteps", -40, (4, 1)))
    assert answer(walkers, "Does one source approach while the other moves away?").answer == "Yes"
    assert answer(walkers, "Does one source approach while the other stays still?").answer == "No"
    assert answer(walkers, "Do the footsteps on the left approach?").answer == "No"


def test_a_source_that_came_and_left_did_come_closer():
    result = answer(scene(track(distance=(5, 1, 5))), CLOSER)
    assert result.text.startswith("Yes. The man came from") and "then moved away" in result.text
    assert answer(scene(track(distance=(1, 5, 1))), CLOSER).answer == "No"


def test_a_pronoun_that_cannot_be_the_subject_is_another_sound():
    heard = scene(track("telephone", span=(0, 2)), track("female speech", span=(3, 5)))
    assert answer(heard, "Is the phone audible when she begins?").answer == "No"
    assert answer(heard, "Is the phone audible when it begins?").answer == "Yes"


def test_a_guess_and_its_probability_come_even_with_cannot_tell():
    ways = ["It gets closer", "It moves away", "It stays the same"]
    sure, unsure = (
        answer(scene(track(distance=(3, 1.5), distance_noise=noise)), "How does the distance change?", ways)
        for noise in (0.05, 0.3)
    )
    assert (sure.answer, sure.best_guess, unsure.answer, unsure.best_guess) == (ways[0], ways[0], CANNOT_TELL, ways[0])
    assert 1 / 3 < unsure.probability < 0.8 < sure.probability
    assert answer(scene(track()), "Where is the man?").probability is None


def test_a_yes_with_a_false_reason_is_not_chosen():
    result = answer(scene(track(distance=(3, 1))), "Did the man move?", ["Yes, he moved away", "No"])
    assert result.answer == CANNOT_TELL


@pytest.mark.parametrize(("rival", "expected"), [("front", "Yes"), ("left", CANNOT_TELL)])
def test_a_doubtful_reading_needs_its_rival_to_agree(rival, expected):
    readings = [Reading(parse(f'Any("man", {test})'), share, ()) for test, share in (("still", 0.6), (rival, 0.4))]
    heard = scene(track())
    assert agreed(heard, readings, (), partial(decide, heard))[0].finding.answer == expected


def test_louder_is_not_closer():
    result = answer(scene(track(azimuth=None, distance=None, level=(-40, -25)), layout="mono"), CLOSER)
    assert result.answer == CANNOT_TELL
    assert "louder; cannot tell whether closer" in result.explanation


def test_a_poor_track_gives_no_choice():
    poor = scene(track(distance=(2, 1.8), distance_noise=0.4))
    result = answer(poor, "How does the distance change?", ["It gets closer", "It moves away", "It stays the same"])
    assert result.answer == CANNOT_TELL
    assert "noise" in result.explanation


def test_a_sibling_label_is_used_and_said():
    result = answer(
        scene(track("female speech", distance=(3, 1), confidence=0.85, other_labels=["male speech"])),
        "Did the man approach?",
    )
    assert result.text.startswith('Yes. Taking "man" to mean the woman.')


def test_an_unknown_sound_could_be_the_car():
    assert answer(scene(track("unknown sound")), "Did a car come?").answer == CANNOT_TELL


def test_a_typed_label_answers_to_its_words():
    heard = scene(track("espresso machine", azimuth=50), track("a squeaky trolley", azimuth=(-50, 20)))
    assert answer(heard, "Where is the espresso machine?").answer == "on the left"
    assert answer(heard, "Does the trolley move?").answer == "Yes"


def test_silence():
    assert answer(scene(), CLOSER).text == "No. No speaker was heard."
    assert answer(scene(), "Is anyone talking?").answer == "No"
    assert answer(scene(), "How many sounds are there?").answer == "0"


def test_warnings_reach_the_answer():
    turning = scene(track(azimuth=(0, 40)), track("dog", azimuth=(-60, -20)), warnings=["Clipped."])
    assert answer(turning, "Did the dog move?").warnings == ["Clipped.", TURNED_TOGETHER]


def test_an_empty_question_is_an_error():
    with pytest.raises(InputError, match="empty"):
        answer(scene(), " ")


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.text(min_size=1).filter(str.strip), st.lists(st.text(), max_size=3))
def test_any_text_gets_an_answer_that_was_on_offer(question, choices):
    result = answer(scene(track()), question, choices)
    assert result.explanation
    assert not choices or result.answer in (*choices, CANNOT_TELL)


@pytest.mark.parametrize(
    "heard",
    [
        scene(),
        scene(track(azimuth=None, distance=None), track("dog", None, None, (1, 1.1)), layout="mono"),
        scene(track(azimuth=(150, 260), distance=(4, 1, 3), elevation=20), track("music", span=(3, 5)), layout="foa"),
    ],
)
def test_every_kind_of_question_runs_on_every_kind_of_scene(heard):
    writer = TextWriter(seed=1, common_words=["speaker", "man", "music"])
    writer.grammar.macros["NOUN"] = "<N (speaker|man|music|dog) >"
    texts = [(example.topic, " ".join(example.tokens)) for example in (draw_example(writer) for _ in range(300))]
    choices = [words for topic, words in texts if topic != "question"]
    for at, question in enumerate(words for topic, words in texts if topic == "question"):
        offered = choices[at % 50 :][:3] if at % 2 else []
        result = answer(heard, question, offered)
        assert result.explanation, question
        assert not offered or result.answer in (*offered, CANNOT_TELL)


def test_answering_needs_only_numpy():
    script = (
        "import sys; from agent.builtin import answer; from soundscene.records import Scene;"
        "answer(Scene(duration_s=1, layout='mono', tracks=[]), 'Did it move?');"
        "print(*{'torch', 'scipy', 'langchain_core', 'transformers'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"


def test_every_label_can_be_asked_about_by_its_own_name():
    def side_of(label):
        heard = scene(track(label, azimuth=60), track("unknown sound", azimuth=-60))
        return answer(heard, f"Where is the {label}?").answer

    assert [label for label in LABELS if side_of(label) != "on the left"] == []
