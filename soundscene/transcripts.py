"""The record of who said what, when and from where."""

from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from soundscene.records import Record

DOUBT_MARK = "(?)"
SENTENCE_ENDS = (".", "?", "!", "。")
UNSPACED_LANGUAGES = frozenset({"zh", "ja", "th", "lo", "my", "yue"})


class Word(Record):
    text: str = Field(description="With its punctuation.")
    onset_s: float = Field(ge=0)
    offset_s: float = Field(ge=0)
    probability: float = Field(ge=0, le=1, description="Whisper's own.")
    doubtful: bool = Field(description="Whether it may well be misheard.")


class Turn(Record):
    """What one talker says until a long pause, or until another takes over."""

    track: int = Field(description="The talker's track in the scene from `listen`.")
    label: str
    onset_s: float = Field(ge=0)
    offset_s: float = Field(ge=0)
    azimuth_deg: float | None = Field(ge=-180, le=180)
    text: str = Field(description="The words alone, with no marks.")
    words: list[Word]
    language: str | None = Field(None, description="A code such as en, where Whisper is sure of it.")


class Transcript(Record):
    format_version: Literal[1] = 1
    turns: list[Turn] = Field(description="In order of onset. Those of two talkers may overlap.")
    warnings: list[str] = Field([])


def joined(texts: Iterable[str], language: str | None) -> str:
    return ("" if language in UNSPACED_LANGUAGES else " ").join(texts)


def marked_text(words: Iterable[Word], language: str | None = None) -> str:
    """For reading: each doubtful word is followed by DOUBT_MARK."""
    return joined((word.text + DOUBT_MARK * word.doubtful for word in words), language)
