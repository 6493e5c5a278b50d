"""Group events into sources by a learned score over their sound, their place and the gap between them."""

from collections.abc import Callable, Sequence

import numpy as np

from dsast.events import Event, unit
from dsast.judges import Evidence
from dsast.presence import kinship
from soundscene.geometry import wrap_deg

GAPS_FRAMES = (6, np.inf)
"""Events first join into turns, so that a whole turn's voice is compared across a long pause."""
REMEMBERED = 64
"""How many sources, the last heard first, a new turn may belong to."""
CANDIDATES = 8
RECENT_EVENTS = 12
LONG_GAP_FRAMES = 60
"""After this, anything may have happened."""
SUMMED = ("scores", "family_scores", "sound_embedding", "grounding_embedding", "voice_embedding", "timbre_embedding")


class Source:
    """Events that are taken for one source, with sums over their frames."""

    def __init__(self, event: Event) -> None:
        self.events, self.last, self.frames = [event], event, len(event)
        self.sums = {name: getattr(event, name) * len(event) for name in SUMMED}
        self.weakest_join = 1.0
        """The least probability with which any of its parts were taken for one."""

    @classmethod
    def of(cls, events: Sequence[Event], weakest_join: float) -> Source:
        source = cls(events[0])
        for event in events[1:]:
            source.absorb(cls(event), weakest_join)
        return source

    def forget_middle(self) -> None:
        """Keep only the events that association looks at. The sums stay whole."""
        del self.events[1:-RECENT_EVENTS]

    def absorb(self, other: Source, probability: float) -> None:
        self.weakest_join = min(self.weakest_join, other.weakest_join, probability)
        self.events += other.events
        self.frames += other.frames
        self.last = max(self.last, other.last, key=lambda event: event.stop)
        self.sums = {name: self.sums[name] + other.sums[name] for name in SUMMED}

    @property
    def first(self) -> Event:
        return self.events[0]

    def mean(self, name: str) -> np.ndarray:
        return self.sums[name] / self.frames

    def cosine(self, other: Source, name: str) -> float:
        return float(unit(self.sums[name]) @ unit(other.sums[name]))


type Scorer = Callable[[Sequence[Source], Source], Sequence[float]]
"""The probability that each earlier source is the same as a later one."""


class RecentSources:
    """Those that a later one may belong to."""

    def __init__(self, same_source: Scorer, max_gap: float = np.inf) -> None:
        self._same_source, self._max_gap = same_source, max_gap
        self._recent: list[Source] = []

    def add(self, later: Source) -> Source:
        """The earlier source that has absorbed it, or else itself."""
        recent = [each for each in self._recent[-REMEMBERED:] if later.first.start - each.last.stop <= self._max_gap]
        candidates, source = _candidates(recent, later), later
        probabilities = self._same_source(candidates, later) if candidates else []
        if max(probabilities, default=0) > 0.5:
            recent.remove(source := candidates[np.argmax(probabilities)])
            source.absorb(later, max(probabilities))
        self._recent = [*recent, source]
        return source


def associate(events: Sequence[Event], same_source: Scorer) -> list[Source]:
    """Both in order of onset."""
    sources = [Source(event) for event in events]
    for max_gap in GAPS_FRAMES:
        recent = RecentSources(same_source, max_gap)
        sources = [later for later in sources if recent.add(later) is later]
    return sources


def _candidates(recent: list[Source], later: Source) -> list[Source]:
    """The last heard, and those that sound most alike."""
    kin = [source for source in recent if source.first.is_speech == later.first.is_speech]
    if len(kin) <= CANDIDATES:
        return kin
    name, latest = "voice_embedding" if later.first.is_speech else "sound_embedding", CANDIDATES // 2
    return sorted(kin[:-latest], key=lambda source: source.cosine(later, name))[-latest:] + kin[-latest:]


def same_source_evidence(earlier: Source, later: Source) -> Evidence:
    tail, head = earlier.last, later.first
    before, gap = earlier.events[-RECENT_EVENTS:], min(head.start - tail.stop, LONG_GAP_FRAMES)
    (from_deg, from_pace), (to_deg, to_pace) = tail.edges[1], head.edges[0]
    overlap = sum(
        max(min(a.stop, b.stop) - max(a.start, b.start), 0) for a in before for b in later.events[:RECENT_EVENTS]
    )
    old, new = tail.tracklet, head.tracklet
    swing_deg, swept_deg = wrap_deg(to_deg - from_deg), wrap_deg(from_deg - earlier.first.edges[0, 0])
    return {
        "is_speech": head.is_speech,
        "is_mono": head.echoes is None,
        "fewer_frames": np.log(min(earlier.frames, later.frames)),
        "more_frames": np.log(max(earlier.frames, later.frames)),
        "least_real": min(tail.probability, head.probability),
        "family": kinship(earlier.sums["family_scores"], later.sums["family_scores"]),
        "same_best": earlier.sums["family_scores"].argmax() == later.sums["family_scores"].argmax(),
        "least_sure": min(earlier.mean("family_scores").max(), later.mean("family_scores").max()),
        "label": kinship(earlier.sums["scores"], later.sums["scores"]),
        "sound": earlier.cosine(later, "sound_embedding"),
        "voice": earlier.cosine(later, "voice_embedding"),
        "timbre": earlier.cosine(later, "timbre_embedding"),
        "least_share": min(old.share.mean(), new.share.mean()),
        "gap": np.log1p(max(gap, 0)),
        "overlap": np.log1p(overlap),
        "same_stream": tail.stream == head.stream,
        "jump": np.log1p(abs(swing_deg)),
        "jump_from_heading": np.log1p(abs(wrap_deg(swing_deg - (from_pace + to_pace) / 2 * np.clip(gap, -10, 20)))),
        "apart": np.log1p(abs(wrap_deg(head.azimuth_deg - tail.azimuth_deg))),
        "from_any_place": np.log1p(min(abs(wrap_deg(head.azimuth_deg - event.azimuth_deg)) for event in before)),
        "wandered": np.log1p(max(abs(wrap_deg(tail.azimuth_deg - event.azimuth_deg)) for event in before)),
        "pace": np.log1p(abs(from_pace) + abs(to_pace)),
        "same_heading": np.arcsinh(from_pace * to_pace),
        "outward": np.arcsinh(from_pace * np.sign(from_deg)),
        "inward": np.arcsinh(-to_pace * np.sign(to_deg)),
        "swept": np.log1p(abs(swept_deg)),
        "sweeps_on": np.arcsinh(swept_deg * wrap_deg(later.last.edges[1, 0] - from_deg) / 100),
        "off_centre": abs(np.sin(np.radians(to_deg))),
        "azimuth_spread": np.log(old.azimuth_spread_deg.mean() + new.azimuth_spread_deg.mean()),
        "elevation_step": np.log1p(abs(old.elevation_deg.mean() - new.elevation_deg.mean())),
        "distance_step": abs(old.log_distance[-5:].mean() - new.log_distance[:5].mean()),
        "distance": new.log_distance.mean(),
        "level_step": abs(tail.level_db - head.level_db),
        "source_embedding": old.source_embedding.mean(0) @ new.source_embedding.mean(0),
        "echoes": tail.echoes.last.similarity(head.echoes.first) if tail.echoes and head.echoes else 0,
        "own_echoes": min(_own_similarity(source) for source in (earlier, later)),
    }


def _own_similarity(source: Source) -> float:
    first, last = source.first.echoes, source.last.echoes
    return first.first.similarity(last.last) if first and last else 0
