"""Hear again, alone, a source that takes turns with another in one stream.

DSAST smooths a trajectory, so it turns the step between two such sources into a walk by each.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from dsast.association import Source
from dsast.events import Event
from dsast.linking import trajectory_near
from dsast.model import CompactDSAST
from dsast.tracklets import Tracklet
from dsast.windows import Windows
from soundscene.audio import Audio

MAX_PAUSE_FRAMES = 20
PLACE = ("azimuth_deg", "log_distance", "drr_db", "azimuth_spread_deg", "log_distance_spread")


def turn_takers(sources: Sequence[Source]) -> set[Source]:
    streams: dict[int, list[tuple[Event, Source]]] = defaultdict(list)
    for source in sources:
        for event in source.events:
            streams[event.stream].append((event, source))
    return {
        source
        for stream in streams.values()
        for (earlier, first), (later, second) in pairwise(sorted(stream, key=lambda pair: pair[0].start))
        if first is not second and 0 <= later.start - earlier.stop <= MAX_PAUSE_FRAMES
        for source in (first, second)
    }


def place_alone(source: Source, audio: Audio, dsast: CompactDSAST) -> None:
    """Replace the place in each of its events with what DSAST makes of its frames only."""
    whole = Tracklet.of_all([event.tracklet for event in source.events])
    windows = Windows(audio.excerpt(whole.frames), dsast)
    (alone,) = windows.read([trajectory_near(windows.direction_map(), whole.azimuth_deg)])
    for event in source.events:
        rows = np.searchsorted(whole.frames, event.tracklet.frames)
        event.tracklet = replace(event.tracklet, **{name: getattr(alone, name)[rows] for name in PLACE})
