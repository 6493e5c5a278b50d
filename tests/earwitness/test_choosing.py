import pytest

from earwitness.choosing import choose
from earwitness.tools import make_tools
from soundscene.errors import InputError
from soundscene.io.files import write_scene
from tests.tracks import scene, track

ROOM = scene(
    track("female speech", 60, 4), track("female speech", -30, 2), track("male speech", 0, 1), track("dog", -80, 6)
)


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("the one on the left", 0),
        ("the nearest woman", 1),
        ("nearest", 2),
        ("the woman who is farthest away", 0),
        ("the speaker in front", 2),
        ("the nearest one on the right", 1),
        ("the one slightly to the right", 1),
        ("the rightmost speaker", 1),
        ("the one furthest to the right", 3),
        ("azimuth 55", 0),
        ("-30", 1),
        ("the woman at -40°", 1),
        ("75 degrees to the right", 3),
        ("3", 3),
        ("the man", 2),
    ],
)
def test_a_place_chooses_a_source(source, wanted):
    assert choose(ROOM, source) == (ROOM.tracks[wanted], [])


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        ("the one on the right", r"Several.*1 \(female speech, 30° right, [^)]*\), 3 \(dog, 80° right, [^)]*\)\.$"),
        ("the dog on the left", "No source fits"),
        ("the cat on the left", "No source fits"),
        ("the one not on the left", "No source fits"),
        ("azimuth 30", "No source fits"),
        ("azimuth 170", "-90 to 90"),
        ("the one behind", "cannot tell front from back"),
    ],
)
def test_a_place_that_does_not_decide_is_no_guess(source, advice):
    with pytest.raises(InputError, match=advice):
        choose(ROOM, source)


def test_the_sphere_a_tie_mono_and_a_label_that_reads_like_a_place():
    around = scene(track("dog", 175), track("front door", 90), layout="foa")
    names = ("the one behind me", "azimuth -175", "the front door")
    assert [choose(around, name)[0].id for name in names] == [0, 0, 1]
    with pytest.raises(InputError, match="Several"):
        choose(around, "the nearest")
    for name in ("the one on the left", "azimuth 10"):
        with pytest.raises(InputError, match="no direction"):
            choose(scene(track("dog", None, None), layout="mono"), name)


def test_an_error_lists_what_there_is_to_choose_from():
    with pytest.raises(InputError, match=r"No source fits.* 3 \(dog, 80° right, 0.0 to 5.0 s\)\.$"):
        choose(ROOM, 7)
    with pytest.raises(InputError, match=r"Several.* 11 \(dog, 0.0 to 5.0 s\), and 3 more\.$"):
        choose(scene(*[track("dog", None, None)] * 15, layout="mono"), "dog")
    with pytest.raises(InputError, match="Nothing was heard"):
        choose(scene(), 0)


def test_the_tools_choose_by_place(tmp_path):
    write_scene(ROOM, tmp_path / "room.json")
    compare = next(tool for tool in make_tools(tmp_path) if tool.name == "compare_sources")
    compared = compare.invoke({"file": "room.json", "first": "the nearest woman", "second": "azimuth -80"})
    assert [source["id"] for source in compared["sources"]] == [1, 3]
