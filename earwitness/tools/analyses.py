"""What the tools know of the allowed recordings. All that is slow runs as a job."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from earwitness.extracting import extract
from earwitness.fingerprints import content_key, digest, file_state, quick_key
from earwitness.folder import Folder
from earwitness.following import Progress
from earwitness.hearing import checked_labels, listen
from earwitness.inputs import SCENE_READERS, read_input
from earwitness.listing import EventFilter, Listing
from earwitness.narrating import describe
from earwitness.options import ListenOptions
from earwitness.tools.definitions import Analysis
from earwitness.tools.folders import AllowedFolders, real_folder
from earwitness.tools.jobs import Jobs
from earwitness.tools.memory import SceneMemory
from earwitness.tools.saving import save_as_new
from earwitness.transcribing import DEFAULT_WHISPER, transcribe
from sci_phi import Narrator
from soundscene.audio import Audio
from soundscene.descriptions import NO_AUDIO, Description
from soundscene.errors import InputError
from soundscene.records import Scene, Track
from soundscene.transcripts import Transcript

CHANGED_MEANWHILE = "A file has changed since this listing began. Call again for what is new."

type Saved = tuple[Path, Sequence[str]]
"""An extract's file, and its warnings."""


@dataclass(frozen=True, kw_only=True)
class FileAnalysis(Analysis):
    narrate: Callable[[Narrator | None], Description]
    transcribe: Callable[[], Transcript]
    extract: Callable[[Track], Saved]


class _State(NamedTuple):
    sizes_and_times: str
    contents: str
    """Also changes once, a moment after a file is written: reason to list again, but not to warn."""


class Analyses:
    """Each method raises StillWorking when the wait is over first."""

    def __init__(
        self,
        folders: AllowedFolders,
        labels: Sequence[str],
        model: str | Path | None,
        device: str,
        wait_s: float | None,
        cache: bool = False,
        whisper: str | Path = DEFAULT_WHISPER,
        extract_to: str | Path | None = None,
    ) -> None:
        self.folders = folders
        self.extract_to = None if extract_to is None else real_folder(extract_to, "to extract to")
        self._labels, self._model, self._wait_s = labels, Path(model) if model else None, wait_s
        self._device, self._cache, self._whisper = device, cache, whisper
        self._jobs, self._memory = Jobs(), SceneMemory()

    def of(self, name: str) -> FileAnalysis:
        path, deadline = self.folders.find(name), self._deadline()
        state = path, content_key(path)

        def scene(report: Progress) -> Scene:
            return self._scene(state, self._labels, report, self._cache)

        def from_audio[Kind](verb: Callable[..., Kind], **choices: object) -> Kind:
            def work(report: Progress) -> Kind:
                audio, model, device = _audio(path), self._model, self._device
                chosen = partial(verb, **choices)
                return chosen(audio, whisper=self._whisper, model=model, device=device, scene=heard, progress=report)

            return self._jobs.result((verb, state, *choices.values()), work, deadline)

        def saved(track: Track) -> Saved:
            work = partial(self._extract, path, heard, track)
            return self._jobs.result(("extract", state, track.id), work, deadline, lambda old: not old[0].exists())

        reader = SCENE_READERS.get(path.suffix.lower())
        heard = reader(path) if reader else self._jobs.result(("scene", state), scene, deadline)
        return FileAnalysis(
            heard,
            lambda: from_audio(describe),
            narrate=lambda narrator: from_audio(describe, narrator=narrator),
            transcribe=lambda: from_audio(transcribe),
            extract=saved,
        )

    def listing(self, name: str, wanted: EventFilter, start: str | None) -> tuple[Listing, list[str]]:
        """The events in a file or a folder, and the error of each file that cannot be read."""
        deadline, paths = self._deadline(), self.folders.recordings(name)
        state = _State(digest(*map(file_state, paths)), digest(*(quick_key(one) or content_key(one) for one in paths)))
        options = ListenOptions(checked_labels(self._labels), self._model, device=self._device)

        def work(report: Progress) -> tuple[_State, Listing, list[str]]:
            folder = Folder(paths, options, cache=self._cache, start=start, listening=partial(self._listening, report))
            listing = wanted.listing(folder.heard(wanted.new_labels(options.labels)))
            return state, listing, list(map(str, folder.failures.values()))

        # The state is not in the key, or each call about a growing file would start afresh and none would end.
        key = "listing", digest(name, wanted, start)
        listed_state, listing, failures = self._jobs.result(key, work, deadline, lambda result: result[0] != state)
        if listed_state.sizes_and_times != state.sizes_and_times:
            listing = replace(listing, warnings=[CHANGED_MEANWHILE, *listing.warnings])
        return listing, failures

    @contextmanager
    def _listening(
        self, report: Progress, paths: Sequence[Path], options: ListenOptions
    ) -> Iterator[Iterator[Callable[[], Scene]]]:
        def scene(done: int, path: Path) -> Scene:
            state = path, content_key(path)
            return self._scene(state, options.labels, lambda share: report((done + share) / len(paths)), cache=False)

        yield (partial(scene, done, path) for done, path in enumerate(paths))

    def _scene(self, state: tuple[Path, str], labels: Sequence[str], report: Progress, cache: bool) -> Scene:
        return self._memory.scene(
            (state, tuple(labels)),
            partial(
                listen, state[0], labels=labels, model=self._model, device=self._device, progress=report, cache=cache
            ),
        )

    def _extract(self, path: Path, scene: Scene, track: Track, report: Progress) -> Saved:
        if not self.extract_to:
            raise InputError("No folder was given for extracts; ask the user for one.")
        if path.suffix.lower() in SCENE_READERS:
            raise InputError(NO_AUDIO)
        sound = extract(path, track.id, model=self._model, device=self._device, scene=scene, progress=report)
        return save_as_new(sound, path, self.extract_to), sound.warnings

    def _deadline(self) -> float | None:
        return None if self._wait_s is None else monotonic() + self._wait_s


def _audio(path: Path) -> Audio:
    if not isinstance(audio := read_input(path), Audio):
        raise InputError(NO_AUDIO)
    return audio
