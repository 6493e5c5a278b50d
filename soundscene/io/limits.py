"""What the channel check withholds from a recording's tracks."""

import math
from dataclasses import dataclass

import numpy as np

from soundscene.records import Track

HEAVY_CODING_DEG = 5
"""Less is small beside a track's own error, so it only widens that."""


@dataclass(frozen=True)
class Limits:
    has_room: bool = True
    """False where panning or coding has left no reverberation to judge a distance by."""
    azimuth_noise_deg: float = 0
    """What lossy coding adds to the standard error."""
    faulty_s: tuple[tuple[float, float], ...] = ()
    """Stretches in which the channels hold no direction."""

    def applied_to(self, track: Track) -> Track:
        if track.azimuth_deg is None:
            return track
        update: dict[str, float | None] = {}
        if self.azimuth_noise_deg:
            update["azimuth_noise_deg"] = round(math.hypot(track.azimuth_noise_deg, self.azimuth_noise_deg), 1)
        if self.azimuth_noise_deg >= HEAVY_CODING_DEG:
            update["azimuth_change_probability"] = None  # The tracker's own knew nothing of this noise.
        if not self.has_room:
            update["distance_m"] = None
        if (np.searchsorted(np.ravel(self.faulty_s), track.time_s, side="right") % 2).any():
            return without_positions(track)
        return track.model_copy(update=update)


def without_positions(track: Track) -> Track:
    return track.model_copy(update=dict.fromkeys(("azimuth_deg", "elevation_deg", "distance_m")))
