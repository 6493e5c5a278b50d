"""Many files as one recording: each one's name, clock and scene, listened to only where the cache lacks it."""

import logging
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from earwitness.cache import CachedFile, KnownFile, SceneCache, is_cacheable
from earwitness.fingerprints import digest, quick_key
from earwitness.inputs import AUDIO_SUFFIXES, SCENE_READERS, VIDEO_SUFFIXES, files_in, recordings_in
from earwitness.options import ListenOptions
from earwitness.progress import bar
from soundscene.errors import InputError
from soundscene.io.clocks import TimeTags, clock_of, read_time_tags, with_clock
from soundscene.periods import start_of
from soundscene.records import Clock, Scene
from soundscene.wording import listed

type Listening = Callable[[Sequence[Path], ListenOptions], AbstractContextManager[Iterator[Callable[[], Scene]]]]
"""Gives, for each path in turn, a function that returns its scene or raises its error."""

_NAMED_FILES = 3

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class HeardFile:
    name: str | None
    """The path as it was given or found. None for a scene that came from no file."""
    clock: Clock
    scene: Scene
    """It carries the clock too, where that has a start."""

    def clock_at(self, time_s: float) -> datetime | None:
        return self.clock.start and self.clock.start + timedelta(seconds=time_s)


@dataclass(frozen=True)
class _File:
    path: Path
    time_tags: TimeTags
    cached: CachedFile | None = None


def _one_by_one(paths: Sequence[Path], options: ListenOptions) -> AbstractContextManager[Iterator[Callable[[], Scene]]]:
    return nullcontext(partial(options.scene_of, path) for path in paths)


class Folder:
    def __init__(
        self,
        inputs: str | Path | Sequence[str | Path],
        listen_options: ListenOptions | None = None,
        *,
        cache: bool = True,
        start: datetime | str | None = None,
        listening: Listening = _one_by_one,
    ) -> None:
        """`inputs` are files and folders. `start` is when the first file began, in place of the files' own clocks."""
        given = [inputs] if isinstance(inputs, str | Path) else inputs
        if not (isinstance(given, Sequence) and given and all(isinstance(one, str | Path) and one for one in given)):
            raise InputError("Give a file, a folder, or a list of them.")
        self._start = None if start is None else start_of(start)
        self.paths = recordings_in([path for one in given for path in _files_of(Path(one))])
        self.failures: dict[Path, InputError] = {}
        """The files that the latest pass could not read."""
        self._options, self._listening = listen_options or ListenOptions(), listening
        self._cache = SceneCache(holding=True) if cache else None
        self._uncached: dict[tuple[Path, tuple[str, ...]], Scene] = {}

    def heard(self, also_for: Sequence[str] = ()) -> Iterator[HeardFile]:
        """A pass over the files that can be read, one scene in memory at a time. If none can, an InputError.

        `also_for` are more labels to listen for in those that are audio.
        """
        self.failures = {}
        timeline = _Timeline(self._start) if self._start else None
        for file, scene in self._scenes(also_for):
            if scene is None:
                if timeline:
                    timeline.skip()
                continue
            clock = scene.clock or clock_of(file.path, file.time_tags)
            if timeline:
                clock = timeline.place(clock, scene.duration_s)
                scene = scene.model_copy(update={"clock": None})
            yield HeardFile(str(file.path), clock, with_clock(scene, clock))
        if len(self.failures) == len(self.paths):
            first = next(iter(self.failures.values()))
            raise first if len(self.paths) == 1 else InputError(f"None of {len(self.paths)} files can be read. {first}")

    def _scenes(self, also_for: Sequence[str]) -> Iterator[tuple[_File, Scene | None]]:
        options = replace(self._options, labels=[*self._options.labels, *also_for]) if also_for else self._options
        files, unheard = self._survey(options)
        if unheard and len(files) > 1:
            log.info("Listening to %d of %d files.", len(unheard), len(files))
        with self._listening(list(unheard), options) as pending, bar("Files", wanted=len(files) > 1) as report:
            for done, file in enumerate(files):
                report(done / len(files))
                scene = None
                try:
                    scene = self._scene(file, options, next(pending) if file.path in unheard else None)
                except InputError as error:
                    self.failures[file.path] = error
                yield file, scene

    def _survey(self, options: ListenOptions) -> tuple[list[_File], dict[Path, None]]:
        """Holds every cached scene before any listening, which may take hours. Also gives the audio that has none."""
        files, unheard = [], dict[Path, None]()
        with bar("Checking", wanted=len(self.paths) > 1) as report:
            for done, path in enumerate(self.paths, 1):
                files.append(file := self._file(path))
                is_kept = file.cached.has(options.key) if file.cached else _key(path, options) in self._uncached
                if not (is_kept or _is_saved(path)):
                    unheard[path] = None
                report(done / len(self.paths))
        if self._cache:
            self._cache.evict()
        return files, unheard

    def _file(self, path: Path) -> _File:
        if not (self._cache and is_cacheable(path)):
            return _File(path, TimeTags() if _is_saved(path) else read_time_tags(path))
        state = quick_key(path)
        key = digest(state, self._options.key)
        if state and (known := self._cache.files.get(key)):
            return _File(path, known.time_tags, CachedFile(path, self._cache, known.content_key))
        cached, time_tags = CachedFile(path, self._cache), read_time_tags(path)
        if state and quick_key(path) == state:
            self._cache.files.put(key, KnownFile(content_key=cached.content_key, time_tags=time_tags))
        return _File(path, time_tags, cached)

    def _scene(self, file: _File, options: ListenOptions, listened: Callable[[], Scene] | None) -> Scene:
        if _is_saved(file.path):
            return self._options.scene_of(file.path)
        kept = file.cached.get(options.key) if file.cached else self._uncached.get(_key(file.path, options))
        if kept:
            return kept
        scene = listened() if listened else options.scene_of(file.path)
        if file.cached:
            file.cached.put(options.key, scene)
        else:
            self._uncached[_key(file.path, options)] = scene
        return scene


class _Timeline:
    """Clocks for files in order, from the first one's true start."""

    def __init__(self, start: datetime) -> None:
        self._next: datetime | None = start
        self._is_first = True
        self._first: tuple[datetime, datetime] | None = None
        """The first file's start by its own clock, and in truth."""

    def place(self, own: Clock, duration_s: float) -> Clock:
        start, note = self._next, "taken to follow the file before it without a gap"
        if self._is_first:
            self._first, note = (own.start, start) if own.start and start else None, ""
        elif self._first and own.start:
            start = self._first[1] + (own.start.replace(tzinfo=None) - self._first[0].replace(tzinfo=None))
            note = "its own clock is corrected by as much as the first file's"
        self._is_first = False
        if start is None:
            return Clock(note="it follows a file that could not be read")
        self._next = start + timedelta(seconds=duration_s)
        return Clock(start=start, source="given", note=note)

    def skip(self) -> None:
        """A file of unknown length."""
        self._next, self._is_first = None, False


def about_files(files_by_text: Mapping[str, Sequence[str | None]]) -> list[str]:
    """One line for each text, however many files it is true of."""
    lines = []
    for text, files in files_by_text.items():
        names = [name for name in files if name]
        if len(names) > _NAMED_FILES:
            names = [names[0], f"{len(names) - 1} more files"]
        lines.append(f"{listed(names) or 'The recording'}: {text}")
    return lines


def _key(path: Path, options: ListenOptions) -> tuple[Path, tuple[str, ...]]:
    return path, tuple(options.labels)


def _is_saved(path: Path) -> bool:
    return path.suffix.lower() in SCENE_READERS


def _files_of(given: Path) -> list[Path]:
    """A folder's audio and video, or else its scenes and label files; "take 2" before "take 10"."""
    if not given.is_dir():
        return [given]
    below = files_in(given)
    found = [path for path in below if path.suffix.lower() in AUDIO_SUFFIXES | VIDEO_SUFFIXES]
    # A scene and a label file of one name are one recording. The scene sorts last, and so it stays.
    found = found or list({path.with_suffix(""): path for path in below if _is_saved(path)}.values())
    if not found:
        raise InputError(f"{given}: there is no audio, video, scene or label file in this folder; check the path")
    return sorted(found, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path)))
