"""Tracks without positions, from grounding alone: all that one channel can give."""

import numpy as np
import torch

from audionn.devices import run_on_device
from dsast.naming import Namer
from dsast.tracklets import OverlapAdd
from dsast.windows import Progress, audible, window_starts
from grounding.encoders.whisper import mel_power
from grounding.model import CLIP_FRAMES, Grounding
from soundscene.audio import Audio
from soundscene.geometry import FRAMES_PER_S
from soundscene.records import Track
from soundscene.vocabulary import related

SOUNDING_ABOVE = 0.25
SURE_ABOVE = 0.5
MIN_SURE_FRAMES = 2


def label_probabilities(audio: Audio, grounding: Grounding, embeddings: torch.Tensor, progress: Progress) -> np.ndarray:
    """P (frame, label), in short windows: grounding pools over all its input, which would drown a brief sound."""
    overlap_add = OverlapAdd(np.arange(audio.frames))
    for start in window_starts(audio.frames, CLIP_FRAMES, progress):
        mel = mel_power(torch.from_numpy(audio.span(start, min(start + CLIP_FRAMES, audio.frames))))
        overlap_add.add(start, {"P": run_on_device(grounding, mel[None], embeddings)[0].numpy()})
    return overlap_add.means["P"] * audible(audio)


def label_tracks(probabilities: np.ndarray, namer: Namer) -> list[Track]:
    """One track for each label that P (frame, label) is sure of, the best supported first."""
    remaining = probabilities.copy()
    heard = []
    while (sure := (remaining > SURE_ABOVE).sum(0)).max() >= MIN_SURE_FRAMES:
        strongest = int(sure.argmax())
        frames = np.flatnonzero(remaining[:, strongest] > SOUNDING_ABOVE)
        scores = np.average(remaining[frames], axis=0, weights=remaining[frames, strongest])
        # Sounds that merely happen at the same time must not compete for this track's name.
        kin = np.array([related(label, namer.labels[strongest]) for label in namer.labels])
        name = namer.name(scores * (kin | namer.asked))
        heard.append((frames, name))
        remaining[np.ix_(frames, kin)] = 0
        remaining[:, [strongest, namer.labels.index(name.label)]] = 0
    return [
        Track(
            id=number,
            label=name.label,
            confidence=round(name.confidence, 3),
            time_s=(frames / FRAMES_PER_S).tolist(),
            azimuth_deg=None,
            distance_m=None,
        )
        for number, (frames, name) in enumerate(sorted(heard, key=lambda pair: pair[0][0]))
    ]
