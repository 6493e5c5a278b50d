"""The tagger: the recogniser, gated by grounding, says which labels sound in each frame of a stream."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch

from audionn.devices import run_on_device
from audionn.layers import unit
from grounding.model import Grounding
from grounding.recogniser import VOICE_WIDTH, Recogniser
from grounding.voice import TYPES, VoiceEncoder
from soundscene.vocabulary import implied

TEXT_SHARPNESS = 30
"""As CLAP's own scale of cosines."""
VOICE_SHARPNESS = 10


class Tags(NamedTuple):
    """Each field is (..., frame, width)."""

    probabilities: torch.Tensor
    """Of each label. A cello does not also count as music, so they add up to the number of sounds."""
    sound_embedding: torch.Tensor
    grounding_embedding: torch.Tensor
    voice_embedding: torch.Tensor
    """The recogniser's own, which errs in other ways than the voice encoder's."""
    projected: torch.Tensor
    """On the axes of the recogniser's discriminant."""


@dataclass(frozen=True)
class Tagger:
    grounding: Grounding
    recogniser: Recogniser | None
    """Without one, grounding tags alone."""
    voice: VoiceEncoder

    @property
    def labels(self) -> list[str]:
        return self.grounding.labels

    @cached_property
    def _narrower(self) -> tuple[torch.Tensor, torch.Tensor]:
        """Pairs of a label and a label that it is a kind of."""
        kind, parent = torch.tensor(implied(self.labels)).fill_diagonal_(False).nonzero().T
        return kind, parent

    @cached_property
    def _voice_centroids(self) -> np.ndarray:
        return self.voice.centroids.cpu().numpy()

    def tag(self, mel: torch.Tensor, mask: torch.Tensor, activity: torch.Tensor) -> Tags:
        """From the mixture's mel power and the mask (stream, step, band), and DSAST's activity (stream, frame)."""
        embeddings = self.grounding.label_embeddings
        grounded = run_on_device(self.grounding.embed_audio, mel * mask)
        gate = run_on_device(self.grounding.matcher.logits, grounded, embeddings, exact=True).sigmoid()
        kind, parent = self._narrower
        kinds = gate[..., kind]
        gate = gate - torch.zeros_like(gate).scatter_reduce_(-1, parent.expand_as(kinds), kinds, "amax").minimum(gate)
        if not self.recogniser:
            return Tags(gate, unit(grounded), grounded, gate.new_zeros(*gate.shape[:2], VOICE_WIDTH), gate * 0)
        logits, sound, voice, projected = run_on_device(self.recogniser, mel, mask, activity, embeddings)
        probabilities = logits.lerp(gate.logit(1e-4), self.recogniser.config.gate_weight).sigmoid()
        return Tags(probabilities, sound, grounded, voice, projected)

    def event_shares(self, probabilities: np.ndarray, projected: np.ndarray, possible: np.ndarray) -> np.ndarray:
        """(label,): which of the `possible` labels one whole sound other than speech has, from its frames' `Tags`."""
        logits = torch.from_numpy(probabilities).logit(1e-6).mean(0)
        if self.recogniser:
            whole = run_on_device(self.recogniser.discriminant.logits, torch.from_numpy(projected).mean(0), exact=True)
            logits = logits.lerp(whole, self.recogniser.config.discriminant_weight)
        return logits.where(torch.from_numpy(possible), -torch.inf).softmax(0).detach().numpy()

    def voice_shares(self, scores: np.ndarray, embedding: np.ndarray) -> np.ndarray:
        """(label,): which type of voice one utterance has, from its frames' mean probabilities and its embedding.

        The frames are tagged in a window that may hold other talkers, whereas the voice encoder hears this one alone.
        """
        cosines = dict(zip(TYPES, self._voice_centroids @ embedding, strict=True))
        likeness = np.array([cosines.get(label, max(cosines.values())) for label in self.labels])
        odds = np.sqrt(scores * np.exp(VOICE_SHARPNESS * likeness))
        return odds / odds.sum()

    def text_scores(self, sounds: np.ndarray, grounded: np.ndarray, texts: Sequence[str]) -> np.ndarray:
        """(source, text), from sources' mean embeddings. Each text is set against the own labels alone."""
        embeddings, own = self.grounding.embed([*self.labels, *texts]), len(self.labels)
        # Grounding knows rewordings of its labels, but no new sounds: it may speak for a text, never against it.
        logits = run_on_device(self.grounding.matcher.logits, torch.from_numpy(grounded), embeddings[own:], exact=True)
        if self.recogniser:
            likeness = run_on_device(self.recogniser.likeness, unit(torch.from_numpy(sounds)), embeddings, exact=True)
            logits = logits.maximum((likeness[:, own:] - likeness[:, :own].amax(1, keepdim=True)) * TEXT_SHARPNESS)
        return logits.sigmoid().numpy()
