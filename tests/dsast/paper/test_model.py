import math

import pytest
import torch

from dsast.paper.features import stereo_features
from dsast.paper.model import Config, PaperDSAST
from dsast.paper.training.loss import adpit_loss
from dsast.paper.training.module import PaperLearner

TINY = {"width": 16, "layers": 1, "heads": 2, "label_width": 8}


def test_features_hold_the_level_and_phase_between_the_channels():
    phase = torch.arange(80_000, dtype=torch.float64) * 2 * math.pi * 1000 / 16_000
    features = stereo_features(torch.stack([phase.sin(), 0.1 * (phase + math.pi / 2).sin()]).float())
    assert features.shape == (4, 250, 64)
    left_db, right_db, cosine, sine = features[:, 100, features[0, 100].argmax()].tolist()
    assert left_db - right_db == pytest.approx(20, abs=0.01)
    assert sine > abs(cosine)


def test_the_gate_shuts_where_grounding_hears_nothing():
    torch.manual_seed(0)
    model = PaperDSAST(Config(["dog", "bell"], "wstag", 6, **TINY)).eval()
    probabilities = torch.tensor([0.8, 0]).expand(2, 50, 2)
    first, second = model(torch.randn(2, 4, 250, 64), probabilities, torch.randn(2, 6))
    assert torch.equal(first[:, 1], second[:, 1])
    assert not torch.allclose(first[:, 0], second[:, 0])


@pytest.mark.parametrize("gate", [None, "wstag"])
def test_it_learns_which_side_a_sound_is_on(gate):
    torch.manual_seed(0)
    noise = torch.randn(80_000)
    features = torch.stack([stereo_features(torch.tensor(gains)[:, None] * noise) for gains in ([1, 0.1], [0.1, 1])])
    targets = torch.zeros(2, 50, 1, 3, 3)
    targets[:, :, 0, 0] = torch.tensor([[0.5, 0.87, 1], [0.5, -0.87, 1]])[:, None]
    model = PaperDSAST(Config(["dog"], gate, 6, **TINY))
    optimiser, embeddings = torch.optim.Adam(model.parameters(), 5e-3), torch.randn(1, 6)
    for _ in range(60):
        outputs = model(features, torch.ones(2, 50, 1), embeddings)
        optimiser.zero_grad()
        adpit_loss(outputs, targets).backward()
        optimiser.step()
    assert outputs[0, ..., 1].min() > 0.5 > -0.5 > outputs[1, ..., 1].max()


def test_the_rate_warms_up_for_five_epochs_of_a_hundred_and_then_falls():
    learner = PaperLearner(PaperDSAST(Config(["dog"], **TINY)), None)
    shares = [learner.lr_scale(step, 1000) for step in (0, 24, 49, 525, 999)]
    assert shares == pytest.approx([0.02, 0.5, 1, 0.5, 0], abs=1e-4)
