"""DCASE clips and simulated scenes as examples for the paper's DSAST."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch.utils.data import Dataset, IterableDataset, get_worker_info

from dsast.paper.features import stereo_features, whole_clip
from dsast.paper.training.dcase_folder import Clip
from dsast.paper.training.loss import to_targets
from soundscene.simulator.scenes import Simulation, Simulator

type Example = dict[str, torch.Tensor]


@dataclass(frozen=True)
class Examples:
    """Makes examples: `features`, `targets` and, for the gate, what grounding has `prepared`."""

    labels: Sequence[str]
    prepare: Callable[[torch.Tensor], torch.Tensor] | None

    def of(self, samples: np.ndarray, events: np.ndarray) -> Example:
        clip = whole_clip(torch.from_numpy(samples).float())
        example = {"features": stereo_features(clip), "targets": to_targets(events, len(self.labels))}
        return example | {"prepared": self.prepare(clip)} if self.prepare else example

    def of_simulation(self, simulation: Simulation) -> Example:
        events = []
        for source in simulation.sources:
            azimuth_deg, _, distance_m = simulation.positions(source)
            label = self.labels.index(source.label)
            events += [(frame, label, azimuth_deg[frame], distance_m[frame]) for frame in np.flatnonzero(source.active)]
        return self.of(simulation.audio.samples, np.array(events))


class RecordedClips(Dataset[Example]):
    def __init__(self, clips: Sequence[Clip], examples: Examples) -> None:
        self.clips, self.examples = clips, examples

    def __len__(self) -> int:
        return len(self.clips)

    def __getitem__(self, index: int) -> Example:
        return self.examples.of(self.clips[index].samples(), self.clips[index].events)


class SimulatedClips(IterableDataset[Example]):
    """Endless two-channel scenes."""

    def __init__(self, simulator: Simulator, examples: Examples) -> None:
        simulator.recipe = replace(simulator.recipe, microphones={**simulator.recipe.microphones, "foa": 0})
        self.simulator, self.examples = simulator, examples

    def __iter__(self) -> Iterator[Example]:
        if worker := get_worker_info():
            self.simulator.rng = self.simulator.rng.spawn(worker.num_workers)[worker.id]
        return map(self.examples.of_simulation, self.simulator)
