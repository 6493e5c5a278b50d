"""Earwitness's public API. Tools for agents are in `earwitness.tools`."""

from earwitness.hearing import listen
from earwitness.narrating import describe
from soundscene.audio import Audio
from soundscene.descriptions import Description
from soundscene.errors import EarwitnessError
from soundscene.records import Scene, Track

__all__ = ["Audio", "Description", "EarwitnessError", "Scene", "Track", "describe", "listen"]
