"""Listening on a Ray cluster whose nodes all have Earwitness installed and see the same files."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from earwitness.options import ListenOptions
from soundscene.errors import EarwitnessError, InputError, ModelError
from soundscene.records import Scene


@contextmanager
def ray_cluster(
    address: str, listen_options: ListenOptions
) -> Iterator[tuple[Callable[[Path], Callable[[], Scene]], int]]:
    """Yields the function that starts on a recording and gives one that waits for it, and the cluster's core count."""
    if not find_spec("ray"):
        raise InputError("--ray needs Ray: run pip install '.[ray]' in the project's folder, on Python 3.14.")
    if address.startswith("ray://") and not find_spec("grpc"):
        raise InputError("A ray:// address needs Ray's client: run pip install '.[ray]' in the project's folder.")
    import ray

    try:
        connection = ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, ValueError) as error:
        raise InputError(f"No Ray cluster answers at {address}; start one with `ray start --head`.") from error
    except RuntimeError as error:  # Such as a cluster on another release of Python or Ray.
        ray.shutdown()  # It is left half connected.
        raise InputError(f"Cannot join the Ray cluster at {address}: {' '.join(str(error).split())}") from error
    listen_options = replace(listen_options, model=listen_options.model and listen_options.model.resolve())
    task = ray.remote(_scene_or_error)

    def start(path: Path) -> Callable[[], Scene]:
        future: Future[Scene | EarwitnessError] = task.remote(listen_options, path.absolute()).future()

        def wait() -> Scene:
            try:
                result = future.result()
            except ray.exceptions.RayError as error:
                raise ModelError(f"{path}: a Ray worker failed: {str(error).splitlines()[-1]}") from error
            if isinstance(result, EarwitnessError):
                raise result
            return result

        return wait

    with connection:
        yield start, max(int(ray.cluster_resources().get("CPU", 0)), 1)


def _scene_or_error(listen_options: ListenOptions, path: Path) -> Scene | EarwitnessError:
    """Raised, the error would come back wrapped in a traceback."""
    try:
        return listen_options.scene_of(path)
    except EarwitnessError as error:
        return error
