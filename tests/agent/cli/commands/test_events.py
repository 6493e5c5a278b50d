import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from soundscene.io.files import write_scene
from soundscene.occurrences import Event
from tests.folders import recordings, stand_in
from tests.tracks import scene, track

NIGHT = "20260301_225930.wav"


@pytest.fixture
def night(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stand_in(monkeypatch)
    return recordings(Path("night"), NIGHT)


def test_the_table_names_the_file_and_the_clock(cli, night):
    run = cli("events", night, "--sound", "dog", "--after", "11pm")
    assert run.out.splitlines() == [
        "Clock                File                       From    To      Sound  Track  Sure  Place",
        f"2026-03-01 23:00:10  night/{NIGHT}  40.0 s  41.0 s  dog    0      100%  on the left (60° left), about 2.0 m",
        "",
        f"night/{NIGHT}: clock from the file's name",
    ]
    assert "from 23:00:00 to 06:00:00" in run.err
    assert cli("events", night, "--sound", "cat").out.startswith("No such sound was heard.")


def test_json_has_the_events_of_every_file_that_can_be_read(cli, night):
    (night / "0.wav").write_text("not audio")
    run = cli("events", night, "--json")
    assert [Event.model_validate_json(line).label for line in run.out.splitlines()] == ["dog", "knock", "dog"]
    assert run.status == 1
    assert "Error: night/0.wav: not audio" in run.err


def test_csv_holds_no_formula_and_keeps_negative_numbers(cli, night):
    write_scene(scene(track('=HYPERLINK("x", 1)', azimuth=-30)), "@a.json")
    (row,) = csv.DictReader(cli("events", "@a.json", "--format", "csv").out.splitlines())
    assert (row["file"], row["label"], row["azimuth_deg"]) == ("'@a.json", '\'=HYPERLINK("x", 1)', "-30.0")


def test_audacity_gets_a_label_for_each_occurrence_of_one_recording(cli, night):
    labels = cli("events", night, "--format", "audacity", "--sound", "dog").out.splitlines()
    assert [label.partition(",")[0] for label in labels] == ["1.0\t2.0\ttrack 0: dog", "40.0\t41.0\ttrack 0: dog"]
    run = cli("events", recordings(night, "b.wav"), "--format", "audacity")
    assert (run.status, run.out) == (1, "")


def test_a_name_that_is_not_utf_8_is_listed(cli, night, caplog, monkeypatch):
    # A worker process of pytest could not send a log with such a name back.
    monkeypatch.setattr(type(caplog.handler), "emit", lambda handler, record: None)
    (night / NIGHT).rename(night / os.fsdecode(b"caf\xe9.wav"))
    assert json.loads(cli("events", night, "--json").out.splitlines()[0])["file"] == "night/caf?.wav"


def test_a_saved_scene_keeps_its_clock(cli, night):
    cli("listen", night, "--out", "scenes")
    next(Path("scenes").glob("*.json")).rename("scenes/renamed.json")
    first = json.loads(cli("events", "scenes", "--json").out.splitlines()[0])
    assert (first["clock"], first["clock_source"]) == ("2026-03-01T22:59:31", "name")


def test_saved_files_need_neither_torch_nor_a_decoder(walk_up_csv):
    command = [sys.executable, "-X", "importtime", "-m", "agent", "events", walk_up_csv, "--sound", "man"]
    run = subprocess.run(command, check=True, capture_output=True, text=True)
    assert "male speech" in run.stdout
    assert not {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()} & {"torch", "av", "scipy"}
