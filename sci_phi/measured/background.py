"""Name what is left when every source is masked out."""

import torch

from audionn.devices import run_on_device
from dsast.binding import grounding_mask
from dsast.features import STEPS_PER_FRAME
from dsast.listener import Listener
from grounding.encoders.whisper import STEPS_PER_FRAME as MEL_STEPS_PER_FRAME
from grounding.encoders.whisper import mel_power
from grounding.model import CLIP_FRAMES
from sci_phi.measured.window import Window

AMBIENCES = (
    "rain", "wind", "sea waves", "thunderstorm", "chirping birds", "crickets", "insects", "crackling fire",
    "water flowing", "washing dishes", "car", "engine", "train", "airplane", "music",
)  # fmt: skip
NAMELESS = "noise"
MIN_SURE = 0.5
MIN_FRAMES = 10


def background_label(window: Window, listener: Listener) -> str:
    free = 1 - window.masks.sum(0).unflatten(0, (-1, STEPS_PER_FRAME))
    frames = free.mean((1, 2)).argsort(descending=True)[:CLIP_FRAMES].sort().values
    frames = frames[free[frames].mean((1, 2)) > 0.8]
    labels = listener.grounding.labels
    known = [labels.index(label) for label in AMBIENCES if label in labels]
    if len(frames) < MIN_FRAMES or not known:
        return NAMELESS
    mel = mel_power(window.samples).unflatten(0, (-1, MEL_STEPS_PER_FRAME))[frames].flatten(0, 1)
    mel, embeddings = mel * grounding_mask(free[frames]), listener.grounding.label_embeddings
    scores = run_on_device(listener.grounding, mel[None], embeddings)[0].mean(0)
    if listener.recogniser:
        scores = run_on_device(listener.recogniser.identify, mel, embeddings, scores)
    score, best = torch.max(scores[known], 0)
    return labels[known[best]] if score > MIN_SURE else NAMELESS
