"""Tracks and scenes drawn from a few waypoints."""

import numpy as np

from soundscene.geometry import wrap_deg
from soundscene.records import Scene, Track
from soundscene.vocabulary import LABELS


def track(label="male speech", azimuth=0, distance=2, span=(0, 5), elevation=None, level=None, **fields):
    """Each quantity is a number, waypoints evenly spread over the span, or None."""
    time_s = np.arange(round(span[0] * 10), round(span[1] * 10)) / 10

    def along(waypoints):
        if waypoints is None:
            return None
        waypoints = np.atleast_1d(waypoints)
        return np.interp(np.linspace(0, 1, len(time_s)), np.linspace(0, 1, len(waypoints)), waypoints).tolist()

    return Track(
        **{"id": 0, "confidence": 1, "time_s": time_s.tolist()} | fields,
        label=label,
        azimuth_deg=None if azimuth is None else wrap_deg(along(azimuth)).tolist(),
        distance_m=along(distance),
        elevation_deg=along(elevation),
        level_db=along(level),
    )


def bouts(label, *spans, azimuth=0, distance=2):
    """A source that keeps still, and sounds in each of `spans`."""
    time_s = [time_s for span in spans for time_s in track(span=span).time_s]
    places = {"azimuth_deg": [azimuth] * len(time_s), "distance_m": [distance] * len(time_s)}
    return Track(id=0, label=label, confidence=1, time_s=time_s, **places)


def scene(*tracks, **fields):
    numbered = [one.model_copy(update={"id": number}) for number, one in enumerate(tracks)]
    return Scene(**{"duration_s": 5, "layout": "stereo", "listened_for": list(LABELS)} | fields, tracks=numbered)
