import io
import json
import shutil
import sys

import pytest

from soundscene.io.dcase import read_labels
from soundscene.io.files import read_scene, write_scene
from tests.media import change_unnoticed, piped


def test_the_table_says_how_each_sound_moves(cli, heard, record):
    title, _, row = cli("listen", record("a.wav")).out.splitlines()
    assert title.endswith("a.wav (5.0 s, stereo)")
    assert "male speech" in row
    assert "came from about 3.4 m to about 1.2 m" in row


def test_json_is_a_line_for_each_file(cli, heard, record):
    lines = cli("listen", record("a.wav", 1), record("b.flac", 2), "--json").out.splitlines()
    assert [json.loads(line)["duration_s"] for line in lines] == [1, 2]


def test_a_bad_file_does_not_lose_the_rest(cli, heard, record, tmp_path):
    record("in/b.WAV")
    record("in/deep/c.flac")
    for name in ("a.wav", "._b.WAV", "notes.txt"):
        (tmp_path / "in" / name).write_text("not a sound")
    run = cli("listen", tmp_path / "in", "--out", tmp_path / "out")
    assert run.status == 1
    assert "a.wav: not audio" in run.err
    assert "1 of 3" in run.err
    assert sorted(path.name for path in (tmp_path / "out").glob("*.json")) == ["b.json", "c.json"]


def test_one_stem_never_overwrites_another_even_in_a_later_run(cli, heard, record, tmp_path):
    out = tmp_path / "out"
    cli("listen", record("x/take.wav", 1), record("x/take.flac", 2), "--out", out)
    cli("listen", record("y/take.wav", 3), "--out", out)
    cli("listen", record("x/take.flac", 4), "--out", out)
    durations = {path.name: read_scene(path).duration_s for path in out.glob("*.json")}
    assert durations == {"take.json": 1, "take-2.json": 4, "take-3.json": 3}


def test_the_users_own_labels_are_not_overwritten(cli, heard, record, tmp_path):
    (tmp_path / "a.csv").write_text("a week of labelling")
    cli("listen", record("a.wav"), "--out", tmp_path, "--format", "dcase")
    assert (tmp_path / "a.csv").read_text() == "a week of labelling"
    assert read_labels(tmp_path / "a-2.csv").tracks[0].distance_m[-1] == 1.2


def test_what_is_done_is_skipped_until_an_option_changes(cli, heard, record, tmp_path):
    words = ["listen", record("a.wav"), "--out", tmp_path / "out"]
    cli(*words)
    assert "already done" in cli(*words).err
    assert len(heard) == 1
    cli(*words, "--labels", "a kettle")
    assert len(heard) == 2


def test_an_unusable_output_folder_is_found_before_listening(cli, heard, record):
    run = cli("listen", record("a.wav"), "--out", record("b.wav"))
    assert (run.status, run.err.count("\n"), heard) == (1, 1, [])


def test_typed_labels_stay_text(cli, walk_up, tmp_path):
    track = walk_up.tracks[0].model_copy(update={"label": "=1+1\t[/red]\x1b[2J"})
    write_scene(walk_up.model_copy(update={"tracks": [track]}), tmp_path / "a.json")
    assert "=1+1 [/red] [2J" in cli("listen", tmp_path / "a.json").out
    assert cli("listen", tmp_path / "a.json", "--format", "audacity").out == "0.0\t5.0\ttrack 0: =1+1 [/red] [2J\n"
    assert "Left out" in cli("listen", tmp_path / "a.json", "--format", "dcase").err


def test_a_changed_input_or_model_is_done_again(cli, heard, record, tmp_path):
    weights = record("model/weights.wav", 1)
    words = ["listen", record("a.wav"), "--out", tmp_path / "out", "--model", weights.parent]
    cli(*words)
    record("a.wav", 2)
    cli(*words)
    weights.write_text("trained for longer")
    cli(*words)
    assert (len(heard), [path.name for path in (tmp_path / "out").glob("*.json")]) == (3, ["a.json"])


@pytest.mark.parametrize("changed", ["a.wav", "model/dsast.safetensors"])
def test_a_change_that_keeps_size_and_time_is_done_again(cli, heard, record, tmp_path, changed):
    record("model/weights.wav").rename(tmp_path / "model" / "dsast.safetensors")
    words = ["listen", record("a.wav"), "--out", tmp_path / "out", "--model", tmp_path / "model"]
    cli(*words)
    change_unnoticed(tmp_path / changed)
    assert (cli(*words).status, len(heard)) == (0, 2)


def test_a_result_that_the_user_corrected_is_kept(cli, heard, record, tmp_path):
    words = ["listen", record("a.wav"), "--out", tmp_path / "out", "--format", "audacity"]
    cli(*words)
    (tmp_path / "out" / "a.txt").write_text("0.0\t4.0\tGrandad\n")
    assert "already done" in cli(*words).err
    cli(*words, "--labels", "a kettle")
    cli(*words, "--labels", "a drill")
    results = {path.name: path.read_text().split()[-1] for path in (tmp_path / "out").glob("*.txt")}
    assert results == {"a.txt": "Grandad", "a-2.txt": "speech"}


def test_jobs_give_the_same_results_under_the_same_names(cli, examples, tmp_path):
    for name, example in (("x/take.flac", "two_talkers"), ("y/take.flac", "walk_up")):
        (tmp_path / "in" / name).parent.mkdir(parents=True)
        shutil.copy(examples / f"{example}.flac", tmp_path / "in" / name)
    (tmp_path / "in" / "bad.wav").write_text("not a sound")

    def labels(jobs):
        run = cli("listen", tmp_path / "in", "--out", tmp_path / jobs, "--jobs", jobs)
        assert (run.status, run.err.count("bad.wav: not audio")) == (1, 1)
        scenes = {path.name: read_scene(path) for path in (tmp_path / jobs).glob("*.json")}
        return {name: [track.label for track in scene.tracks] for name, scene in scenes.items()}

    alone = labels("1")
    assert alone["take.json"] != alone["take-2.json"]
    assert labels("2") == alone


def test_a_dash_reads_stdin_and_one_stream_never_replaces_another(cli, heard, record, tmp_path, monkeypatch):
    for seconds in (1, 2):
        content = record("a.flac", seconds).read_bytes()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(piped(content))))
        assert cli("listen", "-", "--out", tmp_path / "out").status == 0
    durations = {path.name: read_scene(path).duration_s for path in (tmp_path / "out").glob("*.json")}
    assert durations == {"stdin.json": 1, "stdin-2.json": 2}


def test_stdin_is_not_sent_to_other_processes(cli, record):
    assert "cannot read stdin" in cli("listen", "-", record("a.wav"), "--jobs", 2).err
