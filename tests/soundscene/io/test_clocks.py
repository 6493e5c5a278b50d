import os
import struct
import time
from pathlib import Path

import av
import numpy as np
import pytest

from soundscene.io.clocks import TimeTags, clock_in_words, clock_of, with_clock
from soundscene.records import Scene
from tests.media import chunk, wav
from tests.tracks import scene, track

RATE = 16_000
QUIET = np.zeros((2, 10 * RATE))
ELEVEN_PM = 23 * 3600


@pytest.fixture(autouse=True)
def one_hour_east():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


def start(clock):
    return clock.start and clock.start.isoformat(" ")


def bext(date, clock_time, reference_s=0):
    fields = struct.pack("<320x10s8sQ", date.encode(), clock_time.encode(), round(reference_s * RATE))
    return chunk(b"bext", fields.ljust(602, b"\0"))


def movie(path, **tags):
    """Ten seconds long."""
    options = {"movflags": "use_metadata_tags"} if path.suffix == ".mov" else {}
    with av.open(path, "w", container_options=options) as container:
        container.metadata.update(tags)
        stream = container.add_stream("pcm_s16le", rate=8000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 80_000), "int16"), "s16", "mono")
        frame.rate, frame.pts = 8000, 0
        container.mux([*stream.encode(frame), *stream.encode()])
    return path


@pytest.mark.parametrize(
    "name",
    [
        "20260301_230509.WAV",
        "VID_20260301_230509.mp4",
        "SMU01234_0+1_20260301$230509.wav",
        "DJI_20260301230509_0001_D.MP4",
        "2026_0301_230509_014F.MP4",
        "260301-230509.WAV",
        "Voice 260301_230509.m4a",
        "2026-03-01 23-05-09.mkv",
        "porch_2026-03-01T23:05:09.flac",
        "vlc-record-2026-03-01-23h05m09s-cam.mp4",
        "WhatsApp Audio 2026-03-01 at 23.05.09.opus",
        "Screen Recording 2026-03-01 at 11.05.09\u202fPM.mov",
        "Aufnahme 01.03.2026, 23.05.09.m4a",
        "RecM01_20260301_230509_230609_6D28808.mp4",
        "cam_20260301_230509-0100.mp4",
        "2026-03-01/23.05.09.mp4",
    ],
)
def test_names_in_local_time(name):
    clock = clock_of(Path(name), TimeTags())
    assert (start(clock), clock_in_words(clock)) == ("2026-03-01 23:05:09", "clock from the file's name")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("PXL_20260301_230509250.mp4", "2026-03-02 00:05:09.250000+01:00"),
        ("GMT20260701-230509_Recording.m4a", "2026-07-02 01:05:09+02:00"),
        ("20260301T230509Z.wav", "2026-03-02 00:05:09+01:00"),
        ("20260301T230509-0500.wav", "2026-03-01 23:05:09-05:00"),
        ("1772406309.wav", "2026-03-02 00:05:09+01:00"),
        ("door_2026-03-01_2305.wav", "2026-03-01 23:05:00"),
        ("2026-03-01 at 12.05 AM.wav", "2026-03-01 00:05:00"),
    ],
)
def test_names_with_zones_or_without_seconds(name, expected):
    assert start(clock_of(Path(name), TimeTags())) == expected


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("ZOOM0001.WAV", ""),
        ("fold3_room21_mix013_deg045_start0120.wav", ""),
        ("20260231_230509.wav", "no time of day"),
        ("VID-20260301-WA0001.mp4", "no time of day"),
        ("260301_0012.wav", "take's number"),
        ("01-03-2026 23.05.09.wav", "day or the month first"),
        ("19700101_000512.WAV", "not set"),
        ("000103_101500.wav", "not set"),
    ],
)
def test_names_that_give_no_clock_say_why(name, reason):
    clock = clock_of(Path(name), TimeTags())
    assert clock.start is None
    assert reason in clock.note if reason else clock_in_words(clock) == "no clock"


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        (bext("2026-03-01", "23:00:00", ELEVEN_PM + 0.5), "2026-03-01 23:00:00.500000"),
        (bext("2026:03:01", "23-00-00"), "2026-03-01 23:00:00"),
        (bext("2026-03-01", "23:00:00", 3600), "2026-03-01 23:00:00"),
        (bext("2026-03-01", "", ELEVEN_PM), "2026-03-01 23:00:00"),
        (bext("2026-03-02", "00:00:05", 86_395), "2026-03-01 23:59:55"),
        (bext("2026-03-01", ""), None),
        (bext("0000-00-00", "00:00:00"), None),
        (bext("2000-01-01", "00:12:00", 720), None),
    ],
    ids=["exact", "colons", "timecode", "reference only", "written at the end", "date only", "zeros", "unset"],
)
@pytest.mark.parametrize("place", ["before", "after"])
def test_bwf(tmp_path, header, place, expected):
    clock = clock_of(wav(tmp_path / "a.wav", QUIET, **{place: header}))
    assert (start(clock), clock.source) == (expected, expected and "bwf")


def test_space_that_a_recorder_reserved_is_not_searched(tmp_path):
    path = wav(tmp_path / "a.wav", QUIET, bext("2026-03-01", "23:00:00"))
    os.truncate(path, 30_000_000)
    began_s = time.process_time()
    assert start(clock_of(path)) == "2026-03-01 23:00:00"
    assert time.process_time() - began_s < 3


def test_bwf_goes_before_the_name_unless_it_was_never_set(tmp_path):
    path = tmp_path / "20260305_120000.wav"
    clock = clock_of(wav(path, QUIET, bext("2026-03-01", "23:00:00")))
    assert (clock.source, clock.note) == ("bwf", "its name gives another time")
    assert clock_of(wav(path, QUIET, bext("1970-01-01", "00:00:00"))).source == "name"


@pytest.mark.parametrize(
    ("name", "tags", "expected"),
    [
        ("a.mov", {}, "2026-03-01 23:00:00+01:00"),
        ("a.mkv", {}, "2026-03-01 23:00:00+01:00"),
        ("a.mov", {"com.android.version": "16"}, "2026-03-01 22:59:50+01:00"),
        ("a.mov", {"com.apple.quicktime.creationdate": "2026-02-27T09:00:00-0600"}, "2026-02-27 09:00:00-06:00"),
        ("20260301_165950.mov", {}, "2026-03-01 16:59:50"),
        ("a.mkv", {"creation_time": "1970-01-01T00:00:09Z"}, None),
        ("a.mkv", {"creation_time": "2001-01-01T00:00:00Z"}, None),
    ],
)
def test_containers(tmp_path, name, tags, expected):
    assert start(clock_of(movie(tmp_path / name, **{"creation_time": "2026-03-01T22:00:00Z"} | tags))) == expected


def test_an_audiomoth_says_that_its_name_is_in_utc(tmp_path):
    comment = chunk(b"ICMT", b"Recorded at 22:00:00 01/03/2026 (UTC) by AudioMoth 24F3 at medium gain \xb0\0")
    clock = clock_of(wav(tmp_path / "20260301_220000.WAV", QUIET, chunk(b"LIST", b"INFO" + comment)))
    assert (start(clock), clock.note) == ("2026-03-01 23:00:00+01:00", "UTC is shown in this computer's zone (CET)")


def test_a_modification_time_or_a_broken_file_is_no_clock(tmp_path):
    os.utime(wav(tmp_path / "a.wav", QUIET), (1772406309, 1772406309))
    (tmp_path / "b.mp4").write_bytes(b"not a film")
    assert [clock_of(tmp_path / name).start for name in ("a.wav", "b.mp4", "missing.wav")] == [None] * 3


def test_a_scene_saves_its_clock_only_when_it_has_one():
    plain = scene(track())
    timed = with_clock(plain, clock_of(Path("20260301T230509-0500.wav"), TimeTags()))
    assert "clock" not in with_clock(plain, clock_of(Path("a.wav"), TimeTags())).model_dump()
    assert timed.model_dump()["clock"]["start"] == "2026-03-01T23:05:09-05:00"
    assert Scene.model_validate_json(timed.model_dump_json()) == timed
