"""Linear discriminant analysis of whole events. From few clips a label, it generalises better than a trained net."""

import torch
from torch import nn
from torch.nn import functional as F

from audionn.layers import unit, zero

SHRINKAGE = 0.08
SHARPNESS = 12
"""Logits for each unit of cosine."""


class Discriminant(nn.Module):
    mean: torch.Tensor
    spread: torch.Tensor

    def __init__(self, width: int, labels: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("spread", torch.ones(width))
        self.axes, self.centroids = zero(nn.Linear(width, labels, bias=False)), zero(nn.Linear(labels, labels))

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        """(..., width) to (..., axis). It is linear, so frames may be averaged afterwards."""
        return self.axes((features.float() - self.mean) / self.spread)

    def logits(self, projected: torch.Tensor) -> torch.Tensor:
        """By cosine, since noise and reverberation draw every sound toward the middle."""
        return self.centroids(unit(projected) * SHARPNESS)

    @torch.no_grad()
    def fit(self, features: torch.Tensor, label: torch.Tensor, weight: torch.Tensor) -> None:
        """From each event's mean features (event, width), its label and its weight (event,)."""
        self.mean.copy_(features.mean(0))
        self.spread.copy_(features.std(0, correction=0) + 1e-3)
        scaled = (features - self.mean) / self.spread
        members = F.one_hot(label, self.axes.out_features).T * weight
        means = members @ scaled / (members.sum(1, keepdim=True) + 1e-6)
        strays = (scaled - means[label]) * weight[:, None].sqrt()
        within = strays.T @ strays / weight.sum() + SHRINKAGE * torch.eye(len(self.mean))
        # The axes span the labels' means, in the space where each label's own scatter is round.
        root = torch.linalg.cholesky(within)
        basis = torch.linalg.qr(torch.linalg.solve_triangular(root, means.T, upper=False)).Q
        self.axes.weight.copy_(torch.linalg.solve_triangular(root.T, basis, upper=True).T)
        self.centroids.weight.copy_(unit(self.axes(means)))
        self.centroids.bias.copy_(members.sum(1).log1p())
