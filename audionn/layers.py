"""Layers that several nets share."""

from functools import lru_cache

import torch
from torch import nn
from torch.nn import functional as F


class Block(nn.Module):
    """A transformer layer over frames. A short convolution gives it order, so it needs no position table."""

    def __init__(self, width: int, heads: int = 4, reach: int = 7) -> None:
        super().__init__()
        self.heads = heads
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3))
        self.nearby = nn.Conv2d(width, width, (1, reach), padding=(0, reach // 2), groups=width)
        self.qkv, self.attended = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.feed = nn.Sequential(nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width))

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        """(clip, frame, width)"""
        tokens = tokens + self.nearby(self.norms[0](tokens)[:, None].permute(0, 3, 1, 2))[:, :, 0].transpose(1, 2)
        query, key, value = self.qkv(self.norms[1](tokens)).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        scores = query @ key.mT * query.shape[-1] ** -0.5 - _distance_penalty(
            tokens.shape[1], self.heads, tokens.device
        )
        tokens = tokens + self.attended((scores.softmax(-1) @ value).transpose(1, 2).flatten(2))
        return tokens + self.feed(self.norms[2](tokens))


@lru_cache(maxsize=8)
def _distance_penalty(frames: int, heads: int, device: torch.device) -> torch.Tensor:
    """(head, frame, frame). Two heads prefer near frames, as in ALiBi; the rest see the whole window alike."""
    clock, slopes = torch.arange(frames), torch.tensor([0.5, 0.12] + [0.0] * (heads - 2))
    return (slopes[:, None, None] * (clock - clock[:, None]).abs()).to(device)


def zero[Layer: nn.Module](layer: Layer) -> Layer:
    """The layer, made to output nothing until it is trained."""
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


def unit(vectors: torch.Tensor) -> torch.Tensor:
    return F.normalize(vectors.float(), dim=-1, eps=1e-4)
