"""A vision transformer under timm's parameter names, so that listening needs neither timm nor torchvision."""

from collections import OrderedDict

import torch
from torch import nn
from torch.nn import functional as F

PATCH = 16
NORM_EPSILON = 1e-6


class _Block(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.norm1, self.norm2 = nn.LayerNorm(width, NORM_EPSILON), nn.LayerNorm(width, NORM_EPSILON)
        self.attn = nn.ModuleDict({"qkv": nn.Linear(width, 3 * width), "proj": nn.Linear(width, width)})
        self.mlp = nn.Sequential(
            OrderedDict(fc1=nn.Linear(width, 4 * width), act=nn.GELU(), fc2=nn.Linear(4 * width, width))
        )

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        """(clip, token, width) to the same."""
        query, key, value = self.attn["qkv"](self.norm1(tokens)).unflatten(-1, (3, self.heads, -1)).unbind(2)
        attended = F.scaled_dot_product_attention(query.transpose(1, 2), key.transpose(1, 2), value.transpose(1, 2))
        tokens = tokens + self.attn["proj"](attended.transpose(1, 2).flatten(2))
        return tokens + self.mlp(self.norm2(tokens))


class ViT(nn.Module):
    def __init__(self, grid: tuple[int, int], width: int, layers: int, heads: int) -> None:
        """`grid` counts patches in time and in frequency."""
        super().__init__()
        self.grid = grid
        self.patch_embed = nn.ModuleDict({"proj": nn.Conv2d(1, width, PATCH, PATCH)})
        self.cls_token = nn.Parameter(torch.zeros(1, 1, width))
        self.pos_embed = nn.Parameter(torch.randn(1, 1 + grid[0] * grid[1], width) * 0.02)
        self.blocks = nn.Sequential(*(_Block(width, heads) for _ in range(layers)))
        self.norm = nn.LayerNorm(width, NORM_EPSILON)

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        """(clip, 1, step, band) to (clip, time patch, frequency patch, width)."""
        patches = self.patch_embed["proj"](image).flatten(2).mT
        tokens = torch.cat([self.cls_token.expand(len(image), -1, -1), patches], 1) + self.pos_embed
        return self.norm(self.blocks(tokens))[:, 1:].unflatten(1, self.grid)
