"""The Lightning wrapper that trains the recogniser's head and grounding's matcher on the same encoded streams."""

from collections.abc import Iterable, Sequence

import torch
from torch.nn import functional as F

from audionn.devices import run_on_device
from audionn.training.fit import Learner
from grounding.model import Grounding
from grounding.recogniser import Encoded, Recognised, Recogniser
from grounding.training.losses import by_label, frame_loss, source_logits, voice_loss, weighted_mean
from grounding.training.streams import Labels, Streams
from grounding.training.targets import DryTargets
from grounding.training.wordings import ParaphraseEmbeddings
from soundscene.vocabulary import implied, is_a

PEAK_LR = 3e-3
WEIGHTS = {"frames": 1.0, "sources": 1.0, "clap": 4.0, "voice": 0.7, "grounding": 0.5}
"""Staying near CLAP's own vector is what lets a text name a sound that training never had."""
LABEL_SMOOTHING = 0.1
FULL_WEIGHT_FRAMES = 10
"""A source counts in proportion to its frames up to so many: an instant may not say what it is."""


@torch.no_grad()
def encode(streams: Streams, recogniser: Recogniser, grounding: Grounding) -> list[torch.Tensor]:
    """What the learner takes. The encoders are frozen and cost more than the rest, so they run once for each stream."""
    encoded = run_on_device(recogniser.encode, streams.mel, streams.mask)
    whispered = run_on_device(grounding.encoder, streams.mel * streams.mask)
    return [*(each.half() for each in (*encoded, whispered)), *streams.labels]


def fit_discriminant(recogniser: Recogniser, batches: Iterable[Sequence[torch.Tensor]]) -> None:
    """On the sounds other than speech, in batches of what `encode` gives."""
    is_speech, events = torch.tensor([is_a(label, "speech") for label in recogniser.config.labels]), []
    for features, sound, _, *rest in batches:
        streams = Labels(*rest)
        frames = streams.own.sum(-1)
        kept = (frames > 0) & ~is_speech[streams.label]
        sums = streams.own.float() @ torch.cat([features, sound], -1).float()
        events.append((sums[kept] / frames[kept, None], streams.label[kept], frames[kept]))
    means, label, frames = map(torch.cat, zip(*events, strict=True))
    if len(means):
        recogniser.discriminant.cpu().fit(means, label, (frames / FULL_WEIGHT_FRAMES).clamp(max=1))


class RecognitionLearner(Learner):
    implies: torch.Tensor
    is_speech: torch.Tensor

    def __init__(
        self,
        recogniser: Recogniser,
        grounding: Grounding,
        wordings: ParaphraseEmbeddings,
        seen: DryTargets,
        unseen: DryTargets,
    ) -> None:
        """The targets are of the training sounds and of the validation sounds."""
        super().__init__(PEAK_LR, weight_decay=0.5)
        self.recogniser, self.grounding, self.wordings, self.targets = recogniser, grounding, wordings, (seen, unseen)
        recogniser.requires_grad_(False).frames.requires_grad_(True)
        self.register_buffer("implies", torch.tensor(implied(grounding.labels)).float())
        self.register_buffer("is_speech", torch.tensor([is_a(label, "speech") for label in grounding.labels]))

    def losses(self, batch: Sequence[torch.Tensor]) -> dict[str, torch.Tensor]:
        features, sound, whispered, *rest = batch
        streams = Labels(*rest)
        recognised = self.recogniser.decode(Encoded(features, sound), streams.activity, self.grounding.label_embeddings)
        grounded = self.grounding.matcher(whispered.float(), self.wordings())
        with torch.autocast(self.device.type, enabled=False):
            parts = self._parts(streams, recognised, grounded)
        return {"loss": torch.stack([weight * parts[name] for name, weight in WEIGHTS.items()]).sum(), **parts}

    def _parts(self, streams: Labels, recognised: Recognised, grounded: torch.Tensor) -> dict[str, torch.Tensor]:
        dry = DryTargets(*(table.to(self.device) for table in self.targets[not self.training]))
        row, frames = dry.first_row[streams.label] + streams.dry_clip, streams.own.float()
        own, near = (by_label(each, streams.label, len(self.implies)) for each in (streams.own, streams.near))
        weight, speech = (frames.sum(-1) / FULL_WEIGHT_FRAMES).clamp(max=1), self.is_speech[streams.label]
        logits = source_logits(recognised.logits, streams)
        surprise, best = -logits.log_softmax(-1), logits.argmax(-1)
        spread = weighted_mean(surprise.where(logits > -1e3, 0).mean(-1), weight)
        named = weighted_mean(surprise.gather(-1, streams.label[..., None])[..., 0], weight)
        # Under a voice, the vector is the other sound's: the voice has its own.
        taught = (frames * torch.where(speech, 0.05, 1.0)[..., None]).mT @ dry.sounds[row]
        alone = streams.own & speech[..., None] & ((streams.near & speech[..., None]).sum(1, keepdim=True) == 1)
        voices, spoken = alone.float() @ recognised.voice_embedding.float(), alone.sum(-1) / FULL_WEIGHT_FRAMES
        # For grounding a cello is also music, so a parent label is a positive and never a negative.
        own_kinds, near_kinds = (each.float() @ self.implies > 0 for each in (own, near))
        right = self.implies[streams.label, best].maximum(self.implies[best, streams.label])
        return {
            "frames": frame_loss(recognised.logits, own, near, streams.heard),
            "sources": named.lerp(spread, LABEL_SMOOTHING),
            "clap": weighted_mean(1 - F.cosine_similarity(recognised.sound_embedding, taught, -1), taught.any(-1)),
            "voice": voice_loss(voices, dry.talker[row], dry.voices, spoken.clamp(max=1).square()),
            "grounding": frame_loss(grounded, own_kinds, near_kinds, streams.heard),
            "sounds_right": weighted_mean(right, weight * ~speech * ~streams.is_mono[:, None]),
            "sounds_right_in_mono": weighted_mean(right, weight * ~speech * streams.is_mono[:, None]),
        }
