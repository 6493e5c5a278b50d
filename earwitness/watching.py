"""`watch`: the events of a stream, each as soon as it is over."""

import logging
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from earwitness.following import masking_listener
from earwitness.hearing import checked_labels
from soundscene.errors import InputError
from soundscene.io.channels import LayoutOption, Numbers, Selection
from soundscene.io.clocks import clock_of
from soundscene.io.sources import ByteSource, is_file_object, name_of, opened, path_of
from soundscene.motion import Motion
from soundscene.occurrences import Event, event_of
from soundscene.periods import start_of
from soundscene.records import Clock, Track

if TYPE_CHECKING:
    from dsast.live_tracks import LiveTracks
    from soundscene.live import LiveAudio

WAIT_S = 10

log = logging.getLogger(__name__)


def watch(
    source: ByteSource,
    *,
    labels: Sequence[str] = (),
    model: str | Path | None = None,
    device: str = "auto",
    layout: LayoutOption = "auto",
    channels: Numbers = None,
    stream: Numbers = None,
    start: datetime | str | None = None,
    wait_s: float = WAIT_S,
    stop: threading.Event | None = None,
) -> Iterator[Event]:
    """Each event of a pipe, a binary file object or a file that may be growing, within seconds of its end.

    `labels`, `model` and `device` are as for `listen`. `layout`, `channels` and `stream` overrule the file.
    `start` is the clock time of the first sample, or "now". A file has ended once it has not grown for `wait_s`.
    Setting `stop` ends the stream with what has arrived, and the events in that still come. Warnings are logged.
    """
    if not (isinstance(source, str | Path) or is_file_object(source)):
        raise InputError("Give a path or a binary file object to watch; `listen` takes an array or an Audio.")
    if not wait_s >= 0:
        raise InputError("The time to wait for a file to grow must be 0 s or more.")
    asked, selection = checked_labels(labels), Selection.of(layout, channels, stream)
    clock, stop = _clock(source, start), stop or threading.Event()

    def events() -> Iterator[Event]:
        from soundscene.live import live_audio  # FFmpeg is slow to import.

        try:
            # The stream is opened first, so that it is being read while the models load.
            with opened(source) as file, live_audio(file, selection, wait_s, stop) as live:
                from dsast.live_tracks import LiveTracks

                tracks = LiveTracks(masking_listener(model, device), asked)
                for track in _occurrences(live, tracks, _Warnings(name_of(source))):
                    yield event_of(Motion.of(track), path_of(source), clock.start, clock.source)
        except InputError:
            if not stop.is_set():  # A stream that was stopped within its header is not at fault.
                raise

    return events()


def _clock(source: ByteSource, start: datetime | str | None) -> Clock:
    if start is not None:
        return Clock(start=datetime.now().astimezone() if start == "now" else start_of(start), source="given")
    return clock_of(path) if (path := path_of(source)) else Clock()


def _occurrences(live: LiveAudio, tracks: LiveTracks, warnings: _Warnings) -> Iterator[Track]:
    for over in tracks.follow(live):
        warnings.log(live.take_damage())
        for occurrence in over:
            warnings.log(occurrence.warnings)
            yield occurrence.track


class _Warnings:
    """Each kind is logged once, or a lasting fault would fill the log."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._kinds: set[str] = set()

    def log(self, warnings: Iterable[str]) -> None:
        for warning in warnings:
            if (kind := re.sub(r"[\d.]+", "", warning)) not in self._kinds:
                self._kinds.add(kind)
                log.warning("%s: %s", self._name, warning)
