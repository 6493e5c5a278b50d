import os
import resource
import subprocess
import sys

import pytest

from soundscene.errors import InputError
from soundscene.io.writing import Output, write_file

POEM = Output("a poem", lambda path: path.read_text().startswith("O "))


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    write_file(tmp_path / "result", "old")
    code = "import pathlib, soundscene.io.writing as w; w.write_file(pathlib.Path('result'), bytes(2000))"
    run = subprocess.run(
        [sys.executable, "-B", "-c", code],
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        capture_output=True,
        text=True,
    )
    assert "result: cannot be written (File too large)" in run.stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_replacing_a_private_file_through_a_link_keeps_both(tmp_path):
    path, link = tmp_path / "result.json", tmp_path / "latest.json"
    path.touch(0o600)
    link.symlink_to(path)
    write_file(link, "new")
    assert (path.read_text(), path.stat().st_mode & 0o777, link.is_symlink()) == ("new", 0o600, True)


def test_a_pipe_is_written_to(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        POEM.write(tmp_path / "pipe", "O wind")
        assert pipe.read() == b"O wind"


@pytest.mark.parametrize("earlier", ["", "O rose"])
def test_an_empty_file_or_our_own_is_replaced(tmp_path, earlier):
    (tmp_path / "a").write_text(earlier)
    POEM.write(tmp_path / "a", "O wind")
    assert (tmp_path / "a").read_text() == "O wind"


@pytest.mark.parametrize(("name", "message"), [("a", "is not a poem"), (".", "is a folder"), ("a/b", "not a folder")])
def test_anything_else_is_refused(tmp_path, name, message):
    (tmp_path / "a").write_text("tax return")
    with pytest.raises(InputError, match=message):
        POEM.write(tmp_path / name, "O wind")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["tax return"]
