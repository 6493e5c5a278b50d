"""Sci-Phi's questions about a scene: direction to label, label to direction, and time to label."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from soundscene.descriptions import Description
from soundscene.zones import zone_of

DESCRIBE = "Describe the scene."
ABSENT_SHARE = 0.25

Kind = Literal["direction", "label", "time"]
"""What a question gives."""
WORDINGS: dict[Kind, str] = {
    "direction": "What sounds from {}?",
    "label": "Where is the {}?",
    "time": "What sounds at {} s?",
}


class Question(NamedTuple):
    kind: Kind
    subject: str | float

    @property
    def text(self) -> str:
        return WORDINGS[self.kind].format(self.subject)

    def matches(self, description: Description) -> list[str]:
        sources = description.sources
        if self.kind == "direction":
            return [one.label for one in sources if one.direction == self.subject]
        if self.kind == "label":
            return [one.direction or "?" for one in sources if one.label == self.subject]
        return [one.label for one in sources if one.onset_s <= float(self.subject) < one.offset_s]


def draw_questions(
    description: Description, labels: Sequence[str], duration_s: float, rng: np.random.Generator
) -> list[Question]:
    """One of each kind."""
    sources = description.sources
    zone, label = zone_of(rng.uniform(-180, 180), rng.uniform(-50, 70)), str(rng.choice(labels))
    if description.layout == "stereo":
        zone = zone_of(rng.uniform(-90, 90), None)
    if sources and rng.random() > ABSENT_SHARE:
        zone = sources[rng.integers(len(sources))].direction or zone
    if sources and rng.random() > ABSENT_SHARE:
        label = sources[rng.integers(len(sources))].label
    time_s = round(rng.uniform(0, duration_s - 0.1), 1)
    return [Question("direction", zone), Question("label", label), Question("time", time_s)]


def question_pairs(
    description: Description, labels: Sequence[str], duration_s: float, rng: np.random.Generator
) -> list[tuple[str, str]]:
    """As text. An answer lists every match, or is "none"."""
    questions = draw_questions(description, labels, duration_s, rng)
    return [(question.text, ", ".join(question.matches(description)) or "none") for question in questions]
