"""Which simulated source each heard event is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dsast.association import Source
from dsast.events import Event
from dsast.training.data import SAME_DIRECTION_DEG
from dsast.training.streams import OTHER_DIRECTION_DEG
from soundscene.geometry import wrap_deg
from soundscene.records import Layout
from soundscene.simulator.scenes import Simulation
from soundscene.vocabulary import is_a, related

MIN_SHARED = 0.4
"""Of an event's frames, in which its source must sound and have no better event."""


@dataclass(frozen=True, eq=False)
class Truth:
    """One simulated source. The arrays are (frame,)."""

    label: str
    stands: bool
    active: np.ndarray
    azimuth_deg: np.ndarray
    distance_m: np.ndarray

    def course(self, frames: np.ndarray) -> np.ndarray:
        """(azimuth and ln(distance), frame)"""
        return np.stack([np.unwrap(self.azimuth_deg, period=360)[frames], np.log(self.distance_m[frames])])


@dataclass(frozen=True)
class Matched:
    events: list[Event]
    truths: list[Truth]
    owners: dict[Event, Truth]
    """False events have none."""
    layout: Layout

    def truth_of(self, source: Source) -> Truth | None:
        """The owner of most of its frames."""
        frames = Counter[Truth | None]()
        for event in source.events:
            frames[self.owners.get(event)] += len(event)
        return frames.most_common(1)[0][0]

    def are_one(self, earlier: Source, later: Source) -> bool:
        """Two knocks in turn from one place are one source to any listener. Two voices are not."""
        a, b = self.truth_of(earlier), self.truth_of(later)
        if a is None or b is None or a is b:
            return a is b is not None
        in_turn = a.stands and b.stands and not (a.active & b.active).any()
        one_place = self.layout == "mono" or abs(wrap_deg(a.azimuth_deg[0] - b.azimuth_deg[0])) < SAME_DIRECTION_DEG
        return a.label == b.label and not is_a(a.label, "speech") and in_turn and bool(one_place)


def match(events: list[Event], simulation: Simulation, layout: Layout, labels: Sequence[str]) -> Matched:
    """The best fits choose first, and each frame of a source goes to one event."""
    truths = [
        Truth(source.label, source.move == "stand", source.active, *simulation.positions(source)[::2])
        for source in simulation.sources
    ]
    fits = []
    for truth in truths:
        kin = np.array([related(label, truth.label) for label in labels])
        for event in (event for event in events if event.is_speech == is_a(truth.label, "speech")):
            frames = event.tracklet.frames
            apart_deg = np.abs(wrap_deg(event.tracklet.azimuth_deg - truth.azimuth_deg[frames])) * (layout != "mono")
            shared = truth.active[frames] & (apart_deg < OTHER_DIRECTION_DEG)
            fit = (
                shared.mean() * (event.scores @ kin + 0.2) * (1 + np.log(len(event)) / 4) / (1 + apart_deg.mean() / 20)
            )
            fits.append((fit, event, truth, frames[shared]))
    owners: dict[Event, Truth] = {}
    free = {truth: truth.active.copy() for truth in truths}
    for _, event, truth, frames in sorted(fits, key=lambda fit: -fit[0]):
        if event not in owners and free[truth][frames].sum() >= MIN_SHARED * len(event):
            owners[event], free[truth][frames] = truth, False
    return Matched(events, truths, owners, layout)
