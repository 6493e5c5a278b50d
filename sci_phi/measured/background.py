"""Name what is left when every source is masked out."""

import torch

from dsast.features import STEPS_PER_FRAME
from dsast.streams import stream_mask
from grounding.encoders.whisper import STEPS_PER_FRAME as MEL_STEPS_PER_FRAME
from grounding.encoders.whisper import mel_power
from grounding.model import CLIP_FRAMES
from grounding.tagger import Tagger
from sci_phi.measured.window import Window

AMBIENCES = (
    "rain", "wind", "sea waves", "thunderstorm", "chirping birds", "crickets", "insects", "crackling fire",
    "water flowing", "washing dishes", "car", "engine", "train", "airplane", "music",
)  # fmt: skip
NAMELESS = "noise"
MIN_SURE = 0.5
MIN_FRAMES = 10


def background_label(window: Window, tagger: Tagger) -> str:
    return next((label for label, share in ambience_shares(window, tagger).items() if share > MIN_SURE), NAMELESS)


def ambience_shares(window: Window, tagger: Tagger) -> dict[str, float]:
    """Of all the tagger's labels, so they add up to less than one. Empty if the sources leave too little."""
    free = 1 - window.masks.sum(0).unflatten(0, (-1, STEPS_PER_FRAME))
    frames = free.mean((1, 2)).argsort(descending=True)[:CLIP_FRAMES].sort().values
    frames = frames[free[frames].mean((1, 2)) > 0.8]
    known = [tagger.labels.index(label) for label in AMBIENCES if label in tagger.labels]
    if len(frames) < MIN_FRAMES or not known:
        return {}
    mel = mel_power(window.samples).unflatten(0, (-1, MEL_STEPS_PER_FRAME))[frames].flatten(0, 1)
    mel = mel * stream_mask(free[frames][None])
    # The tagger is taught that a background is no event, so only the ranking of its labels says anything.
    scores = tagger.tag(mel, torch.ones_like(mel), torch.ones(1, len(frames))).probabilities[0].mean(0)
    return {tagger.labels[label]: float(scores[label] / scores.sum()) for label in known}
