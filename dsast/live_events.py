"""The events of a stream, from stretches of it that overlap. Each is given once."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from itertools import count

import numpy as np

from dsast.events import Event, detect_events
from dsast.listener import Listener, as_heard
from dsast.tracker import find_streams, likely_events
from dsast.tracklets import Tracklet
from dsast.windows import WINDOW_FRAMES, no_progress
from grounding.model import CLIP_FRAMES
from soundscene.audio import Audio
from soundscene.geometry import runs, wrap_deg

LOOKAHEAD_FRAMES = 10
"""So much of an event is heard before it is named. With the closing pause, a step and its work, that is under 5 s."""
SAME_PLACE_DEG = 20


class LiveEvents:
    """DSAST hears the whole stretch, to judge the room as it does in a file. The costly tagger hears only its end."""

    def __init__(self, listener: Listener) -> None:
        self._listener, self._stream_numbers = listener, count()
        self._given: list[Event] = []
        self.settled = 0
        """Every event that starts before this frame has been given."""

    def hear(self, audio: Audio | None, start: int, stop: int, is_last: bool) -> list[Event]:
        """`audio` is the stream's frames from `start` up to `stop`, or None for silence."""
        before, self.settled = self.settled, stop if is_last else max(stop - LOOKAHEAD_FRAMES, 0)
        self._given = [event for event in self._given if event.stop > stop - WINDOW_FRAMES]
        if audio is None:
            return []
        found = self._found(as_heard(audio), start, min(stop - CLIP_FRAMES, before))
        new = [
            rest
            for event in found
            if event.stop > before
            for rest in self._new_part(event)
            if rest.start < self.settled
        ]
        self._given += new
        return new

    def _found(self, audio: Audio, start: int, first: int) -> Iterator[Event]:
        """Those from the stream's frame `first` on."""
        listener, since = self._listener, max(first - start, 0)
        streams = find_streams(audio, listener.dsast, since=since)
        numbers = [self._stream_number(_later(stream, start), audio.channels == 1) for stream in streams]
        ends = [stream.between(since, audio.frames) for stream in streams]
        for event in likely_events(detect_events(audio, ends, listener.tagger, no_progress), listener.judges):
            tracklet = _later(event.tracklet, start)
            yield replace(event, stream=numbers[event.stream], tracklet=tracklet, surroundings=tracklet)

    def _stream_number(self, stream: Tracklet, is_mono: bool) -> int:
        """That of the last event on its course, since association asks whether two events share a stream."""
        on_course = (event.stream for event in self._given[::-1] if _shared(event, stream, is_mono).any())
        return next(on_course, next(self._stream_numbers))

    def _new_part(self, event: Event) -> Iterator[Event]:
        """What follows the frames that were given already, with the scores of the whole."""
        taken = np.zeros(len(event), bool)
        for other in self._given:
            if other.is_speech == event.is_speech and other.is_second == event.is_second:
                taken |= _shared(other, event.tracklet, event.echoes is None)
        if not taken[-1]:
            rows = runs(np.flatnonzero(~taken))[-1]
            tracklet = deepcopy(event.tracklet.only(slice(rows[0], None)))  # A view would keep the whole stretch.
            yield replace(event, tracklet=tracklet, surroundings=tracklet)


def _later(tracklet: Tracklet, frames: int) -> Tracklet:
    return replace(tracklet, frames=tracklet.frames + frames)


def _shared(event: Event, tracklet: Tracklet, is_mono: bool) -> np.ndarray:
    """(frame,) of the tracklet: whether the event sounds then, from the same place."""
    rows = tracklet.frames - event.start
    during = (rows >= 0) & (rows < len(event))
    apart_deg = np.abs(wrap_deg(tracklet.azimuth_deg - event.tracklet.azimuth_deg.take(rows, mode="clip")))
    return during if is_mono or event.echoes is None else during & (apart_deg <= SAME_PLACE_DEG)
