"""What `write_report` gathers for a page."""

import json
import re

import numpy as np
import pytest

import earwitness
from agent.cli.commands.report import write_report
from earwitness.options import ListenOptions
from earwitness.recording import Recording
from soundscene.answers import Answer, Evidence
from soundscene.errors import ModelError
from soundscene.transcripts import Transcript, Turn
from tests.tracks import scene, track

TURN = Turn(track=0, label="male speech", onset_s=0, offset_s=1, azimuth_deg=0, text="hello", words=[])


@pytest.fixture
def recording(monkeypatch):
    """Its one source takes the label that is listened for, and no model is loaded."""

    def describe(audio, *, transcribe, transcript, **options):
        assert transcript or not transcribe, "Whisper would run again"
        return earwitness.Description(sources=[])

    monkeypatch.setattr(earwitness, "listen", lambda audio, *, labels, **options: scene(track(*labels)))
    monkeypatch.setattr(earwitness, "describe", describe)
    return Recording(earwitness.Audio(np.zeros((2, 8000), "f"), "stereo"), ListenOptions())


def contents(recording, folder, **options):
    write_report(recording, folder / "clip.wav", folder / "page.html", **options)
    return json.loads(re.search('application/json">(.*)</script>', (folder / "page.html").read_text("utf-8"))[1])


def test_the_answer_and_the_page_share_one_transcript(recording, monkeypatch, tmp_path):
    passes = []
    monkeypatch.setattr(
        "earwitness.recording.transcribe", lambda *_, **__: passes.append(1) or Transcript(turns=[TURN])
    )
    assert (contents(recording, tmp_path, transcribe=False)["turns"], passes) == ([], [])
    recording.describe()
    assert (contents(recording, tmp_path)["turns"], passes) == ([TURN.model_dump()], [1])


@pytest.mark.parametrize("words", [["report", "--out"], ["ask", "what did he say?", "--report"]])
def test_the_whisper_model_can_be_chosen(cli, recording, record, monkeypatch, tmp_path, words):
    asked = []
    monkeypatch.setattr(
        "earwitness.recording.transcribe", lambda *_, whisper, **__: asked.append(whisper) or Transcript(turns=[TURN])
    )
    run = cli(words[0], record("a.wav"), *words[1:], tmp_path / "page.html", "--whisper", "small")
    assert (run.status, asked) == (0, ["small"])


def test_without_whisper_the_page_and_the_answer_say_why(cli, record, recording, monkeypatch, tmp_path):
    def transcribe(*_, **__):
        raise ModelError("Transcripts need Whisper.")

    monkeypatch.setattr("earwitness.recording.transcribe", transcribe)
    assert contents(recording, tmp_path)["warnings"] == ["Transcripts need Whisper."]
    assert cli("ask", record("a.wav"), "what did he say?").out.startswith("Cannot tell. Transcripts need Whisper.")


def test_after_listening_again_the_page_shows_the_scene_of_the_answer(recording, tmp_path):
    recording.scene_with(["kettle"])
    cited = [Evidence(track_id=0, label="kettle", start_s=0, end_s=5)]
    asked = "is there a kettle?", Answer(answer="Yes", explanation="", evidence=cited, reasoner="builtin")
    assert [one["label"] for one in contents(recording, tmp_path, asked=asked, transcribe=False)["tracks"]] == [
        "kettle"
    ]
