import json

import pytest
import soundfile

from earwitness.tools import make_tools
from soundscene.errors import InputError
from soundscene.io.files import write_scene
from soundscene.transcripts import Transcript, Turn, Word
from tests.folders import recordings
from tests.tracks import scene, track


def turn(track_id, count):
    words = [
        Word(text=f"word{at}", onset_s=at / 10, offset_s=at / 10 + 0.05, probability=1, doubtful=at == 1)
        for at in range(count)
    ]
    return Turn(track=track_id, label="speech", onset_s=0, offset_s=count / 10, azimuth_deg=0, text="", words=words)


def hearing(monkeypatch, heard):
    monkeypatch.setattr("earwitness.tools.analyses.listen", lambda path, **_: heard)


def test_a_transcript_is_made_once_and_read_by_talker_time_and_page(allowed, tools, monkeypatch):
    models = []

    def transcribe(audio, *, whisper, **_):
        models.append(whisper)
        return Transcript(turns=[turn(0, 3), turn(1, 1000)])

    hearing(monkeypatch, scene(track(azimuth=60), track(azimuth=-60), track("dog", 70), duration_s=100))
    monkeypatch.setattr("earwitness.tools.analyses.transcribe", transcribe)
    recordings(allowed, "a.wav")
    call = tools(whisper="tiny")
    (left,) = call("transcribe", file="a.wav", source="the one on the left")["turns"]
    assert (left["track"], left["text"]) == (0, "word0 word1(?) word2")
    assert call("transcribe", file="a.wav", start_s=5, end_s=5.1)["turns"][0]["text"] == "word50 word51"
    first = call("transcribe", file="a.wav", source=1)
    rest = call("transcribe", file="a.wav", source=1, skip=len(first["turns"]))
    assert ("more" in first, "more" in rest, len(json.dumps(first)) < 8000) == (True, False, True)
    assert sum(len(part["text"].split()) for part in first["turns"] + rest["turns"]) == 1000
    assert "No source fits" in call("transcribe", file="a.wav", source="dog")
    assert models == ["tiny"]


def test_extract_is_offered_only_with_a_folder(allowed):
    assert "extract" not in [tool.name for tool in make_tools(allowed)]
    with pytest.raises(InputError, match="no such folder to extract to"):
        make_tools(allowed, extract_to=allowed / "absent")


def test_extract_adds_one_new_file_and_replaces_none(allowed, tmp_path, tools, monkeypatch):
    heard = scene(track("../siren", None, None, (0, 1)), layout="mono", duration_s=1)
    hearing(monkeypatch, heard)
    write_scene(heard, recordings(allowed, "a.wav") / "a.json")
    (out := tmp_path / "out").mkdir()
    (out / "a-0-siren.wav").symlink_to(tmp_path / "elsewhere.wav")

    def extract(call):
        return call("extract", file="a.wav", source=0)["saved_as"]

    call = tools(extract_to=out)
    assert extract(call) == extract(call) == str(out / "a-0-siren-2.wav")
    assert (soundfile.info(extract(call)).samplerate, soundfile.info(extract(call)).frames) == (8000, 8000)
    assert extract(tools(extract_to=out)) == str(out / "a-0-siren-3.wav")
    (out / "a-0-siren-2.wav").unlink()
    assert soundfile.info(extract(call)).frames == 8000
    assert "name the recording itself" in call("extract", file="a.json", source=0)
    assert (len(list(out.iterdir())), (tmp_path / "elsewhere.wav").exists()) == (3, False)
