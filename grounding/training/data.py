"""Encoded clips to train grounding on: whole mixtures, and single sources as an imperfect mask leaves them."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np
import torch
from rich.console import Console
from rich.progress import track
from torch.nn import functional as F
from torch.utils.data import TensorDataset

from audionn.devices import has_fast_bfloat16
from grounding.encoders.whisper import ENCODED_WIDTH, STEPS_PER_FRAME, WhisperEncoder, mel_power
from soundscene.simulator.scenes import Simulation, Simulator

MIXTURE_SHARE = 0.35
CLIPS_AT_ONCE = 8

type Masker = Callable[[Simulation], list[torch.Tensor]]
"""A mask (step, band) for each source of a scene."""


def _imperfect_mask(share: torch.Tensor, active: np.ndarray, rng: np.random.Generator) -> torch.Tensor:
    """Blurred, uneven and leaky, like DSAST's, and closed outside the track."""
    reach = int(rng.integers(1, 4))
    blurred = F.avg_pool2d(share[None], (2 * reach + 1, 3), 1, (reach, 1), count_include_pad=False)[0]
    errors = F.interpolate(
        torch.from_numpy(rng.standard_normal((1, 1, 25, 10), np.float32)), share.shape, mode="bilinear"
    )
    mask = (blurred.logit(1e-4) * rng.uniform(0.4, 1) + errors[0, 0] * rng.uniform(0, 1.2)).sigmoid()
    return mask * torch.from_numpy(active).repeat_interleave(STEPS_PER_FRAME)[:, None]


def imperfect_masks(simulation: Simulation, rng: np.random.Generator) -> list[torch.Tensor]:
    sources = simulation.sources
    parts = mel_power(torch.from_numpy(np.stack([simulation.background, *(source.stem for source in sources)])))
    shares = parts[1:] / (parts.sum(0) + 1e-20)
    return [_imperfect_mask(share, source.active, rng) for share, source in zip(shares, sources, strict=True)]


def mixed_masks(dsast_masks: Masker, dsast_share: float, rng: np.random.Generator) -> Masker:
    """Clean masks teach what the sounds are, and DSAST's own what becomes of them in use."""
    return lambda scene: dsast_masks(scene) if rng.random() < dsast_share else imperfect_masks(scene, rng)


def _clips(
    simulation: Simulation, labels: Sequence[str], masker: Masker, rng: np.random.Generator
) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
    """Mel power (step, band), and which labels sound (frame, label)."""
    sources = simulation.sources
    mixture = mel_power(torch.from_numpy(simulation.audio.samples))
    sounding = torch.zeros(len(sources), len(mixture) // STEPS_PER_FRAME, len(labels), dtype=torch.bool)
    for source, target, mask in zip(sources, sounding, masker(simulation) if sources else [], strict=True):
        target[:, labels.index(source.label)] = torch.from_numpy(source.active)
        yield mixture * mask, target
    if not sources or rng.random() < MIXTURE_SHARE:
        yield mixture, sounding.any(0)


@torch.no_grad()
def encode_scenes(
    simulator: Simulator, labels: Sequence[str], encoder: WhisperEncoder, count: int, masker: Masker
) -> TensorDataset:
    """The encoder is frozen and costs more than the rest, so it runs once for each clip."""
    frames = simulator.recipe.frames
    encoded = torch.empty(count, frames, ENCODED_WIDTH, dtype=torch.float16)
    sounding = torch.empty(count, frames, len(labels), dtype=torch.bool)
    clips = (clip for simulation in simulator for clip in _clips(simulation, labels, masker, simulator.rng))
    for start in track(range(0, count, CLIPS_AT_ONCE), "Encoding scenes", console=Console(stderr=True)):
        mels, targets = zip(*islice(clips, min(CLIPS_AT_ONCE, count - start)), strict=True)
        with torch.autocast("cpu", enabled=has_fast_bfloat16("cpu")):
            encoded[start : start + CLIPS_AT_ONCE] = encoder(torch.stack(mels))
        sounding[start : start + CLIPS_AT_ONCE] = torch.stack(targets)
    return TensorDataset(encoded, sounding)
