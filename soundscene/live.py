"""Audio as it arrives: every two seconds or so, the last fifteen, with their channels checked as a file's are."""

import io
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, NamedTuple

import numpy as np

from soundscene.audio import FRAME_SAMPLES, SAMPLE_RATE, Audio, Intake, check_length, converted
from soundscene.errors import InputError
from soundscene.geometry import FRAMES_PER_S
from soundscene.io.channel_check import Verdict, check_channels
from soundscene.io.channels import Selection, readings_of
from soundscene.io.feed import Feed, GrowingFile, pipe_reader
from soundscene.io.joins import parts_of
from soundscene.io.live_parts import live_parts
from soundscene.io.media import Media
from soundscene.io.sources import is_on_disk, path_of, seekable
from soundscene.io.spill import Spill
from soundscene.io.window import Window

STEP_FRAMES = 19
"""Or more: blocks are about a second long, so this is mostly two of them."""
CHECKS_REMEMBERED = 30
SILENT_SWING = 1e-7
"""Below the last bit of 24, and above what resampling makes of a constant."""


class Recent(NamedTuple):
    """The latest stretch of a stream. Frames count from the stream's start."""

    start: int
    stop: int
    audio: Audio | None
    """None where all that is new is digital silence."""
    is_last: bool


class LiveAudio:
    def __init__(self, media: Media, selection: Selection, stop: threading.Event | None = None) -> None:
        """`stop` ends it where it is."""
        reading, *_ = readings_of(media.streams, selection)
        if media.is_live and len({channel.stream for channel in reading.channels}) > 1:
            raise InputError(
                "its channels are separate streams, which cannot be followed together; "
                "join them with FFmpeg's amerge filter, or choose one with --stream"
            )
        self._intake, self._stop = Intake(media, reading), stop
        self._refusals: deque[Verdict | None] = deque(maxlen=CHECKS_REMEMBERED)
        self._refusal: Verdict | None = None

    def stretches(self, frames: int, new_frames: int) -> Iterator[Recent]:
        """Each is `frames` long, once there are so many. The last `new_frames` of it decide whether it is silent."""
        blocks: deque[np.ndarray] = deque()
        first = length = sounded = given = 0

        def recent(is_last: bool) -> Recent:
            stop = length // FRAME_SAMPLES
            start = max(stop - frames, 0)
            if sounded <= max(stop - new_frames, 0) * FRAME_SAMPLES:
                return Recent(start, stop, None, is_last)
            rows = np.concatenate(blocks)[start * FRAME_SAMPLES - first : stop * FRAME_SAMPLES - first]
            return Recent(start, stop, self._checked(rows, start), is_last)

        try:
            for rows in filter(len, self._intake.rows()):
                blocks.append(rows)
                length += len(rows)
                if max(np.ptp(channel) for channel in rows.T) > SILENT_SWING:
                    sounded = length
                while length - first - len(blocks[0]) > (frames + 1) * FRAME_SAMPLES:
                    first += len(blocks.popleft())
                if self._stop and self._stop.is_set():
                    break
                if length - given >= STEP_FRAMES * FRAME_SAMPLES:
                    given = length
                    yield recent(is_last=False)
            else:
                check_length(length)
        except InputError:
            if length >= FRAME_SAMPLES:
                yield recent(is_last=True)  # What came before the fault is still worth hearing.
            raise
        if length >= FRAME_SAMPLES:
            yield recent(is_last=True)

    def count_check(self) -> None:
        """The latest stretch held a sound, so its check says something. Noise alone looks like unrelated channels."""
        self._refusals.append(self._refusal)

    def take_damage(self) -> list[str]:
        """Warnings of what was missing or clipped since the last call."""
        return self._intake.take_warnings()

    def _checked(self, rows: np.ndarray, start: int) -> Audio:
        spill, reading = Spill(rows.shape[1]), self._intake.reading
        for piece in np.array_split(rows, max(len(rows) // SAMPLE_RATE, 1)):
            spill.append(piece)
        verdict = check_channels(spill, SAMPLE_RATE, reading, self._intake.bits_per_s, start / FRAMES_PER_S)
        self._refusal = verdict if verdict.layout == "mono" else None
        # A short stretch of FuMa can pass for AmbiX, so one good check does not outvote the bad ones before it.
        refusals = [refusal for refusal in self._refusals if refusal]
        if not self._refusal and 2 * len(refusals) > len(self._refusals):
            verdict = refusals[-1]
        return Audio(*converted(spill, reading, verdict, ()))


@contextmanager
def live_audio(file: BinaryIO, selection: Selection, wait_s: float, stop: threading.Event) -> Iterator[LiveAudio]:
    """A file has ended once it has not grown for `wait_s`. If it never grows, it is read as `read_audio` would."""
    growing = GrowingFile(file, wait_s, stop) if is_on_disk(file) else None
    if isinstance(file, io.BytesIO) or (growing and not growing.grows()):
        with seekable(file) as whole:
            yield LiveAudio(Media(parts_of(Window(whole)), path_of(file)), selection, stop)
        return
    feed = Feed(growing.read if growing else pipe_reader(file), stop)
    try:
        yield LiveAudio(Media(live_parts(feed), path_of(file)), selection)
    finally:
        feed.end()
        if feed.failure:
            raise feed.failure
