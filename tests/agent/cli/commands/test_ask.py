import json
import subprocess
import sys

import pytest

import agent
from soundscene.audio import read_audio
from soundscene.errors import InputError
from soundscene.io.files import write_scene
from tests.tracks import bouts, scene

CLOSER = "did the speaker move closer?"


def test_auto_answers_without_a_server_and_says_so(cli, walk_up_csv):
    run = cli("ask", walk_up_csv, CLOSER)
    assert run.status == 0
    assert run.out.startswith("Yes. The man came from about 3.4 m to about 1.2 m")
    assert run.err == ""
    run = cli("ask", walk_up_csv, "他走近了吗")
    assert run.err.startswith("Using the built-in reasoner.")
    assert run.err.count("\n") == 1


def test_choices_json_and_warnings(cli, walk_up, tmp_path):
    write_scene(walk_up.model_copy(update={"warnings": ["Cut off."]}), tmp_path / "a.JSON")
    choices = ["--choice", "To the right", "--choice", "To the left"]
    run = cli("ask", tmp_path / "a.JSON", "Which side is the man on?", *choices, "--json", "--reasoner", "builtin")
    answer = json.loads(run.out)
    assert (answer["answer"], answer["reasoner"], answer["warnings"]) == ("To the left", "builtin", ["Cut off."])
    assert answer["evidence"][0]["label"] == "male speech"
    assert "Cut off." in run.err


def test_options_reach_the_listener(cli, heard, record):
    cli("ask", record("a.wav"), CLOSER, "--layout", "mono", "--labels", "a kettle", "--labels", "rain, far off")
    ((audio, labels),) = heard
    assert (audio.layout, labels) == ("mono", ["a kettle", "rain, far off"])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["missing.wav", CLOSER], "missing.wav: no such file"),
        (["[bold]two\nlines.wav", CLOSER], "[bold]two lines.wav: no such file"),
        (["empty.wav", CLOSER], "empty"),
        (["text.wav", CLOSER], "not audio"),
        (["a.wav", " "], "question is empty"),
        (["a.wav", ""], "question is empty"),
        ([], "Missing argument"),
        (["missing.wav"], "no such file"),
        (["a.wav", "--choice", "Yes", "--choice", "No"], "needs a question"),
        (["a.wav", CLOSER, "--choice", "Yes"], "two or more choices"),
        (["a.wav", CLOSER, "--reasoner", "psychic"], "builtin"),
        (["a.wav", CLOSER, "--reasoner", "ollama"], "ollama serve"),
        (["a.wav", CLOSER, "--reasoner", "paper"], "ollama serve"),
        (["a.wav", CLOSER, "--model", "llama3"], "use --llm"),
    ],
)
def test_errors_are_one_line_and_come_before_listening(cli, heard, record, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    record("a.wav")
    (tmp_path / "empty.wav").touch()
    (tmp_path / "text.wav").write_text("not a sound")
    run = cli("ask", *words)
    assert run.status != 0
    assert (run.out, run.err.count("\n"), heard) == ("", 1, [])
    assert message in run.err


def test_a_missing_model_says_how_to_get_it(cli, server, walk_up_csv):
    run = cli("ask", walk_up_csv, CLOSER, "--reasoner", "ollama", "--llm", "qwen3")
    assert (run.status, run.err.count("\n")) == (1, 1)
    assert "ollama pull qwen3" in run.err


@pytest.mark.parametrize("reasoner", ["builtin", "auto"])
def test_a_label_file_loads_nothing_heavy(walk_up_csv, reasoner):
    command = [sys.executable, "-X", "importtime", "-m", "agent", "ask", walk_up_csv, CLOSER, "--reasoner", reasoner]
    log = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "agent.cli" in imported
    assert not imported & {"torch", "langchain_core", "av", "scipy", "transformers", "lightning"}


def test_python_takes_a_path_audio_or_a_scene(heard, record, walk_up):
    path = record("a.wav")
    for source in (str(path), read_audio(path), walk_up):
        assert agent.ask(source, CLOSER, reasoner="builtin").answer == "Yes"
    with pytest.raises(InputError, match="from_array"):
        agent.ask(read_audio(path).samples, CLOSER, reasoner="builtin")


def test_the_json_gives_the_moments_that_decide(cli, tmp_path):
    write_scene(scene(bouts("dog", (1, 2), (6, 7), (9, 10)), duration_s=12), tmp_path / "a.json")
    run = cli("ask", tmp_path / "a.json", "did the dog bark after 5 seconds?", "--json")
    assert [item["moments_s"] for item in json.loads(run.out)["evidence"]] == [[[6, 7], [9, 10]]]
