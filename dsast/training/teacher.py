"""Training-time stand-ins for what the tracker and grounding give the model in use."""

import numpy as np
import torch

from dsast.model import bins_around
from dsast.peaks import PEAK_THRESHOLD, peak_azimuths_deg, trajectory_through
from dsast.training.data import NOBODY, Slots

SEARCH_BINS = 4


def detected_trajectories(direction_logits: torch.Tensor, slots: Slots) -> tuple[torch.Tensor, torch.Tensor]:
    """Each slot's path and the frames where it was seen, from the model's own peaks near the truth.

    Paths made from the truth itself would teach `estimate` to trust them blindly.
    """
    direction_map = direction_logits.detach().sigmoid()
    near = bins_around(slots.azimuth_deg, SEARCH_BINS)
    heights, best = direction_map[slots.clip].gather(-1, near).max(-1, keepdim=True)
    centres_deg = torch.from_numpy(peak_azimuths_deg(direction_map.cpu().numpy())).to(direction_map)
    peaks_deg = centres_deg[slots.clip].gather(-1, near.gather(-1, best))[..., 0].cpu().numpy()
    sounding = slots.active | (slots.owner == NOBODY)
    # A false peak lingers beside a source's true frames, or the tracker picks up another source's in a pause.
    plausible = sounding | sounding.roll(1, 1) | (torch.rand_like(heights[:, 0]) < 0.3)
    seen = (heights[..., 0] > PEAK_THRESHOLD) & plausible
    clock = np.arange(seen.shape[1])
    trajectories_deg = []
    for peak_deg, *choices in zip(peaks_deg, seen.cpu().numpy(), sounding.cpu().numpy(), strict=True):
        frames = next((clock[choice] for choice in choices if choice.any()), clock)
        trajectories_deg.append(trajectory_through(frames, peak_deg[frames], clock))
    return torch.from_numpy(np.array(trajectories_deg)).to(direction_map), seen


def corrupted_probabilities(presence: torch.Tensor, embeddings: torch.Tensor) -> torch.Tensor:
    """A P (clip, frame, label) that misses, smears and confuses. The real one has memorised these sounds."""
    per_label = presence[:, :1]
    smeared = torch.lerp(presence, presence.amax(1, keepdim=True), torch.rand_like(per_label))
    similarity = ((embeddings @ embeddings.T - 0.3) / 0.5).clamp(0, 1).fill_diagonal_(0)
    confused = (smeared @ similarity).clamp(max=1) * torch.rand_like(per_label).square() * 8
    recognised = smeared * (torch.rand_like(per_label) * 11 - 1).clamp_min(0)
    imagined = (torch.rand_like(per_label) < 0.02) * torch.rand_like(per_label) * 7
    return (recognised + confused + imagined + torch.randn_like(per_label) - 6.5).sigmoid()
