"""A stream is what sounds from one direction: the mixture's mel spectrogram under DSAST's mask, on its own timeline."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import batched

import numpy as np
import torch
from torch.nn import functional as F

from dsast.tracklets import OverlapAdd, Tracklet
from dsast.windows import Progress, no_progress, window_starts
from grounding.encoders import whisper
from grounding.model import CLIP_FRAMES
from grounding.tagger import Tagger
from soundscene.audio import Audio
from soundscene.geometry import runs

MASK_SHARPNESS = 8
MAX_PAUSE_FRAMES = 15
OVERLAP = 0.1
WINDOWS_AT_ONCE = 3


def stream_mask(mask: torch.Tensor) -> torch.Tensor:
    """From DSAST's (stream, frame, step, band) to grounding's (stream, step, band). Both grids are even in mels."""
    # What leaks through from another source misleads more than holes in this one do.
    sharp = mask * ((mask - 0.4) * MASK_SHARPNESS).sigmoid()
    size = (mask.shape[1] * whisper.STEPS_PER_FRAME, whisper.BANDS)
    return F.interpolate(sharp.flatten(1, 2)[:, None], size, mode="bilinear")[:, 0]


def masked_mel(audio: Audio, tracklet: Tracklet) -> torch.Tensor:
    """(step, band) of a tracklet without pauses."""
    mel = whisper.mel_power(torch.from_numpy(audio.span(tracklet.frames[0], tracklet.frames[-1] + 1)))
    return mel * stream_mask(torch.from_numpy(tracklet.mask.astype(np.float32))[None])[0]


def tag_streams(
    audio: Audio, tracklets: Sequence[Tracklet], tagger: Tagger, progress: Progress
) -> list[dict[str, np.ndarray]]:
    """For each tracklet, the fields of `Tags` at its frames."""
    sums = [OverlapAdd(tracklet.frames) for tracklet in tracklets]
    by_length: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for number, tracklet in enumerate(tracklets):
        for start, length in _windows(tracklet.frames, audio.frames):
            by_length[length].append((number, start))
    done, total = 0, sum(map(len, by_length.values()))
    for length, windows in by_length.items():
        for batch in batched(windows, WINDOWS_AT_ONCE, strict=False):
            progress(done / total)
            done += len(batch)
            inputs = [_inputs(audio, tracklets[number], start, length) for number, start in batch]
            mel, mask, activity = map(torch.stack, zip(*inputs, strict=True))
            tags = tagger.tag(mel, stream_mask(mask), activity)._asdict()
            for row, (number, start) in enumerate(batch):
                sums[number].add(start, {name: values[row].numpy() for name, values in tags.items()})
    return [each.means for each in sums]


def _windows(frames: np.ndarray, recording_frames: int) -> Iterator[tuple[int, int]]:
    """The start and length of windows that cover these frames. A long pause costs nothing."""
    for run in runs(frames, MAX_PAUSE_FRAMES):
        span = int(run[-1] + 1 - run[0])
        length = min(CLIP_FRAMES // 2 if span <= CLIP_FRAMES // 2 else CLIP_FRAMES, recording_frames)
        for start in window_starts(span, length, no_progress, OVERLAP):
            yield min(int(run[0]) + start, recording_frames - length), length


def _inputs(audio: Audio, tracklet: Tracklet, start: int, length: int) -> tuple[torch.Tensor, ...]:
    rows = slice(*np.searchsorted(tracklet.frames, [start, start + length]))
    mask, activity = np.zeros((length, *tracklet.mask.shape[1:]), np.float32), np.zeros(length, np.float32)
    mask[tracklet.frames[rows] - start] = tracklet.mask[rows]
    activity[tracklet.frames[rows] - start] = tracklet.activity[rows]
    mel = whisper.mel_power(torch.from_numpy(audio.span(start, start + length)))
    return mel, torch.from_numpy(mask), torch.from_numpy(activity)
