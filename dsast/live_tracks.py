"""A stream's occurrences, each as soon as it is over, with the number of the source that made it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple
from weakref import WeakKeyDictionary

import torch

from dsast.association import RecentSources, Source, associate
from dsast.events import Event
from dsast.listener import Listener, as_far_as_shown
from dsast.live_events import LiveEvents
from dsast.tracker import same_source_scorer
from dsast.tracks import to_tracks
from dsast.windows import WINDOW_FRAMES
from grounding.model import CLIP_FRAMES
from soundscene.geometry import FRAMES_PER_S
from soundscene.io.limits import Limits
from soundscene.live import LiveAudio, Recent
from soundscene.records import Layout, Track
from soundscene.thresholds import EVENT_GAP_S

GAP_FRAMES = round(EVENT_GAP_S * FRAMES_PER_S)
LONGEST_FRAMES = 60 * FRAMES_PER_S
"""A sound that never pauses is given in parts of about this length."""


class Occurrence(NamedTuple):
    track: Track
    """Its own frames and place, under the number and the label of its source."""
    warnings: list[str]


class _Channels(NamedTuple):
    """What the check said of the stretch in which an event was heard."""

    layout: Layout
    has_elevation: bool
    limits: Limits
    warnings: tuple[str, ...]


class LiveTracks:
    """Events that were heard in mono, as while a cable is loose, cannot be compared with the rest and stay apart."""

    def __init__(self, listener: Listener, asked: Sequence[str] = ()) -> None:
        self._listener, self._asked = listener, asked
        self._events, self._same_source = LiveEvents(listener), same_source_scorer(listener.judges)
        self._waiting: dict[Event, _Channels] = {}
        self._sources: dict[Layout, RecentSources] = defaultdict(lambda: RecentSources(self._same_source))
        self._numbers: WeakKeyDictionary[Source, int] = WeakKeyDictionary()
        self._unused_numbers = count()

    def follow(self, live: LiveAudio) -> Iterator[list[Occurrence]]:
        """After each stretch, those that are now over, in order of onset."""
        return (self._hear(recent, live) for recent in live.stretches(WINDOW_FRAMES, CLIP_FRAMES))

    @torch.inference_mode()
    def _hear(self, recent: Recent, live: LiveAudio) -> list[Occurrence]:
        new = self._events.hear(recent.audio, recent.start, recent.stop, recent.is_last)
        if new and (audio := recent.audio):
            live.count_check()
            self._waiting |= dict.fromkeys(
                new, _Channels(audio.layout, audio.has_elevation, audio.limits, audio.warnings)
            )
        over = [bout for bout in self._bouts() if recent.is_last or self._is_over(bout)]
        return [self._occurrence(bout) for bout in sorted(over, key=lambda bout: bout.first.start)]

    def _bouts(self) -> Iterator[Source]:
        """The waiting events by source, split where it pauses."""
        for layout in dict.fromkeys(channels.layout for channels in self._waiting.values()):
            own = [event for event, channels in self._waiting.items() if channels.layout == layout]
            for source in associate(sorted(own, key=lambda event: event.start), self._same_source):
                events: list[Event] = []
                for event in sorted(source.events, key=lambda event: event.start):
                    if events and event.start - max(each.stop for each in events) > GAP_FRAMES:
                        yield Source.of(events, source.weakest_join)
                        events = []
                    events.append(event)
                yield Source.of(events, source.weakest_join)

    def _is_over(self, bout: Source) -> bool:
        stop = bout.last.stop
        return stop + GAP_FRAMES < self._events.settled or stop - bout.first.start >= LONGEST_FRAMES

    def _occurrence(self, bout: Source) -> Occurrence:
        checks = [self._waiting.pop(event) for event in bout.events]
        layout, listener = checks[0].layout, self._listener
        source = self._sources[layout].add(Source.of(bout.events, bout.weakest_join))
        source.forget_middle()
        bout.sums, bout.frames = source.sums, source.frames  # All that it has sounded so far names it.
        (track,) = to_tracks([bout], layout, listener.tagger, listener.judges, self._asked)
        for limits in dict.fromkeys(check.limits for check in checks):
            track = as_far_as_shown(track, limits, all(check.has_elevation for check in checks))
        if source not in self._numbers:
            self._numbers[source] = next(self._unused_numbers)
        warnings = dict.fromkeys(warning for check in checks for warning in check.warnings)
        return Occurrence(track.model_copy(update={"id": self._numbers[source]}), list(warnings))
