"""DSAST's own masks of simulated sources, so that grounding trains on what it will be given."""

import torch

from dsast.binding import grounding_mask
from dsast.features import Features, spatial_features
from dsast.model import CompactDSAST
from soundscene.simulator.scenes import Simulation


@torch.no_grad()
def source_masks(model: CompactDSAST, simulation: Simulation) -> list[torch.Tensor]:
    """One mask (step, band) on grounding's grid for each source, found along its true path."""
    localization = model.localize(Features.stack([spatial_features(torch.from_numpy(simulation.audio.samples))]))
    trajectories_deg = torch.stack([torch.from_numpy(simulation.positions(source)[0]) for source in simulation.sources])
    active = torch.stack([torch.from_numpy(source.active) for source in simulation.sources])
    estimates = model.estimate(
        localization, torch.zeros(len(active), dtype=torch.long), trajectories_deg.float(), active
    )
    return [grounding_mask(mask) for mask in estimates.mask_logits.sigmoid() * active[..., None, None]]
