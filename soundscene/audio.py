"""Audio input: any file or array becomes 16 kHz mono, stereo or AmbiX, which can be read a span at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
import soxr
from numpy.typing import ArrayLike

from soundscene.errors import InputError
from soundscene.geometry import FRAMES_PER_S
from soundscene.io.channel_check import Verdict, check_channels
from soundscene.io.channels import LayoutOption, Numbers, Reading, Selection, Stream, readings_of
from soundscene.io.clipping import clipping_warning, is_clipped
from soundscene.io.limits import Limits
from soundscene.io.sources import ByteSource, opened, path_of, seekable
from soundscene.io.spill import Spill
from soundscene.io.track_names import TrackName
from soundscene.io.wave import OUT_OF_STEP_WARNING
from soundscene.io.window import Window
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


class Original(NamedTuple):
    """An Audio's channels at the recording's own rate."""

    samples: LazySamples
    rate: int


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
        self.original: Original | None = None
        """Only where the reader was asked to keep it."""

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
    def from_array(
        cls,
        samples: ArrayLike,
        rate: int,
        layout: LayoutOption = "auto",
        channels: Numbers = None,
        keep_original: bool = False,
    ) -> Self:
        """Take (channels, samples) or (samples,), as floats in -1..1 or as signed PCM integers."""
        array = np.atleast_2d(samples)
        if array.ndim != 2 or array.dtype.kind not in "fi":
            raise InputError(f"give floats or signed integers as (channels, samples), not {array.dtype} {array.shape}")
        if array.shape[0] > array.shape[1] > 0:
            raise InputError(f"the array's shape is {array.shape}; transpose it to (channels, samples)")
        _check_format(rate, len(array))
        _check_duration(array.shape[1] / rate)
        full_scale = -float(np.iinfo(array.dtype).min) if array.dtype.kind == "i" else 1.0
        step = int(rate)

        def blocks() -> Blocks:
            return ((array[:, start : start + step] / full_scale, step) for start in range(0, array.shape[1], step))

        reading, *_ = readings_of([Stream(1, [TrackName("")] * len(array))], Selection.of(layout, channels))
        clipped_s: dict[int, float] = {}
        spill = _gather(_rows({1: blocks()}, reading, clipped_s), reading)
        verdict = check_channels(spill, SAMPLE_RATE, reading)
        audio = cls(*converted(spill, reading, verdict, _clipping_warnings(clipped_s)))
        if keep_original:
            audio.original = _original(_rows({1: blocks()}, reading, {}, rate=step), verdict, step)
        return audio


def read_audio(
    source: ByteSource,
    layout: LayoutOption = "auto",
    channels: Numbers = None,
    stream: Numbers = None,
    keep_original: bool = False,
) -> Audio:
    """Read audio, or the sound of a video, from a path or a binary file object.

    The options overrule what the file says about its channels. `keep_original` also keeps them at their own rate.
    """
    from soundscene.io.joins import parts_of
    from soundscene.io.media import Media  # Loading FFmpeg is slow, and saved scenes do not need it.

    selection = Selection.of(layout, channels, stream)
    with opened(source) as file, seekable(file) as whole:
        media = Media(parts_of(Window(whole)), path_of(source))
        best, *fallbacks = readings_of(media.streams, selection)
        audio = _read(media, best, keep_original)
        if (
            audio.layout == "mono"
            and fallbacks
            and (other := _read(media, fallbacks[0], keep_original)).layout != "mono"
        ):
            return other
        return audio


class Intake:
    """A reading's channels as they are decoded, and what was wrong with them."""

    def __init__(self, media: Media, reading: Reading) -> None:
        from soundscene.io.decoding import Decoder

        known = () if media.is_live else media.parts
        if reading.layout != "mono" and any(part.wave and part.wave.is_out_of_step for part in known):
            reading = reading._replace(layout="mono", notice=OUT_OF_STEP_WARNING)
        self.reading = reading
        self._decoders = {channel.stream: Decoder(media, channel.stream) for channel in reading.channels}
        self._lossy = [decoder for number, decoder in self._decoders.items() if number in media.lossy_codecs]
        self._clipped_s: dict[int, float] = {}
        for decoder in self._decoders.values():
            _check_format(MIN_RATE, decoder.channels)

    def rows(self, rate: int = SAMPLE_RATE) -> Iterator[np.ndarray]:
        """(samples, channels), about a second at a time."""
        streams: dict[int, Blocks] = {number: decoder.blocks() for number, decoder in self._decoders.items()}
        return _rows(streams, self.reading, self._clipped_s, bool(self._lossy), rate)

    @property
    def bits_per_s(self) -> float | None:
        """For each channel, if the coding is lossy."""
        return min((decoder.bits_per_s / decoder.channels for decoder in self._lossy), default=None)

    def take_warnings(self) -> list[str]:
        """Of the rows since the last call."""
        damage = (warning for decoder in self._decoders.values() for warning in decoder.timeline.take_warnings())
        clipping = _clipping_warnings(self._clipped_s)
        self._clipped_s.clear()
        return [*dict.fromkeys(damage), *clipping]


def _read(media: Media, reading: Reading, keep_original: bool) -> Audio:
    intake = Intake(media, reading)
    _check_duration(max(media.declared_s[channel.stream] for channel in reading.channels))
    spill = _gather(intake.rows(), intake.reading)
    verdict = check_channels(spill, SAMPLE_RATE, intake.reading, intake.bits_per_s)
    audio = Audio(*converted(spill, intake.reading, verdict, intake.take_warnings()))
    if keep_original:
        from soundscene.io.decoding import Decoder

        rate = next(Decoder(media, reading.channels[0].stream).blocks()).rate
        audio.original = _original(Intake(media, reading).rows(rate), verdict, rate)
    return audio


def _original(blocks: Iterable[np.ndarray], verdict: Verdict, rate: int) -> Original:
    spill = Spill(verdict.matrix.shape[1])
    for rows in blocks:
        spill.append(rows)
    return Original(LazySamples((len(verdict.matrix), spill.length), partial(spill.mixed, verdict.matrix)), rate)


def _check_format(rate: int, channel_count: int) -> None:
    if not MIN_RATE <= rate <= MAX_RATE:
        raise InputError(f"a sample rate of {rate} Hz is outside {MIN_RATE} to {MAX_RATE} Hz; check the rate")
    if not 1 <= channel_count <= MAX_CHANNELS:
        raise InputError(f"it has {channel_count} channels; export 1 to {MAX_CHANNELS}")


def _check_duration(duration_s: float) -> None:
    if duration_s > MAX_DURATION_S:
        raise InputError(f"it is longer than {MAX_DURATION_S // 3600} hours; split it into parts")


def check_length(samples: int) -> None:
    if samples < round(MIN_DURATION_S * SAMPLE_RATE):
        raise InputError(f"it holds {samples / SAMPLE_RATE:.2f} s of audio; give at least {MIN_DURATION_S} s")


def converted(
    spill: Spill, reading: Reading, verdict: Verdict, warnings: Sequence[str]
) -> tuple[LazySamples, Layout, tuple[str, ...], Limits]:
    """Each span loses the DC offset and has its channels converted when it is read."""
    notices = (*filter(None, [reading.notice]), *verdict.warnings, *warnings)
    samples = LazySamples((len(verdict.matrix), spill.length), partial(spill.mixed, verdict.matrix))
    return samples, verdict.layout, notices, verdict.limits


def _gather(blocks: Iterable[np.ndarray], reading: Reading) -> Spill:
    spill = Spill(1 if reading.layout == "mono" else len(reading.channels))
    for rows in blocks:
        spill.append(rows)
        _check_duration(spill.length / SAMPLE_RATE)  # Not every header declares a length.
    check_length(spill.length)
    return spill


def _rows(
    streams: dict[int, Blocks],
    reading: Reading,
    clipped_s: dict[int, float],
    lossy: bool = False,
    rate: int = SAMPLE_RATE,
) -> Iterator[np.ndarray]:
    """The reading's channels side by side at this rate."""
    mixed = reading.layout == "mono"
    positions = {number: [own.position for own in reading.channels if own.stream == number] for number in streams}
    sources = [
        _resampled(_picked(streams[number], own, mixed, lossy, clipped_s), rate) for number, own in positions.items()
    ]
    arrival = [(number, position) for number, own in positions.items() for position in own]
    order = [arrival.index(channel[:2]) for channel in reading.channels]
    for rows in (
        sources[0]
        if len(sources) == 1
        else _side_by_side(sources, [1 if mixed else len(own) for own in positions.values()])
    ):
        yield rows.mean(1, keepdims=True) if mixed else rows[:, order] if len(sources) > 1 else rows


def _clipping_warnings(clipped_s: dict[int, float]) -> list[str]:
    return [clipping_warning(min(clipped_s), sum(clipped_s.values()))] if clipped_s else []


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
        _check_format(rate, len(samples))
        yield used.mean(0, keepdims=True) if mixed else used, rate


def _resampled(blocks: Blocks, wanted_rate: int) -> Iterator[np.ndarray]:
    """(samples, channels)"""
    offset = None
    for rate, run in groupby(blocks, key=lambda block: block[1]):
        resampler = None
        for samples, _ in run:
            if offset is None:  # The resampler would turn an offset into a click at each end.
                offset = samples.mean(1, np.float64, keepdims=True).astype(samples.dtype)
            resampler = resampler or soxr.ResampleStream(rate, wanted_rate, len(samples))
            yield resampler.resample_chunk(np.stack(list(samples - offset), axis=1, dtype=np.float32))
        if resampler:
            held = np.tile((samples - offset)[:, -1].astype(np.float32), (rate, 1))  # A step to 0 would click too.
            yield resampler.resample_chunk(held, last=True)[:-wanted_rate]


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
