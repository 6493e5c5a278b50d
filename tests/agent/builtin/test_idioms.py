import pytest

from agent.builtin import answer
from agent.builtin.idioms import plain
from agent.builtin.words import split
from tests.tracks import scene, track


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("Ain't that darn goat scarpering?", "is not that goat moving away"),
        ("the fox legged it", "the fox moved away"),
        ("when the hail packed it in", "when the hail stopped"),
        ("she natters and he wittered on", "she talks and he talked"),
        ("is the kick deeper in the mix?", "is the kick drum farther away"),
        ("was there owt bar the tram, love", "was there anything except the tram"),
    ],
)
def test_an_idiom_is_said_plainly_in_its_own_tense(said, meant):
    assert " ".join(plain(split(said))) == meant


@pytest.mark.parametrize(
    "said",
    [
        "did the music kick in",
        "was it a party",
        "is the dog poor",
        "did he walk to the bar",
        "is it on the left",
        "is the fire up ahead",
        "man , dog , man",
        "right there in front",
    ],
)
def test_the_same_words_stay_where_they_mean_something_else(said):
    assert plain(said.split()) == said.split()


def test_a_typed_label_is_no_idiom():
    heard = scene(track("racket", azimuth=60), track("dog", azimuth=-60))
    assert answer(heard, "Where is the racket?").answer == "on the left"
