import json
import math
import re
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from agent.cli import main
from soundscene.io.dcase import write_labels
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
        noise = np.random.default_rng(0).normal(0, 0.1, (8000 * seconds, 2))
        soundfile.write(path, noise @ [[1, 0.5], [0.5, 1]], 8000)  # Unrelated channels would be heard as mono.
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
    """Speaks Ollama's protocol. Each chat takes the next reply: JSON to say, raw fields, "hang" or "die".

    It has the real server's habits. It sorts a schema's keys, counts thinking as prompt, cuts a long prompt without a
    word, and holds a thinking model to the schema only once it has thought.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.details = {"capabilities": ["completion"], "model_info": {"llama.context_length": 131072}}
        self.replies, self.chats, self.paths = [], [], []
        self.written = []
        """The text of each reply, as the model had to write it."""
        self.cut_prompts = 0
        self.without_schema = None
        """What the model says, in place of the next reply, where no schema holds it."""
        self.closing = threading.Event()

    def says(self, *contents, thinking=None, **fields):
        """Queue replies, as text or as objects to be written as JSON."""
        for content in contents:
            self.replies.append({"message": {"role": "assistant", "content": content, "thinking": thinking}, **fields})

    def answers(self, *answers, **fields):
        self.says(*({"analysis": "It is 99 m away.", "answer": answer} for answer in answers), **fields)

    def reply_to(self, request):
        self.chats.append(request | {"format": json.loads(json.dumps(request.get("format"), sort_keys=True))})
        reply = self.replies.pop(0) if self.replies else "die"
        if "message" not in reply:
            return reply
        thinks = "thinking" in self.details["capabilities"] and request.get("think") is not False
        thinking = reply["message"].get("thinking") if thinks else None
        held = bool(request.get("format")) and bool(thinking or not thinks)
        content = reply["message"]["content"]
        if not held and self.without_schema:
            self.replies.insert(0, reply)
            content = self.without_schema
        text = content if isinstance(content, str) else json.dumps(content, sort_keys=held)

        options = request.get("options") or {}
        context = options.get("num_ctx", 4096)
        count = sum(_tokens(message.get("content")) for message in request["messages"])
        if count > context:
            self.cut_prompts += 1
            count = context // 2
        done_reason = "stop"
        if _tokens(thinking) >= options.get("num_predict", math.inf):
            text, done_reason = "", "length"
        elif held:
            count += _tokens(thinking)
        self.written.append(text)
        message = reply["message"] | {"content": text, "thinking": thinking}
        return {"done": True, "done_reason": done_reason, "prompt_eval_count": count, **reply, "message": message}


def _tokens(text):
    return len(re.findall(r"[A-Za-z]{1,7}|\S", text or ""))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.paths.append(self.path)
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/api/show":
            known = request["model"] == "deepseek-r1:7b"
            return self._send(200, self.server.details) if known else self._send(404, {"error": "not found"})
        reply = self.server.reply_to(request)
        if reply == "hang":
            self.server.closing.wait()
        elif reply != "die":
            self._send(500 if "error" in reply else 200, reply)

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
