"""Simulated scenes as training batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from torch.utils.data import IterableDataset, get_worker_info

from dsast.features import STEPS_PER_FRAME, Features, band_power, spatial_features
from dsast.srp import AZIMUTH_BINS, BIN_DEG
from soundscene.geometry import wrap_deg
from soundscene.simulator.scenes import Simulation, Simulator

PEAK_WIDTH_DEG = 7.0
NOBODY = -1
REUSE = 4
CROPPED_SHARE = 0.08
LONG_SHARE = 0.15
LONGER = 3
"""The long scenes are as long as the windows that listening uses."""


@dataclass(frozen=True)
class Example:
    """One scene. The arrays are (source, frame)."""

    features: Features
    shares: torch.Tensor
    """(source, step, band): each source's share of the power."""
    labels: np.ndarray
    active: np.ndarray
    azimuth_deg: np.ndarray
    elevation_deg: np.ndarray
    log_distance: np.ndarray
    drr_db: np.ndarray
    foa: bool


class Slots(NamedTuple):
    """What `estimate` should say, as (slot, frame) unless noted."""

    clip: torch.Tensor
    """(slot,)"""
    owner: torch.Tensor
    """The source that the slot follows in each frame, or NOBODY on a decoy path."""
    active: torch.Tensor
    azimuth_deg: torch.Tensor
    elevation_deg: torch.Tensor
    has_elevation: torch.Tensor
    log_distance: torch.Tensor
    drr_db: torch.Tensor
    label: torch.Tensor
    shares: torch.Tensor
    """(slot, frame, step, band)"""


class Batch(NamedTuple):
    features: Features
    direction_map: torch.Tensor
    """(clip, frame, azimuth bin)"""
    presence: torch.Tensor
    """(clip, frame, label)"""
    slots: Slots


def to_example(simulation: Simulation, labels: Sequence[str]) -> Example:
    sources = simulation.sources
    powers = band_power(torch.from_numpy(np.stack([simulation.background, *(source.stem for source in sources)])))
    frames = powers.shape[1] // STEPS_PER_FRAME
    positions = np.array([simulation.positions(source) for source in sources], np.float32).reshape(-1, 3, frames)
    return Example(
        features=spatial_features(torch.from_numpy(simulation.audio.samples)).cast(torch.half),
        shares=(powers[1:] / (powers.sum(0) + 1e-20)).half(),
        labels=np.array([labels.index(source.label) for source in sources], int),
        active=np.array([source.active for source in sources], bool).reshape(-1, frames),
        azimuth_deg=positions[:, 0],
        elevation_deg=positions[:, 1],
        log_distance=np.log(positions[:, 2]),
        drr_db=np.array([source.drr_db for source in sources], np.float32).reshape(-1, frames),
        foa=simulation.audio.layout == "foa",
    )


def varied(example: Example, rng: np.random.Generator) -> Example:
    """The same scene mirrored at random and, in FOA, turned."""
    features, azimuth_deg = example.features, example.azimuth_deg
    if rng.random() < 0.5:
        features, azimuth_deg = features.mirrored(), -azimuth_deg
    if example.foa:
        bins = int(rng.integers(AZIMUTH_BINS))
        features, azimuth_deg = features.turned(bins), wrap_deg(azimuth_deg + bins * BIN_DEG).astype(np.float32)
    return replace(example, features=features, azimuth_deg=azimuth_deg)


def _owners(example: Example, rng: np.random.Generator) -> list[np.ndarray]:
    """One slot a source. Two that take turns often share a slot, as they will when the tracker links them."""
    count, frames = example.active.shape
    owners = [np.full(frames, source) for source in range(count)]
    at_once = example.active[:2].sum(0)
    if count > 1 and at_once.max() == 1 and rng.random() < 0.75:
        sounding = np.flatnonzero(at_once)
        owners[:2] = [np.rint(np.interp(np.arange(frames), sounding, example.active[1, sounding])).astype(int)]
    return owners


def _slots(clip: int, example: Example, rng: np.random.Generator) -> Iterator[tuple[np.ndarray | torch.Tensor, ...]]:
    frames = example.active.shape[1]
    clock = np.arange(frames)
    shares = example.shares.unflatten(1, (frames, STEPS_PER_FRAME))
    for owner in _owners(example, rng):
        at = (owner, clock)
        yield (
            np.array(clip), owner, example.active[at], example.azimuth_deg[at], example.elevation_deg[at],
            np.full(frames, example.foa), example.log_distance[at], example.drr_db[at],
            example.labels[owner], shares[at],
        )  # fmt: skip
    decoy_deg = np.float32(rng.uniform(-180, 180) if example.foa else rng.uniform(-90, 90))
    if (
        rng.random() < (0.15 if len(example.labels) else 1)
        and (np.abs(wrap_deg(example.azimuth_deg - decoy_deg)) > 25).all()
    ):
        never, zeros = np.zeros(frames, bool), np.zeros(frames, np.float32)
        yield (
            np.array(clip), np.full(frames, NOBODY), never, zeros + decoy_deg, zeros,
            never, zeros, zeros, np.zeros(frames, int), shares.new_zeros(shares.shape[1:]),
        )  # fmt: skip


def collate(examples: Sequence[Example], label_count: int, rng: np.random.Generator) -> Batch:
    frames = examples[0].active.shape[1]
    direction_map = np.zeros((len(examples), frames, AZIMUTH_BINS), np.float32)
    presence = np.zeros((len(examples), frames, label_count), np.float32)
    for clip, example in enumerate(examples):
        offsets_deg = wrap_deg(np.arange(AZIMUTH_BINS) * BIN_DEG - 180 - example.azimuth_deg[..., None])
        peaks = np.exp(-0.5 * (offsets_deg / PEAK_WIDTH_DEG).clip(-6, 6) ** 2) * example.active[..., None]
        direction_map[clip] = peaks.max(0, initial=0)
        for label, active in zip(example.labels, example.active, strict=True):
            presence[clip, active, label] = 1
    rows = [row for clip, example in enumerate(examples) for row in _slots(clip, example, rng)]
    slots = Slots(*(torch.stack([torch.as_tensor(value) for value in column]) for column in zip(*rows, strict=True)))
    features = Features.stack([example.features for example in examples])
    return Batch(features, torch.from_numpy(direction_map), torch.from_numpy(presence), slots)


def cropped(example: Example, start: int, frames: int) -> Example:
    span, steps = slice(start, start + frames), slice(start * STEPS_PER_FRAME, (start + frames) * STEPS_PER_FRAME)
    names = ("active", "azimuth_deg", "elevation_deg", "log_distance", "drr_db")
    per_frame = {name: getattr(example, name)[:, span] for name in names}
    features = Features(example.features.band_features[steps], example.features.srp[span])
    return replace(example, features=features, shares=example.shares[:, steps], **per_frame)


class SceneStream(IterableDataset[Batch]):
    """Endless batches. Simulating costs as much as learning, so each scene waits in a pool and serves REUSE times."""

    def __init__(self, simulator: Simulator, labels: Sequence[str], batch_size: int, pool_size: int) -> None:
        self.simulator, self.labels, self.batch_size, self.pool_size = simulator, labels, batch_size, pool_size

    def __iter__(self) -> Iterator[Batch]:
        usual = self.simulator
        if worker := get_worker_info():
            usual.rng = usual.rng.spawn(worker.num_workers)[worker.id]
        rng, frames = usual.rng, usual.recipe.frames
        long = Simulator(
            usual.bank, usual.heads, replace(usual.recipe, frames=frames * LONGER), int(rng.integers(2**63))
        )
        usual_draws = self._draws(usual, self.batch_size, self.pool_size)
        long_draws = self._draws(long, -(-self.batch_size // LONGER), -(-self.pool_size // LONGER**2) + self.batch_size)
        while True:
            variant = rng.random()
            examples = next(long_draws if variant > 1 - LONG_SHARE else usual_draws)
            if variant < CROPPED_SHARE:
                kept = int(rng.integers(3, frames))
                examples = [cropped(example, int(rng.integers(frames - kept + 1)), kept) for example in examples]
            yield collate(examples, len(self.labels), rng)

    def _draws(self, simulator: Simulator, size: int, pool_size: int) -> Iterator[list[Example]]:
        rng = simulator.rng
        fresh = (to_example(simulation, self.labels) for simulation in simulator)
        tickets = (example for example in fresh for _ in range(REUSE))
        pool = list(islice(tickets, pool_size))
        while True:
            drawn = []
            for index in rng.choice(pool_size, size, replace=False):
                drawn.append(varied(pool[index], rng))
                pool[index] = next(tickets)
            yield drawn
