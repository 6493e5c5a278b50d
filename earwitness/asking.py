"""`ask` for projects whose own `agent.py` or `prompts.py` hides ours: `agent.ask`, in a process of its own."""

import json
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ConfigDict

from soundscene.answers import Answer
from soundscene.audio import Audio
from soundscene.errors import EarwitnessError, InputError, ModelError
from soundscene.records import Scene

ERRORS = (InputError, ModelError, EarwitnessError)
"""The kinds that a reply can name, narrowest first."""


class _FullerAnswer(Answer):
    """Keeps what a reasoner adds, such as `llm_answer`."""

    model_config = ConfigDict(extra="allow")


def ask(source: str | Path | Audio | Scene, question: str, choices: Sequence[str] = (), **options: Any) -> Answer:
    """Answer a question as `agent.ask` does, with the same keywords.

    `llm` is the name of an Ollama model here, and `host`, `timeout_s` and `context_tokens` are its settings.
    Each call starts Python anew, and loads the models unless the scene is given or cached.
    """
    if not isinstance(options.get("llm") or "", str):
        raise InputError('Give llm the name of an Ollama model, such as "qwen3:8b"; only agent.ask takes an object.')
    try:
        request = pickle.dumps(((source, question, choices), options))
    except (TypeError, AttributeError, pickle.PicklingError) as error:
        raise InputError("Give a path, a Scene or an Audio, and plain values for the options.") from error

    # -P keeps the working folder off the path, and our own folder goes before any on PYTHONPATH.
    path = os.pathsep.join(filter(None, [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")]))
    with tempfile.TemporaryDirectory() as folder:  # Not pipes, so that stdin and stdout stay the caller's.
        request_file, reply_file = Path(folder, "request"), Path(folder, "reply")
        request_file.write_bytes(request)
        command = [sys.executable, "-P", "-m", "agent.apart", str(request_file), str(reply_file)]
        if status := subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, check=False).returncode:
            raise EarwitnessError(f"The process that answers ended with status {status}; see what it wrote to stderr.")
        reply = json.loads(reply_file.read_bytes())
    if "error" in reply:
        raise next(kind for kind in ERRORS if kind.__name__ == reply["error"])(reply["message"])
    return (Answer if reply.keys() <= Answer.model_fields.keys() else _FullerAnswer).model_validate(reply)
