"""The paper's DSAST: features, and with the gate P and E, to three tracks for each label in each frame."""

from dataclasses import dataclass

import torch
from torch import nn
from torch.nn import functional as F

from audionn.stored import StoredModel
from dsast.paper.features import BANDS, CLIP_FRAMES, MAPS, STEPS_PER_FRAME
from dsast.paper.vit import PATCH, ViT

FILE_NAME = "paper.safetensors"
GROUNDING_FILE_NAME = "paper-grounding.safetensors"
"""A copy of the grounding model that the gate was trained with, since no other's embeddings fit it."""
TRACKS = 3
GRID = (-(-CLIP_FRAMES * STEPS_PER_FRAME // PATCH), BANDS // PATCH)


@dataclass(frozen=True)
class Config:
    labels: list[str]
    grounding: str | None = None
    """The `Grounder.kind` that feeds the gate. None leaves the gate out."""
    text_width: int = 0
    width: int = 768
    layers: int = 12
    heads: int = 12
    label_width: int = 128


class PaperGate(nn.Module):
    def __init__(self, width: int, text_width: int) -> None:
        super().__init__()
        self.attention = nn.MultiheadAttention(width, 1, kdim=text_width, vdim=text_width, batch_first=True)

    def forward(self, tokens: torch.Tensor, probabilities: torch.Tensor, embeddings: torch.Tensor) -> torch.Tensor:
        """Z (clip, frame, label, d), P (clip, frame, label) and E (label, text width) to [Z; Attn(Z, E, E)] * P."""
        heard, _ = self.attention(tokens.flatten(0, 2), embeddings, embeddings, need_weights=False)
        # By the clip's peak rather than across labels, which would halve two sounds that overlap.
        normalised = probabilities / probabilities.amax((1, 2), keepdim=True).clamp_min(1e-6)
        return torch.cat([tokens, heard.view_as(tokens)], -1) * normalised[..., None]


class PaperDSAST(StoredModel):
    config_type = Config
    config: Config

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.level_norm = nn.BatchNorm2d(2, affine=False)
        self.to_one_channel = nn.Sequential(nn.Conv2d(MAPS, 1, 3, padding=1, bias=False), nn.BatchNorm2d(1), nn.GELU())
        self.vit = ViT(GRID, config.width, config.layers, config.heads)
        self.to_labels = nn.Linear(GRID[1] * config.width, len(config.labels) * config.label_width)
        self.to_frames = nn.Linear(GRID[0], CLIP_FRAMES, bias=False)
        self.gate = PaperGate(config.label_width, config.text_width) if config.grounding else None
        fused_width = config.label_width * (2 if self.gate else 1)
        self.direction, self.distance = nn.Linear(fused_width, TRACKS * 2), nn.Linear(fused_width, TRACKS)
        nn.init.constant_(self.distance.bias, 0.5)  # A ReLU that starts below zero never learns.
        with torch.no_grad():  # Each frame starts from the patches at its own time.
            steps = F.interpolate(torch.eye(GRID[0])[None], scale_factor=PATCH, mode="linear")
            self.to_frames.weight.copy_(F.avg_pool1d(steps, STEPS_PER_FRAME)[0, :, :CLIP_FRAMES].T)

    def forward(
        self, features: torch.Tensor, probabilities: torch.Tensor | None = None, embeddings: torch.Tensor | None = None
    ) -> torch.Tensor:
        """(clip, map, step, band) to (clip, frame, label, track, 3): x and y, whose length is activity, and metres."""
        image = self.to_one_channel(torch.cat([self.level_norm(features[:, :2]), features[:, 2:]], 1))
        patches = self.vit(F.pad(image, (0, 0, 0, GRID[0] * PATCH - image.shape[2])))
        tokens = self.to_frames(self.to_labels(patches.flatten(2)).mT).mT.unflatten(-1, (len(self.config.labels), -1))
        if self.gate:
            tokens = self.gate(tokens, probabilities, embeddings)
        directions = self.direction(tokens).float().tanh().unflatten(-1, (TRACKS, 2))
        return torch.cat([directions, self.distance(tokens).float().relu()[..., None]], -1)
