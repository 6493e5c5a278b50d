"""The recogniser: which sounds a stream holds, frame by frame, and each frame's place in CLAP's space."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import nn
from torch.nn import functional as F

from audionn.layers import Block, unit, zero
from audionn.stored import Settings, StoredModel, Tensors
from grounding.discriminant import Discriminant
from grounding.encoders import htsat
from grounding.encoders.text import TEXT_WIDTH
from grounding.encoders.whisper import STEPS_PER_FRAME

FILE_NAME = "recogniser.safetensors"
SUMMARY_WIDTH = 768
CLAP_WIDTH = 512
VOICE_WIDTH = 256
WIDTH = 192
LAYERS = 2
DROPOUT = 0.25
LEVEL_BANDS = 16
PROBE_FRAMES = 9
"""A linear probe over so many frames learns what a sound is from far fewer examples than the layers need."""
LOGIT_GAIN = 2
PRIOR_LOGIT = -5


@dataclass(frozen=True)
class Config:
    labels: list[str]
    stages: int = 4
    """Of HTS-AT."""
    context_frames: int = 7
    """Over which the last stage is summarised."""
    text_weight: float = 10
    """Logits for each unit by which a label's text is less like the sound than the likest."""
    gate_weight: float = 0.25
    """Grounding's share of the tagger's logits."""
    discriminant_weight: float = 0.5
    """The discriminant's share of an event's logits."""


class Recognised(NamedTuple):
    """Each field is (stream, frame, ...)."""

    logits: torch.Tensor
    """Of each label, which may sound together with others. A cello is not also scored as music."""
    sound_embedding: torch.Tensor
    """Unit vectors in CLAP's space, where any text can be compared with them."""
    voice_embedding: torch.Tensor
    projected: torch.Tensor
    """On the discriminant's axes."""


class Encoded(NamedTuple):
    """What the frozen encoder makes of streams. Each field is (stream, frame, width)."""

    features: torch.Tensor
    """Each stage's mean over frequency, then the stream's level and what the mask removed, in a few bands."""
    sound: torch.Tensor
    """CLAP's own vector for the frames around each."""


class FrameHead(nn.Module):
    """The trained part. It reads all of HTS-AT's stages: the first ones time a sound, and the last ones know it."""

    def __init__(self, stages: int, labels: int) -> None:
        super().__init__()
        width = sum(htsat.FIRST_WIDTH << stage for stage in range(stages)) + 2 * LEVEL_BANDS
        self.norm = nn.BatchNorm1d(width, affine=False)
        self.features_in, self.activity_in = nn.Linear(width, WIDTH), nn.Linear(1, WIDTH)
        self.layers = nn.Sequential(*(Block(WIDTH) for _ in range(LAYERS)), nn.LayerNorm(WIDTH))
        self.labels, self.probe = zero(nn.Linear(WIDTH, labels)), zero(nn.Linear(width, labels, bias=False))
        self.sound, self.voice = zero(nn.Linear(WIDTH, CLAP_WIDTH)), nn.Linear(WIDTH, VOICE_WIDTH)

    def forward(self, features: torch.Tensor, activity: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Tokens (stream, frame, WIDTH) and logits (stream, frame, label)."""
        features = self.norm(features.float().flatten(0, 1)).view_as(features)
        # Dropout is the same in all of a stream's frames, since averaging over time would undo any other.
        features = features * F.dropout(torch.ones_like(features[:, :1]), DROPOUT, self.training)
        tokens = self.layers(self.features_in(features) + self.activity_in(activity[..., None] * 2 - 1))
        return tokens, self.labels(tokens).float() * LOGIT_GAIN + _around(self.probe(features), PROBE_FRAMES)


class Recogniser(StoredModel):
    config_type = Config
    int8 = skips_initial_weights = True

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.encoder, self.frames = htsat.HTSAT(config.stages), FrameHead(config.stages, len(config.labels))
        self.discriminant = Discriminant(self.frames.norm.num_features + CLAP_WIDTH, len(config.labels))
        self.summary_norm = nn.LayerNorm(SUMMARY_WIDTH)
        self.projection = nn.Sequential(
            nn.Linear(SUMMARY_WIDTH, CLAP_WIDTH), nn.GELU(), nn.Linear(CLAP_WIDTH, CLAP_WIDTH)
        )
        self.bridge = nn.Sequential(nn.Linear(TEXT_WIDTH, CLAP_WIDTH), nn.GELU(), nn.Linear(CLAP_WIDTH, CLAP_WIDTH))
        """From MiniLM's embedding of a text to CLAP's."""

    @classmethod
    def migrated(cls, tensors: Tensors, settings: Settings) -> tuple[Tensors, Settings]:
        """Format 2 named a whole source from three stages. Here grounding times the sounds, and it ranks the names."""
        settings = settings | {"stages": 3, "context_frames": 49, "text_weight": 150, "gate_weight": 0.9}
        settings["discriminant_weight"] = 0
        blank = {name: torch.zeros_like(each) for name, each in cls(Config(**settings)).state_dict().items()}
        blank["discriminant.spread"] += 1
        old = {name.removeprefix("head."): tensor for name, tensor in tensors.items()}
        first = old["audio.1.weight"] / old["spread"]
        return blank | {name: old[name] for name in blank.keys() & old.keys()} | {
            "projection.0.weight": first,
            "projection.0.bias": old["audio.1.bias"] - first @ old["mean"],
            "projection.2.weight": old["audio.4.weight"],
            "projection.2.bias": old["audio.4.bias"],
            "frames.labels.bias": blank["frames.labels.bias"] - PRIOR_LOGIT / LOGIT_GAIN,
        }, settings

    def forward(
        self, mel: torch.Tensor, mask: torch.Tensor, activity: torch.Tensor, embeddings: torch.Tensor
    ) -> Recognised:
        """From the mixture's mel power and the mask (stream, step, band), and DSAST's activity (stream, frame).

        `embeddings` are MiniLM's, of the model's own labels. In mono the mask and the activity are all ones.
        """
        return self.decode(self.encode(mel, mask), activity, embeddings)

    def encode(self, mel: torch.Tensor, mask: torch.Tensor) -> Encoded:
        frames, padding = mel.shape[1] // STEPS_PER_FRAME, (0, 0, 0, -mel.shape[1] % htsat.STRIP_STEPS)
        own_db, mixture_db = (htsat.level_db(F.pad(power, padding)) for power in (mel * mask, mel))
        # What the mask took away shows whether the rest is a sound of this direction, or a leak of another's.
        kept = (mel * mask).amax((1, 2), keepdim=True) / mel.amax((1, 2), keepdim=True).clamp_min(1e-30)
        removed_db = mixture_db - own_db - 10 * (kept + 1e-4).log10()
        planes = torch.cat([own_db / 20 + 1, removed_db / 10], -1)[:, : mel.shape[1]]
        levels = F.avg_pool2d(planes, (STEPS_PER_FRAME, htsat.BANDS // LEVEL_BANDS))
        pictures = self.encoder(own_db)
        means = [_at_frames(picture, stage, frames) for stage, picture in enumerate(pictures)]
        return Encoded(torch.cat([*means, levels], -1), self.projection(self._summary(pictures[-1], frames)))

    def decode(self, encoded: Encoded, activity: torch.Tensor, embeddings: torch.Tensor) -> Recognised:
        tokens, logits = self.frames(encoded.features, activity)
        sound = unit(encoded.sound.float() + self.frames.sound(tokens) / 8)
        likeness = self.likeness(sound, embeddings)
        prior = self.config.text_weight * (likeness - likeness.amax(-1, keepdim=True))
        projected = self.discriminant(torch.cat(encoded, -1))
        return Recognised(logits + prior + PRIOR_LOGIT, sound, self.frames.voice(tokens), projected)

    def likeness(self, sounds: torch.Tensor, embeddings: torch.Tensor) -> torch.Tensor:
        """Cosines (..., text) of unit vectors in CLAP's space with MiniLM's embeddings of texts."""
        with torch.autocast(sounds.device.type, enabled=False):
            return sounds @ unit(self.bridge(embeddings)).T

    def _summary(self, picture: torch.Tensor, frames: int) -> torch.Tensor:
        """(stream, frame, SUMMARY_WIDTH). The third stage is half as wide as the fourth, and adds its spread."""

        def mean_of(cells: torch.Tensor) -> torch.Tensor:
            return _around(_at_frames(cells, self.config.stages - 1, frames), self.config.context_frames)

        if picture.shape[-1] == SUMMARY_WIDTH:
            return mean_of(self.summary_norm(picture.float()))
        mean = mean_of(picture)
        return torch.cat([mean, (mean_of(picture.float().square()) - mean.square()).clamp_min(0).sqrt()], -1)


def _around(values: torch.Tensor, frames: int) -> torch.Tensor:
    """A running mean of (stream, frame, width)."""
    return F.avg_pool1d(F.pad(values.float().mT, (frames // 2, frames // 2), "replicate"), frames, 1).mT


def _at_frames(picture: torch.Tensor, stage: int, frames: int) -> torch.Tensor:
    """A stage's (stream, row, column, width) to (stream, frame, width), with a triangular window."""
    column_frames = (htsat.PATCH << stage) / STEPS_PER_FRAME
    with picture.device, torch.autocast(picture.device.type, enabled=False):
        apart = (torch.arange(frames)[:, None] + 0.5 - (torch.arange(picture.shape[2]) + 0.5) * column_frames).abs()
        weights = (1 - apart / max(column_frames, 0.7)).clamp_min(0)
        return weights / weights.sum(1, keepdim=True) @ picture.float().mean(1)
