"""Questions that are easily taken for others. All wording is model-written."""

from functools import partial

import pytest

from agent.builtin import answer
from agent.builtin.answering import decide
from agent.builtin.intent import as_meant
from agent.builtin.parser import Reading, parse
from agent.builtin.readings import agreed, despite_words
from agent.builtin.symbols import equates_strangers, is_senseless
from soundscene import queries
from soundscene.answers import CANNOT_TELL
from tests.tracks import bouts, scene, track

HOME = scene(
    track(azimuth=40),
    track("female speech", -50, (3, 1)),
    track("dog", 30, 2.2),
    track("coughing", 42, span=(1, 2)),
    track("knock", -5, 4, span=(3, 4)),
    track("laughter", -50, 1.2, span=(4, 5)),
)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("who coughed?", "the man"),
        ("who was laughing?", "the woman"),
        ("who laughed, the man or the woman?", "the woman"),
        ("who sneezed?", "nobody"),
        ("who barked?", "the dog"),
        ("who is closer, the man or the knock?", "the man"),
        ("is the man with the dog?", "Yes"),
        ("is the woman with the dog?", "No"),
        ("did the woman ever move left or right?", "No"),
        ("did the woman come closer or change direction at all?", "Yes"),
        ("is anyone on the left or right?", "Yes"),
        ("is the woman on the left or right?", "on the right"),
        ("dog?", "Yes"),
    ],
)
def test_the_answer_is_of_the_kind_that_was_asked_for(question, expected):
    assert answer(HOME, question).answer == expected


@pytest.mark.parametrize(("spans", "expected"), [([(1, 2)], "Yes"), ([(1, 2), (8, 9)], "No"), ([(8, 9)], "No")])
@pytest.mark.parametrize(
    "question", ["did the dog only bark while the man was talking?", "does the dog bark only during the speech?"]
)
def test_only_while_means_every_time(question, spans, expected):
    assert answer(scene(track(), bouts("dog", *spans), duration_s=10), question).answer == expected


@pytest.mark.parametrize(
    "question",
    ["did he run?", "was he running?", "did the man sing?", "did someone fall?", "did the dog run after 2 s?"],
)
def test_being_heard_is_not_doing_what_other_sounds_do(question):
    assert answer(HOME, question).answer == CANNOT_TELL


def test_a_tap_that_is_heard_runs():
    assert answer(scene(track("water tap")), "was the tap running?").answer == "Yes"


def test_a_maker_is_chosen_among_talkers():
    assert answer(HOME, "who coughed?", ["The woman", "The man", "Nobody"]).answer == "The man"


def test_a_sound_far_from_every_talker_has_no_known_maker():
    result = answer(HOME, "who knocked?")
    assert result.text.startswith("Cannot tell. No talker was heard at the place of the knock.")


def test_the_choices_yes_and_no_make_either_alternative_do():
    question = "did the dog or the woman move?"
    assert [answer(HOME, question, choices).answer for choices in ((), ("Yes", "No"))] == ["the woman", "Yes"]


@pytest.mark.parametrize("subject", ["they", "the man and the dog"])
def test_starting_on_a_side_is_not_being_there(subject):
    parting = scene(track(azimuth=50), track("dog", azimuth=(30, -70, -70)))
    verbs = ("start", "end up")
    assert [answer(parting, f"did {subject} {verb} on the same side?").answer for verb in verbs] == ["Yes", "No"]


@pytest.mark.parametrize(("name", "is_senseless"), [("dog", True), ("speaker", False), ("person", False)])
def test_a_reading_may_not_equate_sounds_of_different_kinds(name, is_senseless):
    assert equates_strangers(queries.parse(f'Any("man", Among("{name}"))')) == is_senseless


def test_a_reading_without_a_direction_leaves_the_side_over():
    readings = parse("Do the footsteps on the left approach?")
    assert all(("left" in reading.left_over) == ("left" not in str(reading.tree)) for reading in readings)
    assert readings


@pytest.mark.parametrize(("rival", "expected"), [('Any("man", still)', "No"), ('Any("man", front)', CANNOT_TELL)])
def test_a_reading_that_only_lacks_a_word_is_no_rival(rival, expected):
    whole = Reading(queries.parse('Any(Where("man", left), still)'), 0.4, ())
    readings = [Reading(queries.parse(rival), 0.6, ("left",)), whole]
    heard = scene(track())
    assert agreed(heard, readings, (), partial(decide, heard))[0].finding.answer == expected


def test_again_after_something_is_once_after_it():
    tree = 'Compare(Count(Where(Events("dog"), During(heard, After(While("knock"))))), ">", 1)'
    heard = scene(bouts("dog", (0, 1), (4, 5)), track("knock", span=(2, 3)))
    for question, expected in [("did the dog bark again after the knock?", "Yes"), ("more than once after it?", "No")]:
        assert queries.run(heard, as_meant(queries.parse(tree), question, ())).answer == expected


def test_each_denial_needs_its_own_not():
    result = answer(scene(track("dog")), "no talking and no music in this one, correct?")
    assert result.answer in ("Yes", CANNOT_TELL)


def test_a_list_of_names_is_no_question():
    assert is_senseless(queries.parse('And("phone", "footsteps")'))
    assert not is_senseless(queries.parse('Where(And("phone", "footsteps"), moves)'))


@pytest.mark.parametrize(
    ("tree", "left_over", "said", "expected"),
    [
        ('Any("cat", approaches)', "pantry", "did the cat come up to the pantry", "No"),
        ('Any("dog", approaches)', "pantry", "did the dog come up to the pantry", None),
        ('Any("cat", heard)', "dozing", "was the cat dozing", None),
        ('Any("cat", heard)', "pantry", "was the cat not in the pantry", None),
        ('Any("otter", approaches)', "pantry", "did the otter come up to the pantry", None),
    ],
)
def test_a_strange_word_cannot_matter_only_where_the_sound_was_absent(tree, left_over, said, expected):
    verdict = despite_words([Reading(queries.parse(tree), 1, (left_over,))], said.split(), partial(decide, HOME))
    assert (verdict and verdict.finding.answer) == expected


def test_sounds_for_choices_make_a_question_ask_which():
    tree = queries.parse("Any(anything, left)")
    assert as_meant(tree, "name the sound on the left", ["a dog", "a man"]).name == "Where"
    assert as_meant(tree, "is there a sound on the left?", ["Yes", "No"]) == tree


@pytest.mark.parametrize(("deed", "expected"), [("slam", "No"), ("varnish", CANNOT_TELL), ("photograph", CANNOT_TELL)])
def test_only_a_things_own_verb_makes_its_sound(deed, expected):
    heard = scene(track(azimuth=40), track("door slam", -60))
    assert answer(heard, f"did the man {deed} the door?").answer == expected
