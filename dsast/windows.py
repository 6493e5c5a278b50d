"""Run the models over a recording of any length, in overlapping windows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch

from dsast import features
from dsast.linking import Path
from dsast.model import CompactDSAST, Followed, Found
from dsast.peaks import path_through
from dsast.steering import mirrored_bins
from grounding import encoder
from grounding.mel import mel_edges_hz
from grounding.model import Grounding
from soundscene.audio import Audio
from soundscene.geometry import wrap_deg

WINDOW_FRAMES = 150
"""Three times the training clips. Each window judges the room afresh, and so has its own scale of distance."""
GROUNDED_FRAMES = 50
CACHED_WINDOWS = 16
SILENT_SHARE = 1e-4
MASK_SHARPNESS = 12
MARGIN_FRAMES = 3
"""A source may start or end this long before or after its first and last peak."""


@dataclass(frozen=True)
class Reading:
    """What the models say along one path. The arrays are (frame, ...)."""

    frames: np.ndarray
    activity: np.ndarray
    azimuth_deg: np.ndarray
    elevation_deg: np.ndarray
    log_distance: np.ndarray
    azimuth_spread_deg: np.ndarray
    log_distance_spread: np.ndarray
    identity: np.ndarray
    band_power: np.ndarray
    """The source's power in each of DSAST's bands, where full scale sums to 1."""
    share: np.ndarray
    """The source's share of each band."""
    grounded: np.ndarray
    """Grounding's probability of each label for the source alone."""
    gated: np.ndarray
    """The gate's log probability of each label."""

    def only(self, keep: np.ndarray) -> "Reading":
        return Reading(**{name: values[keep] for name, values in vars(self).items()})


def grounding_mask(mask: torch.Tensor) -> torch.Tensor:
    """From DSAST's (frame, step, band) to grounding's (step, band). Both grids are even in mels and in time."""
    # What leaks through from another source misleads grounding more than holes in this one do.
    sharp = mask * ((mask - 0.5) * MASK_SHARPNESS).sigmoid()
    size = (len(mask) * encoder.STEPS_PER_FRAME, encoder.BANDS)
    return torch.nn.functional.interpolate(sharp.flatten(0, 1)[None, None], size, mode="bilinear")[0, 0]


class Windows:
    """One recording before the models. Each window is also heard mirrored, which evens out errors between the sides."""

    def __init__(
        self,
        audio: Audio,
        dsast: CompactDSAST,
        grounding: Grounding,
        embeddings: torch.Tensor,
        progress: Callable[[float], None] = lambda share: None,
    ) -> None:
        self.audio, self.dsast, self.grounding, self.embeddings = audio, dsast, grounding, embeddings
        self.frames, self._progress = audio.frames, progress
        self.samples = audio.span(0, 0)  # The tracker counts the channels in it.
        self.length = min(WINDOW_FRAMES, self.frames)
        last = self.frames - self.length
        self.starts: list[int] = np.linspace(0, last, -(-last // (WINDOW_FRAMES // 2)) + 1).round().astype(int).tolist()
        self.taper = np.hanning(self.length + 2)[1:-1, None]
        self._found = lru_cache(CACHED_WINDOWS)(self._find)
        self._heard = lru_cache(CACHED_WINDOWS)(self._hear)

    def excerpt(self, frames: np.ndarray) -> "Windows":
        """These frames alone, end to end."""
        return Windows(self.audio.excerpt(frames), self.dsast, self.grounding, self.embeddings)

    def direction_map(self) -> np.ndarray:
        """(frame, azimuth bin)"""

        def unmirrored(start: int) -> torch.Tensor:
            plain, mirror = self._found(start).direction_logits.sigmoid()
            return (plain + mirrored_bins(mirror, 1)) / 2

        return self._where_audible([(start, unmirrored(start).numpy()) for start in self._pass(0, 0.15)])

    def label_probabilities(self) -> np.ndarray:
        """P for the whole mixture: (frame, label)."""
        return self._where_audible([(start, self._heard(start)[1].numpy()) for start in self._pass(0, 1)])

    def read(self, paths: Sequence[Path]) -> list[Reading]:
        detections = [(np.array(path.frames), np.array(path.azimuth_deg)) for path in paths]
        pieces: list[list[tuple[int, dict[str, np.ndarray]]]] = [[] for _ in paths]
        for start in self._pass(0.15, 0.7):
            clock = start + np.arange(self.length)
            for (frames, azimuth_deg), own in zip(detections, pieces, strict=True):
                inside = slice(*np.searchsorted(frames, [start, start + self.length]))
                if inside.stop > inside.start:
                    path_deg = path_through(frames[inside], azimuth_deg[inside], clock)
                    own.append((start, self._follow(start, path_deg, np.isin(clock, frames[inside]))))
        return [self._joined(own, frames) for own, (frames, _) in zip(pieces, detections, strict=True)]

    def _pass(self, first_share: float, last_share: float) -> Iterator[int]:
        """Each window's start, in a pass that takes the listening from one share done to another."""
        for start, share in zip(
            self.starts, np.linspace(first_share, last_share, len(self.starts), False), strict=True
        ):
            self._progress(float(share))
            yield start

    def _where_audible(self, pieces: list[tuple[int, np.ndarray]]) -> np.ndarray:
        """The models ignore gain, so they would make something of the rounding errors in digital silence."""
        swing = self.audio.swing
        return self._blend(pieces, np.arange(self.frames)) * (swing > SILENT_SHARE * swing.max())[:, None]

    def _joined(self, pieces: list[tuple[int, dict[str, np.ndarray]]], detected: np.ndarray) -> Reading:
        covered = np.concatenate([start + np.arange(self.length) for start, _ in pieces])
        frames = np.intersect1d(detected[:, None] + np.arange(-MARGIN_FRAMES, MARGIN_FRAMES + 1), covered)
        values = {name: self._blend([(start, piece[name]) for start, piece in pieces], frames) for name in pieces[0][1]}
        return Reading(frames, azimuth_deg=np.angle(values.pop("bearing"), deg=True), **values)

    def _blend(self, pieces: list[tuple[int, np.ndarray]], frames: np.ndarray) -> np.ndarray:
        example = pieces[0][1]
        total, weight = np.zeros((len(frames), example[0].size), example.dtype), np.zeros((len(frames), 1), np.float32)
        for start, values in pieces:
            rows = slice(*np.searchsorted(frames, [start, start + self.length]))
            inside = frames[rows] - start
            total[rows] += self.taper[inside] * values.reshape(self.length, -1)[inside]
            weight[rows] += self.taper[inside]
        return (total / weight).reshape(-1, *example.shape[1:])

    def _window(self, start: int) -> torch.Tensor:
        return torch.from_numpy(self.audio.span(start, start + self.length))

    def _find(self, start: int) -> Found:
        plain = features.spatial_features(self._window(start))
        return self.dsast.find(features.Features.stack([plain, plain.mirrored()]))

    def _hear(self, start: int) -> tuple[torch.Tensor, torch.Tensor]:
        mel = encoder.mel_power(self._window(start))
        return mel, self._ground(mel)

    def _ground(self, mel: torch.Tensor) -> torch.Tensor:
        """P (frame, label), in pieces: grounding pools over all that it is given, which would drown a brief sound."""
        pieces = mel.unflatten(0, (self.length, -1)).tensor_split(-(-self.length // GROUNDED_FRAMES))
        return torch.cat(
            [
                self.grounding(piece.flatten(0, 1)[None], self.embeddings)[0]
                if piece.any()
                else torch.zeros(len(piece), len(self.embeddings))
                for piece in pieces
            ]
        )

    def _follow(self, start: int, path_deg: np.ndarray, seen: np.ndarray) -> dict[str, np.ndarray]:
        paths_deg = torch.from_numpy(np.stack([path_deg, wrap_deg(-path_deg)])).float()
        both = self.dsast.follow(self._found(start), torch.arange(2), paths_deg, torch.from_numpy(seen).expand(2, -1))
        activity, mask = both.activity_logit.sigmoid().mean(0), both.mask_logits.sigmoid().mean(0)
        bearings = torch.polar(torch.ones(()), both.azimuth_deg.deg2rad())
        values = {
            "activity": activity,
            "bearing": bearings[0] + bearings[1].conj(),
            "identity": both.identity.transpose(0, 1).flatten(1) / 2**0.5,
            "share": mask.mean(1),
            "band_power": self._band_power(start, mask),
            **self._labels(start, both, mask * (activity > activity.max() / 2)[:, None, None]),
        }
        for name in ("elevation_deg", "log_distance", "azimuth_spread_deg", "log_distance_spread"):
            values[name] = getattr(both, name).mean(0)
        return {name: value.numpy() for name, value in values.items()}

    def _band_power(self, start: int, mask: torch.Tensor) -> torch.Tensor:
        window = self._window(start)
        edges_hz = torch.from_numpy(mel_edges_hz(features.BANDS)).float()
        cells = features.band_power(window).view_as(mask) * (edges_hz[2:] - edges_hz[:-2])
        frame_power = window.unflatten(1, (self.length, -1)).square().mean((0, 2))
        return (cells * mask).sum(1) * (frame_power / cells.sum((1, 2)).clamp_min(1e-30))[:, None]

    def _labels(self, start: int, both: Followed, mask: torch.Tensor) -> dict[str, torch.Tensor]:
        """Grounding hears the source through its mask, which is what binds a label to a direction."""
        mel, mixture = self._heard(start)
        return {
            "grounded": self._ground(mel * grounding_mask(mask)),
            "gated": self.dsast.gate(both.tokens, mixture, self.embeddings).log_softmax(-1).mean(0),
        }
