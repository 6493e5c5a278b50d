import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from soundscene.errors import InputError
from soundscene.io.dcase import DCASE_CLASSES, fits_labels, format_labels, read_labels, read_rows, write_labels
from soundscene.io.files import read_scene, write_scene
from soundscene.records import Scene, Track

HEADER = "frame,class,source,azimuth,distance,onscreen\n"
LABELS = HEADER + "0,1,0,30,250,0\n1,1,0,-20,200,1\n1,12,1,90,75,0\n"


@pytest.fixture
def read(tmp_path):
    def read_text(text):
        (tmp_path / "clip.csv").write_bytes(text.encode())
        return read_labels(tmp_path / "clip.csv")

    return read_text


def test_2025_labels(read):
    scene = read(LABELS)
    man, knock = scene.tracks
    assert (scene.layout, scene.duration_s, scene.listened_for) == ("stereo", 5, list(DCASE_CLASSES))
    assert (man.label, man.time_s, man.azimuth_deg, man.distance_m) == ("male speech", [0, 0.1], [30, -20], [2.5, 2])
    assert (knock.label, knock.elevation_deg) == ("knock", None)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + LABELS.replace("\n", "\r\n"),
        LABELS.replace(",", ";").replace("250", "250,0"),
        LABELS.replace(",", "\t"),
        LABELS.replace("\n", "\n\n,,,,,\n").upper(),
        LABELS.replace(",12,", ",Knock,"),
        LABELS.removeprefix(HEADER),
        "distance (cm),azimuth,source_id,class,[frame_idx]\n75,90,1,12,1\n200,340,0,1,1\n250,30,0,1,0",
    ],
)
def test_labels_as_people_save_them(read, text):
    assert read(text) == read(LABELS)


def test_the_fifth_column_of_starss_is_elevation(read):
    older, newer = read("3,8,0,-150,12\n"), read("3,8,0,-150,12,320\n")
    assert (newer.layout, newer.duration_s) == ("foa", 0.4)
    assert (newer.tracks[0].elevation_deg, newer.tracks[0].distance_m) == ([12], [3.2])
    assert (older.tracks[0].elevation_deg, older.tracks[0].distance_m) == ([12], None)


@pytest.mark.parametrize(
    ("text", "distance_m"),
    [
        ("3,8,0,-0.612372,-0.612372,0.5", None),
        ("3,8,0,-0.3061862,-0.3061862,0.25,2.125", [2.125]),
        ("3,8,0,-0.612372,-0.612372,0.5,215", [2.15]),
        ("3;8;0;-0,612372;-0,612372;0,5;2,15", [2.15]),
        ("3,8,-0.612372,-0.612372,0.5", None),
        ("Frame,Class,Z,Y,X\n3,8,5e-1,-0.612372,-0.612372", None),
        ("3,8,-135,30", None),
        ("3,8,-135,30,215", [2.15]),
        ("3,8,225,30,2.15", [2.15]),
        ("3,8,-0.612372,-0.612372,0.5,1.5", [1.5]),
        ("3,8,0,-135,30,0", None),
        ("3,8,0,-135,30,2.15", [2.15]),
        ("3,8,0,-135,30,215,1", [2.15]),
    ],
)
def test_every_ambisonic_form_gives_the_same_place(read, text, distance_m):
    scene = read(text)
    (track,) = scene.tracks
    assert (scene.layout, track.label, track.time_s, track.distance_m) == ("foa", "music", [0.3], distance_m)
    assert [*track.azimuth_deg, *track.elevation_deg] == pytest.approx([-135, 30], abs=0.001)


def test_a_vector_on_the_horizon_is_not_a_distance_and_a_flag(read):
    assert read("0,1,0,0,1,0\n1,1,0,-1,0,0").tracks[0].azimuth_deg == [90, 180]


@pytest.mark.parametrize("text", ["", "\ufeff\r\n", HEADER])
def test_an_empty_file_has_no_rows_to_score(tmp_path, text):
    (tmp_path / "clip.csv").write_text(text, "utf-8")
    assert read_rows(tmp_path / "clip.csv") == []


def test_all_round_labels_keep_the_back_and_the_height(read):
    scene = read("3,8,0,-150,12,320\n")
    assert read(format_labels(scene, all_round=True)) == scene
    assert format_labels(read(LABELS), all_round=True) == format_labels(read(LABELS))


def test_sources_that_share_an_id_stay_apart(read):
    scene = read(HEADER + "0,1,0,60,100,0\n1,1,0,-50,300,0\n1,1,0,58,100,0\n2,1,0,-48,300,0\n")
    assert [track.azimuth_deg for track in scene.tracks] == [[60, 58], [-50, -48]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LABELS + "2,13,0,0,100,0", "line 5: class"),
        (LABELS + "0.2,1,0,0,100,0", "line 5: frame"),
        (LABELS + "#REF!,1,0,0,100,0", "line 5: frame"),
        (LABELS + "2,1,0,nan,100,0", "line 5: azimuth"),
        (LABELS + "2,1,0,10", "line 5 has 4 columns"),
        (LABELS + "2,1,0,10,0,0", "line 5: distance is 0"),
        (LABELS + "2,1,0,10,1.234,0", "line 5.*ambiguous"),
        (HEADER + "0,1,0,30,2.5,0", "line 2.*metres"),
        (LABELS.replace("distance", "distance_m"), "line 1.*centimetres"),
        ("0,1,0,30,250\n", "line 1 has 5 columns; add a header"),
        ("0,1,0,30,250\n1,1,0,30,25\n2,1,0,30,25\n", "line 1: elevation"),
        ("0,1,0,30\n", "line 1 has 4 columns; add a header"),
        ("0,1,0,1,0,0\n1,1,0,0,1,0\n2,1,0,0,0,0", "line 3: x, y and z are all 0"),
        ("name,price\nnails,3\n", "line 1.*header"),
    ],
)
def test_doubtful_labels_name_the_file_line_and_cause(read, text, message):
    with pytest.raises(InputError, match=rf"clip\.csv: {message}"):
        read(text)


def test_writing_maps_labels_to_classes_and_folds_the_back():
    def track(number, label):
        return Track(id=number, label=label, confidence=1, time_s=[0.3], azimuth_deg=[150], distance_m=[1.234])

    scene = Scene(duration_s=1, layout="foa", tracks=[track(0, "cello"), track(1, "a kettle that sings")])
    assert format_labels(scene) == HEADER + "3,9,0,30,123,0\n"
    assert [fits_labels(track) for track in scene.tracks] == [True, False]


@st.composite
def label_scenes(draw):
    tracks = []
    for number in range(draw(st.integers(0, 3))):
        frames = [number, *sorted(draw(st.sets(st.integers(number + 1, 49), max_size=5)))]
        tracks.append(
            Track(
                id=number,
                label=draw(st.sampled_from(DCASE_CLASSES)),
                confidence=1,
                time_s=[frame / 10 for frame in frames],
                azimuth_deg=[draw(st.integers(-90, 90)) for _ in frames],
                distance_m=[draw(st.integers(20, 5000)) / 100 for _ in frames],
            )
        )
    return Scene(duration_s=5, layout="stereo", tracks=tracks, listened_for=list(DCASE_CLASSES))


@settings(derandomize=True, max_examples=40, deadline=None)
@given(label_scenes())
def test_round_trips(tmp_path_factory, scene):
    folder = tmp_path_factory.getbasetemp()
    write_labels(scene, folder / "round.csv")
    write_scene(scene, folder / "round.json")
    assert read_labels(folder / "round.csv") == scene == read_scene(folder / "round.json")


def test_a_source_without_distances_sits_beside_one_with_them(read):
    scene = read(LABELS + "2,3,2,10,0,0\n")
    assert [track.distance_m for track in scene.tracks] == [[2.5, 2.0], [0.75], None]
    assert read(format_labels(scene)) == scene
