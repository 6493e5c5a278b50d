"""From the direction map to detections, and from detections to a smooth trajectory, for training and tracking."""

import torch
from torch.nn import functional as F

from dsast.srp import BIN_DEG

PEAK_THRESHOLD = 0.2
MARGIN_FRAMES = 3
"""A source may start or end this long before or after its first and last peak."""


def peak_azimuths_deg(direction_map: torch.Tensor) -> torch.Tensor:
    """For each (..., azimuth bin), the centre of mass of the map around it."""
    weights = {shift: direction_map.roll(-shift, -1).square() + 1e-12 for shift in range(-2, 3)}
    offsets = sum(shift * weight for shift, weight in weights.items()) / sum(weights.values())
    return (torch.arange(direction_map.shape[-1], device=direction_map.device) + offsets) * BIN_DEG - 180


def trajectory_through(azimuth_deg: torch.Tensor, detected: torch.Tensor) -> torch.Tensor:
    """A smooth azimuth (slot, frame) through the detected frames, held before the first and after the last."""
    frames = (~detected).byte().argsort(dim=1, stable=True)
    last = (detected.sum(1, keepdim=True) - 1).clamp_min(0)
    clock = torch.arange(detected.shape[1], device=detected.device)
    packed = azimuth_deg.gather(1, frames)
    unwrapped = packed[:, :1] + F.pad(wrapped_deg(packed.diff()).cumsum(1), (1, 0))
    smooth = sum(
        unwrapped.gather(1, (clock + shift).clamp_min(0).minimum(last)) * (3 - abs(shift)) / 9 for shift in range(-2, 3)
    )
    before = (detected.cumsum(1) - 1).clamp_min(0)
    after = (before + 1).minimum(last)
    start, stop = frames.gather(1, before), frames.gather(1, after)
    progress = ((clock - start) / (stop - start).clamp_min(1)).clamp(0, 1)
    course = torch.as_tensor(smooth)
    return wrapped_deg(course.gather(1, before).lerp(course.gather(1, after), progress))


def with_margin(detected: torch.Tensor) -> torch.Tensor:
    """(slot, frame): where a source that was detected in these frames may sound."""
    return F.max_pool1d(detected.float(), 2 * MARGIN_FRAMES + 1, 1, MARGIN_FRAMES) > 0


def wrapped_deg(azimuth_deg: torch.Tensor) -> torch.Tensor:
    """`wrap_deg` for tensors, which keep their device and gradient."""
    return (azimuth_deg + 180) % 360 - 180
