"""Sci-Phi's questions about a scene: direction to label, label to direction, and time to label."""

from collections.abc import Iterable, Sequence

import numpy as np

from soundscene.descriptions import Description
from soundscene.zones import zone_of

DESCRIBE = "Describe the scene."
ABSENT_SHARE = 0.25


def question_pairs(
    description: Description, labels: Sequence[str], duration_s: float, rng: np.random.Generator
) -> list[tuple[str, str]]:
    """One question of each kind. Its answer lists every match, or is "none"."""
    sources = description.sources
    zone, label = zone_of(rng.uniform(-180, 180), rng.uniform(-50, 70)), str(rng.choice(labels))
    if sources and rng.random() > ABSENT_SHARE:
        zone = sources[rng.integers(len(sources))].direction or zone
    if sources and rng.random() > ABSENT_SHARE:
        label = sources[rng.integers(len(sources))].label
    time_s = round(rng.uniform(0, duration_s - 0.1), 1)
    return [
        (f"What sounds from {zone}?", _all(one.label for one in sources if one.direction == zone)),
        (f"Where is the {label}?", _all(one.direction or "?" for one in sources if one.label == label)),
        (f"What sounds at {time_s} s?", _all(one.label for one in sources if one.onset_s <= time_s < one.offset_s)),
    ]


def _all(matches: Iterable[str]) -> str:
    return ", ".join(matches) or "none"
