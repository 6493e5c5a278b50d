import multiprocessing
import os
import time
from pathlib import Path

import pytest

from agent.cli.jobs import scenes_of
from soundscene.errors import ModelError


class Standing:
    """Stands in for a ListenOptions, with a function that a new process can import."""

    def __init__(self, scene_of):
        self.scene_of = scene_of


def test_results_keep_their_order_past_the_length_of_the_queue():
    paths = [Path(str(number)) for number in range(40)]
    with scenes_of(paths, Standing(str), 2) as pending:
        assert [Path(scene()) for scene in pending] == paths


def test_an_interruption_does_not_wait_for_long_recordings():
    started = time.monotonic()
    with pytest.raises(KeyboardInterrupt), scenes_of([0, 120, 120], Standing(time.sleep), 2) as pending:
        next(pending)()
        raise KeyboardInterrupt
    assert time.monotonic() - started < 60
    assert not multiprocessing.active_children()


def test_a_job_that_dies_gives_an_error():
    with pytest.raises(ModelError, match="fewer --jobs"), scenes_of([9, 9], Standing(os._exit), 2) as pending:
        next(pending)()
