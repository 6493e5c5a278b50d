import numpy as np
import pytest

from sci_phi.language.fields import END, MAX_SOURCES, Vocabulary, zones_of
from sci_phi.language.questions import Question
from soundscene.descriptions import Background, Description, Room, Source

VOCABULARY = Vocabulary(["cat", "dog", "rain"])
SCENE = Description(
    room=Room(rt60_s=0.5, volume_m3=200),
    background=Background(label="rain", loudness_db=-52),
    sources=[
        Source(label="dog", onset_s=0.3, offset_s=4.8, direction="above", distance_m=2.1, loudness_db=-23, c50_db=8),
        Source(label="cat", onset_s=4, offset_s=10, direction="lower left", distance_m=0.5, loudness_db=-31, c50_db=-2),
    ],
)


def write_at_random(grammar, rng):
    written = []
    while allowed := grammar(written):
        written.append(int(rng.choice([allowed[0], allowed[-1], rng.choice(allowed)])))
    return written


def test_a_description_survives_its_tokens():
    assert VOCABULARY.decode(VOCABULARY.encode(SCENE)) == SCENE


@pytest.mark.parametrize(("duration_s", "all_round", "zone_count"), [(10.05, True, 26), (1, False, 5)])
def test_whatever_the_grammar_allows_is_a_description_of_that_clip(duration_s, all_round, zone_count):
    zones, rng = zones_of(all_round, all_round), np.random.default_rng(0)
    assert len(zones) == zone_count
    for _ in range(100):
        written = write_at_random(VOCABULARY.description_grammar(duration_s, zones), rng)
        sources = VOCABULARY.decode(written).sources
        assert len(sources) == int(VOCABULARY.values[written[4]])
        assert all(one.onset_s < one.offset_s <= duration_s and one.direction in zones for one in sources)


@pytest.mark.parametrize(
    ("question", "matches"),
    [
        (Question("direction", "above"), ["dog"]),
        (Question("label", "cat"), ["lower left"]),
        (Question("label", "rain"), []),
        (Question("time", 4.5), ["dog", "cat"]),
    ],
)
def test_an_answer_lists_every_match_and_ends(question, matches):
    *answer, end = VOCABULARY.encode_answer(question, SCENE)
    assert ([VOCABULARY.values[token] for token in answer], end) == (matches, END)
    grammar = VOCABULARY.answer_grammar(question, zones_of(True, True))
    assert all(token in grammar(answer[:done]) for done, token in enumerate(answer))
    assert grammar([1] * MAX_SOURCES) == [END]


def test_a_number_lies_between_its_neighbours_and_near_numbers_look_alike():
    weights = VOCABULARY.spread("time", 1.225)
    assert {VOCABULARY.values[token]: weights[token] for token in np.flatnonzero(weights)} == {1.2: 0.75, 1.3: 0.25}
    here, near, far = (VOCABULARY.basis()[VOCABULARY.token("distance", metres)] for metres in (2, 2.1, 6))
    assert here @ near > 0.9 > 0.5 > here @ far
