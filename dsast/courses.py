"""A source's course in direction and distance, and the standard error of a change in each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch

from dsast.association import Source
from dsast.echoes import steadiness
from dsast.events import unit
from dsast.judges import Evidence
from dsast.tracklets import Tracklet
from dsast.windows import WINDOW_FRAMES
from soundscene.records import Layout
from soundscene.thresholds import LOG_DISTANCE_FLOOR
from soundscene.vocabulary import is_a

SMOOTHING_FRAMES = 1.5
FAINT_ECHOES = 0.2
TYPICAL_ERRORS = (8, 0.3)
DB_PER_LOG_DISTANCE = 20 / np.log(10)


class Weighed(NamedTuple):
    """What the motion judge makes of a source. A quantity is the azimuth in degrees, or ln(distance)."""

    changed_logits: torch.Tensor
    """(..., quantity)"""
    courses: torch.Tensor
    """(..., quantity, frame), from their means, given that they changed."""
    errors: torch.Tensor
    """(..., quantity): the standard error of such a change, between its ends."""
    in_range_logit: torch.Tensor
    """Whether it is near enough, in a room, for its distance to be read."""

    def expected(self) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """The chance of a change; the mean course over both cases; and that course's error if there was a change."""
        chances = self.changed_logits.sigmoid()
        forgone = (1 - chances) * (self.courses[..., -1] - self.courses[..., 0])
        return chances, chances[..., None] * self.courses, self.errors.hypot(forgone)


def weighed(outputs: torch.Tensor, witnesses: torch.Tensor) -> Weighed:
    """From the judge's outputs (..., output) and `Courses.witnesses` (..., witness, frame).

    The judge sets how far each witness is believed, and never beyond its word. It sees no sign, so it cannot prefer one
    way to the other.
    """
    azimuth, distance, level, drr = (outputs[..., :4, None].sigmoid() * witnesses).unbind(-2)
    courses = torch.stack([azimuth, distance + level + drr], -2)
    errors = outputs[..., 4:6].exp() * torch.tensor(TYPICAL_ERRORS)
    return Weighed(outputs[..., 6:8], courses, errors, outputs[..., 8])


@dataclass(frozen=True)
class Courses:
    tracklet: Tracklet
    """Of all the source's events."""
    mean_azimuth_deg: float
    mean_log_distance: float
    elevation_deg: np.ndarray
    witnesses: np.ndarray
    """(witness, frame), each from its mean: the azimuth, then ln(distance) by DSAST, by level and by reverberation."""

    @classmethod
    def of(cls, source: Source) -> Courses:
        tracklet = Tracklet.of_all([event.tracklet for event in source.events])
        drr_distance = -tracklet.drr_db / DB_PER_LOG_DISTANCE
        azimuth_deg, log_distance, drr_distance, elevation_deg = _smoothed(
            tracklet,
            np.unwrap(tracklet.azimuth_deg, period=360),
            tracklet.log_distance,
            drr_distance,
            tracklet.elevation_deg,
        )
        witnesses = np.stack([azimuth_deg, log_distance, _level_distance(tracklet), drr_distance])
        means = witnesses.mean(1)
        return cls(tracklet, means[0], means[1], elevation_deg, (witnesses - means[:, None]).astype(np.float32))

    def evidence(self, source: Source, labels: Sequence[str], layout: Layout) -> Evidence:
        tracklet, (swing_deg, by_dsast, by_level, by_drr) = self.tracklet, self.witnesses[:, -1] - self.witnesses[:, 0]
        extents, frames = np.ptp(self.witnesses, axis=1), tracklet.frames
        way_by_dsast, way_by_drr = np.tanh(np.array([by_dsast, by_drr]) / LOG_DISTANCE_FLOOR)
        echoes = steadiness([event.echoes for event in source.events if event.echoes])
        swing, extent = np.log1p([abs(swing_deg), extents[0]])
        spread, clarity = np.log(tracklet.azimuth_spread_deg.mean()), max(echoes.at_once, FAINT_ECHOES)
        return {
            "frames": np.log(len(frames)),
            "events": np.log(len(source.events)),
            "longest_pause": np.log(np.diff(frames).max(initial=1)),
            "spans_windows": frames[-1] - frames[0] >= WINDOW_FRAMES,
            "is_speech": source.first.is_speech,
            "is_foa": layout == "foa",
            "vehicle": source.mean("scores") @ [is_a(label, "vehicle") for label in labels],
            "real": np.mean([event.probability for event in source.events]),
            "weakest_join": np.log(1.001 - source.weakest_join),
            "one_voice": _likeness_of_halves(source, "voice_embedding"),
            "one_timbre": _likeness_of_halves(source, "timbre_embedding"),
            "activity": tracklet.activity.mean(),
            "end_activity": min(tracklet.activity[:3].mean(), tracklet.activity[-3:].mean()),
            "share": tracklet.share.mean(),
            "distance": self.mean_log_distance,
            "drr": tracklet.drr_db.mean(),
            "off_centre": np.abs(np.sin(np.radians(tracklet.azimuth_deg))).max(),
            "azimuth_spread": spread,
            "distance_spread": np.log(tracklet.log_distance_spread.mean()),
            "azimuth_jitter": np.log(np.abs(np.diff(self.witnesses[0], 2)).sum() / len(frames) + 0.02),
            "swing": swing,
            "swing_in_spreads": swing - spread,
            "straightness": swing - extent,
            "azimuth_extent": extent,
            "by_dsast": np.sqrt(abs(by_dsast)),
            "distance_extent": np.sqrt(extents[1]),
            "by_level": np.sqrt(abs(by_level)),
            "by_drr": np.sqrt(abs(by_drr)),
            "level_agrees": way_by_dsast * by_level,
            "drr_agrees": way_by_dsast * by_drr,
            "level_and_drr_agree": way_by_drr * by_level,
            **echoes._asdict(),
            "kept_ends": echoes.ends / clarity,
            "kept_halves": echoes.halves / clarity,
        }


def _likeness_of_halves(source: Source, embedding: str) -> float:
    """Two talkers who were taken for one would seem to walk."""
    each = np.stack([getattr(event, embedding) * len(event) for event in source.events])
    first, last = (unit(half.sum(0)) for half in np.array_split(each, 2))
    return float(first @ last)


def _smoothed(tracklet: Tracklet, *courses: np.ndarray) -> np.ndarray:
    frames = tracklet.frames
    neighbours = np.clip(np.arange(len(frames))[:, None] + np.arange(-3, 4), 0, len(frames) - 1)
    weights = np.exp(-0.5 * ((frames[neighbours] - frames[:, None]) / SMOOTHING_FRAMES) ** 2)
    weights *= tracklet.activity[neighbours] ** 2 + 1e-3
    return (np.stack(courses)[:, neighbours] * weights).sum(-1) / weights.sum(-1)


def _level_distance(tracklet: Tracklet) -> np.ndarray:
    """The straight course of ln(distance) that would explain the loudest frames' level, if the source held its own."""
    pieces = np.array_split(np.arange(len(tracklet.frames)), np.clip(len(tracklet.frames) // 5, 1, 4))
    peaks = [rows[tracklet.power[rows].argmax()] for rows in pieces]
    level_db, clock = 10 * np.log10(tracklet.power[peaks] + 1e-12), tracklet.frames[peaks].astype(float)
    clock -= clock.mean()
    return -(clock @ level_db) / (clock @ clock + 1) * (tracklet.frames - tracklet.frames[0]) / DB_PER_LOG_DISTANCE
