"""Earwitness's public API. Tools for agents are in `earwitness.tools`."""

from earwitness.hearing import listen
from earwitness.listing import events
from earwitness.narrating import describe
from earwitness.watching import watch
from soundscene.audio import Audio
from soundscene.descriptions import Description
from soundscene.errors import EarwitnessError
from soundscene.occurrences import Event
from soundscene.records import Scene, Track

__all__ = [
    "Audio",
    "Description",
    "EarwitnessError",
    "Event",
    "Scene",
    "Track",
    "describe",
    "events",
    "listen",
    "watch",
]
