"""Endless batches of simulated scenes, made by several processes and used several times."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import cast

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset, IterableDataset, get_worker_info

from soundscene.simulator.scenes import Simulator

BATCHES_IN_POOL = 10


def pooled[Item](fresh: Iterator[Item], size: int, reuse: int, rng: np.random.Generator) -> Iterator[list[Item]]:
    """Simulating costs more than learning, so each item waits in a pool and serves about `reuse` times."""
    pool: list[Item] = []
    while True:
        pool = [*pool, *islice(fresh, -(-size // reuse))][-size * BATCHES_IN_POOL :]
        yield [pool[index] for index in rng.choice(len(pool), min(size, len(pool)), replace=False)]


class SimulatedBatches[Batch](IterableDataset[Batch]):
    def __init__(self, simulator: Simulator, batches: Callable[[Simulator], Iterator[Batch]]) -> None:
        self.simulator, self.batches = simulator, batches

    def __iter__(self) -> Iterator[Batch]:
        if worker := get_worker_info():
            self.simulator.rng = self.simulator.rng.spawn(worker.num_workers)[worker.id]
        return self.batches(self.simulator)

    def loader(self, workers: int) -> DataLoader[Batch]:
        return DataLoader(self, None, num_workers=workers, pin_memory=torch.cuda.is_available())

    def first(self, count: int, workers: int) -> DataLoader[Batch]:
        """The same few batches at each pass, to validate on."""
        return DataLoader(cast(Dataset[Batch], list(islice(self.loader(workers), count))), None)
