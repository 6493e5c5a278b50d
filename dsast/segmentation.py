"""From a stream's label probabilities to runs of one sound each."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from soundscene.geometry import runs
from soundscene.vocabulary import implied, is_a

ONSET_COST = 1.5
"""In nats, for a sound to start or to stop."""
DETECTION_BIAS = 0.6
"""Segmenting errs toward finding too much, since each event is judged afterwards."""
ACTIVITY_WEIGHT = 0.85


class Segment(NamedTuple):
    rows: np.ndarray
    scores: np.ndarray
    """(row, label): the probability of the labels that could be this sound, and 0 for the rest."""
    is_second: bool
    """Whether it sounds under another that is not speech."""


class Segmenter:
    """A voice and two other sounds may share a frame. Labels that are kinds of one another are one family."""

    def __init__(self, labels: Sequence[str]) -> None:
        self.is_speech = np.array([is_a(label, "speech") for label in labels])
        kinds = np.array(implied(labels))
        root = np.where(self.is_speech, self.is_speech.argmax(), np.where(kinds, kinds.sum(1), np.inf).argmin(1))
        self.members = root[:, None] == np.unique(root)
        """(label, family)"""

    def segments(self, probabilities: np.ndarray, activity: np.ndarray) -> Iterator[Segment]:
        """Of frames without a gap, from their probabilities (frame, label), and DSAST's activity (frame,)."""
        # DSAST is the surer that something sounds, and the tagger only of what.
        total = probabilities.sum(1) + 1e-6
        lift = np.maximum(activity / total, 1)[:, None] ** ACTIVITY_WEIGHT
        voices, sounds = probabilities * self.is_speech, probabilities * ~self.is_speech
        spoken = self._decode(voices * lift, (voices * lift).sum(1))
        first = self._decode(sounds * lift, (sounds * lift).sum(1))
        second = self._decode(self._without(sounds, first), sounds.sum(1) - 1)
        layers = (voices, spoken), (self._without(sounds, second), first), (self._without(sounds, first), second)
        for own, families in layers:
            for rows in np.split(np.arange(len(families)), np.flatnonzero(np.diff(families)) + 1):
                if families[rows[0]] >= 0:
                    yield Segment(rows, own[rows], families is second)

    def _without(self, probabilities: np.ndarray, families: np.ndarray) -> np.ndarray:
        return probabilities * ~(self.members.T[families] & (families >= 0)[:, None])

    def _decode(self, probabilities: np.ndarray, presence: np.ndarray) -> np.ndarray:
        """Each frame's family, or -1. A sound that is surely there counts even where its name is unsure."""
        presence = presence.clip(0.02, 0.98)
        evidence = np.log((probabilities @ self.members).clip(1e-3, 1) * presence[:, None]) / 2
        evidence += DETECTION_BIAS - np.log1p(-presence)[:, None]
        families = np.full(len(presence), -1)
        # No sound can outlast a stretch in which silence gains more than a stop and a start cost.
        possible = np.convolve(evidence.max(1) > 0, np.ones(11))[5:-5] > 0
        for rows in runs(np.flatnonzero(possible)):
            families[rows] = _viterbi(evidence[rows])
        return families


def _viterbi(evidence: np.ndarray) -> np.ndarray:
    """The best path through (frame, family) of log odds against silence, which is -1."""
    evidence = np.pad(evidence, ((0, 0), (0, 1)))
    cost = np.r_[np.full(evidence.shape[1] - 1, ONSET_COST), 0]
    score, origins, states = -cost, [], np.arange(evidence.shape[1])
    for frame in evidence:
        leaving = score - cost
        best = leaving.argmax()
        switched = leaving[best] - cost
        origins.append(np.where(switched > score, best, states))
        score = np.maximum(score, switched) + frame
    path = [int((score - cost).argmax())]
    for origin in origins[:0:-1]:
        path.append(origin[path[-1]])
    return (np.array(path[::-1]) + 1) % len(states) - 1
