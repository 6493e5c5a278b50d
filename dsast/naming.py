"""Choose one label for a source."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dsast.association import Source
from dsast.judges import Evidence
from soundscene.vocabulary import implied, related

KIND_SHARE = 0.55
"""A kind of the best label ("cello" for "music") replaces it when it has this share of its score."""
RIVAL_ABOVE = 0.05
ASKED_RIVAL_SHARE = 0.4
"""New texts are scored generously, so they must come near the best to be a runner-up."""
MAX_RIVALS = 4


@dataclass(frozen=True)
class Name:
    label: str
    score: float
    other_labels: list[str]


class Namer:
    """Labels that the user asked for win when they fit nearly as well as the best, however they are worded."""

    def __init__(self, labels: Sequence[str], asked: Sequence[str]) -> None:
        self.labels = list(labels)
        self.asked = np.isin(labels, asked)
        self.kinds = np.array(implied(labels)).T

    def shares(self, scores: np.ndarray) -> np.ndarray:
        """The chance of each of the tagger's labels, given that the source has one of them. A cello is also music."""
        return self.kinds[: len(scores), : len(scores)] @ scores / (scores.sum() + 1e-9)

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
        label = self.labels[best]
        others = [self.labels[index] for index in rivals if not related(label, self.labels[index])]
        return Name(label, min(float(scores[best]), 1), others[:MAX_RIVALS])


def label_evidence(source: Source, name: Name) -> Evidence:
    families = np.sort(source.mean("family_scores"))
    shares, score = families / (families.sum() + 1e-9), np.clip(name.score, 1e-3, 1 - 1e-3)
    return {
        "score": np.log(score / (1 - score)),
        "runner_up": shares[:-1].max(initial=0),
        "entropy": -shares @ np.log(shares + 1e-9),
        "presence": families.sum(),
        "frames": np.log(source.frames),
        "real": max(event.probability for event in source.events),
        "is_speech": source.first.is_speech,
        "is_mono": source.first.echoes is None,
        "share": np.mean([event.tracklet.share.mean() for event in source.events]),
    }
