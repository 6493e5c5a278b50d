"""CLAP's audio encoder, HTS-AT: a frozen Swin transformer over the mel spectrogram.

It is written out here because importing transformers would take longer than all of listening.
"""

from functools import cache

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F

from audionn.mel import mel_edges_hz
from grounding.encoders.whisper import BANDS as INPUT_BANDS

BANDS = 64
STRIP_STEPS = 256
"""The last stage's attention window spans so many steps. CLAP stacks four such strips as one picture."""
WINDOW = 8
DEPTHS = (2, 2, 6, 2)
FIRST_WIDTH = 96
HEAD_WIDTH = 24
PATCH = 4
PEAK_DB = 25
LEVEL_RANGE_DB = 70


@cache
def _to_own_bands(device: torch.device) -> torch.Tensor:
    """(input band, band): CLAP's triangles, on the HTK scale from 50 Hz to 14 kHz, as sums of the input's."""
    edges_hz = 700 * (np.geomspace(1 + 50 / 700, 1 + 14_000 / 700, BANDS + 2) - 1)
    bins_hz, centres_hz = np.arange(0, 8000, 5), mel_edges_hz(INPUT_BANDS)[1:-1]
    spread = np.array([np.interp(bins_hz, centres_hz, one) for one in np.eye(INPUT_BANDS)])
    triangles = np.array([np.interp(bins_hz, edges_hz[band : band + 3], [0, 1, 0]) for band in range(BANDS)])
    return torch.tensor(spread @ triangles.T, dtype=torch.float32, device=device)


def _windows(picture: torch.Tensor) -> torch.Tensor:
    """(clip, row, column, width) to (clip, window, cell, width)."""
    tiles = picture.unflatten(2, (-1, WINDOW)).unflatten(1, (-1, min(WINDOW, picture.shape[1])))
    return tiles.transpose(2, 3).flatten(3, 4).flatten(1, 2)


@cache
def _layout(rows: int, columns: int, shift: int, device: torch.device) -> tuple[torch.Tensor, ...]:
    """The cells in window order, the way back, each pair's offset, and -100 for pairs that only the shift joins."""
    order = _windows(torch.arange(rows * columns).view(1, rows, columns, 1).roll((-shift, -shift), (1, 2)))[0, ..., 0]
    across = order[:, :, None] % columns - order[:, None] % columns
    place = torch.arange(order.shape[1])
    offsets = (place // WINDOW) * (2 * WINDOW - 1) + place % WINDOW
    row = (order // columns) < shift
    wrapped = (row[:, :, None] != row[:, None]) | (across.abs() >= WINDOW)
    pairs = offsets[:, None] - offsets + 2 * WINDOW * (WINDOW - 1)
    return tuple(each.to(device) for each in (order, order.flatten().argsort(), pairs, wrapped * -100.0))


class Block(nn.Module):
    def __init__(self, width: int, shift: int) -> None:
        super().__init__()
        self.shift = shift
        self.before, self.after = nn.LayerNorm(width), nn.LayerNorm(width)
        self.qkv, self.attended = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.offset_bias = nn.Parameter(torch.zeros((2 * WINDOW - 1) ** 2, width // HEAD_WIDTH))
        self.widen, self.narrow = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

    def forward(self, picture: torch.Tensor) -> torch.Tensor:
        order, back, offsets, apart = _layout(*picture.shape[1:3], self.shift, picture.device)
        cells = self.qkv(self.before(picture).flatten(1, 2).index_select(1, order.flatten())).unflatten(1, order.shape)
        query, key, value = cells.unflatten(-1, (3, -1, HEAD_WIDTH)).permute(3, 0, 1, 4, 2, 5).flatten(2, 3)
        bias = (self.offset_bias[offsets].permute(2, 0, 1) + apart[:, None]).flatten(0, 1)
        heard = F.scaled_dot_product_attention(query, key, value, bias[None].to(query.dtype).contiguous())
        heard = heard.unflatten(1, (len(order), -1)).transpose(2, 3).flatten(3).flatten(1, 2)
        picture = picture + self.attended(heard.index_select(1, back)).view_as(picture)
        return picture + self.narrow(F.gelu(self.widen(self.after(picture))))


class Merge(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.reduction = nn.LayerNorm(4 * width), nn.Linear(4 * width, 2 * width, bias=False)

    def forward(self, picture: torch.Tensor) -> torch.Tensor:
        corners = [picture[:, row::2, column::2] for column in range(2) for row in range(2)]
        return self.reduction(self.norm(torch.cat(corners, -1)))


def stage(number: int) -> nn.Sequential:
    width, shift = FIRST_WIDTH << number, WINDOW // 2 * (number < len(DEPTHS) - 1)
    merge = [Merge(width // 2)] if number else []
    return nn.Sequential(*merge, *(Block(width, shift * (block % 2)) for block in range(DEPTHS[number])))


def level_db(mel: torch.Tensor) -> torch.Tensor:
    """Mel power (clip, step, input band) of any gain, to CLAP's own input (clip, step, band)."""
    with torch.autocast(mel.device.type, enabled=False):
        bands = mel.float() @ _to_own_bands(mel.device)
    relative = bands / bands.amax((1, 2), keepdim=True).clamp_min(1e-30)
    return 10 * (relative + 10 ** (-LEVEL_RANGE_DB / 10)).log10() + PEAK_DB


class HTSAT(nn.Module):
    def __init__(self, stages: int = len(DEPTHS)) -> None:
        super().__init__()
        self.band_gain, self.band_offset = nn.Parameter(torch.ones(BANDS)), nn.Parameter(torch.zeros(BANDS))
        self.patches, self.patch_norm = nn.Conv2d(1, FIRST_WIDTH, PATCH, PATCH), nn.LayerNorm(FIRST_WIDTH)
        self.stages = nn.Sequential(*map(stage, range(stages)))
        self.requires_grad_(False)

    def forward(self, level_db: torch.Tensor, strips: int = 1) -> list[torch.Tensor]:
        """From (clip, step, band), in whole multiples of STRIP_STEPS, to each stage's (clip, row, column, width).

        With one strip, the columns are the clip's own timeline.
        """
        picture = (level_db * self.band_gain + self.band_offset).unflatten(1, (strips, -1)).mT.flatten(1, 2)
        pictures = [self.patch_norm(self.patches(picture[:, None]).permute(0, 2, 3, 1))]
        for layers in self.stages:
            pictures.append(layers(pictures[-1]))
        return pictures[1:]
