import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from agent.cli import main
from soundscene.dcase import write_labels
from soundscene.records import Scene, Track


@pytest.fixture
def walk_up():
    """A man comes from 3.4 m to 1.2 m, slightly left."""
    track = Track(
        id=0,
        label="male speech",
        confidence=0.9,
        time_s=[frame / 10 for frame in range(50)],
        azimuth_deg=[30] * 50,
        distance_m=np.linspace(3.4, 1.2, 50).tolist(),
    )
    return Scene(duration_s=5, layout="stereo", tracks=[track], listened_for=["male speech", "dog"])


@pytest.fixture
def walk_up_csv(walk_up, tmp_path):
    write_labels(walk_up, tmp_path / "clips" / "walk_up.csv")
    return tmp_path / "clips" / "walk_up.csv"


@pytest.fixture
def heard(monkeypatch, walk_up):
    """Stands in for the trained models: records what it is asked to listen to, and hears `walk_up` in it."""
    calls = []

    def listen(audio, *, labels, model, device):
        calls.append((audio, labels))
        return walk_up.model_copy(update={"duration_s": audio.duration_s, "warnings": list(audio.warnings)})

    monkeypatch.setattr("earwitness.listen", listen, raising=False)
    return calls


@pytest.fixture
def record(tmp_path):
    """Writes a stereo recording of noise."""
    import soundfile

    def write(name, seconds=5):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, np.random.default_rng(0).normal(0, 0.1, (8000 * seconds, 2)), 8000)
        return path

    return write


@dataclass
class Run:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    def run(*words):
        with pytest.raises(SystemExit) as stop:
            main([str(word) for word in words])
        return Run(stop.value.code, *capsys.readouterr())

    return run


class ScriptedOllama(ThreadingHTTPServer):
    """Speaks Ollama's protocol. Each chat takes the next reply: JSON to say, raw fields, "hang" or "die"."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.details = {"capabilities": ["completion"], "model_info": {"llama.context_length": 131072}}
        self.replies, self.chats, self.paths = [], [], []
        self.closing = threading.Event()

    def says(self, *contents, **fields):
        """Queue replies, as text or as objects to be written as JSON."""
        thinking = fields.pop("thinking", None)
        for content in contents:
            text = content if isinstance(content, str) else json.dumps(content)
            self.replies.append({"message": {"role": "assistant", "content": text, "thinking": thinking}, **fields})

    def answers(self, *answers, **fields):
        self.says(*({"explanation": "It is 99 m away.", "answer": answer} for answer in answers), **fields)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.paths.append(self.path)
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/api/show":
            known = request["model"] == "deepseek-r1:7b"
            return self._send(200, self.server.details) if known else self._send(404, {"error": "not found"})
        self.server.chats.append(request)
        reply = self.server.replies.pop(0) if self.server.replies else "die"
        if reply == "hang":
            self.server.closing.wait()
        elif reply != "die":
            self._send(500 if "error" in reply else 200, {"done": True, "done_reason": "stop", **reply})

    def _send(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(no_ollama, monkeypatch):
    with ScriptedOllama() as scripted:
        monkeypatch.setenv("OLLAMA_HOST", scripted.host)
        threading.Thread(target=scripted.serve_forever, args=(0.01,), daemon=True).start()
        yield scripted
        scripted.closing.set()
        scripted.shutdown()
