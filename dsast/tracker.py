"""The way from audio to sources: directions, a stream for each, events, and events grouped by source."""

from collections.abc import Sequence

from dsast.association import Source, associate, same_source_evidence
from dsast.events import Event, detect_events
from dsast.judges import Judges
from dsast.linking import link
from dsast.model import CompactDSAST
from dsast.presence import presence_evidence
from dsast.windows import Progress, Windows, no_progress, stage, whole_mixture
from grounding.tagger import Tagger
from soundscene.audio import Audio

MIN_PROBABILITY = 0.5


def hear_events(audio: Audio, dsast: CompactDSAST, tagger: Tagger, progress: Progress = no_progress) -> list[Event]:
    """Every event that may be a sound, in order of onset. Mono is one stream."""
    if audio.channels == 1:
        return detect_events(audio, [whole_mixture(audio)], tagger, progress)
    windows = Windows(audio, dsast)
    tracklets = windows.read(link(windows.direction_map(stage(progress, 0, 0.2))), stage(progress, 0.2, 0.35))
    return detect_events(audio, tracklets, tagger, stage(progress, 0.35, 1))


def likely_events(events: Sequence[Event], judges: Judges) -> list[Event]:
    for event, probability in zip(events, judges.presence.probabilities(list(presence_evidence(events))), strict=True):
        event.probability = probability
    return [event for event in events if event.probability >= MIN_PROBABILITY]


def find_sources(events: Sequence[Event], judges: Judges) -> list[Source]:
    """In order of their first sound."""

    def same_source(candidates: Sequence[Source], later: Source) -> list[float]:
        return judges.same_source.probabilities([same_source_evidence(earlier, later) for earlier in candidates])

    return associate(likely_events(events, judges), same_source)
