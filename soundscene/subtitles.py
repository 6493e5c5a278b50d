"""A transcript as text to read, SRT or WebVTT."""

import html
import re
from collections.abc import Callable, Iterator
from typing import Literal

from soundscene.transcripts import SENTENCE_ENDS, Transcript, Turn, Word, marked_text
from soundscene.wording import bearing, called

TranscriptFormat = Literal["text", "json", "srt", "vtt"]

MAX_CUE_S = 7
MAX_CUE_CHARACTERS = 84
MIN_CUE_S = 0.8

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]+")
_SRT_LOOKALIKES = str.maketrans("<>{}\\", "\u2039\u203a()\u29f5")
"""SRT has no escapes, and players take these for tags or times."""


def formatted(transcript: Transcript, output_format: TranscriptFormat) -> str:
    """Ends with a line break, unless it is empty."""
    if output_format == "json":
        return transcript.model_dump_json() + "\n"
    if output_format == "text":
        return "".join(map(_line, transcript.turns))
    if output_format == "srt":
        return _cues(transcript, ",", lambda talker, text: f"{talker}: {text}".translate(_SRT_LOOKALIKES))
    return "WEBVTT\n\n" + _cues(
        transcript, ".", lambda talker, text: f"<v {html.escape(talker, False)}>{html.escape(text, False)}"
    )


def _talker(turn: Turn) -> str:
    name = called(turn.label)
    return f"{name[:1].upper()}{name[1:]} (track {turn.track})"


def _line(turn: Turn) -> str:
    place = "" if turn.azimuth_deg is None else f", {bearing(turn.azimuth_deg)}"
    line = f"{turn.onset_s:.1f} to {turn.offset_s:.1f} s, {_talker(turn)}{place}: "
    return _CONTROLS.sub(" ", line + marked_text(turn.words, turn.language)) + "\n"


def _cues(transcript: Transcript, point: str, payload: Callable[[str, str], str]) -> str:
    cues = sorted(((turn, words) for turn in transcript.turns for words in _parts(turn)), key=lambda c: c[1][0].onset_s)
    blocks = []
    for number, (turn, words) in enumerate(cues, 1):
        onset_s = words[0].onset_s
        next_s = cues[number][1][0].onset_s if number < len(cues) else onset_s + MIN_CUE_S
        offset_s = max(words[-1].offset_s, min(onset_s + MIN_CUE_S, next_s))
        text = _CONTROLS.sub(" ", payload(_talker(turn), marked_text(words, turn.language)))
        blocks.append(f"{number}\n{_stamp(onset_s, point)} --> {_stamp(offset_s, point)}\n{text}\n\n")
    return "".join(blocks)


def _parts(turn: Turn) -> Iterator[list[Word]]:
    """Each is a sentence, or as much of one as can be read at once."""
    part: list[Word] = []
    for word in turn.words:
        if part and (
            part[-1].text.endswith(SENTENCE_ENDS)
            or word.offset_s - part[0].onset_s > MAX_CUE_S
            or len(marked_text([*part, word], turn.language)) > MAX_CUE_CHARACTERS
        ):
            yield part
            part = []
        part.append(word)
    if part:
        yield part


def _stamp(time_s: float, point: str) -> str:
    seconds, milliseconds = divmod(round(time_s * 1000), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{point}{milliseconds:03}"
