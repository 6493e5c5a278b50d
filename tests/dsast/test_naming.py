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
    ],
)
def test_the_name_is_the_most_specific_that_fits(scores, asked, label, others):
    name = Namer(LABELS, asked).name(np.array(scores))
    assert (name.label, name.other_labels) == (label, others)


def test_a_parent_label_has_the_shares_of_its_kinds():
    assert Namer(LABELS, []).shares(np.array([0.2, 0.2, 0.1, 0])) == pytest.approx([0.8, 0.4, 0.2, 0])
