import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sci_phi.language.questions import question_pairs
from sci_phi.language.strings import parse, to_string
from soundscene.descriptions import Background, Description, Room, Source
from soundscene.zones import CENTRES_DEG, zone_of

DOG = Source(
    label="dog", onset_s=3, offset_s=4.5, direction="upper back-left", distance_m=2.1, loudness_db=-23, c50_db=-2
)
CAT = Source(label="cat", onset_s=1, offset_s=3.5, direction="above", loudness_db=-30)
SCENE = Description(
    room=Room(rt60_s=0.5, volume_m3=200), background=Background(label="rain", loudness_db=-52), sources=[DOG, CAT]
)


def test_the_string_gives_room_background_and_then_sources():
    assert to_string(SCENE).split("\n") == [
        'room 200 m3, rt60 0.5 s; background "rain" -52 dB; 2 sources',
        '"dog" 3.0-4.5 s, upper back-left, 2.1 m, -23 dB, c50 -2',
        '"cat" 1.0-3.5 s, above, ? m, -30 dB, c50 ?',
    ]
    assert to_string(SCENE, "onset").split("\n")[1].startswith('"cat"')
    assert parse(to_string(SCENE, "onset")) == (SCENE, 0)


@given(st.text(), st.text(), st.sampled_from([None, *CENTRES_DEG]))
def test_any_label_or_transcript_survives(label, words, direction):
    fields = {"label": label, "transcript": words, "language": "en", "direction": direction}
    description = Description(sources=[DOG.model_copy(update=fields)])
    assert parse(to_string(description)) == (description, 0)


def test_lines_that_cannot_be_are_counted_and_repeats_dropped():
    good = to_string(SCENE)
    bad = ['"cow" 5.0-1.0 s, above, ? m, ? dB, c50 ?', '"cow" 1.0-2.0 s, yonder, ? m, ? dB, c50 ?', '"cow" 1.0-']
    assert parse("\n".join([good, good.split("\n")[1], *bad])) == (SCENE, 3)


def test_there_are_26_zones():
    assert len({zone_of(azimuth, elevation) for azimuth in range(-180, 181) for elevation in range(-90, 91)}) == 26
    assert [zone_of(135, 40), zone_of(-50, 0), zone_of(-50, None)] == [
        "upper back-left",
        "horizontal front-right",
        "front-right",
    ]


def test_questions_list_every_match_or_none():
    rng = np.random.default_rng(0)
    pairs = dict(pair for _ in range(300) for pair in question_pairs(SCENE, ["cow"], 5, rng))
    expected = {
        "What sounds from above?": "cat", "Where is the dog?": "upper back-left", "Where is the cow?": "none",
        "What sounds at 3.2 s?": "dog, cat", "What sounds at 0.5 s?": "none",
    }  # fmt: skip
    assert {question: pairs[question] for question in expected} == expected
