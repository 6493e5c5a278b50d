"""Bind labels to a source: grounding hears it alone through its mask, and the gate hears it within the mixture."""

from dataclasses import dataclass

import numpy as np
import torch

from audionn.devices import run_on_device
from dsast.layers import Gate
from dsast.tracklets import Tracklet
from grounding.encoders import whisper
from grounding.model import CLIP_FRAMES, Grounding
from grounding.recogniser import Recogniser
from soundscene.audio import Audio

MASK_SHARPNESS = 12
MAX_PIECES = 2


def grounding_mask(mask: torch.Tensor) -> torch.Tensor:
    """From DSAST's (frame, step, band) to grounding's (step, band). Both grids are even in mels and in time."""
    # What leaks through from another source misleads grounding more than holes in this one do.
    sharp = mask * ((mask - 0.5) * MASK_SHARPNESS).sigmoid()
    size = (len(mask) * whisper.STEPS_PER_FRAME, whisper.BANDS)
    return torch.nn.functional.interpolate(sharp.flatten(0, 1)[None, None], size, mode="bilinear")[0, 0]


@dataclass(frozen=True)
class Binder:
    audio: Audio
    grounding: Grounding
    recogniser: Recogniser | None
    gate: Gate
    embeddings: torch.Tensor

    def evidence(self, tracklet: Tracklet) -> tuple[np.ndarray, np.ndarray]:
        """Grounding's and the gate's probability of each label, from the pieces in which the source stands clearest."""
        clarity = tracklet.share.mean(1) ** 3 + 1e-12
        pieces = np.array_split(np.arange(len(clarity)), -(-len(clarity) // CLIP_FRAMES))
        pieces = sorted(pieces, key=lambda piece: -clarity[piece].sum())[:MAX_PIECES]
        each = [self._hear(tracklet.only(piece), clarity[piece]) for piece in pieces]
        grounded, gated = np.average(each, axis=0, weights=[clarity[piece].sum() for piece in pieces])
        return grounded, gated

    def _hear(self, piece: Tracklet, clarity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mel = whisper.mel_power(torch.from_numpy(self.audio.excerpt(piece.frames).samples))
        masked = mel * grounding_mask(torch.from_numpy(piece.mask).float())
        mixture, alone = run_on_device(self.grounding, torch.stack([mel, masked]), self.embeddings)
        grounded = alone.mean(0)
        if self.recogniser:
            grounded = run_on_device(self.recogniser.identify, masked, self.embeddings, grounded)
        tokens = torch.from_numpy(piece.tokens).float().transpose(0, 1)
        gated = run_on_device(self.gate, tokens, mixture, self.embeddings, exact=True).softmax(-1).mean(0)
        return grounded.numpy(), np.average(gated.numpy(), axis=0, weights=clarity)
