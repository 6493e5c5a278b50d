import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from soundscene.errors import InputError
from soundscene.io.files import read_scene, write_scene
from soundscene.records import Scene, Track


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"duration_s": 1, "layout": "stereo"', "Invalid JSON"),
        (b'{"boxes": []}', "duration_s"),
        (b'{"format_version": 2, "duration_s": 1, "layout": "mono", "tracks": []}', "format_version"),
        (b"\x00\xff\x81", "UTF-8"),
    ],
)
def test_other_json_is_not_taken_for_a_scene(tmp_path, content, message):
    (tmp_path / "a.json").write_bytes(content)
    with pytest.raises(InputError, match=rf"a\.json: .*{message}"):
        read_scene(tmp_path / "a.json")


@st.composite
def tracks(draw):
    time_s = sorted(draw(st.sets(st.floats(0, 43_200), min_size=1, max_size=4)))

    def series(low, high):
        return draw(st.none() | st.lists(st.floats(low, high), min_size=len(time_s), max_size=len(time_s)))

    return Track(
        id=draw(st.integers(0, 999)),
        label=draw(st.text()),
        confidence=draw(st.floats(0, 1)),
        time_s=time_s,
        azimuth_deg=series(-180, 180),
        elevation_deg=series(-90, 90),
        distance_m=series(0.01, 1000),
        level_db=series(-200, 20),
        distance_noise=draw(st.floats(0, 3)),
        other_labels=draw(st.lists(st.text(), max_size=2)),
    )


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.builds(
        Scene,
        duration_s=st.floats(0, 43_200),
        tracks=st.lists(tracks(), max_size=3),
        warnings=st.lists(st.text(), max_size=2),
    )
)
def test_any_scene_comes_back_as_it_was_saved(tmp_path_factory, scene):
    path = tmp_path_factory.getbasetemp() / "any.json"
    write_scene(scene, path)
    assert read_scene(path) == scene
