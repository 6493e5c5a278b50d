import pytest

from agent import builtin
from agent.llm.checking import checked
from agent.llm.coverage import invented, omitted
from soundscene.answers import CANNOT_TELL
from soundscene.queries import parse
from tests.tracks import scene, track

YARD = scene(track("dog", -30), track("knock", span=(1, 2)))


@pytest.mark.parametrize(
    ("question", "query", "missing"),
    [
        ("is the dog at -30 degrees?", 'Any("dog", Is(azimuth, "=", -30))', []),
        ("is track 1 moving?", "Any([1], moves)", []),
        ("which animal is there?", "Where(anything, heard)", []),
        ("did somebody use the drill?", 'Any("drill", heard)', []),
        ("did somebody move?", "Any(anything, moves)", ["somebody"]),
        ("what came after the knock?", "Where(anything, heard)", ["knock"]),
        ("was the dog there at 3 s?", 'Any("dog", heard)', ["3"]),
        ("was the nearest sound the dog?", 'Any("dog", heard)', ["nearest"]),
        ("could the dog be heard at all?", 'Any("dog", heard)', []),
    ],
)
def test_what_a_query_leaves_out(question, query, missing):
    assert omitted(YARD, question, parse(query)) == missing


@pytest.mark.parametrize(
    ("question", "name", "is_invented"),
    [
        ("was there a racket?", "cow", True),
        ("was there a racket?", "knock", False),
        ("was there any mooing?", "cow", False),
        ("was there a didgeridoo?", "didgeridoo", False),
        ("有牛吗", "cow", False),
    ],
)
def test_a_sound_must_come_from_the_question_or_the_scene(question, name, is_invented):
    assert invented(YARD, question, (), parse(f'Any("{name}", heard)')) == [name] * is_invented


def test_a_model_cannot_settle_what_the_tracks_leave_open():
    heard, question = scene(track(distance=(3, 1.5), distance_noise=0.3)), "他走近了吗"
    choices = ["It gets closer", "It moves away", "It stays the same"]
    parsed = builtin.attempt(heard, question, choices)
    assert checked(heard, question, choices, parsed, choices[0], parse('Describe("man", range)')).answer == CANNOT_TELL
