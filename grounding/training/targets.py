"""What the pretrained models make of each dry clip. The recogniser learns to say the same in a room and a mixture."""

from collections.abc import Sequence
from itertools import batched
from typing import NamedTuple

import numpy as np
import torch

from audionn.devices import run_on_device
from audionn.layers import unit
from grounding.encoders.whisper import mel_power
from grounding.recogniser import Recogniser
from grounding.voice import TYPES, WIDTH, VoiceEncoder
from soundscene.audio import SAMPLE_RATE
from soundscene.simulator.sounds import SoundBank
from soundscene.vocabulary import is_a

SOUND_SAMPLES = 5 * SAMPLE_RATE // 2
VOICE_SAMPLES = 10 * SAMPLE_RATE
CLIPS_AT_ONCE = 8


class DryTargets(NamedTuple):
    """Tables with a row for each clip of a bank."""

    first_row: torch.Tensor
    """(label,)"""
    sounds: torch.Tensor
    talker: torch.Tensor
    """Each clip's row in `voices`, or -1."""
    voices: torch.Tensor


def dry_targets(bank: SoundBank, labels: Sequence[str], clap: Recogniser, voice: VoiceEncoder) -> DryTargets:
    # A label that this split lacks gets a row of zeros.
    clips = [bank.events.get(label, [np.zeros(1)]) for label in labels]
    first_row = torch.tensor([0, *map(len, clips[:-1])]).cumsum(0)
    return DryTargets(first_row, _sounds([clip for own in clips for clip in own], clap), *talkers(bank, labels, voice))


@torch.no_grad()
def talkers(bank: SoundBank, labels: Sequence[str], voice: VoiceEncoder) -> tuple[torch.Tensor, torch.Tensor]:
    """Each clip's talker, and each talker's voice. A new voice encoder gets this bank's centre and centroids."""
    names = [group if is_a(label, "speech") else None for label in labels for group in bank.groups.get(label, [None])]
    known = sorted({name for name in names if name})
    talker, voices = torch.tensor([known.index(name) if name else -1 for name in names]), torch.zeros(1, WIDTH)
    if known:
        spoken = [clip for label in labels if is_a(label, "speech") for clip in bank.events.get(label, [])]
        each = voice.embed([mel_power(torch.from_numpy(clip[None, :VOICE_SAMPLES]).float()) for clip in spoken])
        if not voice.centre.any():
            voice.centre.copy_(each.mean(0))
            each -= each.mean(0)
            said = [label for label in labels if is_a(label, "speech") for _ in bank.events.get(label, [])]
            members = torch.tensor([[label == name for label in said] for name in TYPES])
            voice.centroids.copy_(unit(members.float() @ unit(each)))
        voices = torch.zeros(len(known), WIDTH).index_add(0, talker[talker >= 0], each)
    return talker, unit(voices)


@torch.no_grad()
def _sounds(clips: list[np.ndarray], clap: Recogniser) -> torch.Tensor:
    sounds = []
    for some in batched(clips, CLIPS_AT_ONCE, strict=False):
        mel = mel_power(torch.from_numpy(np.stack([np.resize(clip, (1, SOUND_SAMPLES)) for clip in some])).float())
        sounds.append(
            unit(run_on_device(clap.encode, mel, torch.ones_like(mel)).sound.mean(1)) * mel.any((1, 2))[:, None]
        )
    return torch.cat(sounds)
