"""Audio input: any file or array becomes 16 kHz mono, stereo or AmbiX, which can be read a span at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
import soxr
from numpy.typing import ArrayLike

from soundscene.errors import InputError
from soundscene.geometry import FRAMES_PER_S
from soundscene.io.channel_check import Verdict, check_channels
from soundscene.io.channels import LayoutOption, Numbers, Reading, Selection, Stream, readings_of
from soundscene.io.clipping import clipping_warning, is_clipped
from soundscene.io.files import open_input
from soundscene.io.limits import Limits
from soundscene.io.spill import Spill
from soundscene.io.track_names import TrackName
from soundscene.io.wave import OUT_OF_STEP_WARNING
from soundscene.records import Layout

if TYPE_CHECKING:
    from soundscene.io.media import Media

SAMPLE_RATE = 16_000
FRAME_SAMPLES = SAMPLE_RATE // FRAMES_PER_S
MIN_DURATION_S = 0.1
MAX_DURATION_S = 12 * 3600
MAX_CHANNELS = 64
MIN_RATE, MAX_RATE = 4_000, 768_000

_MAX_SAMPLE = 1e12
"""Above 32-bit integers stored as floats. The squares of much larger values overflow in the models."""
_PASS_FRAMES = 100
_NO_LIMITS = Limits()

type Blocks = Iterable[tuple[np.ndarray, int]]
"""Each is (channels, samples), about a second long, with its rate."""


class LazySamples(NamedTuple):
    """Samples that are read or made when they are asked for."""

    shape: tuple[int, int]
    read: Callable[[int, int], np.ndarray]
    """From a first sample and one past the last, each at a frame's edge or the end, to float32 (channels, samples)."""


class Audio:
    """A recording ready for the models: one channel; left, right; or W, Y, Z, X (SN3D)."""

    def __init__(
        self,
        samples: np.ndarray | LazySamples,
        layout: Layout,
        warnings: tuple[str, ...] = (),
        limits: Limits = _NO_LIMITS,
    ) -> None:
        """`samples` is float32 (channels, samples) at SAMPLE_RATE. `from_array` takes any other array."""
        self._samples, self.layout, self.warnings, self.limits = samples, layout, warnings, limits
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

    def as_mono(self) -> Audio:
        """The mean of a pair, or W."""

        def read(start: int, stop: int) -> np.ndarray:
            span = self.span(start // FRAME_SAMPLES, -(-stop // FRAME_SAMPLES))
            return span[:1] if self.layout == "foa" else span.mean(0, keepdims=True)

        return Audio(LazySamples((1, self._length), read), "mono", self.warnings)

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

    def __reduce__(self) -> tuple[type[Self], tuple[np.ndarray, Layout, tuple[str, ...], Limits]]:
        """A temporary file cannot be copied or sent to another process, but its samples can."""
        return type(self), (self.samples, self.layout, self.warnings, self.limits)

    @classmethod
    def from_array(cls, samples: ArrayLike, rate: int, layout: LayoutOption = "auto", channels: Numbers = None) -> Self:
        """Take (channels, samples) or (samples,), as floats in -1..1 or as signed PCM integers."""
        array = np.atleast_2d(samples)
        if array.ndim != 2 or array.dtype.kind not in "fi":
            raise InputError(f"give floats or signed integers as (channels, samples), not {array.dtype} {array.shape}")
        if array.shape[0] > array.shape[1] > 0:
            raise InputError(f"the array's shape is {array.shape}; transpose it to (channels, samples)")
        _check_limits(rate, len(array), array.shape[1] / max(rate, 1))
        full_scale = -float(np.iinfo(array.dtype).min) if array.dtype.kind == "i" else 1.0
        step = int(rate)
        blocks = ((array[:, start : start + step] / full_scale, step) for start in range(0, array.shape[1], step))
        reading, *_ = readings_of([Stream(1, [TrackName("")] * len(array))], Selection.of(layout, channels))
        spill, warnings = _gather({1: blocks}, reading)
        return cls(*_converted(spill, reading, check_channels(spill, SAMPLE_RATE, reading), warnings))


def read_audio(
    path: str | Path, layout: LayoutOption = "auto", channels: Numbers = None, stream: Numbers = None
) -> Audio:
    """Read an audio file, or the sound of a video. The options overrule what the file says about its channels."""
    from soundscene.io.media import Media  # Loading FFmpeg is slow, and saved scenes do not need it.

    path, selection = Path(path), Selection.of(layout, channels, stream)
    with open_input(path) as file:
        media = Media(path, file)
        best, *fallbacks = readings_of(media.streams, selection)
        audio = _read(media, best)
        if audio.layout == "mono" and fallbacks and (other := _read(media, fallbacks[0])).layout != "mono":
            return other
        return audio


def _read(media: Media, reading: Reading) -> Audio:
    from soundscene.io.decoding import Decoder

    if reading.layout != "mono" and any(part.wave and part.wave.is_out_of_step for part in media.parts):
        reading = reading._replace(layout="mono", notice=OUT_OF_STEP_WARNING)
    decoders = {channel.stream: Decoder(media, channel.stream) for channel in reading.channels}
    for number, decoder in decoders.items():
        _check_limits(MIN_RATE, decoder.channels, media.declared_s[number])
    lossy = [decoder for number, decoder in decoders.items() if number in media.lossy_codecs]
    spill, warnings = _gather({number: decoder.blocks() for number, decoder in decoders.items()}, reading, bool(lossy))
    bits_per_s = min((decoder.bits_per_s / decoder.channels for decoder in lossy), default=None)
    damage = dict.fromkeys(warning for decoder in decoders.values() for warning in decoder.timeline.warnings())
    return Audio(
        *_converted(spill, reading, check_channels(spill, SAMPLE_RATE, reading, bits_per_s), [*damage, *warnings])
    )


def _check_limits(rate: int, channel_count: int, duration_s: float) -> None:
    if not MIN_RATE <= rate <= MAX_RATE:
        raise InputError(f"a sample rate of {rate} Hz is outside {MIN_RATE} to {MAX_RATE} Hz; check the rate")
    if not 1 <= channel_count <= MAX_CHANNELS:
        raise InputError(f"it has {channel_count} channels; export 1 to {MAX_CHANNELS}")
    if duration_s > MAX_DURATION_S:
        raise InputError(f"it is longer than {MAX_DURATION_S // 3600} hours; split it into parts")


def _converted(
    spill: Spill, reading: Reading, verdict: Verdict, warnings: Sequence[str]
) -> tuple[LazySamples, Layout, tuple[str, ...], Limits]:
    """Each span loses the DC offset and has its channels converted when it is read."""
    notices = (*filter(None, [reading.notice]), *verdict.warnings, *warnings)
    samples = LazySamples((len(verdict.matrix), spill.length), partial(spill.mixed, verdict.matrix))
    return samples, verdict.layout, notices, verdict.limits


def _gather(streams: dict[int, Blocks], reading: Reading, lossy: bool = False) -> tuple[Spill, list[str]]:
    """The reading's channels side by side at SAMPLE_RATE, and a warning if they are clipped."""
    mixed = reading.layout == "mono"
    clipped_s: dict[int, float] = {}
    positions = {number: [own.position for own in reading.channels if own.stream == number] for number in streams}
    sources = [_resampled(_picked(streams[number], own, mixed, lossy, clipped_s)) for number, own in positions.items()]
    arrival = [(number, position) for number, own in positions.items() for position in own]
    order = [arrival.index(channel[:2]) for channel in reading.channels]
    spill = Spill(1 if mixed else len(order))
    for rows in (
        sources[0]
        if len(sources) == 1
        else _side_by_side(sources, [1 if mixed else len(own) for own in positions.values()])
    ):
        spill.append(rows.mean(1, keepdims=True) if mixed else rows[:, order] if len(sources) > 1 else rows)
    if spill.length < round(MIN_DURATION_S * SAMPLE_RATE):
        raise InputError(f"it holds {spill.length / SAMPLE_RATE:.2f} s of audio; give at least {MIN_DURATION_S} s")
    return spill, [clipping_warning(min(clipped_s), sum(clipped_s.values()))] if clipped_s else []


def _picked(blocks: Blocks, positions: list[int], mixed: bool, lossy: bool, clipped_s: dict[int, float]) -> Blocks:
    """These channels or their mix. `clipped_s` gains the start and length of each block that is clipped."""
    duration_s = 0.0
    for samples, rate in blocks:
        used = samples if positions == list(range(len(samples))) else samples[positions]
        if not max(float(used.max()), -float(used.min())) < _MAX_SAMPLE:  # NaN fails every comparison.
            raise InputError("it holds NaN, infinite or absurdly large samples; export it again from its source")
        if is_clipped(used, lossy):
            clipped_s[round(duration_s)] = used.shape[1] / rate
        duration_s += used.shape[1] / rate
        _check_limits(rate, len(samples), duration_s)  # Not every header declares a length.
        yield used.mean(0, keepdims=True) if mixed else used, rate


def _resampled(blocks: Blocks) -> Iterator[np.ndarray]:
    """(samples, channels) at SAMPLE_RATE."""
    offset = None
    for rate, run in groupby(blocks, key=lambda block: block[1]):
        resampler = None
        for samples, _ in run:
            if offset is None:  # The resampler would turn an offset into a click at each end.
                offset = samples.mean(1, np.float64, keepdims=True).astype(samples.dtype)
            resampler = resampler or soxr.ResampleStream(rate, SAMPLE_RATE, len(samples))
            yield resampler.resample_chunk(np.stack(list(samples - offset), axis=1, dtype=np.float32))
        if resampler:
            yield resampler.resample_chunk(np.zeros((0, len(samples)), np.float32), last=True)


def _side_by_side(sources: Sequence[Iterator[np.ndarray]], widths: Sequence[int]) -> Iterator[np.ndarray]:
    """A second of each at a time. One that ends early goes on as silence."""
    held = [np.zeros((0, width), np.float32) for width in widths]
    while True:
        for at, source in enumerate(sources):
            while len(held[at]) < SAMPLE_RATE and (rows := next(source, None)) is not None:
                held[at] = np.concatenate([held[at], rows])
        if not (count := min(max(map(len, held)), SAMPLE_RATE)):
            return
        yield np.hstack([np.pad(rows[:count], ((0, max(count - len(rows), 0)), (0, 0))) for rows in held])
        held = [rows[count:] for rows in held]
