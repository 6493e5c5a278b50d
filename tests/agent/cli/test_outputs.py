"""Pictures, pages and weights replace only our own."""

import json

import pytest
from matplotlib.figure import Figure

PICTURES = [(option, suffix) for option in ("--plot", "--chart") for suffix in ("png", "svg", "pdf")]
OUTPUTS = [*PICTURES, ("--out", "html"), ("--report", "html")]


@pytest.fixture
def write(cli, heard, record, tmp_path):
    clip, question = record("clips/a.wav"), "Did the man move closer?"
    (tmp_path / "q.jsonl").write_text(
        json.dumps({"clip_id": "a", "type": "boolean", "prompt": question, "answer": "Yes"})
    )
    commands = {
        "--plot": ["listen", clip],
        "--chart": ["batch", tmp_path / "q.jsonl", "--clips", clip.parent, "--out", tmp_path / "a.jsonl"],
        "--out": ["report", clip.with_suffix(".json")],
        "--report": ["ask", clip.with_suffix(".json"), question],
    }
    cli("listen", clip, "--out", clip.parent)
    heard.clear()
    return lambda option, path: cli(*commands[option], option, path)


@pytest.mark.parametrize(("option", "suffix"), OUTPUTS)
def test_an_unrelated_file_is_refused_before_the_work(write, heard, tmp_path, option, suffix):
    path = tmp_path / f"thesis.{suffix}"
    if suffix == "html":
        path.write_text("<!doctype html><title>Notes · Earwitness</title>")
    else:
        figure = Figure(figsize=(11, 5))
        figure.subplots().set(title="Earwitness", xlabel="Time (s)")
        figure.savefig(path, dpi=150)
    before = path.read_bytes()
    run = write(option, path)
    assert (run.status, run.out, run.err.count("\n"), heard, path.read_bytes()) == (1, "", 1, [], before)
    assert f"{path} exists and is not" in run.err


@pytest.mark.parametrize(("option", "suffix"), OUTPUTS)
def test_our_own_is_replaced(write, tmp_path, option, suffix):
    path = tmp_path / "out" / f"a.{suffix}"
    write(option, path)
    first = path.stat().st_ino
    assert (write(option, path).status, list(path.parent.iterdir())) == (0, [path])
    assert path.stat().st_ino != first


@pytest.mark.parametrize(("option", "suffix"), PICTURES)
def test_an_earlier_releases_picture_is_replaced(write, monkeypatch, tmp_path, option, suffix):
    path, save = tmp_path / "out" / f"a.{suffix}", Figure.savefig
    with monkeypatch.context() as patch:
        patch.setattr(Figure, "savefig", lambda *args, metadata, **options: save(*args, **options))
        write(option, path)
    unmarked = path.read_bytes()
    assert (write(option, path).status, b"Earwitness" in unmarked, b"Earwitness" in path.read_bytes()) == (
        0,
        False,
        True,
    )
    assert [copy.read_bytes() for copy in path.parent.glob("a-earlier.*")] == [unmarked] * (suffix == "png")


def test_a_pdf_that_fails_halfway_leaves_the_earlier_one(write, monkeypatch, tmp_path):
    def fail(*_):
        raise KeyboardInterrupt

    write("--plot", tmp_path / "a.pdf")
    before = (tmp_path / "a.pdf").read_bytes()
    monkeypatch.setattr("matplotlib.backends.backend_pdf.PdfFile.finalize", fail)
    assert write("--plot", tmp_path / "a.pdf").status != 0
    assert (tmp_path / "a.pdf").read_bytes() == before


def test_training_leaves_another_programs_weights(cli, manifest, tmp_path):
    (tmp_path / "wstag.safetensors").write_text("a month of training")
    run = cli("train", "wstag", manifest, "--out", tmp_path, "--steps", 1)
    assert (run.status, [file.read_text() for file in tmp_path.iterdir()]) == (1, ["a month of training"])
    assert "is not an Earwitness model" in run.err
