import json
import os
import threading

import av
import numpy as np
import pytest

from earwitness.tools import analyses
from soundscene.audio import read_audio
from soundscene.io.files import write_scene
from tests.folders import recordings
from tests.tracks import bouts, scene

EVENING, NIGHT = "20260301_200000.wav", "20260301_230000.wav"


def test_recordings_are_listed_with_clocks_and_without_listening(allowed, tools, listened):
    recordings(allowed / "porch", NIGHT, "take.wav")
    night, take = tools()("list_recordings")["recordings"]
    assert (night["file"], night["clock"], night["duration_s"]) == (f"porch/{NIGHT}", "2026-03-01T23:00:00", 1)
    assert (take["clock"], take["clock_note"], listened) == (None, "no clock", [])
    assert "name" in night["clock_note"]


def test_each_listed_name_leads_back_to_its_own_file(allowed, tmp_path, tools, listened):
    recordings(allowed, "a.wav")
    call = tools(recordings(tmp_path / "second", "a.wav", "b.wav"))
    names = [entry["file"] for entry in call("list_recordings")["recordings"]]
    assert names == ["a.wav", str(tmp_path / "second" / "a.wav"), "b.wav"]
    assert [call("events", file=name)["events"][0]["file"] for name in names] == names


def test_a_folder_is_filtered_and_heard_once_with_nothing_on_disk(allowed, tools, listened, cache_folder):
    recordings(allowed, EVENING, NIGHT, "take.wav")
    call = tools()
    late = call("events", sound="dog", after="11pm", before="")
    assert [(event["file"], event["clock"][11:]) for event in late["events"]] == [
        (NIGHT, "23:00:01"),
        (NIGHT, "23:00:40"),
    ]
    assert "take.wav: Left out" in late["warnings"][0]
    assert [event["label"] for event in call("events", file=NIGHT, after=10, before="30")["events"]] == ["knock"]
    assert call("events", file="take.wav", start="2026-03-02 08:00")["events"][0]["clock"] == "2026-03-02T08:00:01"
    assert call("list_sources", file=NIGHT)["source_count"] == 2
    assert (len(listened), cache_folder.exists()) == (3, False)
    assert call("events", file=NIGHT, sound=["a theremin"])["events"][0]["onset_s"] == 50
    assert "is not a time" in call("events", after="teatime")
    assert "no clock" in call("events", file="take.wav", after="11pm")


def test_the_cache_serves_a_second_server(allowed, tools, listened):
    recordings(allowed, EVENING, NIGHT)
    assert tools(cache=True)("events") == tools(cache=True)("events")
    assert listened == [EVENING, NIGHT]


def test_pages_are_bounded_and_lose_nothing(allowed, tools):
    write_scene(
        scene(bouts("x" * 500, *[(at, at + 0.2) for at in range(0, 100, 2)]), duration_s=100), allowed / "a.json"
    )
    (allowed / "b.json").write_text("{}")
    call, onsets = tools(), []
    while "more" in (result := call("events", skip=len(onsets))):
        assert len(json.dumps(result)) < 8000
        onsets += [event["onset_s"] for event in result["events"]]
    assert onsets
    assert onsets + [event["onset_s"] for event in result["events"]] == list(range(0, 100, 2))
    assert (result["unreadable_count"], "b.json" in result["unreadable"][0]) == (1, True)
    assert "not a scene" in call("list_recordings")["recordings"][1]["problem"]


def test_listing_stays_inside_the_allowed_folders(allowed, tmp_path, tools, listened):
    outside = recordings(tmp_path / "outside", "secret.wav")
    recordings(allowed, "own.wav")
    (allowed / "notes.txt").write_text("private")
    (allowed / "only").mkdir()
    for name, target in {"link.wav": outside / "secret.wav", "door": outside, "text.wav": "notes.txt"}.items():
        (allowed / name).symlink_to(target)
    (allowed / "only" / "link.wav").symlink_to(outside / "secret.wav")
    os.mkfifo(allowed / "pipe.wav")
    call = tools()
    assert [entry["file"] for entry in call("list_recordings")["recordings"]] == ["own.wav"]
    assert (call("events")["unreadable_count"], listened) == (0, ["own.wav"])
    assert "no recording" in call("events", file="only")
    for name in ("door", "..", str(outside)):
        assert "outside the allowed" in call("events", file=name)
        assert "outside the allowed" in call("list_recordings", folder=name)


def test_an_unfinished_matroska_file_is_heard_as_far_as_it_is_written(allowed, tools, monkeypatch):
    def listen(path, **_):
        seconds = read_audio(path).duration_s
        return scene(bouts("dog", (seconds - 1, seconds)), duration_s=seconds)

    monkeypatch.setattr(analyses, "listen", listen)
    call, ends_s = tools(), []
    noise = np.random.default_rng(0).integers(-999, 999, (1, 2000), np.int16)
    with (allowed / "live.mka").open("wb", buffering=0) as file, av.open(file, "w", "matroska") as container:
        stream = container.add_stream("pcm_s16le", rate=8000, layout="mono")
        for quarters in (range(28), range(28, 48)):  # The writer holds back all but whole clusters of 5 s.
            for at in quarters:
                frame = av.AudioFrame.from_ndarray(noise, layout="mono")
                frame.sample_rate, frame.pts = 8000, at * 2000
                container.mux(stream.encode(frame))
            ends_s.append(call("events")["events"][-1]["offset_s"])
    assert ends_s == pytest.approx([5, 10], abs=0.3)


def test_a_file_that_keeps_growing_gets_an_answer_and_then_what_is_new(allowed, tools, monkeypatch):
    has_read, may_finish = threading.Event(), threading.Event()

    def listen(path, **_):
        seconds = round(read_audio(path).duration_s)
        has_read.set()
        may_finish.wait(30)
        return scene(bouts("dog", *[(at, at + 0.2) for at in range(0, seconds, 2)]), duration_s=seconds)

    def grow():
        with path.open("ab") as file:
            file.write(whole[44:] * 2)

    def result(**arguments):
        return next(reply for reply in iter(lambda: call("events", **arguments), None) if "status" not in reply)

    monkeypatch.setattr(analyses, "listen", listen)
    path = recordings(allowed, "live.wav") / "live.wav"
    whole = path.read_bytes()
    path.write_bytes(whole[:4] + b"\xff" * 4 + whole[8:40] + b"\xff" * 4 + whole[44:])  # As FFmpeg leaves it meanwhile.
    call = tools(wait_s=0.05)
    assert call("events")["status"] == "working"
    has_read.wait(30)
    grow()
    may_finish.set()
    first = result()
    assert (first["event_count"], first["warnings"][0]) == (1, analyses.CHANGED_MEANWHILE)
    assert result()["event_count"] == 2
    assert [event["onset_s"] for event in result(after=1)["events"]] == [2]
