"""One clip as the `dsast` preset hears it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True)
class SourcePercept:
    labels: Mapping[str, float]
    """The chance of each."""
    onset_s: float
    offset_s: float
    azimuth_deg: float
    elevation_deg: float | None
    distance_m: float
    loudness_db: float
    c50_db: float
    cues: np.ndarray = field(default_factory=lambda: np.zeros(0))
    """How clearly it was heard. The truth has none."""


@dataclass(frozen=True)
class Percept:
    """Nothing in it is rounded or chosen yet. In training, the truth has this form too."""

    volume_m3: float
    rt60_s: float
    background: Mapping[str, float]
    background_db: float
    sources: list[SourcePercept]
    duration_s: float
    all_round: bool
    """False where front and back are folded."""
    has_room: bool = True
    """False where no source has a distance, as with traffic or studio panning."""
