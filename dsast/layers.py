"""Building blocks of the compact DSAST."""

import torch
from torch import nn
from torch.nn import functional as F


class Block(nn.Module):
    """A transformer layer over frames. A short convolution gives it order, so it needs no position table."""

    slopes: torch.Tensor

    def __init__(self, width: int, heads: int = 4, reach: int = 7) -> None:
        super().__init__()
        self.heads = heads
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3))
        self.nearby = nn.Conv2d(width, width, (1, reach), padding=(0, reach // 2), groups=width)
        self.qkv, self.attended = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.feed = nn.Sequential(nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width))
        # Half of the heads prefer near frames, as in ALiBi; the rest see the whole window alike.
        self.register_buffer("slopes", torch.tensor([0.5, 0.12] + [0.0] * (heads - 2))[:, None, None], persistent=False)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        tokens = tokens + self.nearby(self.norms[0](tokens)[:, None].permute(0, 3, 1, 2))[:, :, 0].transpose(1, 2)
        query, key, value = self.qkv(self.norms[1](tokens)).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        clock = torch.arange(tokens.shape[1], device=tokens.device)
        scores = query @ key.mT * query.shape[-1] ** -0.5 - self.slopes * (clock - clock[:, None]).abs()
        tokens = tokens + self.attended((scores.softmax(-1) @ value).transpose(1, 2).flatten(2))
        return tokens + self.feed(self.norms[2](tokens))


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


def zeroed(inputs: int, outputs: int) -> nn.Linear:
    """A layer that adds nothing until it is trained."""
    layer = nn.Linear(inputs, outputs, bias=False)
    nn.init.zeros_(layer.weight)
    return layer


class Gate(nn.Module):
    """The audio-grounding gate: H = Attn(Z, E, E), weighted by grounding's probabilities P, and F = [Z; H]."""

    def __init__(self, width: int, text_width: int) -> None:
        super().__init__()
        self.text = nn.Sequential(nn.Linear(text_width, width), nn.LayerNorm(width))
        self.query = nn.Linear(width, width)
        self.embedding = nn.Sequential(nn.Linear(2 * width, width), nn.GELU(), nn.Linear(width, width))
        self.trust = nn.Parameter(torch.tensor(0.5))

    def forward(self, tokens: torch.Tensor, probabilities: torch.Tensor, embeddings: torch.Tensor) -> torch.Tensor:
        """Z (slot, frame, width), P (slot, frame, label) and E (label, text width) to logits shaped like P."""
        labels = self.text(embeddings)
        scale = labels.shape[-1] ** -0.5
        # Each label's P scales its own weight. P is never normalised across labels, as several may sound at once.
        attention = (self.query(tokens) @ labels.T * scale).sigmoid() * probabilities
        heard = attention @ labels / attention.sum(-1, keepdim=True).clamp_min(1)
        fused = self.embedding(torch.cat([tokens, heard.to(tokens.dtype)], -1))
        return fused @ labels.T * scale + self.trust * (probabilities + 1e-3).log()


def unit(vectors: torch.Tensor) -> torch.Tensor:
    return F.normalize(vectors.float(), dim=-1, eps=1e-4)
