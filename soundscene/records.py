"""The records that pass between hearing and reasoning, and that users store."""

from datetime import datetime
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, model_validator

UNKNOWN_LABEL = "unknown sound"

Layout = Literal["mono", "stereo", "foa"]
"""`stereo` is any two channels: a coincident pair, a head or a spaced pair."""

ClockSource = Literal["given", "bwf", "container", "name"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Track(Record):
    """One source. Each list has a value for every 100 ms frame in which the source sounds."""

    id: int
    label: str
    confidence: float = Field(ge=0, le=1, description="How sure the label is.")
    time_s: list[Annotated[float, Field(ge=0)]] = Field(min_length=1, description="The start of each frame.")
    azimuth_deg: list[Annotated[float, Field(ge=-180, le=180)]] | None
    elevation_deg: list[Annotated[float, Field(ge=-90, le=90)]] | None = None
    distance_m: list[Annotated[float, Field(gt=0)]] | None
    azimuth_noise_deg: float = Field(0, ge=0, description="Standard error of a change of azimuth within the track.")
    distance_noise: float = Field(0, ge=0, description="Standard error of a change of ln(distance) within the track.")
    azimuth_change_probability: float | None = Field(None, ge=0, le=1, description="That the azimuth changed at all.")
    distance_change_probability: float | None = Field(None, ge=0, le=1, description="That the distance changed at all.")
    level_db: list[float] | None = Field(None, description="The source's level at the recorder, re full scale.")
    other_labels: list[str] = Field([], description="Other labels that it may have, likeliest first.")

    @model_validator(mode="after")
    def _check_frames(self) -> Self:
        for name in ("azimuth_deg", "elevation_deg", "distance_m", "level_db"):
            values = getattr(self, name)
            if values is not None and len(values) != len(self.time_s):
                raise ValueError(f"{name} has {len(values)} values but time_s has {len(self.time_s)}")
        if any(later <= earlier for earlier, later in pairwise(self.time_s)):
            raise ValueError("time_s must increase")
        return self


class Clock(Record):
    """When a recording began, and how that is known."""

    start: Annotated[datetime, PlainSerializer(datetime.isoformat, return_type=str)] | None = Field(
        None, description="Null if unknown. Without a zone, it is what the recorder's own clock showed."
    )
    source: ClockSource | None = None
    note: str = Field("", description="What was assumed, or why there is no start.")


class Scene(Record):
    """All that was heard in one recording."""

    format_version: Literal[1] = 1
    duration_s: float = Field(ge=0)
    layout: Layout
    warnings: list[str] = []
    tracks: list[Track]
    listened_for: list[str] = Field([], description="The labels that were on offer, heard or not.")
    clock: Clock | None = Field(None, exclude_if=lambda clock: clock is None)
