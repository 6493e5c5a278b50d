"""Events: a few seconds at most of one sound in one stream, with all that later stages need to know of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np

from dsast.echoes import Echoes
from dsast.peaks import MARGIN_FRAMES
from dsast.pieces import pieces
from dsast.segmentation import Segment, Segmenter
from dsast.streams import masked_mel, tag_streams
from dsast.tracklets import Tracklet
from dsast.windows import Progress, stage
from grounding import voice
from grounding.tagger import Tagger
from soundscene.audio import Audio
from soundscene.geometry import runs

FRAMES_AT_ONCE = 1500
EDGE_FRAMES = 8
FLOOR_FRAMES = 50
FLOOR_PERCENTILE = 10


@dataclass(eq=False)
class Event:
    stream: int
    tracklet: Tracklet
    surroundings: Tracklet
    """The same with a few more frames at each end, which hold its reverberation."""
    scores: np.ndarray
    """(label,): they add up to the mean of its frames' probabilities."""
    family_scores: np.ndarray
    is_speech: bool
    is_second: bool
    sound_embedding: np.ndarray
    grounding_embedding: np.ndarray
    voice_embedding: np.ndarray
    """The voice encoder's. Zeros, unless it is speech."""
    timbre_embedding: np.ndarray
    """The recogniser's idea of the voice."""
    echoes: Echoes | None
    """None in mono."""
    rise_db: float
    """Over its stream's quiet moments around it, in the bands where it stands out most."""
    probability: float = 1
    """That it is a sound of its own, and neither noise nor another's leak or echo."""

    @property
    def start(self) -> int:
        return int(self.tracklet.frames[0])

    @property
    def stop(self) -> int:
        return int(self.tracklet.frames[-1]) + 1

    def __len__(self) -> int:
        return len(self.tracklet.frames)

    @cached_property
    def level_db(self) -> float:
        return float(10 * np.log10(self.tracklet.power.mean() + 1e-12))

    @cached_property
    def azimuth_deg(self) -> float:
        return float(np.angle(np.exp(1j * np.radians(self.tracklet.azimuth_deg)) @ self.tracklet.activity, deg=True))

    @cached_property
    def edges(self) -> np.ndarray:
        """(first and last frame, azimuth and degrees a frame), from a line through each end."""
        course = np.unwrap(self.tracklet.azimuth_deg, period=360)
        ends = []
        for values, side in ((course[:EDGE_FRAMES], 0), (course[-EDGE_FRAMES:], -1)):
            clock = np.arange(len(values)) - (len(values) - 1) / 2
            pace = clock @ values / (clock @ clock + 2)
            ends.append((values.mean() + pace * clock[side], pace))
        return np.array(ends)


def detect_events(audio: Audio, tracklets: list[Tracklet], tagger: Tagger, progress: Progress) -> list[Event]:
    """In order of onset. Empties `tracklets` as it goes, so that a long recording's are not held twice."""
    segmenter, streams, events = Segmenter(tagger.labels), count(), []
    total, done = sum(len(tracklet.frames) for tracklet in tracklets), 0
    for some in _taken(tracklets):
        before, done = done, done + sum(len(tracklet.frames) for tracklet in some)
        tagged = tag_streams(audio, some, tagger, stage(progress, before / total, done / total))
        new = [
            event
            for tracklet, tags in zip(some, tagged, strict=True)
            for event in _events(audio, next(streams), tracklet, tags, segmenter, tagger)
        ]
        _add_voices(audio, [event for event in new if event.is_speech], tagger)
        events += new
    return sorted(events, key=lambda event: (event.start, -event.level_db))


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.sqrt(np.vecdot(vectors, vectors))[..., None] + 1e-9)


def _taken(tracklets: list[Tracklet]) -> Iterator[list[Tracklet]]:
    while tracklets:
        some = [tracklets.pop(0)]
        while tracklets and sum(len(tracklet.frames) for tracklet in some) < FRAMES_AT_ONCE:
            some.append(tracklets.pop(0))
        yield some


def _events(
    audio: Audio, stream: int, tracklet: Tracklet, tags: dict[str, np.ndarray], segmenter: Segmenter, tagger: Tagger
) -> Iterator[Event]:
    for segment in _segments(audio, tracklet, tags, segmenter):
        rows, is_speech = segment.rows, bool(segment.scores[:, segmenter.is_speech].any())
        own = tracklet.only(slice(rows[0], rows[-1] + 1))
        scores = segment.scores.mean(0)
        if not is_speech:
            shares = tagger.event_shares(tags["probabilities"][rows], tags["projected"][rows], scores > 0)
            scores = shares * scores.sum()
        yield Event(
            stream=stream,
            tracklet=own,
            surroundings=tracklet.between(own.frames[0] - MARGIN_FRAMES, own.frames[-1] + 1 + MARGIN_FRAMES),
            scores=scores,
            family_scores=scores @ segmenter.members,
            is_speech=is_speech,
            is_second=segment.is_second,
            sound_embedding=unit(tags["sound_embedding"][rows].mean(0)),
            grounding_embedding=tags["grounding_embedding"][rows].mean(0),
            voice_embedding=np.zeros(voice.WIDTH, np.float32),
            timbre_embedding=unit(tags["voice_embedding"][rows].mean(0)) * is_speech,
            echoes=Echoes.of(audio, own) if audio.channels > 1 else None,
            rise_db=_rise_db(own, tracklet.between(own.frames[0] - FLOOR_FRAMES, own.frames[-1] + FLOOR_FRAMES)),
        )


def _segments(audio: Audio, tracklet: Tracklet, tags: dict[str, np.ndarray], segmenter: Segmenter) -> Iterator[Segment]:
    """In pieces, with the tracklet's rows."""
    activity = tracklet.activity * (audio.channels > 1)
    for run in (np.searchsorted(tracklet.frames, frames) for frames in runs(tracklet.frames)):
        for segment in segmenter.segments(tags["probabilities"][run], activity[run]):
            rows, is_speech = run[segment.rows], segment.scores[:, segmenter.is_speech].any()
            character = unit(tags["voice_embedding" if is_speech else "sound_embedding"][rows])
            for piece in pieces(np.c_[character, tracklet.source_embedding[rows]], tracklet.power[rows]):
                yield Segment(rows[piece], segment.scores[piece], segment.is_second)


def _rise_db(own: Tracklet, around: Tracklet) -> float:
    power, floor = own.band_power.mean(0), np.percentile(around.band_power, FLOOR_PERCENTILE, axis=0)
    return float(10 * np.log10(np.percentile((power + 1e-20) / (floor + 1e-20), 100 - FLOOR_PERCENTILE)))


def _add_voices(audio: Audio, spoken: Sequence[Event], tagger: Tagger) -> None:
    if not spoken:
        return
    voices = tagger.voice.embed([masked_mel(audio, event.tracklet) for event in spoken]).numpy()
    for event, embedding in zip(spoken, voices, strict=True):
        event.voice_embedding = unit(embedding)
        event.scores = tagger.voice_shares(event.scores, event.voice_embedding) * event.scores.sum()
        if not event.timbre_embedding.any():  # A model folder without a recogniser that learnt voices.
            event.timbre_embedding = event.voice_embedding
