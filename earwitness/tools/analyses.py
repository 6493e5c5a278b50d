"""Analyses that run in the background, once for each file, however many calls wait for them."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic
from typing import Any

from earwitness.fingerprints import content_key
from earwitness.hearing import listen
from earwitness.inputs import SCENE_READERS, read_input
from earwitness.narrating import describe
from earwitness.tools.definitions import Analysis
from earwitness.tools.folders import AllowedFolders
from soundscene.audio import Audio
from soundscene.descriptions import NO_AUDIO, Description
from soundscene.errors import InputError
from soundscene.records import Scene

KEPT_RESULTS = 32

type Work = Callable[[Callable[[float], None]], Any]
"""Takes the function to which it reports the share done."""


class StillWorking(Exception):
    def __init__(self, share_done: float) -> None:
        self.share_done = share_done


@dataclass
class _Job:
    future: Future[Any] = field(default_factory=Future)
    share_done: float = 0


class Analyses:
    def __init__(
        self,
        folders: AllowedFolders,
        labels: Sequence[str],
        model: str | Path | None,
        device: str,
        wait_s: float | None,
        cache: bool = False,
    ) -> None:
        self._folders, self._labels, self._model, self._wait_s = folders, labels, model, wait_s
        self._device, self._cache = device, cache
        self._jobs: dict[object, _Job] = {}
        self._lock = threading.Lock()
        self._turns = threading.Semaphore(2)  # More at once would only share the same cores, and need more memory.

    def of(self, name: str) -> Analysis:
        """Raises StillWorking when the wait is over first."""
        path = self._folders.find(name)
        deadline = None if self._wait_s is None else monotonic() + self._wait_s
        state = path, content_key(path)

        def scene(report: Callable[[float], None]) -> Scene:
            return listen(
                path, labels=self._labels, model=self._model, device=self._device, progress=report, cache=self._cache
            )

        def description(report: Callable[[float], None]) -> Description:
            if not isinstance(audio := read_input(path), Audio):
                raise InputError(NO_AUDIO)
            return describe(audio, model=self._model, device=self._device, scene=heard, progress=report)

        reader = SCENE_READERS.get(path.suffix.lower())
        heard = reader(path) if reader else self._result(("scene", state), scene, deadline)
        return Analysis(heard, lambda: self._result(("description", state), description, deadline))

    def _result(self, key: object, work: Work, deadline: float | None) -> Any:
        with self._lock:
            if (job := self._jobs.pop(key, None)) is None:
                job = _Job()
                # A daemon, so that a server ends when its host does, even halfway through a long recording.
                threading.Thread(target=self._run, args=(job, work), daemon=True).start()
            self._jobs[key] = job
            for old in [old for old, other in self._jobs.items() if other.future.done()][:-KEPT_RESULTS]:
                del self._jobs[old]
        try:
            failure = job.future.exception(None if deadline is None else max(deadline - monotonic(), 0))
        except TimeoutError:
            raise StillWorking(job.share_done) from None
        if failure:
            with self._lock:
                self._jobs.pop(key, None)  # The next call tries again: a download may work by then.
        return job.future.result()

    def _run(self, job: _Job, work: Work) -> None:
        with self._turns:
            try:
                job.future.set_result(work(lambda share: setattr(job, "share_done", share)))
            except Exception as error:
                job.future.set_exception(error)
