"""A training-time stand-in for what the tracker gives the model in use."""

import torch

from dsast.model import bins_around
from dsast.peaks import PEAK_THRESHOLD, peak_azimuths_deg, trajectory_through
from dsast.training.data import NOBODY, Slots

SEARCH_BINS = 4


def detected_trajectories(direction_logits: torch.Tensor, slots: Slots) -> tuple[torch.Tensor, torch.Tensor]:
    """Each slot's trajectory and the frames where it was seen, from the model's own peaks near the truth.

    Trajectories made from the truth itself would teach `estimate` to trust them blindly.
    """
    direction_map = direction_logits.detach().sigmoid()
    near = bins_around(slots.azimuth_deg, SEARCH_BINS)
    heights, best = direction_map[slots.clip].gather(-1, near).max(-1, keepdim=True)
    peaks_deg = peak_azimuths_deg(direction_map)[slots.clip].gather(-1, near.gather(-1, best))[..., 0]
    sounding = slots.sounding | (slots.owner == NOBODY)
    # A false peak lingers beside a source's true frames, or the tracker picks up another source's in a pause.
    plausible = sounding | sounding.roll(1, 1) | (torch.rand_like(heights[:, 0]) < 0.3)
    seen = (heights[..., 0] > PEAK_THRESHOLD) & plausible
    return trajectory_through(peaks_deg, torch.where(seen.any(1, keepdim=True), seen, sounding)), seen
