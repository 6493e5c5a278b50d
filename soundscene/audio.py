"""Audio input: any file or array becomes 16 kHz mono, stereo or AmbiX, which can be read a span at a time."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import soxr
from numpy.typing import ArrayLike

from soundscene.errors import InputError
from soundscene.geometry import FRAMES_PER_S
from soundscene.io.ambix_check import check_ambix
from soundscene.io.channels import USED_CHANNELS, LayoutOption, choose_conversion, choose_layout
from soundscene.io.clipping import clipping_warning, is_clipped
from soundscene.io.files import open_input
from soundscene.io.spill import Spill
from soundscene.records import Layout

SAMPLE_RATE = 16_000
FRAME_SAMPLES = SAMPLE_RATE // FRAMES_PER_S
MIN_DURATION_S = 0.1
MAX_DURATION_S = 12 * 3600
MAX_CHANNELS = 64
MIN_RATE, MAX_RATE = 4_000, 768_000

_MAX_SAMPLE = 1e12
"""Above 32-bit integers stored as floats. The squares of much larger values overflow in the models."""
_PASS_FRAMES = 100
_SILENT_POWER = 1e-8


class LazySamples(NamedTuple):
    """Samples that are read or made when they are asked for."""

    shape: tuple[int, int]
    read: Callable[[int, int], np.ndarray]
    """From a first sample and one past the last, each at a frame's edge or the end, to float32 (channels, samples)."""


class Audio:
    """A recording ready for the models: one channel; left, right; or W, Y, Z, X (SN3D)."""

    def __init__(self, samples: np.ndarray | LazySamples, layout: Layout, warnings: tuple[str, ...] = ()) -> None:
        """`samples` is float32 (channels, samples) at SAMPLE_RATE. `from_array` takes any other array."""
        self._samples, self.layout, self.warnings = samples, layout, warnings
        self.channels, self._length = samples.shape
        self.frames = self._length // FRAME_SAMPLES
        self.duration_s = self._length / SAMPLE_RATE

    @property
    def samples(self) -> np.ndarray:
        """The whole recording, which then stays in memory. Code that may meet a long one uses `span`."""
        if isinstance(self._samples, LazySamples):
            self._samples = self._samples.read(0, self._length)
        return self._samples

    def span(self, start: int, stop: int) -> np.ndarray:
        """(channels, samples) of the frames from `start` up to `stop`. Like a slice, it stops at the end."""
        first, last, _ = slice(start * FRAME_SAMPLES, stop * FRAME_SAMPLES).indices(self._length)
        if isinstance(self._samples, LazySamples):
            return self._samples.read(first, max(first, last))
        return self._samples[:, first:last]

    def spans(self, frames: int = _PASS_FRAMES) -> Iterator[np.ndarray]:
        """The whole recording, so many frames at a time."""
        return (self.span(start, start + frames) for start in range(0, -(-self._length // FRAME_SAMPLES), frames))

    def excerpt(self, frames: np.ndarray) -> Audio:
        """These frames alone, end to end. Nothing is read until a span of it is."""

        def read(start: int, stop: int) -> np.ndarray:
            wanted = frames[start // FRAME_SAMPLES : stop // FRAME_SAMPLES]
            runs = np.split(wanted, np.flatnonzero(np.diff(wanted) != 1) + 1)
            return np.hstack([self.span(0, 0), *(self.span(run[0], run[-1] + 1) for run in runs if len(run))])

        return Audio(LazySamples((self.channels, len(frames) * FRAME_SAMPLES), read), self.layout)

    @cached_property
    def swing(self) -> np.ndarray:
        """Each frame's range from lowest to highest sample, in the channel where that is widest."""
        whole = (span[:, : span.shape[1] // FRAME_SAMPLES * FRAME_SAMPLES] for span in self.spans())
        by_frame = (span.reshape(self.channels, -1, FRAME_SAMPLES) for span in whole)
        return np.concatenate([np.zeros(0, np.float32), *(np.ptp(span, axis=2).max(0) for span in by_frame)])

    @cached_property
    def has_elevation(self) -> bool:
        """False also for horizontal-only Ambisonics."""
        return self.layout == "foa" and any(span[2].any() for span in self.spans())

    def __reduce__(self) -> tuple[type[Self], tuple[np.ndarray, Layout, tuple[str, ...]]]:
        """A temporary file cannot be copied or sent to another process, but its samples can."""
        return type(self), (self.samples, self.layout, self.warnings)

    @classmethod
    def from_array(cls, samples: ArrayLike, rate: int, layout: LayoutOption = "auto") -> Self:
        """Take (channels, samples) or (samples,), as floats in -1..1 or as signed PCM integers."""
        array = np.atleast_2d(samples)
        if array.ndim != 2 or array.dtype.kind not in "fi":
            raise InputError(f"give floats or signed integers as (channels, samples), not {array.dtype} {array.shape}")
        if array.shape[0] > array.shape[1] > 0:
            raise InputError(f"the array's shape is {array.shape}; transpose it to (channels, samples)")
        _check_limits(rate, len(array), array.shape[1] / max(rate, 1))
        full_scale = -float(np.iinfo(array.dtype).min) if array.dtype.kind == "i" else 1.0
        step = int(rate)
        blocks = (array[:, start : start + step].T / full_scale for start in range(0, array.shape[1], step))
        return cls(*_standardise(blocks, rate, choose_layout(layout, len(array)), lossy=False))


def read_audio(path: str | Path, layout: LayoutOption = "auto") -> Audio:
    """Read an audio file, or the sound of a video."""
    from soundscene.io.decoding import open_media  # Loading FFmpeg is slow, and saved scenes do not need it.

    path = Path(path)
    with open_input(path) as file, open_media(path, file) as recording:
        _check_limits(recording.rate, recording.channel_count, recording.declared_duration_s)
        layout = choose_layout(layout, recording.channel_count, recording.channel_names)
        samples, result_layout, warnings = _standardise(recording.blocks(), recording.rate, layout, recording.is_lossy)
        return Audio(samples, result_layout, (*recording.warnings, *warnings))


def _check_limits(rate: int, channel_count: int, duration_s: float) -> None:
    if not MIN_RATE <= rate <= MAX_RATE:
        raise InputError(f"a sample rate of {rate} Hz is outside {MIN_RATE} to {MAX_RATE} Hz; check the rate")
    if not 1 <= channel_count <= MAX_CHANNELS:
        raise InputError(f"it has {channel_count} channels; export 1 to {MAX_CHANNELS}")
    if duration_s > MAX_DURATION_S:
        raise InputError(f"it is longer than {MAX_DURATION_S // 3600} hours; split it into parts")


def _standardise(
    blocks: Iterable[np.ndarray], rate: int, option: LayoutOption, lossy: bool
) -> tuple[LazySamples, Layout, tuple[str, ...]]:
    """Resample (samples, channels) blocks. Each span loses the DC offset and has its channels converted when read."""
    spill, warnings = _resample(blocks, rate, option, lossy)
    mean, covariance = spill.statistics()
    matrix, layout, channel_warnings = choose_conversion(covariance, option)

    def read(start: int, stop: int) -> np.ndarray:
        centred = np.subtract(spill.read(start, stop), mean[:, None].astype(np.float32), order="C")
        # Not `@`: it wakes BLAS's threads, whose spinning then slows torch's by a third.
        return np.einsum("ij,js->is", matrix.astype(np.float32), centred)

    if option == "auto" and layout == "foa" and covariance.max() > _SILENT_POWER:
        warnings += check_ambix(read, spill.length, SAMPLE_RATE)
    return LazySamples((len(matrix), spill.length), read), layout, (*channel_warnings, *warnings)


def _resample(blocks: Iterable[np.ndarray], rate: int, option: LayoutOption, lossy: bool) -> tuple[Spill, list[str]]:
    spill = None
    duration_s = 0.0
    clipped_s = {}
    for block in blocks:
        used = block.mean(axis=1, keepdims=True) if option == "mono" else block[:, :USED_CHANNELS]
        if not float(np.abs(used).max()) < _MAX_SAMPLE:  # NaN fails every comparison.
            raise InputError("it holds NaN, infinite or absurdly large samples; export it again from its source")
        if is_clipped(block[:, : 2 if option in ("stereo", "ms") else USED_CHANNELS], lossy):
            clipped_s[duration_s] = len(block) / rate
        duration_s += len(block) / rate
        _check_limits(rate, block.shape[1], duration_s)  # Not every header declares a length.
        if spill is None:
            spill, resampler = Spill(used.shape[1]), soxr.ResampleStream(rate, SAMPLE_RATE, used.shape[1])
            offset = used.mean(axis=0, dtype=np.float64)  # The resampler would turn an offset into a click at each end.
        spill.append(resampler.resample_chunk(np.ascontiguousarray(used - offset, dtype=np.float32)))
    if spill is None or round(duration_s, 6) < MIN_DURATION_S:
        raise InputError(f"it holds {duration_s:.2f} s of audio; give at least {MIN_DURATION_S} s")
    spill.append(resampler.resample_chunk(np.zeros((0, spill.channels), np.float32), last=True))
    return spill, [clipping_warning(min(clipped_s), sum(clipped_s.values()))] if clipped_s else []
