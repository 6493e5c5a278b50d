import os
import subprocess
import sys

import pytest

from agent.llm.server import Ollama, ServerError


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("", "http://127.0.0.1:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":8080", "http://127.0.0.1:8080"),
        ("[::1]", "http://[::1]:11434"),
        ("https://localhost/llm/", "https://localhost:443/llm"),
        ("HTTP://localhost", "http://localhost:11434"),
        ("localhost//llm//", "http://localhost:11434/llm"),
        (" [::]:8080 ", "http://[::1]:8080"),
        ("me:p%40ss@localhost", "http://me:p%40ss@localhost:11434"),
    ],
)
def test_addresses_are_read_as_ollama_reads_them(monkeypatch, host, url):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert Ollama().url == url


@pytest.mark.parametrize("host", ["localhost:port", "ftp://localhost:21", "[::1", "http://"])
def test_a_bad_address_is_explained(host):
    with pytest.raises(ServerError, match="not an address"):
        _ = Ollama(host=host).url


def test_a_bad_variable_is_one_line_though_it_breaks_the_import_of_ollama(walk_up_csv):
    command = [sys.executable, "-m", "agent", "ask", walk_up_csv, "did he move?", "--reasoner", "ollama"]
    run = subprocess.run(command, env=os.environ | {"OLLAMA_HOST": "localhost:port"}, capture_output=True, text=True)
    assert (run.returncode, run.stderr.count("\n")) == (1, 1)
    assert "not an address" in run.stderr


def test_the_default_address_needs_no_slow_import(monkeypatch):
    monkeypatch.delenv("OLLAMA_HOST")
    code = "import sys; from agent.llm.server import Ollama; print(Ollama().url, 'ollama' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "http://127.0.0.1:11434 False\n"


def test_a_password_stays_out_of_messages(server):
    settings = Ollama("missing", f"http://me:hunter2@{server.host}")
    with pytest.raises(ServerError, match="ollama pull missing") as caught:
        settings.find_model()
    assert "hunter2" not in f"{caught.value} {settings}"


def test_some_other_service_is_not_taken_for_ollama(server):
    server.details = ["hello"]
    with pytest.raises(ServerError, match="did not answer as Ollama does"):
        Ollama().find_model()
