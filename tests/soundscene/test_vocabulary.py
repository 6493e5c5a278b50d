import pytest

from soundscene.io.dcase import DCASE_CLASSES
from soundscene.vocabulary import GROUPS, LABELS, ancestors, related


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("cello", "music", True),
        ("telephone", "ringtone", True),
        ("vacuum cleaner", "domestic sounds", True),
        ("a tractor", "a tractor", True),
        ("cello", "flute", False),
        ("male speech", "female speech", False),
        ("dog", "unknown sound", False),
    ],
)
def test_related_means_same_ancestor_or_descendant(a, b, expected):
    assert related(a, b) == related(b, a) == expected


def test_every_reference_leads_somewhere_and_never_in_a_circle():
    for label in LABELS.values():
        assert label.kind_of is None or label.kind_of in LABELS
        assert label.name not in ancestors(label.name)
    assert {member for group in GROUPS.values() for member in group.members} <= {*LABELS, *GROUPS}


def test_a_label_is_related_to_its_dcase_class():
    for label in LABELS.values():
        assert label.dcase_class is None or (
            label.dcase_class in DCASE_CLASSES and related(label.name, label.dcase_class)
        )


def test_each_phrase_describes_one_label():
    phrases = [phrase for label in LABELS.values() for phrase in label.phrases]
    assert len(phrases) == len(set(phrases))
    assert all(5 <= len(label.phrases) <= 10 for label in LABELS.values())
