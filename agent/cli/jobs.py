"""Listening to several recordings at once, in processes that each load the models once."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial
from multiprocessing.connection import Connection, wait
from pathlib import Path

from agent.cli.cluster import ray_cluster
from earwitness.options import ListenOptions
from soundscene.errors import ModelError
from soundscene.records import Scene

_QUEUED_PER_JOB = 8
"""Enough to keep the others busy during one long recording, without hoarding unsaved scenes."""


@contextmanager
def scenes_of(
    paths: Sequence[Path], listen_options: ListenOptions, jobs: int, ray_address: str | None = None
) -> Iterator[Iterator[Callable[[], Scene]]]:
    """For each path in turn, a function that waits for its scene or raises its error."""
    if ray_address:
        with ray_cluster(ray_address, listen_options) as (start, cores):
            yield _in_order(start, paths, cores * _QUEUED_PER_JOB)
        return
    jobs = min(jobs, len(paths))
    if jobs < 2:
        yield (partial(listen_options.scene_of, path) for path in paths)
        return
    context = multiprocessing.get_context("spawn")  # A fork of a process with threads can hang.
    lifeline, held_end = context.Pipe(duplex=False)
    threads = max((os.cpu_count() or 1) // jobs, 1)
    with lifeline, held_end, ProcessPoolExecutor(jobs, context, _start_worker, (lifeline, threads)) as pool:
        try:
            yield _in_order(
                lambda path: pool.submit(listen_options.scene_of, path).result, paths, jobs * _QUEUED_PER_JOB
            )
        except BaseException as error:
            held_end.close()  # Or the pool would first finish every recording in its queue.
            if isinstance(error, BrokenProcessPool):
                raise ModelError("A job was killed, perhaps for want of memory; try fewer --jobs.") from error
            raise


def _in_order(
    start: Callable[[Path], Callable[[], Scene]], paths: Sequence[Path], ahead: int
) -> Iterator[Callable[[], Scene]]:
    queued: deque[Callable[[], Scene]] = deque()
    for path in paths:
        queued.append(start(path))
        if len(queued) > ahead:
            yield queued.popleft()
    while queued:
        yield queued.popleft()


def _start_worker(lifeline: Connection, threads: int) -> None:
    """The worker ends when the parent lets go of the lifeline, as it also does by being killed."""

    def watch() -> None:
        wait([lifeline])
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    os.environ.setdefault("OMP_NUM_THREADS", str(threads))  # Torch reads it when the first recording imports it.
    threading.Thread(target=watch, daemon=True).start()
