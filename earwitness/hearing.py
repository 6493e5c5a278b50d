"""`listen`, with the models loaded on first use and then kept."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from earwitness.bars import bar
from soundscene.audio import Audio, read_audio
from soundscene.errors import InputError
from soundscene.records import Scene

if TYPE_CHECKING:
    from dsast.listener import Listener
    from dsast.paper.listener import PaperListener

LONG_S = 30
"""A shorter recording is done before a bar could be read."""


def listen(
    source: str | Path | Audio,
    *,
    labels: Sequence[str] = (),
    model: str | Path | None = None,
    progress: Callable[[float], None] | None = None,
) -> Scene:
    """Track every sound in a file, or in `Audio.from_array(samples, rate)`.

    `labels` are texts to listen for beside the built-in ones. `model` is a folder that `train` wrote.
    `progress` is called with the share done, from 0 to 1. Without it, a long recording shows a bar on a terminal.
    """
    asked = [label.strip() for label in ([labels] if isinstance(labels, str) else labels)]
    if not all(asked):
        raise InputError('A label is empty; describe the sound, such as "a dog barking".')
    audio = source if isinstance(source, Audio) else read_audio(source)
    with nullcontext(progress) if progress else bar("Listening", wanted=audio.duration_s > LONG_S) as report:
        report(0.0)
        scene = _listener(Path(model).resolve() if model else None).listen(audio, asked, report)
        report(1.0)
    return scene


@lru_cache(maxsize=2)
def _listener(folder: Path | None) -> "Listener | PaperListener":
    from dsast.listener import load_listener  # Importing torch takes a second, and saved scenes do not need it.

    return load_listener(folder)
