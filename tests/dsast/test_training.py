from itertools import islice

import numpy as np
import torch

from audionn.training.corpus import read_corpus
from dsast.model import CompactDSAST, Config
from dsast.training.data import collate, to_example, varied
from dsast.training.module import DSASTLearner
from soundscene.geometry import wrap_deg
from soundscene.simulator.recipe import Recipe
from soundscene.simulator.scenes import Simulator

LABELS = ["female speech", "male speech"]


def examples_of(manifest, count, **recipe):
    bank = read_corpus(manifest, None).training
    scenes = Simulator(bank, [], Recipe(dict.fromkeys(LABELS, 1), outdoor_share=0, frames=20, **recipe), 4)
    return [to_example(scene) for scene in islice(scenes, count)]


def test_a_small_model_learns_where_sounds_are_from_scratch(manifest):
    torch.manual_seed(0)
    batch = collate(examples_of(manifest, 4, source_counts={2: 1}), np.random.default_rng(0))
    learner = DSASTLearner(CompactDSAST(Config(24, 48, 1, 48, 1)), 5e-3)
    optimiser = learner.configure_optimizers()
    before = learner.losses(batch)
    for _ in range(60):
        optimiser.zero_grad()
        after = learner.losses(batch)
        after["loss"].backward()
        optimiser.step()
    assert all(parameter.grad is not None for parameter in learner.parameters())
    for name in ("map", "activity", "distance", "mask"):
        assert after[name] < 0.7 * before[name], name


def test_turning_an_ambisonic_example_turns_its_labels_with_it(manifest):
    (example,) = examples_of(manifest, 1, source_counts={1: 1}, microphones={"foa": 1}, moves={"stand": 1})

    def miss_deg(example):
        x, y = example.features.band_features[..., 9:11].float().mean((0, 1))
        return abs(wrap_deg(np.degrees(np.arctan2(y.item(), x.item())) - example.azimuth_deg[0, 0]))

    rng = np.random.default_rng(0)
    turned = [varied(example, rng) for _ in range(6)]
    assert np.ptp([each.azimuth_deg[0, 0] for each in turned]) > 90
    np.testing.assert_allclose([miss_deg(each) for each in turned], miss_deg(example), atol=0.5)
