"""The record of a whole scene in Sci-Phi's terms. A field that the recording cannot support is None."""

import math
from collections.abc import Callable
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from soundscene.errors import InputError
from soundscene.records import Layout, Record
from soundscene.zones import known_zone

STEADY_NOISE = "steady noise"
NO_AUDIO = "saved tracks hold no room, levels or words; name the recording itself"


class Room(Record):
    rt60_s: float | None = Field(None, gt=0, description="Reverberation time, around 500 Hz to 1 kHz.")
    volume_m3: float | None = Field(None, gt=0)


class Background(Record):
    label: str | None = None
    loudness_db: float | None = Field(None, description="A-weighted, relative to full scale.")


class Source(Record):
    label: str
    transcript: str | None = None
    onset_s: float = Field(ge=0)
    offset_s: float
    direction: Annotated[str, AfterValidator(known_zone)] | None = None
    distance_m: float | None = Field(None, gt=0)
    loudness_db: float | None = Field(None, description="A-weighted, relative to full scale, while it sounds.")
    c50_db: float | None = Field(None, description="Clarity: the sound of the first 50 ms over all that comes later.")
    language: str | None = Field(None, description="Of the transcript, as a code such as en.")
    movement: str | None = Field(None, description="In words, for a source that moved.")
    track_id: int | None = Field(None, description="The source's track in the scene from `listen`.")

    @model_validator(mode="after")
    def _check_times(self) -> Self:
        if self.offset_s <= self.onset_s:
            raise ValueError("offset_s must be after onset_s")
        return self


class Description(Record):
    format_version: Literal[1] = 1
    text: str = Field("", description="All of it in sentences.")
    room: Room = Room()
    background: Background = Background()
    sources: list[Source] = Field(description="Loudest first.")
    layout: Layout | None = None
    warnings: list[str] = Field([])
    snr_db: float | None = Field(None, description="Of a simulated scene: the sources' mean level over the background.")


type Describer = Callable[[], Description]
"""Describes one recording when that is first needed, since it is slow."""


def undescribed() -> Description:
    """The Describer of tracks that come without their audio."""
    raise InputError(NO_AUDIO)


def loudest_first(source: Source) -> float:
    """A sort key."""
    return math.inf if source.loudness_db is None else -source.loudness_db


def rounded_volume_m3(volume_m3: float) -> int:
    """To 100 m³ as in the paper, but to 10 m³ where that would make nothing of a small room."""
    return max(int(round(volume_m3, -2 if volume_m3 >= 100 else -1)), 10)
