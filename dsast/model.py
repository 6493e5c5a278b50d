"""The compact DSAST. `localize` maps the sounding directions; `estimate` describes one trajectory's source."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import nn
from torch.nn import functional as F

from audionn.layers import Block, unit, zero
from audionn.stored import Settings, StoredModel, Tensors
from dsast.features import BAND_FEATURES, BANDS, INTENSITY, LEVEL, STEPS_PER_FRAME, STOKES, Features
from dsast.layers import BandLinear, MapRefiner
from dsast.srp import AZIMUTH_BINS, MAPS, nearest_bin

FILE_NAME = "dsast.safetensors"
WIDE_BANDS = 16
HARMONICS = 6
MAP_REACH = 8
MAP_WIDTH = 16
DETAIL_REACH = 4
SOURCE_EMBEDDING_WIDTH = 16
SAME_SOURCE_COSINE = 0.5
FINE_WIDTH = STEPS_PER_FRAME * BANDS // WIDE_BANDS
"""The cells of the features in one frame and wide band."""


@dataclass(frozen=True)
class Config:
    cell_width: int = 48
    scene_width: int = 192
    scene_layers: int = 3
    slot_width: int = 128
    slot_layers: int = 3


class Localization(NamedTuple):
    arrival: torch.Tensor
    """(axis, clip, step, band)"""
    level: torch.Tensor
    """(clip, step, band)"""
    cells: torch.Tensor
    """(clip, frame, wide band, cell width)"""
    tokens: torch.Tensor
    """(clip, frame, scene width)"""
    direction_logits: torch.Tensor
    """(clip, frame, azimuth bin): whether a source sounds from there."""
    map_cells: torch.Tensor
    """(clip, frame, azimuth bin, map width)"""


class SourceEstimates(NamedTuple):
    """Each field is (slot, frame, ...). A slot is one trajectory through one clip."""

    activity_logit: torch.Tensor
    azimuth_deg: torch.Tensor
    elevation_deg: torch.Tensor
    log_distance: torch.Tensor
    azimuth_spread_deg: torch.Tensor
    """The expected error once the slot's mean error is taken away, which is what limits seeing movement."""
    log_distance_spread: torch.Tensor
    drr_db: torch.Tensor
    """Direct over reflected sound. It is the cue for distance, and much easier to learn first."""
    source_embedding: torch.Tensor
    """Unit vectors, alike in frames of one source."""
    mask_logits: torch.Tensor
    """(slot, frame, step, band): the source's share of each cell's power."""


class CompactDSAST(StoredModel):
    config_type = Config

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        cell, scene, slot = config.cell_width, config.scene_width, config.slot_width
        self.step_cells = BandLinear(WIDE_BANDS, BANDS // WIDE_BANDS * BAND_FEATURES, cell)
        self.frame_cells = BandLinear(WIDE_BANDS, STEPS_PER_FRAME * cell, cell)
        self.neighbours = nn.Conv2d(cell, cell, 3, padding=1)
        self.scene_in = nn.Linear(WIDE_BANDS * cell, scene)
        self.scene = nn.Sequential(*(Block(scene) for _ in range(config.scene_layers)), nn.LayerNorm(scene))
        self.directions = nn.Linear(scene, AZIMUTH_BINS)
        nn.init.constant_(self.directions.bias, -3)
        self.steered_in = zero(nn.Linear(AZIMUTH_BINS * MAPS, scene, bias=False))
        self.refiner, self.refined = MapRefiner(MAPS, scene, MAP_WIDTH), zero(nn.Linear(MAP_WIDTH, 1, bias=False))

        self.path_in = nn.Linear(2 * HARMONICS + 1 + 2 * MAP_REACH + 1, slot)
        self.map_detail_in = zero(nn.Linear((2 * DETAIL_REACH + 1) * MAP_WIDTH, slot, bias=False))
        self.context_in = nn.Linear(scene, slot)
        self.aim = nn.Sequential(nn.GELU(), nn.Linear(slot, slot), nn.LayerNorm(slot))
        self.template = nn.Linear(slot, BANDS * 3)
        self.cell_bias = nn.Linear(slot, WIDE_BANDS * cell // 2)
        self.cell_pick = nn.Linear(cell + 2 * FINE_WIDTH, cell // 2)
        self.slot_in = nn.Linear(WIDE_BANDS * cell // 2, slot)
        self.slot = nn.Sequential(*(Block(slot) for _ in range(config.slot_layers)), nn.LayerNorm(slot))
        self.readout = nn.Linear(slot, 7 + SOURCE_EMBEDDING_WIDTH)
        self.mask = nn.Linear(slot, 3 * BANDS)
        self.mask_detail = nn.Linear(cell // 2, FINE_WIDTH)
        nn.init.zeros_(self.readout.weight[:7])

    @classmethod
    def migrated(cls, tensors: Tensors, settings: Settings) -> tuple[Tensors, Settings]:
        """Format 2 held a gate that reordered a track's labels. Grounding now gates each frame of a stream."""
        return {name: tensor for name, tensor in tensors.items() if not name.startswith("gate.")}, settings

    def localize(self, features: Features) -> Localization:
        """`features` are of a stack of clips."""
        clips, frames = features.srp.shape[:2]
        cells = features.band_features.view(clips * frames * STEPS_PER_FRAME, WIDE_BANDS, -1).transpose(0, 1)
        cells = F.relu(self.step_cells(cells)).view(WIDE_BANDS, clips * frames, -1)
        cells = self.frame_cells(cells).transpose(0, 1).reshape(clips, frames, WIDE_BANDS, -1)
        cells = F.relu(cells + self.neighbours(F.relu(cells).permute(0, 3, 1, 2)).permute(0, 2, 3, 1))
        tokens = self.scene(self.scene_in(cells.flatten(2)) + self.steered_in(features.srp.flatten(2)))
        guess = self.directions(tokens)
        map_cells = self.refiner(features.srp, guess, tokens)
        logits = guess.float() + self.refined(map_cells)[..., 0] * 4
        arrival = (
            (features.band_features[..., STOKES] + features.band_features[..., INTENSITY])
            .permute(3, 0, 1, 2)
            .contiguous()
        )
        return Localization(arrival, features.band_features[..., LEVEL].contiguous(), cells, tokens, logits, map_cells)

    def estimate(
        self, localization: Localization, clip: torch.Tensor, trajectory_deg: torch.Tensor, seen: torch.Tensor
    ) -> SourceEstimates:
        """Describe one source a slot: in `clip` (slot,), along `trajectory_deg` (slot, frame), heard where `seen`."""
        slots, frames = trajectory_deg.shape
        tokens = self.path_in(_trajectory_features(localization.direction_logits.detach()[clip], trajectory_deg, seen))
        clock = torch.arange(frames, device=clip.device)[:, None]
        nearby = localization.map_cells[clip[:, None, None], clock, bins_around(trajectory_deg, DETAIL_REACH)]
        tokens = tokens + self.context_in(localization.tokens)[clip] + self.map_detail_in(nearby.flatten(2))
        aim = self.aim(tokens)

        # How far each cell's arrival vector is from the one expected of this trajectory's direct sound.
        arrival = localization.arrival.float()[:, clip].unflatten(2, (frames, -1))
        template = self.template(aim).float().view(slots, frames, 3, 1, BANDS)
        template = template * template.square().sum(2, keepdim=True).clamp_min(1e-4).rsqrt()
        match = (arrival * template.movedim(2, 0)).sum(0) / 1.5
        mismatch = ((1.02 - match).log() * 0.7 + 0.7).to(aim.dtype)
        level = localization.level[clip].unflatten(1, (frames, -1)).to(aim.dtype)

        mixture = torch.cat(
            [localization.cells.index_select(0, clip), _by_wide_band(torch.cat([mismatch, level], 2))], -1
        )
        cells = self.cell_pick(mixture)
        cells = F.relu(cells + self.cell_bias(aim).view_as(cells))
        tokens = self.slot(tokens + self.slot_in(cells.flatten(2)))

        bias, by_mismatch, by_level = self.mask(tokens).view(slots, frames, 3, 1, BANDS).unbind(2)
        mask_logits = bias + (by_mismatch - 1) * mismatch + by_level * level + _by_step(self.mask_detail(cells))
        with torch.autocast(tokens.device.type, enabled=False):
            values = self.readout(tokens.float())
        return SourceEstimates(
            activity_logit=values[..., 0] * 2,
            azimuth_deg=trajectory_deg + values[..., 1] * 10,
            elevation_deg=values[..., 2] * 20,
            log_distance=values[..., 3] * 0.5 + 0.6,
            azimuth_spread_deg=(values[..., 4] + 1).exp(),
            log_distance_spread=(values[..., 5] - 2).exp(),
            drr_db=values[..., 6] * 5,
            source_embedding=unit(values[..., 7:]),
            mask_logits=mask_logits,
        )


def _by_wide_band(values: torch.Tensor) -> torch.Tensor:
    """(slot, frame, step, band) to (slot, frame, wide band, value)."""
    return values.unflatten(-1, (WIDE_BANDS, -1)).transpose(2, 3).flatten(3)


def _by_step(values: torch.Tensor) -> torch.Tensor:
    """The inverse of `_by_wide_band`."""
    return values.unflatten(-1, (STEPS_PER_FRAME, -1)).transpose(2, 3).flatten(3)


def same_source_logit(similarity: torch.Tensor) -> torch.Tensor:
    """From the cosine of two frames' source embeddings."""
    return (similarity - SAME_SOURCE_COSINE) * 10


def bins_around(azimuth_deg: torch.Tensor, reach: int) -> torch.Tensor:
    """The nearest azimuth bin and `reach` on each side, on a new last axis."""
    offsets = torch.arange(-reach, reach + 1, device=azimuth_deg.device)
    return (nearest_bin(azimuth_deg)[..., None] + offsets) % AZIMUTH_BINS


def _trajectory_features(
    direction_logits: torch.Tensor, trajectory_deg: torch.Tensor, seen: torch.Tensor
) -> torch.Tensor:
    phases = trajectory_deg.deg2rad()[..., None] * torch.arange(1, HARMONICS + 1, device=trajectory_deg.device)
    nearby = direction_logits.gather(-1, bins_around(trajectory_deg, MAP_REACH)).sigmoid()
    return torch.cat([phases.cos(), phases.sin(), seen[..., None].float(), nearby * 2], -1)
