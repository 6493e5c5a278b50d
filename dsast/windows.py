"""Run DSAST over a recording of any length, in overlapping windows."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch

from audionn.devices import run_on_device
from audionn.mel import mel_edges_hz
from dsast import features
from dsast.feature_cache import FeatureCache
from dsast.linking import Trajectory
from dsast.model import CompactDSAST, Localization, SourceEstimates
from dsast.peaks import MARGIN_FRAMES, trajectory_through
from dsast.srp import mirrored_bins
from dsast.tracklets import OverlapAdd, Tracklet
from soundscene.audio import Audio

WINDOW_FRAMES = 150
"""As the longest training scenes. Each window judges the room afresh, and so has its own scale of distance."""
OVERLAP = 0.2
VIEWS = 2
"""Plain and mirrored."""
SILENT_SHARE = 1e-4

type Progress = Callable[[float], None]
"""Takes the share of the work that is done."""


def no_progress(share: float) -> None:
    """Progress that nobody watches."""


def stage(progress: Progress, first_share: float, last_share: float) -> Progress:
    return lambda share: progress(first_share + share * (last_share - first_share))


def window_starts(frames: int, length: int, progress: Progress, overlap: float = 0.5) -> Iterator[int]:
    """Of windows that overlap by this share or more, the last of which ends with the recording."""
    last = max(frames - length, 0)
    starts = np.linspace(0, last, -(-last // max(int(length * (1 - overlap)), 1)) + 1).round().astype(int).tolist()
    for number, start in enumerate(starts):
        progress(number / len(starts))
        yield start


def audible(audio: Audio) -> np.ndarray:
    """(frame, 1). The models ignore gain, so they would make something of the rounding errors in digital silence."""
    return (audio.swing > SILENT_SHARE * audio.swing.max())[:, None]


class Windows:
    """One recording before DSAST. Each window is also heard mirrored, which evens out errors between the sides."""

    def __init__(self, audio: Audio, dsast: CompactDSAST) -> None:
        self.audio, self.dsast = audio, dsast
        self.length = min(WINDOW_FRAMES, audio.frames)
        self._cache = FeatureCache()

    def direction_map(self, progress: Progress = no_progress) -> np.ndarray:
        """(frame, azimuth bin)"""
        overlap_add = OverlapAdd(np.arange(self.audio.frames))
        for start in self._starts(progress):
            plain, mirror = self._localize(start).direction_logits.sigmoid()
            overlap_add.add(start, {"map": ((plain + mirrored_bins(mirror, 1)) / 2).numpy()})
        return overlap_add.means["map"] * audible(self.audio)

    def read(self, trajectories: Sequence[Trajectory], progress: Progress = no_progress) -> list[Tracklet]:
        detections = [(np.array(trajectory.frames), np.array(trajectory.azimuth_deg)) for trajectory in trajectories]
        margin = np.arange(-MARGIN_FRAMES, MARGIN_FRAMES + 1)
        overlap_adds = [OverlapAdd(np.unique(frames[:, None] + margin)) for frames, _ in detections]
        for start in self._starts(progress):
            present = []
            for (frames, azimuth_deg), overlap_add in zip(detections, overlap_adds, strict=True):
                inside = slice(*np.searchsorted(frames, [start, start + self.length]))
                if inside.stop > inside.start:
                    peaks_deg = np.full(self.length, np.nan, np.float32)
                    peaks_deg[frames[inside] - start] = azimuth_deg[inside]
                    present.append((overlap_add, peaks_deg))
            if present:
                own, peaks = zip(*present, strict=True)
                for overlap_add, values in zip(own, self._estimate(start, np.stack(peaks)), strict=True):
                    overlap_add.add(start, values)
        return [_tracklet(overlap_adds.pop(0)) for _ in trajectories]

    def _starts(self, progress: Progress) -> Iterator[int]:
        return window_starts(self.audio.frames, WINDOW_FRAMES, progress, OVERLAP)

    def _window(self, start: int) -> torch.Tensor:
        return torch.from_numpy(self.audio.span(start, start + self.length))

    def _localize(self, start: int) -> Localization:
        if (localization := self._cache.get(start)) is None:
            plain = features.spatial_features(self._window(start))
            views = features.Features.stack([plain, plain.mirrored()])
            self._cache.put(start, localization := run_on_device(self.dsast.localize, views, exact=True))
        return localization

    def _estimate(self, start: int, peaks_deg: np.ndarray) -> Iterator[dict[str, np.ndarray]]:
        """For each trajectory in one window, from its peaks (trajectory, frame), which are NaN where it has none."""
        count, seen = len(peaks_deg), torch.from_numpy(~np.isnan(peaks_deg))
        course_deg = trajectory_through(torch.from_numpy(peaks_deg).nan_to_num(), seen)
        slots_deg, slots_seen = torch.cat([course_deg, -course_deg]), seen.repeat(VIEWS, 1)
        clips = torch.arange(VIEWS).repeat_interleave(count)
        estimates = run_on_device(self.dsast.estimate, self._localize(start), clips, slots_deg, slots_seen, exact=True)
        each = SourceEstimates(*(values.unflatten(0, (VIEWS, count)) for values in estimates))
        mask = each.mask_logits.sigmoid().mean(0)
        bearings = torch.polar(torch.ones(()), each.azimuth_deg.deg2rad())
        values = {
            "activity": each.activity_logit.sigmoid().mean(0),
            "bearing": bearings[0] + bearings[1].conj(),
            "source_embedding": each.source_embedding.movedim(0, 2).flatten(2) / VIEWS**0.5,
            "band_power": (_cell_power(self._window(start)) * mask).sum(2),
            "mask": mask.half(),
        }
        for name in ("elevation_deg", "log_distance", "azimuth_spread_deg", "log_distance_spread", "drr_db"):
            values[name] = getattr(each, name).mean(0)
        return ({name: value[trajectory].numpy() for name, value in values.items()} for trajectory in range(count))


def whole_mixture(audio: Audio) -> Tracklet:
    """All that is audible as one stream, with zeros for its place."""
    frames = np.flatnonzero(audible(audio))
    spans = audio.excerpt(np.arange(audio.frames)).spans()  # Without the part of a frame that may end it.
    band_power = np.concatenate([_cell_power(torch.from_numpy(span)).sum(1).numpy() for span in spans])
    zeros, ones = np.zeros(len(frames), np.float32), np.ones(len(frames), np.float32)
    return Tracklet(
        frames=frames,
        activity=ones,
        azimuth_deg=zeros,
        elevation_deg=zeros,
        log_distance=zeros,
        azimuth_spread_deg=ones,
        log_distance_spread=ones,
        drr_db=zeros,
        source_embedding=zeros[:, None],
        band_power=band_power[frames],
        mask=np.broadcast_to(np.float16(1), (len(frames), features.STEPS_PER_FRAME, features.BANDS)),
    )


def _cell_power(samples: torch.Tensor) -> torch.Tensor:
    """(frame, step, band), summing to each frame's mean square."""
    edges_hz = torch.from_numpy(mel_edges_hz(features.BANDS)).float()
    cells = features.band_power(samples).unflatten(0, (-1, features.STEPS_PER_FRAME)) * (edges_hz[2:] - edges_hz[:-2])
    frame_power = samples.unflatten(1, (len(cells), -1)).square().mean((0, 2))
    return cells * (frame_power / cells.sum((1, 2)).clamp_min(1e-30))[:, None, None]


def _tracklet(overlap_add: OverlapAdd) -> Tracklet:
    azimuth_deg = np.angle(overlap_add.means.pop("bearing"), deg=True)
    return Tracklet(overlap_add.frames, azimuth_deg=azimuth_deg, **overlap_add.means).only(overlap_add.weight > 0)
