import os
import socket
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def no_ollama(monkeypatch):
    """Point the default Ollama address at a port of our own that refuses, so no test finds a developer's server."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{unused.getsockname()[1]}")
        monkeypatch.delenv("EARWITNESS_LLM", raising=False)
        yield


@pytest.fixture(scope="session", autouse=True)
def no_langsmith():
    """Tests call the tools as a user's agent does, which would trace to a developer's own account."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("LANGSMITH_", "LANGCHAIN_"))]:
            patch.delenv(name)
        yield


@pytest.fixture(scope="session", autouse=True)
def no_user_cache(tmp_path_factory):
    """Also for fixtures that outlive one test, and for the processes that tests start."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EARWITNESS_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("MPLCONFIGDIR", str(tmp_path_factory.mktemp("matplotlib")))
        yield


@pytest.fixture(autouse=True)
def cache_folder(no_user_cache, monkeypatch, tmp_path_factory):
    """An empty cache for each test."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("EARWITNESS_CACHE", str(folder))
    return folder / "scenes"


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[1] / "examples"


@pytest.fixture(scope="session")
def manifest(examples):
    """The two example voices, in every split."""
    return examples / "sounds" / "index.csv"
