"""Each talker's words, grouped into turns."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from soundscene.records import Track
from soundscene.transcripts import SENTENCE_ENDS, Turn, Word, joined

MAX_PAUSE_S = 2.0
MIN_YIELDING_S = 0.7
"""In a pause this long, another's word ends the turn. Talkers who overlap keep their sentences whole."""
LONG_TURN_S = 30
"""After this, the end of a sentence ends the turn."""


class Said(NamedTuple):
    word: Word
    language: str | None


def turns_of(talkers: list[tuple[Track, list[Said]]]) -> list[Turn]:
    """In order of onset, from each talker's words in order."""
    everybody = sorted((each.word for _, said in talkers for each in said), key=lambda word: word.onset_s)
    turns = [_turn(track, own) for track, said in talkers for own in _grouped(said, everybody)]
    return sorted(turns, key=lambda turn: (turn.onset_s, turn.track))


def _grouped(said: list[Said], everybody: list[Word]) -> Iterator[list[Said]]:
    turn: list[Said] = []
    for each in said:
        if turn and _ends_before(each.word, turn, everybody):
            yield turn
            turn = []
        turn.append(each)
    if turn:
        yield turn


def _ends_before(word: Word, turn: list[Said], everybody: list[Word]) -> bool:
    last = turn[-1].word
    pause_s, ends_sentence = word.onset_s - last.offset_s, last.text.endswith(SENTENCE_ENDS)
    first, stop = (bisect_left(everybody, at, key=lambda other: other.onset_s) for at in (last.offset_s, word.onset_s))
    return (
        pause_s > MAX_PAUSE_S
        or (stop > first and pause_s >= MIN_YIELDING_S)
        or (ends_sentence and last.offset_s - turn[0].word.onset_s > LONG_TURN_S)
    )


def _turn(track: Track, said: list[Said]) -> Turn:
    words = [each.word for each in said]
    ((language, _),) = Counter(each.language for each in said).most_common(1)
    onset_s, offset_s = words[0].onset_s, max(word.offset_s for word in words)
    return Turn(
        track=track.id,
        label=track.label,
        onset_s=onset_s,
        offset_s=offset_s,
        azimuth_deg=_azimuth_deg(track, onset_s, offset_s),
        text=joined((word.text for word in words), language),
        words=words,
        language=language,
    )


def _azimuth_deg(track: Track, onset_s: float, offset_s: float) -> float | None:
    if track.azimuth_deg is None:
        return None
    first = min(bisect_left(track.time_s, onset_s), len(track.time_s) - 1)
    own = track.azimuth_deg[first : max(bisect_left(track.time_s, offset_s), first + 1)]
    return round(float(np.angle(np.exp(1j * np.radians(own)).sum(), deg=True)), 1)
