import gzip
import os
import shutil
import subprocess
import sys

import pytest

import agent
import earwitness
from earwitness.cache import SceneCache
from earwitness.tools import make_tools

CLOSER = "did the speaker move closer?"


@pytest.fixture
def ask(cli):
    return lambda path, *words: cli("ask", path, CLOSER, "--reasoner", "builtin", *words)


def test_a_copy_is_not_listened_to_again(ask, heard, record, tmp_path):
    first = ask(record("a.wav"))
    assert ask(shutil.copy(tmp_path / "a.wav", tmp_path / "b.wav")) == first
    assert agent.ask(tmp_path / "b.wav", CLOSER, reasoner="builtin").answer == "Yes"
    assert len(heard) == 1


@pytest.mark.parametrize("change", ["content", "ending", "labels", "layout", "weights"])
def test_nothing_stale_is_reused(ask, heard, record, tmp_path, change):
    path, weights = record("a.wav"), tmp_path / "model" / "dsast.safetensors"
    weights.parent.mkdir()
    weights.write_bytes(b"first")
    ask(path, "--model", weights.parent)
    if change == "content":
        before = path.stat()
        path.write_bytes(path.read_bytes()[:-2] + b"\x01\x01")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    if change == "ending":
        path = path.rename(tmp_path / "a.bwf")
    if change == "weights":
        weights.write_bytes(b"retrained")
    words = {"labels": ["--labels", "a kettle"], "layout": ["--layout", "mono"]}.get(change, [])
    ask(path, "--model", weights.parent, *words)
    assert len(heard) == 2


def test_a_file_that_changes_meanwhile_is_not_cached(ask, record, walk_up, monkeypatch):
    monkeypatch.setattr("earwitness.listen", lambda *_, **__: record("a.wav", seconds=6) and walk_up)
    assert ask(record("a.wav")).status == 0
    assert not SceneCache().sizes()


def test_a_cached_clip_needs_neither_torch_nor_a_decoder(ask, heard, record):
    path = record("a.wav")
    first = ask(path)
    command = [sys.executable, "-X", "importtime", "-m", "agent", "ask", path, CLOSER, "--reasoner", "builtin"]
    second = subprocess.run(command, check=True, capture_output=True, text=True)
    assert second.stdout == first.out
    assert not {line.rpartition("|")[2].strip() for line in second.stderr.splitlines()} & {"torch", "av", "scipy"}


@pytest.mark.parametrize(
    "damage",
    [
        lambda _: b"",
        lambda data: data[:-20],
        lambda data: data[:50] + b"\0\0" + data[52:],
        lambda _: gzip.compress(b"{}"),
    ],
)
def test_a_damaged_entry_is_replaced(ask, heard, record, cache_folder, damage):
    path = record("a.wav")
    first = ask(path)
    (entry,) = cache_folder.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert ask(path) == ask(path) == first
    assert len(heard) == 2


def test_an_unwritable_cache_costs_only_a_notice(ask, heard, record, cache_folder):
    cache_folder.write_text("a file in the way")
    run = ask(record("a.wav"))
    assert (run.status, run.out[:4], run.err.count("\n")) == (0, "Yes.", 1)
    assert "EARWITNESS_CACHE" in run.err


def test_clearing_deletes_only_scenes(cli, ask, heard, record, cache_folder):
    assert "0 scenes" in cli("cache", "--clear").out
    ask(record("a.wav"))
    (cache_folder / "mine.json").touch()
    assert "1 scene," in cli("cache").out
    assert "0 scenes" in cli("cache", "--clear").out
    assert [path.name for path in cache_folder.iterdir()] == ["mine.json"]


def test_no_cache_neither_writes_nor_reads(ask, heard, record, cache_folder):
    path = record("a.wav")
    ask(path, "--no-cache")
    assert not cache_folder.exists()
    ask(path)
    ask(path, "--no-cache")
    assert len(heard) == 3


def test_the_api_and_the_tools_share_it_on_request(ask, record, walk_up, monkeypatch, cache_folder):
    listened = []
    monkeypatch.setattr("earwitness.hearing._listen", lambda audio, *_: listened.append(audio) or walk_up)
    path = record("a.wav")

    def tool_call(**options):
        return make_tools(path.parent, **options)[0].invoke({"file": path.name})

    earwitness.listen(path)
    uncached = tool_call()
    assert (len(listened), cache_folder.exists()) == (2, False)
    assert earwitness.listen(path, cache=True) == earwitness.listen(path, cache=True) == walk_up
    assert (ask(path).status, tool_call(cache=True), len(listened)) == (0, uncached, 3)
    earwitness.listen(path, labels=["a kettle"], cache=True)
    assert len(listened) == 4
