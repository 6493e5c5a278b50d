import io
import json
import os
import signal
import sys
import threading

import pytest

from soundscene.audio import read_audio
from soundscene.occurrences import Event
from tests.media import wav


@pytest.fixture
def speech(examples, tmp_path):
    return wav(tmp_path / "a.wav", read_audio(examples / "speak_up.flac").span(0, 10)[:1]).read_bytes()


def test_ctrl_c_prints_what_has_arrived_though_the_pipe_is_still_open(cli, speech, monkeypatch):
    content, released = io.BytesIO(speech), threading.Event()

    class Stalling(io.RawIOBase):
        def readable(self):
            return True

        def readinto(self, buffer):
            if not (count := content.readinto(buffer)):
                os.kill(os.getpid(), signal.SIGINT)
                released.wait()
            return count

    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(Stalling())))
    handler = signal.getsignal(signal.SIGINT)  # A job in the background starts with it ignored.
    run = cli("watch", "-", "--start", "2026-03-01T22:00")
    released.set()
    event = json.loads(run.out)
    assert (run.status, run.err, event["label"], event["clock"][:16]) == (130, "", "male speech", "2026-03-01T22:00")
    assert signal.getsignal(signal.SIGINT) is handler


def test_a_reader_that_has_had_enough_ends_it_quietly(cli, monkeypatch):
    event = Event(track=0, label="dog", confidence=1, onset_s=0, offset_s=1)
    monkeypatch.setattr("earwitness.watching.watch", lambda *_, **options: iter(lambda: event, None))
    out, into = os.pipe()
    os.close(out)
    with open(into, "w") as closed, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", closed)
        run = cli("watch", "a.wav")
    assert (run.status, run.err) == (0, "")


@pytest.mark.parametrize(("words", "message"), [([], "a.wav: no such file"), (["--start", "dusk"], "not a start")])
def test_a_mistake_gets_one_line(cli, tmp_path, words, message):
    run = cli("watch", tmp_path / "a.wav", *words)
    assert (run.status, run.out, len(run.err.splitlines())) == (1, "", 1)
    assert message in run.err
