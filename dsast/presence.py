"""Evidence that an event is a sound of its own, and not noise, or the leak or echo of another."""

from collections.abc import Iterator, Sequence

import numpy as np

from dsast.events import Event
from dsast.judges import Evidence
from dsast.pieces import MAX_FRAMES
from soundscene.geometry import wrap_deg

NEARBY_FRAMES = 15


def kinship(a: np.ndarray, b: np.ndarray) -> float:
    """The Bhattacharyya coefficient of two sets of scores: 1 for one name, 0 for none in common."""
    return float(np.sqrt(a * b).sum() / np.sqrt(a.sum() * b.sum() + 1e-12))


def presence_evidence(events: Sequence[Event]) -> Iterator[Evidence]:
    """`events` are in order of onset."""
    starts = np.array([event.start for event in events])
    for event in events:
        first, last = np.searchsorted(starts, [event.start - MAX_FRAMES - NEARBY_FRAMES, event.stop + NEARBY_FRAMES])
        nearby = [
            other
            for other in events[int(first) : int(last)]
            if other is not event and other.stop > event.start - NEARBY_FRAMES
        ]
        tracklet = event.tracklet
        yield {
            "frames": np.log(len(event)),
            "presence": event.scores.sum(),
            "best_family": event.family_scores.max(),
            "is_speech": event.is_speech,
            "is_second": event.is_second,
            "is_mono": event.echoes is None,
            "activity": tracklet.activity.mean(),
            "peak_activity": tracklet.activity.max(),
            "share": tracklet.share.mean(),
            "azimuth_spread": np.log(tracklet.azimuth_spread_deg.mean()),
            "drr": tracklet.drr_db.mean(),
            "rise": np.log1p(max(event.rise_db, 0)),
            "fluctuation": np.log1p(np.std(10 * np.log10(tracklet.power + 1e-12))),
            "below_loudest": max((other.level_db - event.level_db for other in nearby), default=0),
            **_company(event, nearby),
        }


def _company(event: Event, nearby: Sequence[Event]) -> Evidence:
    """What the events around it say: those that carry it on, and those that may be the same sound heard again."""
    continued = rivalled = shared_stream = 0.0
    twin = dict.fromkeys(("twin", "twin_mask", "twin_louder", "twin_activity", "twin_apart", "twin_voice"), 0.0)
    for other in nearby:
        alike, overlap = kinship(event.family_scores, other.family_scores), _overlap(event, other)
        apart_deg = abs(wrap_deg(event.azimuth_deg - other.azimuth_deg))
        if not overlap:
            beside = len(other) * other.scores.sum() * (apart_deg < 20)
            continued, rivalled = continued + alike * beside, rivalled + (1 - alike) * beside
        elif other.stream == event.stream:
            shared_stream += overlap
        elif alike * overlap > twin["twin"]:
            own, theirs = (each.tracklet.between(*_shared_span(event, other)) for each in (event, other))
            weight = own.band_power**0.3
            twin = {
                "twin": alike * overlap,
                "twin_mask": (np.minimum(own.share, theirs.share) * weight).sum() / ((own.share * weight).sum() + 1e-9),
                "twin_louder": 10 * np.log10((theirs.power.sum() + 1e-12) / (own.power.sum() + 1e-12)),
                "twin_activity": theirs.activity.mean() - own.activity.mean(),
                "twin_apart": float(np.log1p(apart_deg)),
                "twin_voice": event.voice_embedding @ other.voice_embedding
                if event.is_speech
                else event.sound_embedding @ other.sound_embedding,
            }
    return {"continued": np.log1p(continued), "rivalled": np.log1p(rivalled), "shared_stream": shared_stream, **twin}


def _shared_span(a: Event, b: Event) -> tuple[int, int]:
    return max(a.start, b.start), min(a.stop, b.stop)


def _overlap(event: Event, other: Event) -> float:
    start, stop = _shared_span(event, other)
    return max(stop - start, 0) / len(event)
