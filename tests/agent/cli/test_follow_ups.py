import io
import json

import pytest

from soundscene.io.files import write_scene
from tests.tracks import scene, track

CLOSER, AWAY = "did the man move closer?", "did the man move away?"


@pytest.fixture
def typing(monkeypatch):
    def type_lines(*lines, terminal=False):
        stdin = io.StringIO("".join(f"{line}\n" for line in lines))
        stdin.isatty = lambda: terminal
        monkeypatch.setattr("sys.stdin", stdin)

    return type_lines


def test_each_line_is_answered_after_one_listening(cli, typing, heard, record):
    typing(CLOSER, "  ", AWAY, "Quit", CLOSER, terminal=True)
    run = cli("ask", record("a.wav"), "--json", "--no-cache")
    assert [json.loads(line)["answer"] for line in run.out.splitlines()] == ["Yes", "No"]
    assert (run.status, len(heard), run.err.count("? "), run.err.count("Using the built-in")) == (0, 1, 4, 0)


def test_a_failed_question_does_not_end_the_prompt(cli, typing, walk_up, tmp_path):
    write_scene(walk_up.model_copy(update={"warnings": ["Cut off."]}), tmp_path / "a.json")
    typing(CLOSER, "where? " * 400, AWAY)
    run = cli("ask", tmp_path / "a.json", "--reasoner", "builtin")
    assert [line.split(".")[0] for line in run.out.splitlines()] == ["Yes", "No"]
    assert (run.status, run.err.count("Error:"), run.err.count("Cut off.")) == (1, 1, 1)


@pytest.mark.parametrize(("terminal", "status"), [(True, 0), (False, 1)])
def test_no_question_at_all_is_an_error_only_in_a_script(cli, typing, walk_up_csv, terminal, status):
    typing(terminal=terminal)
    run = cli("ask", walk_up_csv, "--reasoner", "builtin")
    assert (run.status, run.out, "No question" in run.err) == (status, "", not terminal)


def test_a_follow_up_is_completed_from_the_question_before(cli, tmp_path, typing):
    path = tmp_path / "scene.json"
    path.write_text(scene(track(azimuth=(50, 80)), track("dog", azimuth=-60)).model_dump_json())
    typing("where is the man?", "and the dog?", "does it move?", "does anything move?")
    run = cli("ask", path, "--reasoner", "builtin")
    assert [line.split(".")[0] for line in run.out.splitlines()] == ["On the left", "On the right", "No", "Yes"]
    assert 'Taken as "does the dog move?"' in run.err
