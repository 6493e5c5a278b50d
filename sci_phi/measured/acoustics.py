"""The small estimator of the room, and of what DSAST leaves unsaid or rough about each source."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import torch
from torch import nn
from torch.nn import functional as F

from audionn.stored import StoredModel
from sci_phi import ACOUSTICS_FILE_NAME
from sci_phi.measured.features import DECAY_BANDS, DECAY_FEATURES, ECHO_FEATURES, LAGS, SUMMARY_WIDTH, AcousticFeatures

SHIPPED = Path(__file__).parents[1] / ACOUSTICS_FILE_NAME
MIN_FRAMES = 10
"""A briefer recording shows no decay."""


@dataclass(frozen=True)
class Config:
    decay_width: int = 32
    width: int = 128


class Estimate(NamedTuple):
    """The first four are (window,) and the rest (window, source). A shift is added to the plain measurement."""

    log_rt60: torch.Tensor
    log_volume: torch.Tensor
    background_shift_db: torch.Tensor
    log_rt60_spread: torch.Tensor
    c50_db: torch.Tensor
    log_distance_shift: torch.Tensor
    loudness_shift_db: torch.Tensor
    azimuth_shift_deg: torch.Tensor
    elevation_shift_deg: torch.Tensor


class Acoustics(StoredModel):
    config_type = Config

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        narrow, width = config.decay_width, config.width
        # One filter serves every band, since a decay looks the same in all of them.
        self.decay_in = nn.Conv2d(DECAY_FEATURES, narrow, (1, 6), (1, 3))
        self.band_marks = nn.Parameter(torch.zeros(narrow, DECAY_BANDS, 1))
        self.decay = nn.ModuleList(
            nn.Conv2d(narrow, narrow, (1, 3), padding="same", dilation=(1, reach)) for reach in (1, 2, 4)
        )
        self.decay_out = nn.Linear(narrow, narrow + 4)
        self.room_in = nn.Linear(narrow, width)
        self.source_in = nn.Sequential(
            nn.Dropout(0.1), nn.Linear(ECHO_FEATURES * LAGS + SUMMARY_WIDTH, width), nn.GELU(), nn.Linear(width, width)
        )
        self.say = nn.Linear(width, 1)
        self.room = nn.Sequential(nn.GELU(), nn.Linear(width, width), nn.GELU())
        self.room_out = nn.Linear(width, 4)
        self.source = nn.Sequential(nn.GELU(), nn.Linear(2 * width + SUMMARY_WIDTH, width), nn.GELU())
        self.source_out = nn.Linear(width, 5)

    def estimate(self, features: AcousticFeatures) -> Estimate:
        """Of one window."""
        present = torch.ones(1, len(features.summaries), dtype=torch.bool)
        return self(AcousticFeatures(*(part[None] for part in features)), present)

    def forward(self, features: AcousticFeatures, present: torch.Tensor) -> Estimate:
        """`features` are of a stack of windows, padded to one number of sources. `present` is (window, source)."""
        cells = F.relu(self.decay_in(features.decay.contiguous(memory_format=torch.channels_last)) + self.band_marks)
        for layer in self.decay:
            cells = cells + F.relu(layer(cells))
        cells = self.decay_out(cells.permute(0, 2, 3, 1)).flatten(1, 2)
        # Only the moments just after a sound has stopped show the decay.
        decay = cells[..., :4].softmax(1).mT[:, :, None] @ cells[..., 4:].unflatten(-1, (4, -1)).transpose(1, 2)

        sources = self.source_in(torch.cat([features.echoes.flatten(2), features.summaries], -1))
        say = self.say(sources).masked_fill(~present[..., None], -1e4).softmax(1)
        room = self.room(self.room_in(decay.flatten(1)) + (say * sources).sum(1))
        sources = self.source(torch.cat([sources, room[:, None].expand_as(sources), features.summaries], -1))
        with torch.autocast(room.device.type, enabled=False):
            rt60, volume, background, spread = self.room_out(room.float()).unbind(-1)
            c50, distance, loudness, azimuth, elevation = self.source_out(sources.float()).unbind(-1)
        return Estimate(
            rt60 * 0.5 - 0.8, volume + 5, background * 2, (spread - 2).exp(),
            c50 * 5 + 10, distance * 0.3, loudness, azimuth * 3, elevation * 5,
        )  # fmt: skip
