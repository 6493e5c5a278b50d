"""One source without the others, at the recording's own rate: DSAST's masks, refined bin by bin."""

from collections.abc import Iterator

import numpy as np
import torch
from torch.nn import functional as F

from audionn.mel import power
from dsast.windows import Progress, no_progress
from sci_phi.measured.beamforming import FFT_SIZE, HOP, mask_priors, refined
from sci_phi.measured.following import Follower
from sci_phi.measured.window import Window
from soundscene.audio import SAMPLE_RATE, Original
from soundscene.geometry import FRAMES_PER_S

FADE_FRAMES = 2
TOP_OCTAVE = slice(FFT_SIZE // 4, None)
MONO_MARGIN_STEPS = 10
SHARPNESS = 1.5
QUIET_SHARE, BACKGROUND_SWING, MIN_BACKGROUND = 0.15, 5, 0.1


def separated(
    follower: Follower, track_id: int, original: Original, channels: int, progress: Progress = no_progress
) -> Iterator[np.ndarray]:
    """Blocks (channel, sample) that add up to the original's length: the source as its first `channels` heard it."""
    frames, length = follower.audio.frames, original.samples.shape[1]

    def sample_at(frame: int) -> int:
        return length if frame >= frames else int(frame) * original.rate // FRAMES_PER_S

    tail = np.zeros((channels, 0), np.float32)
    for own in follower.clocks():
        progress(own[0] / frames)
        clock = np.arange(own[0], min(own[-1] + 1 + FADE_FRAMES, frames))
        start, stop = sample_at(clock[0]), sample_at(clock[-1] + 1)
        block = np.zeros((channels, stop - start), np.float32)
        if track_id in (present := [track.id for track in follower.present(clock)]):
            samples = torch.from_numpy(original.samples.read(start, stop))
            with torch.inference_mode():
                block[:] = _alone(follower.window(clock), present.index(track_id), samples, original.rate, channels)
        fade = np.linspace(0, 1, tail.shape[1], dtype=np.float32)
        block[:, : len(fade)] = block[:, : len(fade)] * fade + tail * (1 - fade)
        block, tail = np.split(block, [sample_at(own[-1] + 1) - start], axis=1)
        yield block


def _alone(window: Window, source: int, samples: torch.Tensor, rate: int, channels: int) -> np.ndarray:
    """`samples` is the window at its own rate. Its spectra have the beamformer's steps and bins, and may go higher."""
    size, hop = round(FFT_SIZE * rate / SAMPLE_RATE / 2) * 2, round(HOP * rate / SAMPLE_RATE)
    taper, peak = torch.hann_window(size), samples.abs().max().clamp_min(1e-12)
    spectra = torch.stft(samples / peak, size, hop, window=taper, pad_mode="constant", return_complex=True)
    spectra, priors = spectra.permute(1, 0, 2), mask_priors(window)
    steps = (torch.arange(spectra.shape[-1]) * (hop / rate * SAMPLE_RATE / HOP)).round().long()
    priors = priors[:, : len(spectra), steps.clamp_max(priors.shape[-1] - 1)]
    if window.audio.channels == 1:
        wanted = spectra[:, :channels] * _gate(priors[source, 0])
    else:
        low, high = spectra[: priors.shape[1]].contiguous(), spectra[priors.shape[1] :, :channels]
        wanted = low[:, :channels] * _masks(low, priors)[source, :, None]
        # The masks end at 8 kHz. Above, the source is taken to have the share that it has of the octave below.
        kept, whole = (power(part[TOP_OCTAVE, :channels]).sum((0, 1)) for part in (wanted, low))
        wanted = torch.cat([wanted, high * (kept / (whole + 1e-12)).sqrt().clamp_max(1)])
    return (torch.istft(wanted.permute(1, 0, 2), size, hop, window=taper, length=samples.shape[1]) * peak).numpy()


def _gate(mask: torch.Tensor) -> torch.Tensor:
    """(step,): open while the source sounds, and a little longer for its attack and its decay."""
    sounding = F.max_pool1d((mask > mask.max() / 10).float()[None], 2 * MONO_MARGIN_STEPS + 1, 1, MONO_MARGIN_STEPS)
    return sounding[0]


def _masks(spectra: torch.Tensor, priors: torch.Tensor) -> torch.Tensor:
    """(source, bin, step). The last is the background, which is steady and so owns little of a peak."""
    masks = (refined(spectra, priors) + priors) ** SHARPNESS
    level = F.avg_pool2d(power(spectra).sum(1)[None], 3, 1, 1)[0] + 1e-20
    masks[-1] *= (BACKGROUND_SWING * level.quantile(QUIET_SHARE, 1, keepdim=True) / level).clamp(MIN_BACKGROUND, 1)
    return masks / masks.sum(0)
