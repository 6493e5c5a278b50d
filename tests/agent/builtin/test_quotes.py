import pytest

from agent import builtin
from soundscene.transcripts import Transcript, Turn, Word
from tests.tracks import bouts, scene

SCENE = scene(
    bouts("female speech", (0, 2), (4, 6), azimuth=60),
    bouts("male speech", (7, 8), azimuth=-60),
    bouts("knock", (2.5, 3)),
    duration_s=9,
)


def turn(track, start_s, text):
    """A word a second. Those in capitals are doubtful."""
    words = [
        Word(text=word, onset_s=at_s, offset_s=at_s + 0.9, probability=0.5, doubtful=word.isupper())
        for at_s, word in enumerate(text.split(), start_s)
    ]
    times = {"onset_s": start_s, "offset_s": words[-1].offset_s}
    return Turn(track=track, label=SCENE.tracks[track].label, azimuth_deg=0, text=text, words=words, **times)


SAID = Transcript(turns=[turn(0, 0, "Nice day."), turn(0, 4, "Come IN."), turn(1, 7, "Hello.")])


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What did she say after the knock?", '"Come IN.(?)"'),
        ("what did she say before the knock?", '"Nice day."'),
        ("what did she say between 1 s and 5 s?", '"day. Come"'),
        ("what did she say?", '"Nice day. Come IN.(?)"'),
        ("what was said after the knock?", 'the woman: "Come IN.(?)"; the man: "Hello."'),
        ("what did he say before the knock?", "Cannot tell"),
        ("what did she say after the siren?", "Cannot tell"),
        ("what did she say after the angry knock?", "Cannot tell"),
    ],
)
def test_only_that_talkers_words_in_that_time(question, expected):
    assert builtin.attempt(SCENE, question, transcribe=lambda: SAID).answer.answer == expected
