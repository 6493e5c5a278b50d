"""From sources to Tracks: named, smoothed, and with calibrated uncertainty."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from dsast.association import Source
from dsast.courses import Courses, weighed
from dsast.judges import Evidence, Judges
from dsast.naming import MAX_RIVALS, Name, Namer, label_evidence
from dsast.tracklets import Tracklet
from grounding.tagger import Tagger
from soundscene.geometry import FRAMES_PER_S, wrap_deg
from soundscene.records import UNKNOWN_LABEL, Layout, Track

UNKNOWN_BELOW = 0.15


def to_tracks(
    sources: Sequence[Source], layout: Layout, tagger: Tagger, judges: Judges, asked: Sequence[str] = ()
) -> list[Track]:
    """`asked` are labels to prefer. New texts among them are scored on the sources' embeddings, with no audio."""
    texts = [label for label in dict.fromkeys(asked) if label not in tagger.labels]
    namer = Namer([*tagger.labels, *texts], asked)
    scores = np.array([namer.shares(source.sums["scores"]) for source in sources])
    if texts and sources:
        sounds = np.stack([source.mean("sound_embedding") for source in sources])
        grounded = np.stack([source.mean("grounding_embedding") for source in sources])
        scores = np.c_[scores, tagger.text_scores(sounds, grounded, texts)]
    tracks = []
    for number, (source, own) in enumerate(zip(sources, scores, strict=True)):
        name, courses = namer.name(own), Courses.of(source)
        # Nothing was calibrated for a new text, so it keeps its plain score.
        confidence = (
            name.score if name.label in texts else judges.label.probabilities([label_evidence(source, name)])[0]
        )
        evidence = None if layout == "mono" else courses.evidence(source, tagger.labels, layout)
        positions = (
            _positions(courses, evidence, layout, judges) if evidence else {"azimuth_deg": None, "distance_m": None}
        )
        tracks.append(Track(id=number, **_named(name, confidence), **_timed(courses.tracklet), **positions))
    return tracks


def _named(name: Name, confidence: float) -> dict[str, Any]:
    if confidence < UNKNOWN_BELOW:
        others = [name.label, *name.other_labels][:MAX_RIVALS]
        return {"label": UNKNOWN_LABEL, "confidence": round(1 - confidence, 3), "other_labels": others}
    return {"label": name.label, "confidence": round(confidence, 3), "other_labels": name.other_labels}


def _timed(tracklet: Tracklet) -> dict[str, Any]:
    level_db = 10 * np.log10(tracklet.power.astype(float) + 1e-12)
    return {"time_s": (tracklet.frames / FRAMES_PER_S).tolist(), "level_db": level_db.round(1).tolist()}


def _positions(courses: Courses, evidence: Evidence, layout: Layout, judges: Judges) -> dict[str, Any]:
    motion = weighed(judges.motion.outputs([evidence])[0], torch.from_numpy(courses.witnesses))
    chances, (swing_deg, log_ratio), errors = (each.double().numpy() for each in motion.expected())
    azimuth_deg = wrap_deg(courses.mean_azimuth_deg + swing_deg)
    distance_m = np.exp(courses.mean_log_distance + log_ratio)
    return {
        "azimuth_deg": (azimuth_deg if layout == "foa" else azimuth_deg.clip(-90, 90)).round(1).tolist(),
        "elevation_deg": courses.elevation_deg.clip(-90, 90).round(1).tolist() if layout == "foa" else None,
        "distance_m": distance_m.clip(0.01).round(2).tolist() if motion.in_range_logit > 0 else None,
        "azimuth_noise_deg": round(float(errors[0]), 1),
        "distance_noise": round(float(errors[1]), 3),
        "azimuth_change_probability": round(float(chances[0]), 3),
        "distance_change_probability": round(float(chances[1]), 3),
    }
