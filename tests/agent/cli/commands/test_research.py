import json
import shutil

import soundfile
import torch

from audionn.weights import read_weights


def test_simulate_listen_and_evaluate_fit_together(cli, manifest, tmp_path):
    data, said = tmp_path / "data", tmp_path / "said"
    assert cli("simulate", manifest, "--out", data, "--clips", 6, "--microphone", "coincident").status == 0
    clips = sorted((data / "stereo_dev" / "dev-train-synth").glob("fold1_room*.wav"))
    assert [(info.samplerate, info.channels, info.duration) for info in map(soundfile.info, clips)] == [
        (24000, 2, 5)
    ] * 6
    assert cli("listen", data / "stereo_dev", "--out", said, "--format", "dcase").status == 0
    macro = json.loads(cli("evaluate", said, data / "metadata_dev", "--json").out)["macro"]
    assert macro["f"] > 0.4
    assert macro["direction_error_deg"] < 20
    assert cli("evaluate", data / "metadata_dev", data / "metadata_dev").out.split()[-4:] == [
        "macro",
        "1.000",
        "0.0",
        "0.000",
    ]


def test_simulate_leaves_an_occupied_folder_alone(cli, manifest, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    run = cli("simulate", manifest, "--out", tmp_path)
    assert (run.status, "not an empty folder" in run.err) == (1, True)


def test_evaluate_refuses_folders_with_nothing_in_common(cli, walk_up_csv, tmp_path):
    (tmp_path / "other").mkdir()
    shutil.copy(walk_up_csv, tmp_path / "other" / "elsewhere.csv")
    run = cli("evaluate", tmp_path / "other", walk_up_csv.parent)
    assert (run.status, "check both folders" in run.err) == (1, True)


def test_training_resumes_and_its_model_can_listen(cli, manifest, examples, tmp_path):
    part, options = "dsast", ["--batch-size", 2, "--workers", 0]

    def train(steps):
        assert cli("train", part, manifest, "--out", tmp_path, "--steps", steps, *options).status == 0
        checkpoint = torch.load(tmp_path / f"{part}-run" / "last.ckpt", weights_only=True)
        adam_steps = {
            state["steps"] for state in checkpoint["optimizer_states"][0]["state"].values() if "steps" in state
        }
        return adam_steps, read_weights(tmp_path / f"{part}.safetensors")[0]

    (first_steps, first), (later_steps, later) = train(2), train(3)
    assert (first_steps, later_steps) == ({2}, {3})
    assert any(not torch.equal(first[name], later[name]) for name in first)
    own, shipped = (cli("listen", examples / "walk_up.flac", "--json", *model) for model in (["--model", tmp_path], []))
    assert own.status == 0
    assert own.out != shipped.out


def test_a_run_of_another_version_is_not_resumed(cli, manifest, tmp_path):
    (tmp_path / "dsast-run").mkdir()
    torch.save({"global_step": 1, "state_dict": {"model.gone": torch.zeros(1)}}, tmp_path / "dsast-run" / "last.ckpt")
    run = cli("train", "dsast", manifest, "--out", tmp_path, "--steps", 2, "--batch-size", 2, "--workers", 0)
    assert (run.status, "name a new --out" in run.err) == (1, True)
