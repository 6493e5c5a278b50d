import json

import pytest


def test_simulate_describe_and_evaluate_fit_together(cli, manifest, tmp_path):
    data, out = tmp_path / "data", tmp_path / "out"
    assert cli("simulate", manifest, "--out", data, "--clips", 2, "--split", "test", "--descriptions").status == 0
    assert len(next((data / "questions_dev").rglob("*.jsonl")).read_text().splitlines()) == 4
    assert cli("describe", data / "foa_dev", "--out", out, "--no-words", "--layout", "ambix").status == 0
    report = json.loads(cli("evaluate", out, data / "descriptions_dev", "--similarity", "minilm", "--json").out)
    assert "MiniLM" in report["similarity"]
    assert report["tuple"]["all"]["means"]["rt60_error_s"] < 0.3
    perfect = cli("evaluate", *[data / "descriptions_dev"] * 2, "--similarity", "minilm").out
    assert {line.split()[2] for line in perfect.splitlines() if line.startswith("tuple_score")} == {"1.000"}


def test_a_description_never_replaces_a_saved_scene(cli, examples, tmp_path):
    cli("listen", examples / "walk_up.flac", "--out", tmp_path)
    run = cli("describe", examples / "walk_up.flac", "--out", tmp_path, "--no-words", "--json")
    assert json.loads(run.out).keys() >= {"text", "room", "background", "sources"}
    assert "tracks" in json.loads((tmp_path / "walk_up.json").read_text())
    assert "room" in json.loads((tmp_path / "walk_up-2.json").read_text())


def test_tracks_cannot_be_described(cli, walk_up_csv):
    run = cli("describe", walk_up_csv)
    assert (run.status, run.out, len(run.err.splitlines())) == (1, "", 1)


def test_ask_gives_the_words_and_a_page(cli, examples, tmp_path):
    question = "what did the man on the left say?"
    run = cli("ask", examples / "two_talkers.flac", question, "--reasoner", "builtin", "--report", tmp_path / "a.html")
    assert "kitchen table" in run.out
    assert "train" not in run.out
    assert "holds the recording's audio" in run.err
    assert question in (tmp_path / "a.html").read_text(encoding="utf-8")


def test_a_page_never_replaces_other_kinds_of_file(cli, walk_up_csv):
    before = walk_up_csv.read_text()
    assert (cli("report", walk_up_csv, "--out", walk_up_csv).status, walk_up_csv.read_text()) == (1, before)
    assert "no audio" in cli("report", walk_up_csv, "--out", walk_up_csv.with_suffix(".html")).err


@pytest.mark.parametrize(
    ("clip", "texts"), [("behind.flac", ["180° left", "From above"]), ("sounds/man.flac", ["Time"])]
)
def test_listen_draws_a_plot(cli, examples, tmp_path, clip, texts):
    assert cli("listen", examples / clip, "--plot", tmp_path / "plot.svg").status == 0
    drawn = (tmp_path / "plot.svg").read_text(encoding="utf-8")
    assert all(text in drawn for text in [*texts, "speech"])


def test_the_acoustics_estimator_trains_into_a_folder_that_describe_uses(cli, manifest, examples, tmp_path):
    assert cli("train", "acoustics", manifest, "--out", tmp_path, "--steps", 2).status == 0
    options = ("describe", examples / "speak_up.flac", "--no-words")
    own, shipped = cli(*options, "--model", tmp_path), cli(*options)
    assert own.status == 0
    assert own.out != shipped.out


def test_an_unusable_device_is_one_clear_error(cli, examples):
    run = cli("listen", examples / "walk_up.flac", "--device", "abacus")
    assert (run.status, "give auto or cpu" in run.err) == (1, True)


def test_the_shipped_language_model_narrates_two_talkers_in_stereo(cli, examples):
    said = json.loads(cli("describe", examples / "two_talkers.flac", "--narrator", "language", "--json").out)
    places = {source["label"]: source["direction"] for source in said["sources"]}
    assert places == {"male speech": "front-left", "female speech": "front-right"}
    assert "language model" in said["warnings"][0]
