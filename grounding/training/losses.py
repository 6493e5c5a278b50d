"""Losses over labelled streams, for the recogniser and grounding."""

import torch
from torch.nn import functional as F

from audionn.layers import unit
from grounding.training.streams import Labels

VOICE_SHARPNESS = 16


def weighted_mean(values: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    return (values * weight).sum() / weight.sum().clamp_min(1e-6)


def by_label(sounding: torch.Tensor, label: torch.Tensor, labels: int) -> torch.Tensor:
    """(stream, source, frame) to (stream, frame, label)."""
    return (sounding.float().mT @ F.one_hot(label, labels).float()) > 0


def frame_loss(logits: torch.Tensor, own: torch.Tensor, near: torch.Tensor, heard: torch.Tensor) -> torch.Tensor:
    """Binary cross entropy, summed over the labels. All are (stream, frame, label), but for `heard`."""
    each = F.binary_cross_entropy_with_logits(logits, own.float(), reduction="none") * (own | ~near)
    return weighted_mean(each.sum(-1), heard)


def source_logits(logits: torch.Tensor, streams: Labels) -> torch.Tensor:
    """(stream, source, label): the mean over each source's frames, with the other sources' labels ruled out."""
    frames, own = streams.own.float(), F.one_hot(streams.label, logits.shape[-1]).float()
    at_once = ((frames @ streams.near.float().mT) > 0).float() @ own
    return frames @ logits / frames.sum(-1, keepdim=True).clamp_min(1) - 1e4 * ((at_once > 0) & (own == 0))


def voice_loss(heard: torch.Tensor, talker: torch.Tensor, voices: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    """Embeddings (..., width) should lie at their talker's dry voice, and nearer to it than to any other."""
    cosines = (unit(heard) @ voices.T).flatten(0, -2)
    talker = talker.flatten().clamp_min(0)
    apart = 1 - cosines.gather(1, talker[:, None])[:, 0]
    each = F.cross_entropy(cosines * VOICE_SHARPNESS, talker, reduction="none") / 4 + 2 * apart
    return weighted_mean(each, weight.flatten())
