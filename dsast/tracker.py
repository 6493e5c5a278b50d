"""The way from audio to sources: directions, a stream for each, events, and events grouped by source."""

from collections.abc import Sequence

from dsast.association import Scorer, Source, associate, same_source_evidence
from dsast.events import Event, detect_events
from dsast.judges import Judges
from dsast.linking import link
from dsast.model import CompactDSAST
from dsast.presence import presence_evidence
from dsast.tracklets import Tracklet
from dsast.windows import Progress, Windows, no_progress, stage, whole_mixture
from grounding.tagger import Tagger
from soundscene.audio import Audio

MIN_PROBABILITY = 0.5
DSAST_SHARE = 0.35
"""Of the time that hearing takes."""


def hear_events(audio: Audio, dsast: CompactDSAST, tagger: Tagger, progress: Progress = no_progress) -> list[Event]:
    """Every event that may be a sound, in order of onset."""
    share = 0 if audio.channels == 1 else DSAST_SHARE
    streams = find_streams(audio, dsast, stage(progress, 0, share))
    return detect_events(audio, streams, tagger, stage(progress, share, 1))


def find_streams(audio: Audio, dsast: CompactDSAST, progress: Progress = no_progress, since: int = 0) -> list[Tracklet]:
    """Those that last until the frame `since` or longer. Mono is one stream."""
    if audio.channels == 1:
        return [whole_mixture(audio)]
    windows = Windows(audio, dsast)
    trajectories = link(windows.direction_map(stage(progress, 0, 0.6)))
    return windows.read([each for each in trajectories if each.frames[-1] >= since], stage(progress, 0.6, 1))


def likely_events(events: Sequence[Event], judges: Judges) -> list[Event]:
    for event, probability in zip(events, judges.presence.probabilities(list(presence_evidence(events))), strict=True):
        event.probability = probability
    return [event for event in events if event.probability >= MIN_PROBABILITY]


def same_source_scorer(judges: Judges) -> Scorer:
    def same_source(candidates: Sequence[Source], later: Source) -> list[float]:
        return judges.same_source.probabilities([same_source_evidence(earlier, later) for earlier in candidates])

    return same_source


def find_sources(events: Sequence[Event], judges: Judges) -> list[Source]:
    """In order of their first sound."""
    return associate(likely_events(events, judges), same_source_scorer(judges))
