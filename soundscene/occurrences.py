"""A scene as a list of occurrences: what sounded when, and where."""

from datetime import datetime, timedelta
from pathlib import Path
from statistics import median

import numpy as np
from pydantic import Field

from soundscene.motion import Motion
from soundscene.records import ClockSource, Record, Scene


class Event(Record):
    """One occurrence: a track's frames, up to a silence of over a second."""

    file: str | None = None
    track: int
    label: str
    confidence: float = Field(ge=0, le=1, description="How sure the label is.")
    onset_s: float = Field(ge=0)
    offset_s: float = Field(ge=0)
    azimuth_deg: float | None = Field(None, ge=-180, le=180, description="The circular mean over its frames.")
    elevation_deg: float | None = Field(None, ge=-90, le=90, description="The median over its frames.")
    distance_m: float | None = Field(None, gt=0, description="The median over its frames.")
    clock: datetime | None = Field(None, description="When it began. Without a zone, by the recorder's own clock.")
    clock_source: ClockSource | None = Field(None, exclude_if=lambda source: source is None)


def events_of(scene: Scene, file: str | Path | None = None, start: datetime | None = None) -> list[Event]:
    """Every occurrence, in time order. `start` is the clock time at which the recording began, if not the scene's."""
    source: ClockSource | None = "given" if start else None
    if scene.clock and not start:
        start, source = scene.clock.start, scene.clock.source
    events = (event_of(motion, file, start, source) for track in scene.tracks for motion in Motion.of(track).events)
    return sorted(events, key=lambda event: (event.onset_s, event.offset_s, event.track))


def event_of(
    motion: Motion, file: str | Path | None = None, start: datetime | None = None, source: ClockSource | None = None
) -> Event:
    """These frames as one event. The place is as the track gives it there, whatever it did at other times."""
    track = motion.track

    def own(values: list[float]) -> list[float]:
        return [values[frame] for frame in motion.frames]

    return Event(
        file=None if file is None else str(file).encode(errors="replace").decode(),  # A name need not be UTF-8.
        track=track.id,
        label=track.label,
        confidence=track.confidence,
        onset_s=motion.start_s,
        offset_s=motion.end_s,
        azimuth_deg=_circular_mean_deg(own(track.azimuth_deg)) if track.azimuth_deg else None,
        elevation_deg=round(median(own(track.elevation_deg)), 1) if track.elevation_deg else None,
        distance_m=float(f"{median(own(track.distance_m)):.3g}") if track.distance_m else None,
        clock=start + timedelta(seconds=motion.start_s) if start else None,
        clock_source=source,
    )


def _circular_mean_deg(angles_deg: list[float]) -> float:
    return round(float(np.angle(np.exp(1j * np.radians(angles_deg)).sum(), deg=True)), 1) + 0.0  # Never -0.0.
