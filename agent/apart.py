"""The process that `earwitness.ask` starts: one pickled call in, and its answer or error out as JSON."""

import inspect
import json
import pickle
import sys
from annotationlib import Format
from pathlib import Path
from typing import Any

from agent.asking import ask
from agent.llm.server import DEFAULT_LLM, Ollama
from earwitness.asking import ERRORS
from soundscene.errors import EarwitnessError, InputError

_OLLAMA_SETTINGS = ("host", "timeout_s", "context_tokens")
_KEYWORDS = inspect.signature(ask, annotation_format=Format.STRING).parameters.keys()


def reply_to(arguments: tuple[Any, ...], options: dict[str, Any]) -> dict[str, Any]:
    settings = {name: options.pop(name) for name in _OLLAMA_SETTINGS if name in options}
    try:
        if unknown := sorted(options.keys() - _KEYWORDS):
            raise InputError(f"ask has no keyword {unknown[0]}; check its spelling.")
        llm = Ollama(options.pop("llm", None) or DEFAULT_LLM, **settings)
        return ask(*arguments, llm=llm, **options).model_dump(mode="json")
    except EarwitnessError as error:
        return {"error": next(kind.__name__ for kind in ERRORS if isinstance(error, kind)), "message": str(error)}


if __name__ == "__main__":
    request_file, reply_file = map(Path, sys.argv[1:])
    reply_file.write_text(json.dumps(reply_to(*pickle.loads(request_file.read_bytes()))))
