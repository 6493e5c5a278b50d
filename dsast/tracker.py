"""From paths to tracks: one for each source, through its pauses."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from dsast.binding import Binder
from dsast.linking import link, trajectory_near
from dsast.naming import Name, Namer
from dsast.splitting import MIN_FRAMES, STEP_REACH, split_into_sources
from dsast.tracklets import Tracklet
from dsast.tracks import to_track
from dsast.windows import WINDOW_FRAMES, Progress, Windows, stage
from soundscene.geometry import FRAMES_PER_S, wrap_deg
from soundscene.records import UNKNOWN_LABEL, Track
from soundscene.vocabulary import related

ACTIVE_ABOVE = 0.42
ECHO_OVERLAP = 0.85
SAME_PLACE_DEG = 20
SAME_PLACE_RATIO = 1.8
LEAP = 0.55
"""The most that ln(distance) changes in a pause, over the root of its seconds."""
SIBLING_DEG, SIBLING_STEP = 8, 0.2
"""Parts of one path rejoin only within this azimuth and ln(distance), lest two voices become one that moves."""
MIXED_SHARE = 0.3
NAMED_WELL_FRAMES = 20
"""Where every part of a source is briefer, it is named again as a whole."""


@dataclass(frozen=True)
class Source:
    tracklet: Tracklet
    scores: np.ndarray
    name: Name
    trajectory: int = -1
    """The number of the path that it was split from, if any."""
    place: tuple[float, float] = (0, 0)
    """Azimuth and ln(distance) on that path. Heard alone, a brief turn's distance falls back to the usual."""


def find_tracks(windows: Windows, binder: Binder, namer: Namer, progress: Progress) -> list[Track]:
    """Tracks in order of their first sound."""

    def named(tracklet: Tracklet) -> Source:
        scores = namer.scores(*binder.evidence(tracklet))
        return Source(tracklet, scores, namer.name(scores))

    def joined(group: list[Source]) -> Source:
        parts = [part.tracklet for part in group]
        lengths = [len(part.frames) for part in parts]
        # Parts that fit one window are put on one scale of distance by being heard together.
        tracklet = _read_alone(windows, parts) if sum(lengths) <= WINDOW_FRAMES else Tracklet.of_all(parts)
        if max(lengths) < NAMED_WELL_FRAMES:
            return named(tracklet)
        scores = np.average([part.scores for part in group], axis=0, weights=np.square(lengths))
        return Source(tracklet, scores, namer.name(scores))

    trajectories = link(windows.direction_map(stage(progress, 0, 0.2)))
    tracklets = _without_echoes(_sounding(windows.read(trajectories, stage(progress, 0.2, 0.5))))
    sources = []
    for number, tracklet in enumerate(_taken(tracklets, stage(progress, 0.5, 0.8))):
        parts = split_into_sources(windows.audio, tracklet)
        for part in parts:
            source = named(_read_alone(windows, [part]) if len(parts) > 1 else part)
            sources.append(replace(source, trajectory=number, place=_place(part)))
    sources = [
        joined(group) if len(group) > 1 else group[0]
        for group in _taken(_returning_sources(sources), stage(progress, 0.8, 1))
    ]
    sources.sort(key=lambda source: (source.tracklet.frames[0], -source.tracklet.band_power.sum()))
    sounding = np.zeros(windows.audio.frames, int)
    for source in sources:
        sounding[source.tracklet.frames] += 1
    return [
        to_track(
            number,
            windows.audio,
            source.tracklet,
            source.name,
            (sounding[source.tracklet.frames] > 1).mean() > MIXED_SHARE,
        )
        for number, source in enumerate(sources)
    ]


def _taken[Item](items: list[Item], progress: Progress) -> Iterator[Item]:
    """Empties the list as it goes, so that a long recording's readings are not held twice."""
    count = len(items)
    while items:
        progress(1 - len(items) / count)
        yield items.pop(0)


def _sounding(tracklets: list[Tracklet]) -> list[Tracklet]:
    active = [tracklet.only(tracklet.activity > ACTIVE_ABOVE) for tracklet in tracklets]
    return [tracklet for tracklet in active if len(tracklet.frames) >= MIN_FRAMES]


def _read_alone(windows: Windows, parts: list[Tracklet]) -> Tracklet:
    """Hear only the frames of these parts, as one path, so that no other turn colours its place or label."""
    whole = Tracklet.of_all(parts)
    alone = Windows(windows.audio.excerpt(whole.frames), windows.dsast)
    (tracklet,) = alone.read([trajectory_near(alone.direction_map(), whole.azimuth_deg)])
    return replace(tracklet, frames=whole.frames)


def _without_echoes(tracklets: list[Tracklet]) -> list[Tracklet]:
    """Drop a path that claims the same sound as a stronger one: a reflection, or a second guess at its direction."""
    kept: list[Tracklet] = []
    for tracklet in sorted(tracklets, key=lambda tracklet: -tracklet.activity.sum()):
        share = tracklet.share
        claimed = np.zeros_like(share)
        for other in (other for other in kept if _interleave(tracklet, other)):
            _, own, theirs = np.intersect1d(tracklet.frames, other.frames, assume_unique=True, return_indices=True)
            claimed[own] = np.maximum(claimed[own], other.only(theirs).share)
        weight = tracklet.band_power**0.3
        if (np.minimum(claimed, share) * weight).sum() < ECHO_OVERLAP * (share * weight).sum():
            kept.append(tracklet)
    return kept


def _place(tracklet: Tracklet) -> tuple[float, float]:
    return float(np.median(np.unwrap(tracklet.azimuth_deg, period=360))), float(np.median(tracklet.log_distance))


def _interleave(a: Tracklet, b: Tracklet) -> bool:
    return bool(a.frames[0] <= b.frames[-1] and b.frames[0] <= a.frames[-1])


def _returning_sources(sources: list[Source]) -> list[list[Source]]:
    """Group the sources that are one: never heard at once, alike in label, and resuming where the other left off."""
    groups: list[list[Source]] = []
    for source in sorted(sources, key=lambda source: source.tracklet.frames[0]):
        group = next((group for group in reversed(groups) if _continues(group, source)), None)
        if group is None:
            groups.append([source])
        else:
            group.append(source)
    return groups


def _continues(group: list[Source], source: Source) -> bool:
    new = source.tracklet
    if not _alike(max(group, key=lambda part: len(part.tracklet.frames)).name, source.name):
        return False
    gaps = (np.subtract(part.place, source.place) for part in group if part.trajectory == source.trajectory)
    if any(abs(wrap_deg(turn_deg)) > SIBLING_DEG or abs(step) > SIBLING_STEP for turn_deg, step in gaps):
        return False
    if sum(np.isin(new.frames, part.tracklet.frames).sum() for part in group) > MIN_FRAMES:
        return False
    old = max(
        (part.tracklet for part in group), key=lambda part: part.frames[part.frames <= new.frames[0]].max(initial=-1)
    )
    last = max(int(np.searchsorted(old.frames, new.frames[0])) - 1, 0)
    turn_deg = abs(wrap_deg(new.azimuth_deg[0] - old.azimuth_deg[last]))
    step = abs(
        np.median(new.log_distance[: FRAMES_PER_S * 2]) - np.median(old.log_distance[: last + 1][-FRAMES_PER_S * 2 :])
    )
    pause_s = max(new.frames[0] - old.frames[last], STEP_REACH) / FRAMES_PER_S
    return bool(turn_deg <= SAME_PLACE_DEG and step <= min(np.log(SAME_PLACE_RATIO), LEAP * np.sqrt(pause_s)))


def _alike(a: Name, b: Name) -> bool:
    shared = a.label in b.other_labels[:1] or b.label in a.other_labels[:1]
    return related(a.label, b.label) or shared or a.label == b.label == UNKNOWN_LABEL
