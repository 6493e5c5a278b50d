"""The sounds that Earwitness knows by name, and which of them are kinds of which."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class Label:
    """A sound that can be listened for."""

    name: str
    kind_of: str | None
    dcase_class: str | None
    phrases: tuple[str, ...]
    """Descriptions of this very sound, such as "a dog barking"."""
    names: tuple[str, ...]
    """What people call it in a question, such as "guy"."""
    examples: tuple[str, ...]
    """Narrower things that get this label, such as "truck". A track with the label may or may not be one."""


@dataclass(frozen=True)
class Group:
    """A word for several labels or groups, such as "speech" or "animal"."""

    name: str
    members: tuple[str, ...]
    names: tuple[str, ...]


_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))

LABELS: dict[str, Label] = {
    name: Label(
        name,
        entry.get("kind_of"),
        entry.get("dcase_class"),
        tuple(entry["phrases"]),
        tuple(entry["names"]),
        tuple(entry.get("examples", ())),
    )
    for name, entry in _DATA["labels"].items()
}
GROUPS: dict[str, Group] = {
    name: Group(name, tuple(entry["members"]), tuple(entry["names"])) for name, entry in _DATA["groups"].items()
}


@cache
def ancestors(name: str) -> frozenset[str]:
    """Every label and group that `name` is a kind of. Empty for text outside the vocabulary."""
    parents = {group.name for group in GROUPS.values() if name in group.members}
    if name in LABELS and (parent := LABELS[name].kind_of):
        parents.add(parent)
    return frozenset(parents.union(*map(ancestors, parents)))


def is_a(name: str, kind: str) -> bool:
    """Whether `name` is `kind` or a kind of it: a cello is music, but music need not be a cello."""
    return name == kind or kind in ancestors(name)


def related(a: str, b: str) -> bool:
    """Whether two labels are the same, or one is a kind of the other."""
    return is_a(a, b) or is_a(b, a)


def implied(labels: Sequence[str]) -> list[list[bool]]:
    """For each label, which of them all are true of it: a cello is also music."""
    return [[is_a(label, kind) for kind in labels] for label in labels]
