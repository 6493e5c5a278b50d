import os
import time
from pathlib import Path

import pytest

from earwitness import cache, fingerprints
from earwitness.cache import SceneCache
from earwitness.folder import Folder
from soundscene.errors import InputError
from soundscene.io.dcase import write_labels
from soundscene.io.files import write_scene
from tests.folders import recordings, stand_in
from tests.media import change_unnoticed
from tests.tracks import scene, track


@pytest.fixture
def calls(monkeypatch):
    return stand_in(monkeypatch)


@pytest.fixture
def settled(monkeypatch):
    """Files count as written long ago."""
    monkeypatch.setattr(fingerprints, "_COARSEST_TICK_S", 0)


def starts(folder):
    return {Path(file.name).name: file.clock.start and str(file.clock.start) for file in folder.heard()}


def test_a_second_pass_neither_listens_nor_hashes_nor_reads_tags(tmp_path, calls, settled, monkeypatch):
    recordings(tmp_path, "20260301_230000.wav", "b.wav")
    first = list(Folder(tmp_path).heard())
    monkeypatch.delattr("earwitness.cache.content_key")
    monkeypatch.delattr("earwitness.folder.read_time_tags")
    assert list(Folder(tmp_path).heard()) == first
    assert (len(calls), [file.clock.source for file in first]) == (2, ["name", None])


def test_an_edit_that_keeps_size_and_time_is_heard(tmp_path, calls, settled):
    list(Folder(recordings(tmp_path, "a.wav")).heard())
    change_unnoticed(tmp_path / "a.wav")
    list(Folder(tmp_path).heard())
    assert len(calls) == 2


def test_a_file_that_was_just_written_is_always_hashed(tmp_path):
    assert fingerprints.quick_key(recordings(tmp_path, "a.wav") / "a.wav") is None


def test_a_renamed_file_keeps_its_scene_but_not_its_clock(tmp_path, calls, settled):
    assert starts(Folder(recordings(tmp_path, "20260301_230000.wav"))) == {"20260301_230000.wav": "2026-03-01 23:00:00"}
    (tmp_path / "20260301_230000.wav").rename(tmp_path / "a.wav")
    assert (starts(Folder(tmp_path)), len(calls)) == ({"a.wav": None}, 1)


def test_a_folder_larger_than_the_cache_stays_until_its_hold_runs_out(tmp_path, calls, monkeypatch):
    monkeypatch.setattr(cache, "MAX_SCENES", 1)
    list(Folder(recordings(tmp_path, "b.wav", "c.wav", "d.wav")).heard())
    other = SceneCache()
    for path in other.sizes():
        assert other.get(path.name.partition(".")[0])
    other.put("other", scene())
    list(Folder(tmp_path).heard())
    assert (len(calls), other.get("other")) == (3, scene())

    for path in other.sizes():
        os.utime(path, (0, 0))
    again = Folder(recordings(tmp_path, "a.wav")).heard()
    next(again)
    other.put("meanwhile", scene())
    assert (len(list(again)), len(calls)) == (3, 4)

    later = time.time() + cache.HOLD_S + 1
    monkeypatch.setattr(cache.time, "time", lambda: later)
    other.evict()
    assert len(other.sizes()) == 1


def test_clearing_forgets_the_files_too(tmp_path, calls, settled, cache_folder):
    list(Folder(recordings(tmp_path, "a.wav")).heard())
    assert len(list(cache_folder.parent.rglob("*.gz"))) == 2
    SceneCache().clear()
    assert not list(cache_folder.parent.rglob("*.gz"))


def test_without_the_cache_each_file_is_still_heard_once(tmp_path, calls, cache_folder):
    folder = Folder(recordings(tmp_path, "a.wav"), cache=False)
    assert list(folder.heard()) == list(folder.heard())
    assert (len(calls), list(cache_folder.parent.iterdir())) == (1, [])


def test_an_unreadable_file_costs_no_other(tmp_path, calls):
    (recordings(tmp_path, "a.wav", "c.wav") / "b.wav").write_text("not audio")
    folder = Folder([tmp_path, tmp_path / "a.wav", tmp_path / "gone.wav"])
    assert list(starts(folder)) == ["a.wav", "c.wav"]
    assert [path.name for path in folder.failures] == ["b.wav", "gone.wav"]
    with pytest.raises(InputError, match=r"None of 2 files.*b\.wav"):
        list(Folder(list(folder.failures)).heard())


def test_a_start_lays_files_without_clocks_end_to_end(tmp_path, calls):
    (recordings(tmp_path, "take2.wav", "take10.wav", "take12.wav") / "take11.wav").write_text("not audio")
    assert starts(Folder(tmp_path, start="2026-03-01 23:59")) == {
        "take2.wav": "2026-03-01 23:59:00",
        "take10.wav": "2026-03-02 00:00:00",
        "take12.wav": None,
    }


def test_a_start_corrects_a_wrong_clock_in_every_file(tmp_path, calls):
    folder = Folder(recordings(tmp_path, "20260301_220000.wav", "20260305_010000.wav"), start="2026-03-01 23:00")
    assert list(starts(folder).values()) == ["2026-03-01 23:00:00", "2026-03-05 02:00:00"]


def test_saved_files_count_only_in_a_folder_without_audio(tmp_path, calls):
    with pytest.raises(InputError, match="no audio, video, scene or label file"):
        Folder(tmp_path)
    write_scene(scene(track()), tmp_path / "a.json")
    for name in ("a.csv", "b.csv"):
        write_labels(scene(track()), tmp_path / name)
    assert list(starts(Folder(tmp_path))) == ["a.json", "b.csv"]
    assert list(starts(Folder(recordings(tmp_path, "a.wav")))) == ["a.wav"]


@pytest.mark.parametrize("inputs", [[], "", None, [3]])
def test_what_names_no_file_is_refused(inputs):
    with pytest.raises(InputError, match="Give a file"):
        Folder(inputs)
