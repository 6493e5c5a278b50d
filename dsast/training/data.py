"""Simulated scenes as training batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch

from dsast.features import STEPS_PER_FRAME, Features, band_power, spatial_features
from dsast.srp import AZIMUTH_BINS, BIN_DEG
from dsast.training.pool import pooled
from soundscene.geometry import wrap_deg
from soundscene.simulator.scenes import Simulation, Simulator

PEAK_WIDTH_DEG = 7.0
SAME_DIRECTION_DEG = 10
"""Sources this close make one peak in the direction map, and so share one stream."""
NOBODY = -1
DECOY_SHARE = 0.25
CROPPED_SHARE = 0.08
LONG_SHARE = 0.25
LONGER = 3
"""The long scenes are as long as the windows that listening uses."""


@dataclass(frozen=True)
class Example:
    """One scene. The arrays are (source, frame)."""

    features: Features
    shares: torch.Tensor
    """(source, step, band): each source's share of the power."""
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
    """The source that the slot follows in each frame, or NOBODY on a decoy trajectory."""
    active: torch.Tensor
    sounding: torch.Tensor
    """Whether anything sounds from the owner's direction."""
    azimuth_deg: torch.Tensor
    elevation_deg: torch.Tensor
    has_elevation: torch.Tensor
    log_distance: torch.Tensor
    drr_db: torch.Tensor
    shares: torch.Tensor
    """(slot, frame, step, band), of all that sounds from there."""


class Batch(NamedTuple):
    features: Features
    direction_map: torch.Tensor
    """(clip, frame, azimuth bin)"""
    slots: Slots


def to_example(simulation: Simulation) -> Example:
    sources = simulation.sources
    powers = band_power(torch.from_numpy(np.stack([simulation.background, *(source.stem for source in sources)])))
    frames = powers.shape[1] // STEPS_PER_FRAME
    positions = np.array([simulation.positions(source) for source in sources], np.float32).reshape(-1, 3, frames)
    return Example(
        features=spatial_features(torch.from_numpy(simulation.audio.samples)).cast(torch.half),
        shares=(powers[1:] / (powers.sum(0) + 1e-20)).half(),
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
    """One slot a source. Those that take turns often share a slot, as they will when linking bridges their pauses."""
    sharing: list[list[int]] = []
    for source in np.argsort(example.active.argmax(1)):
        onset = example.active[source].argmax()
        for earlier in sharing:
            jump_deg = abs(wrap_deg(example.azimuth_deg[source, onset] - example.azimuth_deg[earlier[-1], onset]))
            bridged = rng.random() < (0.8 if jump_deg < 40 else 0.1)
            if bridged and not (example.active[earlier] & example.active[source]).any():
                earlier.append(source)
                break
        else:
            sharing.append([source])
    owners, clock = [], np.arange(example.active.shape[1])
    for sources in sharing:
        sounding = np.flatnonzero(example.active[sources].any(0))
        nearest = sounding[np.abs(clock[:, None] - sounding).argmin(1)] if len(sounding) else clock
        owners.append(np.array(sources)[example.active[sources][:, nearest].argmax(0)])
    return owners


def _slots(clip: int, example: Example, rng: np.random.Generator) -> Iterator[tuple[np.ndarray | torch.Tensor, ...]]:
    frames = example.active.shape[1]
    clock = np.arange(frames)
    shares = example.shares.unflatten(1, (frames, STEPS_PER_FRAME))
    for owner in _owners(example, rng):
        at = (owner, clock)
        beside = np.abs(wrap_deg(example.azimuth_deg - example.azimuth_deg[at])) < SAME_DIRECTION_DEG
        own_shares = shares[at]
        for source in np.flatnonzero((beside & (np.arange(len(beside))[:, None] != owner)).any(1)):
            own_shares += shares[source] * torch.from_numpy(beside[source] & (owner != source))[:, None, None]
        yield (
            np.array(clip), owner, example.active[at], (example.active & beside).any(0), example.azimuth_deg[at],
            example.elevation_deg[at], np.full(frames, example.foa), example.log_distance[at],
            example.drr_db[at], own_shares.clamp_(max=1),
        )  # fmt: skip
    decoy_deg = np.float32(rng.uniform(-180, 180) if example.foa else rng.uniform(-90, 90))
    if (
        rng.random() < (DECOY_SHARE if len(example.active) else 1)
        and (np.abs(wrap_deg(example.azimuth_deg - decoy_deg)) > 25).all()
    ):
        never, zeros = np.zeros(frames, bool), np.zeros(frames, np.float32)
        yield (
            np.array(clip), np.full(frames, NOBODY), never, never, zeros + decoy_deg, zeros,
            never, zeros, zeros, shares.new_zeros(shares.shape[1:]),
        )  # fmt: skip


def collate(examples: Sequence[Example], rng: np.random.Generator) -> Batch:
    frames = examples[0].active.shape[1]
    direction_map = np.zeros((len(examples), frames, AZIMUTH_BINS), np.float32)
    for clip, example in enumerate(examples):
        offsets_deg = wrap_deg(np.arange(AZIMUTH_BINS) * BIN_DEG - 180 - example.azimuth_deg[..., None])
        peaks = np.exp(-0.5 * (offsets_deg / PEAK_WIDTH_DEG).clip(-6, 6) ** 2) * example.active[..., None]
        direction_map[clip] = peaks.max(0, initial=0)
    rows = [row for clip, example in enumerate(examples) for row in _slots(clip, example, rng)]
    slots = Slots(*(torch.stack([torch.as_tensor(value) for value in column]) for column in zip(*rows, strict=True)))
    features = Features.stack([example.features for example in examples])
    return Batch(features, torch.from_numpy(direction_map), slots)


def cropped(example: Example, start: int, frames: int) -> Example:
    span, steps = slice(start, start + frames), slice(start * STEPS_PER_FRAME, (start + frames) * STEPS_PER_FRAME)
    names = ("active", "azimuth_deg", "elevation_deg", "log_distance", "drr_db")
    per_frame = {name: getattr(example, name)[:, span] for name in names}
    features = Features(example.features.band_features[steps], example.features.srp[span])
    return replace(example, features=features, shares=example.shares[:, steps], **per_frame)


def batches(simulator: Simulator, batch_size: int, reuse: int) -> Iterator[Batch]:
    """Endless. Most hold scenes of the recipe's length, and some longer or shorter ones."""
    rng, frames = simulator.rng, simulator.recipe.frames
    long_recipe = replace(simulator.recipe, frames=frames * LONGER)
    long = Simulator(simulator.bank, simulator.heads, long_recipe, int(rng.integers(2**63)))
    usual_draws = pooled(map(to_example, simulator), batch_size, reuse, rng)
    long_draws = pooled(map(to_example, long), -(-batch_size // LONGER), reuse, rng)
    while True:
        variant = rng.random()
        examples = [varied(example, rng) for example in next(long_draws if variant > 1 - LONG_SHARE else usual_draws)]
        if variant < CROPPED_SHARE:
            kept = int(rng.integers(3, frames))
            examples = [cropped(example, int(rng.integers(frames - kept + 1)), kept) for example in examples]
        yield collate(examples, rng)
