"""One window of a recording with a mask for each track in it, and the measurements that need no training."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch.nn import functional as F

from audionn.mel import mel_edges_hz, power, stft
from dsast import features
from dsast.linking import Trajectory, trajectory_near
from dsast.model import CompactDSAST
from dsast.tracklets import Tracklet
from dsast.windows import Windows
from sci_phi.levels import a_weighting
from soundscene.audio import FRAME_SAMPLES, SAMPLE_RATE, Audio

QUIET_SHARE = 0.1
RINGING_STEPS = 15


@dataclass(frozen=True)
class Window:
    audio: Audio
    frames: list[np.ndarray]
    """Those in which each source sounds."""
    tracklets: list[Tracklet]
    """Each source at its frames. Mono has none."""
    masks: torch.Tensor
    """(source, step, band): each source's share, its reverberation included."""

    @classmethod
    def along(cls, audio: Audio, dsast: CompactDSAST, trajectories: Sequence[Trajectory]) -> Window:
        """For tracks that DSAST did not just make, such as a saved scene's."""
        frames = [np.array(trajectory.frames) for trajectory in trajectories]
        tracklets = _read(Windows(audio, dsast), trajectories) if audio.channels > 1 and trajectories else []
        return cls.of(audio, frames, tracklets)

    @classmethod
    def of(cls, audio: Audio, frames: list[np.ndarray], tracklets: list[Tracklet]) -> Window:
        masks = torch.zeros(len(frames), audio.frames, features.STEPS_PER_FRAME, features.BANDS)
        if audio.channels == 1:
            for mask, own in zip(masks, frames, strict=True):
                mask[own] = 1
        for mask, tracklet in zip(masks, tracklets, strict=False):
            mask[tracklet.frames] = torch.from_numpy(tracklet.mask).float()
        sounding = [
            tracklet.only(np.isin(tracklet.frames, own)) for tracklet, own in zip(tracklets, frames, strict=False)
        ]
        return cls(audio, frames, sounding, (masks / masks.sum(0).clamp_min(1)).flatten(1, 2))

    @cached_property
    def samples(self) -> torch.Tensor:
        return torch.from_numpy(self.audio.span(0, self.audio.frames))

    def masks_on(self, size: int, hop: int) -> torch.Tensor:
        """(source, step, bin) for `stft` with this size and hop."""
        own_hop = FRAME_SAMPLES // features.STEPS_PER_FRAME
        reach, smooth = size // own_hop // 4, self.masks
        if reach and len(smooth):
            smooth = F.avg_pool1d(smooth.mT, 2 * reach + 1, 1, reach, count_include_pad=False).mT
        steps = (torch.arange(self.samples.shape[1] // hop) * hop + hop // 2) // own_hop
        bands = np.interp(
            np.fft.rfftfreq(size, 1 / SAMPLE_RATE), mel_edges_hz(features.BANDS)[1:-1], range(features.BANDS)
        )
        return smooth[:, steps][..., bands.round().astype(int).tolist()]

    @cached_property
    def cell_power(self) -> torch.Tensor:
        """A-weighted (step, bin) on the grid of DSAST's features. A step's bins sum to its mean square."""
        size = features.FFT_SIZE
        channels = self.samples[:1] if self.audio.layout == "foa" else self.samples
        powers = power(stft(channels, size, FRAME_SAMPLES // features.STEPS_PER_FRAME)).mean(0)
        return powers * torch.from_numpy(a_weighting(size)) * 2 / (size * torch.hann_window(size).square().sum())

    @cached_property
    def cell_masks(self) -> torch.Tensor:
        return self.masks_on(features.FFT_SIZE, FRAME_SAMPLES // features.STEPS_PER_FRAME)

    def masked_power(self, source: int) -> float:
        """A-weighted, while the source sounds."""
        by_frame = (self.cell_power * self.cell_masks[source]).sum(1).view(self.audio.frames, -1).mean(1)
        return float(by_frame[self.frames[source]].mean())

    @cached_property
    def background_power(self) -> float:
        """A-weighted: what no source claims of each band, in that band's quietest frames."""

        def by_frame(cells: torch.Tensor) -> torch.Tensor:
            return cells[:, 1:].reshape(self.audio.frames, features.STEPS_PER_FRAME, 32, -1).mean(1).sum(-1)

        unclaimed = by_frame(self.cell_power * (1 - self.cell_masks.sum(0)).clamp_min(1e-3))
        return float(unclaimed.quantile(QUIET_SHARE, 0).sum())

    @property
    def unclaimed_power(self) -> float | None:
        """A-weighted mean of the frames in which no source sounds or still rings. None if there are none."""
        claimed = F.max_pool1d(self.masks.sum(0).amax(1)[None], 2 * RINGING_STEPS + 1, 1, RINGING_STEPS)[0] > 0
        return None if claimed.all() else float(self.cell_power[~claimed].sum(1).mean())


def _read(windows: Windows, trajectories: Sequence[Trajectory]) -> list[Tracklet]:
    """DSAST has learnt to follow its own peaks, and is misled by a path that lies beside them, even the true one."""
    peaks = windows.direction_map()
    return windows.read(
        [
            Trajectory(p.frames, trajectory_near(peaks[p.frames], np.array(p.azimuth_deg)).azimuth_deg)
            for p in trajectories
        ]
    )
