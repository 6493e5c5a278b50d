"""Trees, on exact tracks."""

import pytest

from soundscene.answers import CANNOT_TELL
from soundscene.errors import InputError
from soundscene.queries import Check, parse, run
from soundscene.queries.language import OPERATORS
from soundscene.queries.phrases import say
from tests.tracks import bouts, scene, track

PORCH = scene(
    track("footsteps", 40, (6, 1), (0, 8)),
    bouts("knock", (9, 10), (30, 31), azimuth=35),
    bouts("dog", (11, 15), (32, 34), (50, 51), azimuth=-70, distance=4),
    track("male speech", 40, 1, (14, 24)),
    track("laughter", -30, 3, (20, 22)),
    track("coughing", 42, 1, (25, 26)),
    duration_s=60,
)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('Any("footsteps", And(approaches, left))', "Yes"),
        ('Any("footsteps", Or(recedes, right))', "No"),
        ('And(Any("dog", heard), Not(Any("cat", heard)))', "Yes"),
        ('Or(Any("cat", heard), Any("cow", heard))', "No"),
        ("Every(anything, still)", "No"),
        ('Every(Except(anything, "footsteps"), still)', "Yes"),
        ('Only("footsteps", moves)', "Yes"),
        ('Only("man", left)', "No"),
        ('Both("man", "knock", left)', "Yes"),
        ('Every(Events("knock"), Relate(followed_by, "dog"))', "Yes"),
        ('Every(Events("dog"), Relate(preceded_by, "knock"))', "No"),
        ('Compare(Count(During(Events("dog"), After(Nth(Events("knock"), 2)))), "=", 2)', "Yes"),
        ('Any("dog", During(heard, While("man")))', "Yes"),
        ('Any("dog", During(heard, Before("knock")))', "No"),
        ('Any("dog", During(heard, Between(16, 30)))', "No"),
        ('Any("dog", Than(distance, ">", "man"))', "Yes"),
        ('Any("dog", Is(duration, ">", 8))', "No"),
        ('Count(Events("dog"))', "3"),
        ('Count(Events("cat"))', "0"),
        ("AtOnce(anything)", "2"),
        ('Gap("man", And("laughter", "dog"), overlap)', "about 3.0 s"),
        ('Only(By("talk", "man"), heard)', "Yes"),
        ('Measure("dog", duration)', "about 7.0 s"),
        ('Measure("dog", longest_event)', "about 4.0 s"),
        ('Measure("dog", longest_pause)', "about 17.0 s"),
        ('Measure(Nth(Events("dog"), -1), onset)', "about 50.0 s"),
        ('Top(anything, duration, ">")', "the man"),
        ("Where(anything, During(heard, At(21)))", "the man and the laughter"),
        ('Next("knock")', "the dog"),
        ('When("dog", heard)', "from 11.0 s to 15.0 s, from 32.0 s to 34.0 s and from 50.0 s to 51.0 s"),
        ('Describe("dog", place)', "on the right"),
    ],
)
def test_operators_compose(query, expected):
    assert run(PORCH, query).answer == expected
    assert str(parse(str(parse(query)))) == str(parse(query))


@pytest.mark.parametrize(
    ("verb", "expected"), [("talk", "Yes"), ("cough", "Yes"), ("laugh", "No"), ("bark", "No"), ("juggle", CANNOT_TELL)]
)
def test_a_sound_is_someones_only_if_it_comes_from_their_place(verb, expected):
    assert run(PORCH, f'Any(By("{verb}", "man"), heard)').answer == expected


def test_an_absent_sound_did_nothing_and_is_nowhere():
    assert [run(PORCH, f'Any("cow", {test})').answer for test in ("approaches", "still", "left")] == ["No"] * 3
    assert run(PORCH, 'Any("cow", approaches)').explanation == "No cow was heard."
    assert run(PORCH, 'Describe("cow", place)').answer == CANNOT_TELL


def test_only_the_tracks_that_bear_on_a_query_are_cited():
    finding = run(PORCH, 'Any("dog", During(heard, After("man")))')
    assert {item.label for item in finding.evidence} == {"dog", "male speech"}
    assert finding.explanation.endswith("Checked whether the dog was heard after the man.")


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ('Any(By("barked", "dog"), heard)', "the dog was heard"),
        ('Any(By("coughed", "man"), heard)', "the coughing from the man was heard"),
        ('Any("dog", Is(azimuth, "<", Minus(0, 40)))', "the dog was right of 40° right"),
        ('Any("dog", Is(distance, "<", 2))', "the dog was less than 2 m away"),
        ('Any("footsteps", Is(duration, ">", 3))', "the footsteps were heard for more than 3 s"),
        ('Any(By("whirred", "blender"), heard)', "the blender was heard"),
        ('Measure("dog", duration)', "how long the dog was heard"),
        (
            'Compare(Count(Where(Events("dog"), During(heard, After("man")))), "=", 2)',
            "the dog was heard exactly twice after the man",
        ),
        ('Top(anything, offset, ">")', "the sound that ended last"),
        ('Nth(Events("knock"), -1)', "the last occurrence of the knock"),
    ],
)
def test_a_query_is_said_plainly(query, words):
    assert say(parse(query)) == words


def test_one_absence_is_told_once():
    assert run(PORCH, 'Any(By("cried", "baby"), heard)').remark == "No baby was heard."


def test_a_sound_that_was_not_listened_for_cites_no_other():
    assert run(PORCH, 'Any("tractor", left)').evidence == []


def test_the_maker_of_a_brief_sound_moves_though_the_sound_does_not():
    heard = scene(track("male speech", 30, (4, 1), (0, 4)), track("coughing", 30, 1, (4, 5)))
    answers = [run(heard, f'Any(By("{verb}", "man"), approaches)').answer for verb in ("coughed", "sneezed")]
    assert answers == ["Yes", "No"]


def test_a_record_is_shorthand_for_a_tree():
    assert run(PORCH, Check(sound="the guy", trait="left")) == run(PORCH, 'Any("the guy", left)')


@pytest.mark.parametrize(
    ("query", "problem"),
    [
        ('Any("dog", approaches', "brackets"),
        ('Any("dog")', r"Write Any\(sounds, test\)"),
        ('Any("dog", dances)', "dances stands where"),
        ('Count(Any("dog", heard))', "kind sounds"),
        ('open("notes.txt")', "stands where"),
        ("Not(" * 40 + 'Any("dog", heard)' + ")" * 40, "nested"),
    ],
)
def test_a_faulty_query_is_refused_with_the_reason(query, problem):
    with pytest.raises(InputError, match=problem):
        parse(query)


def test_every_operator_can_be_said():
    assert [one.name for one in OPERATORS if one.reads.count("{") < min(len(one.takes), 2)] == []


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('Any(By("yelped", "dog"), heard)', "Yes"),
        ('Any(By("growled", "dog"), heard)', CANNOT_TELL),
        ('Any(By("smashed", "window"), heard)', "No"),
        ('Any(By("sneezed", "lodger"), heard)', "No"),
        ('Any(By("coughed", "lodger"), heard)', CANNOT_TELL),
    ],
)
def test_a_verb_and_its_noun_name_one_sound(query, expected):
    assert run(PORCH, query).answer == expected


def test_who_spoke_first_is_compared_with_the_other_talkers():
    heard = scene(track("rain"), track(span=(1, 2)), track("female speech", span=(3, 4)))
    queries = (f'Any(By("spoke", "{who}"), Than(onset, "<", others))' for who in ("man", "woman"))
    assert [run(heard, query).answer for query in queries] == ["Yes", "No"]


def test_a_no_says_that_the_sound_was_somebody_elses():
    assert run(PORCH, 'Any(By("laughed", "man"), heard)').remark == "The laughter did not come from the man."


def test_a_plural_is_absent_in_the_plural():
    assert run(PORCH, 'Any("fireworks", heard)').explanation == "No fireworks were heard."


def test_one_sound_does_not_stand_for_both_of_its_kind():
    men = scene(track(azimuth=40), track(azimuth=(-60, -10)))
    assert [run(men, f'Both("man", "man", {test})').answer for test in ("still", "heard")] == ["No", "Yes"]
