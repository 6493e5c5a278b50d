"""Streams to train the recogniser on: simulated mixtures, as DSAST's own masks part them, labelled by frame."""

import numpy as np
import torch
from torch.nn import functional as F

from audionn.devices import run_on_device
from dsast.model import CompactDSAST
from dsast.peaks import with_margin, wrapped_deg
from dsast.streams import stream_mask
from dsast.training.data import NOBODY, SAME_DIRECTION_DEG, collate, to_example, varied
from dsast.training.teacher import detected_trajectories
from grounding.encoders.whisper import mel_power
from grounding.training.streams import Labels, Streams
from soundscene.simulator.scenes import Simulation

OTHER_DIRECTION_DEG = 25
"""A source farther than this from a stream is a leak. Nearer, but not in its direction, it may count or not."""
MONO_SHARE = 0.66
"""Of the scenes, which are also heard as one stream."""
MAX_SOURCES = 8


@torch.no_grad()
def separate(dsast: CompactDSAST, simulation: Simulation, labels: list[str], rng: np.random.Generator) -> Streams:
    """A stream for each direction that DSAST detects, and at times one for the whole mixture."""
    example = varied(to_example(simulation), rng)
    features, _, slots = collate([example], rng)
    localization = run_on_device(dsast.localize, features.cast(torch.float32))
    trajectories_deg, seen = detected_trajectories(localization.direction_logits, slots)
    estimates = run_on_device(dsast.estimate, localization, slots.clip, trajectories_deg, seen)
    kept, mixtures = seen.any(1), int(rng.random() < MONO_SHARE or not seen.any())

    def with_mono(values: torch.Tensor, fill: float) -> torch.Tensor:
        return F.pad(values[kept].float(), (0, 0) * (values.ndim - 1) + (0, mixtures), value=fill)

    def of_sources(values: np.ndarray) -> torch.Tensor:
        return F.pad(torch.from_numpy(values), (0, 0, 0, MAX_SOURCES - len(values)))

    mask = stream_mask(estimates.mask_logits.sigmoid() * with_margin(seen)[..., None, None])
    heard = with_mono(with_margin(seen), 1) > 0
    apart_deg = wrapped_deg(of_sources(example.azimuth_deg) - slots.azimuth_deg[:, None]).abs()
    apart_deg = with_mono(apart_deg.where(slots.owner[:, None] != NOBODY, 180), 0)
    active = of_sources(example.active) & heard[:, None]
    played = [(labels.index(source.label), source.clip_number or 0) for source in simulation.sources]
    label, dry_clip = of_sources(np.array(played, int).reshape(-1, 2)).expand(len(heard), -1, -1).unbind(-1)
    return Streams(
        mel_power(torch.from_numpy(simulation.audio.samples)).expand(len(heard), -1, -1),
        with_mono(mask, 1),
        Labels(
            activity=with_mono(estimates.activity_logit.sigmoid(), 1) * heard,
            heard=heard,
            own=active & (apart_deg < SAME_DIRECTION_DEG),
            near=active & (apart_deg < OTHER_DIRECTION_DEG),
            label=label,
            dry_clip=dry_clip,
            is_mono=torch.arange(len(heard)) >= kept.sum(),
        ),
    )
