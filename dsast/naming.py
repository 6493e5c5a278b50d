"""Choose one label for a whole track."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from soundscene.records import UNKNOWN_LABEL
from soundscene.vocabulary import implied, related

UNKNOWN_BELOW = 0.15
KIND_SHARE = 0.55
"""A kind of the best label ("cello" for "music") replaces it when it has this share of its score."""
RIVAL_ABOVE = 0.05
ASKED_RIVAL_SHARE = 0.4
"""New texts are scored generously, so they must come near the best to be a runner-up."""
MAX_RIVALS = 4
GATE_WEIGHT = 0.3


@dataclass(frozen=True)
class Name:
    label: str
    confidence: float
    other_labels: list[str]


class Namer:
    """Labels that the user asked for win when they fit nearly as well as the best, however they are worded."""

    def __init__(self, labels: Sequence[str], asked: Sequence[str]) -> None:
        self.labels = list(labels)
        self.asked = np.isin(labels, asked)
        self.kinds = np.array(implied(labels)).T

    def scores(self, grounded: np.ndarray, gated: np.ndarray) -> np.ndarray:
        """One score a label, from grounding's and the gate's probabilities."""
        placed = self.kinds @ gated
        # The gate only reorders the labels, and knows too little of new texts to rank them.
        ranked = grounded * (placed / placed.max()) ** (GATE_WEIGHT * ~self.asked)
        return ranked * grounded.max() / max(ranked.max(), 1e-9)

    def name(self, scores: np.ndarray) -> Name:
        ranked = np.argsort(-scores)
        best = ranked[0]
        least = np.where(self.asked, ASKED_RIVAL_SHARE * scores[best], 0).clip(RIVAL_ABOVE)
        rivals = [index for index in ranked if scores[index] >= least[index]]
        fitting = [index for index in ranked if scores[index] >= KIND_SHARE * scores[best]]
        for index in fitting:
            if self.kinds[best, index]:
                best = index
        best = next((index for index in fitting if self.asked[index]), best)
        if scores[best] < UNKNOWN_BELOW:
            return Name(UNKNOWN_LABEL, 1 - float(scores[best]), [self.labels[index] for index in rivals[:MAX_RIVALS]])
        label = self.labels[best]
        others = [self.labels[index] for index in rivals if not related(label, self.labels[index])]
        return Name(label, float(scores[best]), others[:MAX_RIVALS])
