import csv
import json
import os
import subprocess
import sys

import numpy as np
import pytest
import soundfile
import torch

from audionn.training.fit import steps_done
from audionn.weights import save_weights
from dsast.paper.model import FILE_NAME, Config, PaperDSAST
from dsast.paper.training.dcase_folder import read_dcase_folder
from grounding.model import Config as Labels
from grounding.model import Grounding
from grounding.paper import wstag
from soundscene.io.dcase import DCASE_CLASSES

HEADER = "frame,class,source,azimuth,distance,onscreen\n"
CLIPS = {
    "dev-train-tau": ["fold3_room4_mix001", "fold3_room4_mix002"],
    "dev-train-sony": ["fold3_room21_mix001", "fold3_room21_mix002"],
    "dev-train-synth": ["fold1_room21_mix001"],
}


@pytest.fixture
def dcase(tmp_path):
    """A DCASE 2025 folder whose test clip is unreadable, so that touching it fails."""
    folder, rng = tmp_path / "dcase", np.random.default_rng(0)
    for part in [*CLIPS, "dev-test-tau"]:
        (folder / "stereo_dev" / part).mkdir(parents=True)
        (folder / "metadata_dev" / part).mkdir(parents=True)
        for name in CLIPS.get(part, ()):
            stem = f"{name}_deg045_start0120"
            soundfile.write(folder / "stereo_dev" / part / f"{stem}.wav", rng.normal(0, 0.1, (120_000, 2)), 24_000)
            rows = "".join(f"{frame},1,0,30,250,1\n" for frame in range(20 if "mix001" in name else 0))
            (folder / "metadata_dev" / part / f"{stem}.csv").write_text(HEADER + rows)
    (folder / "stereo_dev" / "dev-test-tau" / "fold4_room2_mix001_deg000_start0000.wav").write_text("not audio")
    return folder


@pytest.fixture
def manifest(tmp_path):
    soundfile.write(tmp_path / "bark.wav", np.random.default_rng(0).normal(0, 0.1, 16_000), 16_000)
    (tmp_path / "sounds.csv").write_text("path,kind,label,split\nbark.wav,event,dog,train\nbark.wav,event,dog,valid\n")
    return tmp_path / "sounds.csv"


@pytest.fixture
def tiny(tmp_path):
    """A folder of tiny models. Its DSAST always hears male speech, 2 m away at 45 degrees."""
    folder = tmp_path / "tiny"
    model = PaperDSAST(Config(["male speech"], width=16, layers=1, heads=2, label_width=8))
    for head, bias in ((model.direction, 1), (model.distance, 2)):
        torch.nn.init.zeros_(head.weight)
        torch.nn.init.constant_(head.bias, bias)
    model.save(folder / FILE_NAME)
    words = sorted({word for label in [*DCASE_CLASSES, "dog"] for word in label.split()})
    wstag.WSTAG(wstag.Config(words, width=16)).save(folder / wstag.FILE_NAME)
    return folder


@pytest.fixture
def paper(tiny, tmp_path):
    """The words of a command that trains a tiny model into `out`."""
    small = ["--start", tiny, "--out", tmp_path / "out", "--batch-size", 2, "--workers", 0]
    return lambda data, *words: ["train", "dsast", data, "--preset", "paper", *small, *words]


def test_validation_is_a_whole_recorded_room(dcase):
    training, validation = read_dcase_folder(dcase)
    assert [clip.room for clip in validation] == [(3, 21)] * 2
    assert sorted(clip.room for clip in training) == [(1, 21), (3, 4), (3, 4)]
    assert validation[0].events[-1].tolist() == [19, 1, 30, 2.5]
    assert validation[0].samples().shape == (2, 80_000)


def test_a_dcase_folder_trains_logs_resumes_and_listens(cli, paper, dcase, tiny, tmp_path, record):
    out = tmp_path / "out"
    assert cli(*paper(dcase, "--grounding", tiny, "--steps", 2)).status == 0
    first = PaperDSAST.load(out / FILE_NAME)
    assert cli(*paper(dcase, "--grounding", tiny, "--steps", 5)).status == 0
    assert not torch.equal(first.direction.weight, PaperDSAST.load(out / FILE_NAME).direction.weight)
    assert steps_done(out / "paper-run") == 5
    logs = [row for log in out.rglob("metrics.csv") for row in csv.DictReader(log.read_text().splitlines())]
    assert any(row.get("valid/loss") for row in logs)
    assert "repeat its options" in cli(*paper(dcase, "--no-gate", "--steps", 6)).err

    (tiny / wstag.FILE_NAME).unlink()
    scene = json.loads(cli("listen", record("a.wav"), "--model", out, "--labels", "a bell", "--json").out)
    assert scene["listened_for"] == ["a bell" if label == "bell" else label for label in DCASE_CLASSES]
    assert 'took the place of "bell"' in scene["warnings"][0]


def test_a_manifest_trains_through_the_simulator_with_the_default_kind_of_grounding(cli, paper, manifest, tmp_path):
    save_weights(Grounding(Labels(["dog"])), {"labels": ["dog"]}, tmp_path / "own" / "grounding.safetensors")
    assert cli(*paper(manifest, "--grounding", tmp_path / "own", "--steps", 1)).status == 0
    config = PaperDSAST.load(tmp_path / "out" / FILE_NAME).config
    assert (config.labels, config.grounding, config.text_width) == (["dog"], "default", 384)


def test_questions_are_answered_from_a_paper_model(cli, tiny, record):
    (track,) = json.loads(cli("listen", record("a.wav", 7), "--model", tiny, "--json").out)["tracks"]
    assert (track["azimuth_deg"], track["distance_m"]) == ([45] * 70, [2] * 70)
    asked = cli("ask", record("a.wav"), "is the man on the right?", "--model", tiny, "--reasoner", "builtin")
    assert asked.out.startswith("No")
    assert "has no gate" in cli("listen", record("a.wav"), "--model", tiny, "--labels", "dog").err


@pytest.mark.parametrize(
    ("gains", "layout", "azimuth"), [([1], "mono", None), ([1, 0.6, 0.5, 0.6], "stereo", [45] * 10)]
)
def test_a_paper_model_takes_mono_and_foa(cli, tiny, tmp_path, gains, layout, azimuth):
    soundfile.write(tmp_path / "a.wav", np.random.default_rng(0).normal(0, 0.1, (16_000, 1)) * gains, 16_000)
    scene = json.loads(cli("listen", tmp_path / "a.wav", "--model", tiny, "--json").out)
    assert (scene["layout"], scene["tracks"][0]["azimuth_deg"]) == (layout, azimuth)


def test_without_audio_mae_nothing_is_trained(cli, dcase, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "timm", None)
    monkeypatch.setattr("dsast.paper.training.run.Config", lambda *given: Config(*given, 16, 1, 2, 8))
    run = cli("train", "dsast", dcase, "--preset", "paper", "--no-gate", "--out", tmp_path / "out")
    assert run.status == 1
    assert "pip install '.[paper]'" in run.err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["dsast"], "only `train dsast --preset paper` reads"),
        (["dsast", "--no-gate"], "need --preset paper"),
        (["tagger", "--devices", 2], "one device"),
        (["dsast", "--preset", "paper", "--grounding", "nowhere"], "--grounding takes"),
        (["dsast", "--preset", "paper", "--no-gate"], "holds stereo_dev and metadata_dev"),
    ],
)
def test_bad_options_are_one_line(cli, tmp_path, words, message):
    run = cli("train", words[0], tmp_path, "--out", tmp_path / "out", *words[1:])
    assert run.status == 1
    assert message in run.err
    assert len(run.err.splitlines()) == 1


SPY = """
import sys
from pathlib import Path

from agent.cli import main
from dsast.paper.training.module import PaperLearner

def note(learner, output, batch, index):
    sums = batch["features"].sum().item(), learner.model.direction.weight.sum().item()
    with Path(__file__).with_name(f"rank{learner.global_rank}.txt").open("a") as notes:
        print(*sums, file=notes)

PaperLearner.on_train_batch_end = note
if __name__ == "__main__":
    main()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
def test_two_processes_learn_the_same_weights_from_their_own_scenes(paper, manifest, tmp_path):
    (tmp_path / "spy.py").write_text(SPY)
    words = paper(manifest, "--no-gate", "--steps", 2, "--devices", 2)
    local = {"MASTER_ADDR": "127.0.0.1", "GLOO_SOCKET_IFNAME": "lo", "CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "1"}
    subprocess.run(
        [sys.executable, tmp_path / "spy.py", *map(str, words)], env=os.environ | local, check=True, timeout=300
    )
    (scenes, weights), (other_scenes, other_weights) = (np.loadtxt(tmp_path / f"rank{rank}.txt").T for rank in (0, 1))
    assert len({*scenes, *other_scenes}) == 4
    assert weights.tolist() == other_weights.tolist()
    assert weights[0] != weights[1]
    assert PaperDSAST.load(tmp_path / "out" / FILE_NAME).config.labels == ["dog"]
