"""Building blocks of the compact DSAST."""

import torch
from torch import nn
from torch.nn import functional as F


class BandLinear(nn.Module):
    """A linear layer with its own weights in each band, since a phase means another direction at another frequency."""

    def __init__(self, bands: int, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(inputs, outputs).repeat(bands, 1, 1) * inputs**-0.5)
        self.bias = nn.Parameter(torch.zeros(bands, 1, outputs))

    def forward(self, cells: torch.Tensor) -> torch.Tensor:
        """(band, cell, inputs) to (band, cell, outputs)."""
        return torch.baddbmm(self.bias, cells, self.weight)


class MapRefiner(nn.Module):
    """Convolutions over frame and azimuth, so that what is learnt about one direction holds for all."""

    WRAP_BINS = 8

    def __init__(self, maps: int, scene_width: int, width: int) -> None:
        super().__init__()
        self.trust, self.context = nn.Linear(scene_width, maps), nn.Linear(scene_width, width)
        self.first = nn.Conv2d(maps, width, (3, 5), padding=(1, 2))
        self.guess = nn.Linear(1, width, bias=False)
        self.wider = nn.ModuleList(
            [
                nn.Conv2d(width, width, (5, 3), padding=(4, 2), dilation=2),
                nn.Conv2d(width, width, (3, 3), padding=(5, 4), dilation=(5, 4)),
            ]
        )

    def forward(self, srp: torch.Tensor, logits: torch.Tensor, tokens: torch.Tensor) -> torch.Tensor:
        """Maps (clip, frame, bin, map), a guess (clip, frame, bin) and the scene, to (clip, frame, bin, width)."""

        def wrapped(values: torch.Tensor) -> torch.Tensor:
            ends = values[:, :, -self.WRAP_BINS :], values, values[:, :, : self.WRAP_BINS]
            return torch.cat(ends, 2).permute(0, 3, 1, 2)

        # The scene knows the microphone, and so which maps to believe.
        cells = self.first(wrapped(srp * (1 + self.trust(tokens) / 4)[:, :, None]))
        cells = cells + wrapped(self.guess(logits[..., None] / 4 + 1) + self.context(tokens)[:, :, None] / 4)
        for layer in self.wider:
            cells = cells + layer(F.relu(cells))
        return F.relu(cells).permute(0, 2, 3, 1)[:, :, self.WRAP_BINS : -self.WRAP_BINS]
