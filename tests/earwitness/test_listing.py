import logging
from pathlib import Path

import numpy as np
import pytest

from earwitness.listing import events
from soundscene.audio import Audio
from soundscene.errors import InputError
from tests.folders import recordings, stand_in
from tests.tracks import scene, track

YARD = scene(track("dog"), track("male speech", confidence=0.4), track("female speech"), track("car"))


@pytest.fixture
def calls(monkeypatch):
    return stand_in(monkeypatch)


@pytest.fixture
def logged(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("earwitness"), "propagate", True)  # The command line turns it off.
    return caplog


@pytest.mark.parametrize(
    ("sound", "labels"),
    [
        ("The dogs", ["dog"]),
        ("a barking dog", ["dog"]),
        ("animal", ["dog"]),
        ("speech", ["male speech", "female speech"]),
        (["woman", "car"], ["female speech", "car"]),
        ("cat", []),
        ("noise", ["dog", "male speech", "female speech", "car"]),
    ],
)
def test_everyday_names_and_kinds(sound, labels):
    assert [event.label for event in events(YARD, sound)] == labels


def test_unsure_labels_can_be_left_out():
    assert [event.label for event in events(YARD, "speech", min_confidence=0.5)] == ["female speech"]


def test_doubts_are_told(logged):
    assert [event.label for event in events(YARD, ["truck", "a theremin"])] == ["car"]
    assert '"car" may or may not be "truck"' in logged.text
    assert '"a theremin" is not among the sounds that were listened for' in logged.text


def test_only_a_sound_that_is_not_built_in_is_listened_for(tmp_path, calls, logged):
    found = events(recordings(tmp_path, "a.wav"), ["knocking", "a theremin"])
    assert ([event.label for event in found], calls) == (["knock", "a theremin"], [["a theremin"]])
    assert "not a built-in sound" in logged.text
    audio = Audio.from_array(np.random.default_rng(0).normal(0, 0.1, 8000), 8000)
    (event,) = events(audio, "a theremin", start="2026-03-01 23:00")
    assert (event.file, str(event.clock), event.clock_source) == (None, "2026-03-01 23:00:50", "given")


def test_files_interleave_by_the_clock_and_those_without_come_last(tmp_path, calls):
    recordings(tmp_path, "a.wav", "back_20260301_230030.wav", "front_20260301_230000.wav")
    order = [(Path(event.file).name[0], event.onset_s) for event in events(tmp_path, "dog")]
    assert order == [("f", 1), ("b", 1), ("f", 40), ("b", 40), ("a", 1), ("a", 40)]


def test_a_clock_time_names_the_files_that_it_cannot_judge(tmp_path, calls, logged):
    (recordings(tmp_path, "a.wav", "20260301_225930.wav") / "b.wav").write_text("not audio")
    assert [str(event.clock) for event in events(tmp_path, "dog", after="11pm")] == ["2026-03-01 23:00:10"]
    assert "a.wav: Left out" in logged.text
    assert "b.wav: not audio" in logged.text
    with pytest.raises(InputError, match=r"a\.wav: no clock.*--start"):
        events(tmp_path / "a.wav", after="11pm")


@pytest.mark.parametrize("bad", [{"sound": " "}, {"after": "soon"}, {"start": "23:00"}, {"min_confidence": 80}])
def test_bad_options_are_refused_before_listening(tmp_path, calls, bad):
    with pytest.raises(InputError):
        events(recordings(tmp_path, "a.wav"), **bad)
    assert not calls
