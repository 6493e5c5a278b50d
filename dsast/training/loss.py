"""The compact DSAST's losses."""

import math

import torch
from torch.nn import functional as F

from dsast.features import LEVEL, LEVEL_SCALE
from dsast.model import Localization, SourceEstimates, same_source_logit
from dsast.peaks import wrapped_deg
from dsast.training.data import Batch
from soundscene.simulator.trajectories import FARTHEST_M

WEIGHTS = {
    "map": 25.0, "activity": 1.0, "azimuth": 0.03, "turn": 0.05, "elevation": 0.02, "distance": 2.0, "approach": 4.0,
    "approach_squared": 25.0, "direct_ratio": 0.5,
    "spread": 0.1, "source_embedding": 1.5, "mask": 5.0,
}  # fmt: skip
AIM_SHORT = 0.85
"""Distance is uncertain by a ratio, and twice too far is a larger relative error than half too near."""


def _mean(values: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    return (values * weight).sum() / weight.sum().clamp_min(1)


def _surprise(error: torch.Tensor, spread: torch.Tensor) -> torch.Tensor:
    """Laplace's negative log likelihood, which here trains the spread alone."""
    return error.detach() / spread + spread.log()


def losses(localization: Localization, estimates: SourceEstimates, batch: Batch) -> dict[str, torch.Tensor]:
    slots = batch.slots
    active = slots.active.float()
    ranged = active * (slots.log_distance < math.log(FARTHEST_M * 1.1))
    pairs = active[:, :, None] * active[:, None]
    same = (slots.owner[:, :, None] == slots.owner[:, None]).float()

    def change(error: torch.Tensor, known: torch.Tensor) -> torch.Tensor:
        """The error that remains when each source's own mean error is forgiven."""
        together = known[:, None] * same
        return (error - (together * error[:, None]).sum(-1) / together.sum(-1).clamp_min(1)).abs()

    azimuth_error = wrapped_deg(estimates.azimuth_deg - slots.azimuth_deg)
    distance_error = estimates.log_distance - slots.log_distance - math.log(AIM_SHORT)
    turn, approach = change(azimuth_error, active), change(distance_error, ranged)
    spread = _surprise(turn + 0.2, estimates.azimuth_spread_deg)
    spread = spread + _surprise(approach + 0.005, estimates.log_distance_spread) * ranged
    same_source_logits = same_source_logit(
        (estimates.source_embedding[:, :, None] * estimates.source_embedding[:, None]).sum(-1)
    )
    loudness = (
        (batch.features.band_features[..., LEVEL].float() * LEVEL_SCALE).sigmoid()[slots.clip].view_as(slots.shares)
    )
    bce = F.binary_cross_entropy_with_logits
    return {
        "map": bce(localization.direction_logits, batch.direction_map),
        "activity": bce(estimates.activity_logit, slots.sounding.float()),
        "azimuth": _mean(azimuth_error.abs(), active),
        "turn": _mean(turn, active),
        "elevation": _mean((estimates.elevation_deg - slots.elevation_deg).abs(), active * slots.has_elevation),
        "distance": _mean(distance_error.abs(), ranged),
        "approach": _mean(approach, ranged),
        # The absolute error alone is content with "nothing moved", which is true of most sources.
        "approach_squared": _mean(approach.square(), ranged),
        "direct_ratio": _mean((estimates.drr_db - slots.drr_db.clamp(-20, 25)).abs(), ranged),
        "spread": _mean(spread, active),
        "source_embedding": _mean(bce(same_source_logits, same, reduction="none"), pairs * (3 - 2 * same)),
        "mask": _mean(bce(estimates.mask_logits.float(), slots.shares.float(), reduction="none"), loudness),
    }
