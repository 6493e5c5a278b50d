"""Labelled streams, and the ways in which training varies them."""

from typing import NamedTuple

import torch
from torch.nn import functional as F

from grounding.encoders.whisper import STEPS_PER_FRAME

EXCERPT_FRAMES = 25
PLAIN_SHARE = 0.5
"""Of the streams that hold only speech, or nothing."""
WARP_BANDS = 2.0
TILT_DB = 4.0
LOW_PASS_SHARE = 0.15
NOTCH_SHARE = 0.4
MAX_NOTCH_BANDS = 12


class Labels(NamedTuple):
    """What is known of streams, apart from their sound."""

    activity: torch.Tensor
    """(stream, frame): DSAST's belief that anything sounds from there."""
    heard: torch.Tensor
    """(stream, frame): where the mask is open."""
    own: torch.Tensor
    """(stream, source, frame): where a source sounds from the stream's direction."""
    near: torch.Tensor
    """The same, or from so near it that naming it is no fault."""
    label: torch.Tensor
    """(stream, source)"""
    dry_clip: torch.Tensor
    """(stream, source): the clip's number among the label's."""
    is_mono: torch.Tensor
    """(stream,)"""


class Streams(NamedTuple):
    mel: torch.Tensor
    """(stream, step, band): the mixture's power."""
    mask: torch.Tensor
    labels: Labels


def excerpts(streams: Streams, is_speech: torch.Tensor) -> Streams:
    """EXCERPT_FRAMES of each stream, mostly around a sound that is not speech, since the encoder is what costs."""
    labels, frames = streams.labels, streams.labels.heard.shape[1]
    other = (labels.own & ~is_speech[labels.label, None]).any(1)
    kept = (other.any(1) | (torch.rand(len(other)) < PLAIN_SHARE)).nonzero()
    centre = (other * 6.0 + labels.heard).multinomial(1)
    # In use, most windows start where their stream does.
    first = labels.heard.byte().argmax(1, keepdim=True) * (torch.rand(centre.shape) < 0.7)
    start = (centre - torch.randint(2, EXCERPT_FRAMES - 2, centre.shape)).maximum(first)[kept[:, 0]]
    start = start.clamp(0, frames - EXCERPT_FRAMES)
    at = kept, start + torch.arange(EXCERPT_FRAMES)
    steps = kept, start * STEPS_PER_FRAME + torch.arange(EXCERPT_FRAMES * STEPS_PER_FRAME)
    whole = (each[kept[:, 0]] for each in (labels.label, labels.dry_clip, labels.is_mono))
    cut = Labels(labels.activity[at], labels.heard[at], labels.own.mT[at].mT, labels.near.mT[at].mT, *whole)
    return Streams(streams.mel[steps], streams.mask[steps], cut)


def coloured(streams: Streams, is_speech: torch.Tensor) -> Streams:
    """As another object, microphone or codec would have it. A voice keeps its pitch."""
    keeps_pitch = (is_speech[streams.labels.label] & streams.labels.own.any(-1)).any(-1)
    count, steps, bands = streams.mel.shape
    with streams.mel.device:

        def curve(knots: int) -> torch.Tensor:
            return F.interpolate(torch.randn(count, 1, knots), bands, mode="linear", align_corners=True)

        def chosen(share: float) -> torch.Tensor:
            return torch.rand(count, 1, 1) < share

        band = torch.arange(bands)
        place = (band + curve(3) * WARP_BANDS * ~keeps_pitch[:, None, None]).clamp(0, bands - 1.001)
        gain_db = curve(6) * TILT_DB * torch.rand(count, 1, 1)
        gain_db -= (
            (band - torch.randint(bands * 2 // 3, bands, (count, 1, 1))).clamp(0, 5) * 10 * chosen(LOW_PASS_SHARE)
        )
        notched = (band - torch.randint(bands, (count, 1, 1))).abs() < torch.rand(count, 1, 1) * MAX_NOTCH_BANDS / 2
        gain_db -= notched * chosen(NOTCH_SHARE) * torch.rand(count, 1, 1) * 25
    below = place.long().expand(-1, steps, -1)

    def warped(values: torch.Tensor) -> torch.Tensor:
        return values.gather(2, below).lerp(values.gather(2, below + 1), place.frac())

    return streams._replace(mel=warped(streams.mel) * 10 ** (gain_db / 10), mask=warped(streams.mask))
