"""Earwitness's public API. Tools for agents are in `earwitness.tools`."""

from earwitness.asking import ask
from earwitness.extracting import extract
from earwitness.hearing import listen
from earwitness.listing import events
from earwitness.narrating import describe
from earwitness.transcribing import transcribe
from earwitness.watching import watch
from soundscene.answers import Answer
from soundscene.audio import Audio
from soundscene.descriptions import Description
from soundscene.errors import EarwitnessError
from soundscene.occurrences import Event
from soundscene.records import Scene, Track
from soundscene.sounds import Sound
from soundscene.transcripts import Transcript

__all__ = [
    "Answer",
    "Audio",
    "Description",
    "EarwitnessError",
    "Event",
    "Scene",
    "Sound",
    "Track",
    "Transcript",
    "ask",
    "describe",
    "events",
    "extract",
    "listen",
    "transcribe",
    "watch",
]
