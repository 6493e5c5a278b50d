"""Listening again, with a question's own words as labels, for sounds that were not listened for.

The listener lets an asked label win whenever it fits nearly as well as the best, and often misses new words. So here a
new name must clearly beat the first one, and a miss is never taken for absence.
"""

import logging
from collections.abc import Sequence

import numpy as np

from earwitness.recording import Recording
from soundscene.errors import EarwitnessError
from soundscene.geometry import to_frames, wrap_deg
from soundscene.queries.schema import Unknowable
from soundscene.records import UNKNOWN_LABEL, Scene, Track
from soundscene.wording import listed, name_of

MIN_CONFIDENCE = 0.5
MIN_GAIN = 2.0
"""How many times surer than a track's first label the new one must be."""
SAME_SOURCE_DEG = 20

log = logging.getLogger(__name__)


def listen_again_for(recording: Recording, names: Sequence[str]) -> Scene:
    """The scene with a track for each name, and a warning that says so. Otherwise Unknowable, with the reason."""
    quoted = listed([f'"{name}"' for name in names])
    log.info("Listening again for %s.", quoted)
    try:
        again = recording.scene_with(names)
    except EarwitnessError as error:
        raise Unknowable(f"listening again for {quoted} failed: {str(error).rstrip('.')}") from error
    notes = [_how_found(name, recording.scene, again) for name in names]
    return again.model_copy(update={"warnings": [*again.warnings, *notes]})


def _how_found(name: str, first: Scene, again: Scene) -> str:
    found = [track for track in again.tracks if track.label == name]
    if not found:
        raise Unknowable(f'listening again for "{name}" found nothing, but a sound named in new words is often missed')
    replaced = {}
    for track in found:
        for old in (old for old in first.tracks if _same_source(old, track)):
            if old.label != UNKNOWN_LABEL and track.confidence < MIN_GAIN * old.confidence:
                raise Unknowable(f'"{name}" resembles {name_of(old, first)}, but does not fit it clearly better')
            replaced[old.id] = name_of(old, first)
        if track.confidence < MIN_CONFIDENCE:
            raise Unknowable(f'listening again for "{name}" found only a weak likeness')
    before = f", in place of {listed(list(replaced.values()))}" if replaced else ""
    return f'"{name}" was found by listening again for those words{before}; such a name is less sure.'


def _same_source(a: Track, b: Track) -> bool:
    _, in_a, in_b = np.intersect1d(to_frames(a.time_s), to_frames(b.time_s), return_indices=True)
    if 2 * len(in_a) < min(len(a.time_s), len(b.time_s)):
        return False
    if a.azimuth_deg is None or b.azimuth_deg is None:
        return True
    gap_deg = wrap_deg(np.take(a.azimuth_deg, in_a) - np.take(b.azimuth_deg, in_b))
    return bool(np.median(np.abs(gap_deg)) <= SAME_SOURCE_DEG)
