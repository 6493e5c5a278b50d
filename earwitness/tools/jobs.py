"""Work that runs in the background, once, however many calls wait for it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

from earwitness.following import Progress

KEPT_RESULTS = 32


class StillWorking(Exception):
    def __init__(self, share_done: float) -> None:
        self.share_done = share_done


@dataclass
class _Job:
    future: Future[Any] = field(default_factory=Future)
    share_done: float = 0
    was_given: bool = False


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[object, _Job] = {}
        self._lock = threading.Lock()
        self._turns = threading.Semaphore(2)  # More at once would only share the same cores, and need more memory.

    def result[Kind](
        self,
        key: object,
        work: Callable[[Progress], Kind],
        deadline: float | None,
        is_stale: Callable[[Kind], bool] = lambda result: False,
    ) -> Kind:
        """Raises StillWorking at the deadline. A stale result is made anew, but only after a caller has had it."""
        with self._lock:
            job = self._jobs.pop(key, None)
            if job is None or (job.was_given and is_stale(job.future.result())):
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
        job.was_given = not failure
        result: Kind = job.future.result()
        return result

    def _run(self, job: _Job, work: Callable[[Progress], object]) -> None:
        with self._turns:
            try:
                job.future.set_result(work(lambda share: setattr(job, "share_done", share)))
            except Exception as error:
                job.future.set_exception(error)
