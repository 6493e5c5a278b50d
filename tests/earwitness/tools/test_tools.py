import json
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import soundfile

from earwitness.tools import make_tools
from soundscene.errors import InputError
from soundscene.io.files import write_scene
from tests.media import change_unnoticed
from tests.tracks import scene, track

PAIR = scene(track("male speech", 40, (4, 1)), track("dog", (-20, -70), 5, span=(2, 5)))


@pytest.fixture
def allowed(allowed):
    write_scene(PAIR, allowed / "pair.json")
    write_scene(PAIR, allowed.with_name("allowed-not") / "secret.json")
    return allowed


def caller(*folders, **options):
    tools = {tool.name: tool for tool in make_tools(folders, **options)}
    return lambda name, file="pair.json", **arguments: tools[name].invoke({"file": str(file), **arguments})


def test_each_tool_answers_with_units(allowed):
    call = caller(allowed)
    assert [source["label"] for source in call("list_sources")["sources"]] == ["male speech", "dog"]
    motion = call("source_motion", source="the guy")
    assert (motion["facts"]["approaches"], motion["path"]["distance_m"][::9]) == ("Yes", [4, 1])
    compared = call("compare_sources", first=0, second="dog")
    assert compared["which"]["nearer"] == compared["which"]["more_to_the_left"] == "the man"
    assert (compared["both"]["overlaps"], compared["both"]["same_side"]) == ("Yes", "No")
    assert [source["id"] for source in call("time_window", start_s=0, end_s=1)["sources"]] == [0]
    assert "positive is LEFT" in motion["units"]
    assert all("positive is LEFT" in tool.description for tool in make_tools(allowed))


@pytest.mark.parametrize(
    ("name", "arguments", "advice"),
    [
        ("source_motion", {"source": "cat"}, "0 (male speech, 40° left, 0.0 to 5.0 s), 1 (dog, "),
        ("source_motion", {"source": 7}, "Give one of these ids"),
        ("compare_sources", {"first": 1, "second": "dog"}, "two different ids"),
        ("time_window", {"start_s": 9, "end_s": 12}, "5.0 s"),
        ("time_window", {"start_s": "soon", "end_s": 2}, "start_s"),
        ("describe_scene", {}, "name the recording itself"),
    ],
)
def test_errors_say_what_to_do(allowed, name, arguments, advice):
    assert advice in caller(allowed)(name, **arguments)


def test_results_are_bounded_and_paged(allowed):
    write_scene(scene(*[track("x" * 5000, span=(0, 100))] * 60, duration_s=100), allowed / "many.json")
    call = caller(allowed)
    first = call("list_sources", "many.json")
    assert (first["source_count"], "skip=12" in first["more"]) == (60, True)
    assert call("list_sources", "many.json", skip=48)["sources"][-1]["id"] == 59
    for result in (
        first,
        call("source_motion", "many.json", source=3),
        call("compare_sources", "many.json", first=1, second=2),
    ):
        assert len(json.dumps(result)) < 6000


def test_nothing_outside_the_allowed_folders_is_read(allowed):
    outside = allowed.with_name("allowed-not")
    (allowed / "link.json").symlink_to(outside / "secret.json")
    (allowed / "door").symlink_to(outside)
    names = [
        "../allowed-not/secret.json",
        "../allowed-not/absent.json",
        outside / "secret.json",
        "link.json",
        "door/secret.json",
    ]
    (refusal,) = {caller(allowed)("list_sources", name) for name in names}
    assert "outside the allowed folders" in refusal
    assert "Only local files" in caller(allowed)("list_sources", (outside / "secret.json").as_uri())


def test_playlists_pipes_and_other_files_are_refused(allowed, examples):
    shutil.copy(examples / "walk_up.flac", allowed.parent / "secret.flac")
    (allowed / "list.m3u").write_text("../secret.flac")
    (allowed / "list.wav").write_text(f"ffconcat version 1.0\nfile {allowed.parent / 'secret.flac'}\n")
    os.mkfifo(allowed / "pipe.wav")
    call = caller(allowed)
    assert "Only audio" in call("list_sources", "list.m3u")
    assert "not audio" in call("list_sources", "list.wav")
    assert "no such file" in call("list_sources", "pipe.wav")
    assert "list.wav" in call("list_sources", "absent.wav")


def test_the_working_folder_is_allowed_unless_it_is_home_or_root(allowed, monkeypatch):
    monkeypatch.chdir(allowed)
    assert caller()("list_sources")["source_count"] == 2
    monkeypatch.setenv("HOME", str(allowed))
    for folder in (allowed, allowed.parent, allowed.anchor):
        monkeypatch.chdir(folder)
        assert "--allow" in caller()("list_sources", allowed / "pair.json")
    with pytest.raises(InputError, match="no such folder"):
        make_tools(allowed / "absent")


def test_long_work_goes_on_once_for_all_callers(allowed, examples, monkeypatch):
    may_finish, calls = threading.Event(), []

    def listen(audio, *, progress, **_):
        calls.append(audio)
        progress(0.5)
        may_finish.wait(30)
        return PAIR

    monkeypatch.setattr("earwitness.tools.analyses.listen", listen)
    shutil.copy(examples / "walk_up.flac", allowed)
    call = caller(allowed, wait_s=2)
    with ThreadPoolExecutor() as pool:
        waiting = list(pool.map(call, ["list_sources"] * 3, ["walk_up.flac"] * 3))
    assert {result["status"] for result in waiting} == {"working"}
    may_finish.set()
    assert (call("list_sources", "walk_up.flac")["source_count"], len(calls)) == (2, 1)
    shutil.copy(examples / "speak_up.flac", allowed / "walk_up.flac")
    call("list_sources", "walk_up.flac")
    assert len(calls) == 2


def test_a_change_that_keeps_size_and_time_is_heard(allowed, monkeypatch):
    scenes = iter([PAIR, scene(track("dog"))])
    monkeypatch.setattr("earwitness.tools.analyses.listen", lambda audio, **_: next(scenes))
    soundfile.write(allowed / "a.wav", np.random.default_rng(0).normal(0, 0.1, (8000, 2)), 8000)
    call = caller(allowed)
    assert call("list_sources", "a.wav")["source_count"] == 2
    change_unnoticed(allowed / "a.wav")
    assert call("list_sources", "a.wav")["source_count"] == 1


def test_a_project_with_its_own_agent_and_prompts_can_use_them(allowed):
    for name in ("agent", "prompts"):
        (allowed / f"{name}.py").write_text("raise SystemExit('shadowed')")
    code = (
        "import sys; from earwitness.tools import make_tools;"
        "print(make_tools()[0].invoke({'file': 'pair.json'})['source_count'], 'torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=allowed, text=True) == "2 False\n"
