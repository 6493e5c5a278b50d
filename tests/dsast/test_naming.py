import numpy as np
import pytest

from dsast.naming import Namer

LABELS = ["music", "cello", "dog", "cat", "a hound"]


@pytest.mark.parametrize(
    ("scores", "asked", "label", "others"),
    [
        ([0.9, 0.8, 0, 0, 0], [], "cello", []),
        ([0.9, 0.1, 0, 0, 0], [], "music", []),
        ([0, 0, 0.6, 0.4, 0], [], "dog", ["cat"]),
        ([0, 0, 0.9, 0, 0.7], ["a hound"], "a hound", ["dog"]),
        ([0, 0, 0, 0.9, 0.1], ["a hound"], "cat", []),
        ([0, 0, 0.1, 0.9, 0], [], "cat", ["dog"]),
        ([0, 0, 0.01, 0.9, 0], [], "cat", []),
        ([0, 0, 0.05, 0, 0], [], "unknown sound", ["dog"]),
    ],
)
def test_the_name_is_the_most_specific_that_fits(scores, asked, label, others):
    name = Namer(LABELS, asked).name(np.array(scores))
    assert (name.label, name.other_labels) == (label, others)


def test_the_gate_breaks_a_tie():
    namer = Namer(LABELS, [])
    grounded, gated = np.array([0, 0, 0.6, 0.6, 0]), np.array([0.01, 0.01, 0.1, 0.87, 0.01])
    assert namer.name(namer.scores(grounded, gated)).label == "cat"
