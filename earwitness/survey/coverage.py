"""Which parts of which files lie in the time that is asked about, and how much of that time they leave out."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from earwitness.folder import HeardFile, about_files
from soundscene.io.clocks import clock_in_words
from soundscene.queries.stretches import Span
from soundscene.records import Scene, Track
from soundscene.time_phrases import Times, Window
from soundscene.wording import sentence

SEAM = timedelta(seconds=2)
"""Clocks are rounded to seconds, so files this close follow each other."""

_SERIES = ("time_s", "azimuth_deg", "elevation_deg", "distance_m", "level_db")


@dataclass(frozen=True, eq=False)
class Part:
    """A file, as far as it is asked about."""

    file: HeardFile
    spans_s: tuple[Span, ...]

    @cached_property
    def scene(self) -> Scene:
        """With only the frames in its spans, at their own times."""
        scene = self.file.scene
        if self.spans_s == ((0, scene.duration_s),):
            return scene
        return scene.model_copy(update={"tracks": [cut for track in scene.tracks if (cut := self._cut(track))]})

    def clock_at(self, time_s: float) -> datetime | None:
        """As the recorder's clock showed it."""
        clock = self.file.clock_at(time_s)
        return clock and clock.replace(tzinfo=None)

    @cached_property
    def windows(self) -> list[Window]:
        """Empty without a clock."""
        edges = (map(self.clock_at, span) for span in self.spans_s)
        return [(opens, closes) for opens, closes in edges if opens and closes]

    def _cut(self, track: Track) -> Track | None:
        kept = [at for span in self.spans_s for at in range(*(bisect_left(track.time_s, edge) for edge in span))]
        series = {name: [values[at] for at in kept] for name in _SERIES if (values := getattr(track, name))}
        return track.model_copy(update=series) if kept else None


class Coverage:
    def __init__(
        self, files: Sequence[HeardFile], unread: Sequence[str] = (), times: Times | None = None, by_clock: bool = False
    ) -> None:
        """`unread` names the files that could not be read. `by_clock` leaves out those without one, as `times` does."""
        self.files, self.times, self._unread = files, times, unread
        whole = [Part(file, ((0, file.scene.duration_s),)) for file in files]
        clocked = sorted((part for part in whole if part.windows), key=lambda part: part.windows)
        self.has_clock = bool(clocked)
        self.is_in_order = len(clocked) == len(whole) or len(whole) == 1
        self.parts = clocked + [part for part in whole if not part.windows and not (times or by_clock)]
        """In time order, and then those without a clock."""
        self._unplaced = [part.file.name for part in whole if not part.windows and (times or by_clock)]
        self.windows: list[Window] = []
        if times and clocked:
            self.windows = times.windows(clocked[0].windows[0][0], max(part.windows[0][1] for part in clocked))
            self.parts = [cut for part in clocked if (cut := self._within(part)).spans_s]

    @property
    def left_out(self) -> list[str]:
        """Sentences on the files that were not checked."""
        reasons = {"could not be read": self._unread, "no clock, and so left out": self._unplaced}
        return [f"{line}." for line in about_files({text: names for text, names in reasons.items() if names})]

    @cached_property
    def gaps(self) -> list[str]:
        """Sentences on where something may have happened unseen."""
        gaps = self.left_out
        if self.times and self.has_clock and not self.parts:
            gaps.append("No file covers that time.")
        elif holes := self._holes:
            opens, closes = max(holes, key=lambda hole: hole[1] - hole[0])
            longest = f"{moment_in_words(opens)} to {moment_in_words(closes)}"
            several = f"{length_in_words(seconds_in(holes))} of that time; the longest gap is " * (len(holes) > 1)
            gaps.append(f"No file covers {several}{longest}.")
        return gaps

    @property
    def share(self) -> float:
        """Of the time that is asked about, roughly how much was checked."""
        placed = 1 - len([*self._unread, *self._unplaced]) / (len(self.files) + len(self._unread))
        asked_s = seconds_in(self.windows)
        return placed * (1 - seconds_in(self._holes) / asked_s if asked_s else bool(self.parts))

    @property
    def checked(self) -> str:
        """What was looked at, and where its clock times come from."""
        recorded_s = sum(end_s - start_s for part in self.parts for start_s, end_s in part.spans_s)
        where = self.parts[0].file.name or "the recording" if len(self.parts) == 1 else f"{len(self.parts)} files"
        when = f", {self.times}" if self.times else ""
        if len(self.windows) == 1:
            when = f", for {' to '.join(map(moment_in_words, self.windows[0]))}"
        origins = defaultdict[str, list[str | None]](list)
        for file in [part.file for part in self.parts] or self.files:
            origins[clock_in_words(file.clock)].append(file.name)
        clocks = [sentence(*origins)] if len(origins) == 1 else [f"{line}." for line in about_files(origins)]
        return " ".join([f"Checked {length_in_words(recorded_s)} in {where}{when}."] * bool(self.parts) + clocks)

    def _within(self, part: Part) -> Part:
        [(start, end)] = part.windows
        shared = ((max(opens, start), min(closes, end)) for opens, closes in self.windows)
        length_s = part.file.scene.duration_s
        spans_s = (
            ((a - start).total_seconds(), length_s if b == end else (b - start).total_seconds())
            for a, b in shared
            if a < b
        )
        return Part(part.file, tuple(spans_s))

    @cached_property
    def _holes(self) -> list[Window]:
        recorded, holes = sorted(window for part in self.parts for window in part.windows), []
        for reached, closes in self.windows:
            for start, end in [*(window for window in recorded if window[0] < closes), (closes, closes)]:
                if start - reached > SEAM:
                    holes.append((reached, start))
                reached = max(reached, end)
        return holes


def seconds_in(windows: Sequence[Window]) -> float:
    return sum((closes - opens).total_seconds() for opens, closes in windows)


def length_in_words(length_s: float) -> str:
    if length_s < 120:
        return f"{length_s:.1f} s"
    return f"{length_s / 60:.0f} min" if length_s < 7200 else f"{length_s / 3600:.1f} h"


def moment_in_words(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S}"
