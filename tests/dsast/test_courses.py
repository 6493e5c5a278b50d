import numpy as np
import pytest
import torch

from dsast.association import Source
from dsast.courses import Courses, Weighed
from dsast.echoes import Echoes

RAMP = np.linspace(-0.5, 0.5, 30)


def walker(event, change, gain_db):
    power = 10 ** (gain_db * RAMP[:, None] / 10) * np.ones(64)
    walk = event(0, 30, voice=0, log_distance=change * RAMP, band_power=power)
    walk.echoes = Echoes(np.ones((8, 4, 200)))
    return Source(walk)


def test_a_level_that_doubles_witnesses_half_the_distance(event):
    by_level = Courses.of(walker(event, 0, 6.02)).witnesses[2]
    assert by_level[-1] - by_level[0] == pytest.approx(-np.log(2), abs=0.01)


def test_the_judge_is_shown_no_sign(event):
    closer, farther = walker(event, -0.6, 5), walker(event, 0.6, -5)
    shown = [Courses.of(source).evidence(source, ["male speech", "car"], "stereo") for source in (closer, farther)]
    assert shown[0] == pytest.approx(shown[1], abs=1e-3)


def test_a_doubtful_change_is_reported_smaller_and_its_error_covers_the_rest():
    courses = torch.tensor([[-20.0, 20], [0.4, -0.4]])
    doubtful = Weighed(torch.tensor([0.25, 1]).logit(1e-6), courses, torch.tensor([40, 0.1]), torch.ones(()))
    _, reported, errors = doubtful.expected()
    assert reported.flatten().tolist() == pytest.approx([-5, 5, 0.4, -0.4], abs=1e-4)
    assert errors.tolist() == pytest.approx([50, 0.1], abs=1e-4)
