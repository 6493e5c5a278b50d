"""`listen`, with the models loaded on first use and then kept."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from earwitness.cache import CachedFile, SceneCache
from earwitness.fingerprints import settings_key
from earwitness.progress import bar
from sci_phi import ACOUSTICS_FILE_NAME
from soundscene.audio import Audio, read_audio
from soundscene.errors import InputError
from soundscene.io.channels import Selection
from soundscene.io.sources import ByteSource, is_file_object
from soundscene.records import Scene

if TYPE_CHECKING:
    from dsast.listener import Listener
    from dsast.paper.listener import PaperListener

type Source = ByteSource | Audio | np.ndarray

LONG_S = 30
"""A shorter recording is done before a bar could be read."""


def listen(
    source: Source,
    rate: int | None = None,
    *,
    labels: Sequence[str] = (),
    model: str | Path | None = None,
    device: str = "auto",
    progress: Callable[[float], None] | None = None,
    cache: bool = False,
) -> Scene:
    """Track every sound in a file, a binary file object, an `Audio`, or an array (channels, samples) with its `rate`.

    `labels` are texts to listen for beside the built-in ones. `model` is a folder that `train` wrote.
    `device` is where the models run: `auto` takes a CUDA GPU if there is one.
    `progress` is called with the share done, from 0 to 1. Without it, a long recording shows a bar on a terminal.
    With `cache`, a file's scene is kept on disk for next time, in the cache that `ask` uses.
    """
    asked = checked_labels(labels)
    file = CachedFile.of(source, SceneCache()) if cache and rate is None else None
    if not file:
        return _listen(audio_of(source, rate), asked, model, device, progress)
    settings = settings_key(asked, Path(model) if model else None, Selection())
    if (scene := file.get(settings)) is None:
        file.put(settings, scene := _listen(audio_of(source, rate), asked, model, device, progress))
    elif progress:
        progress(1.0)
    return scene


def _listen(
    audio: Audio, labels: list[str], model: str | Path | None, device: str, progress: Callable[[float], None] | None
) -> Scene:
    with nullcontext(progress) if progress else bar("Listening", wanted=audio.duration_s > LONG_S) as report:
        report(0.0)
        scene = listener_in(Path(model).resolve() if model else None, device).listen(audio, labels, report)
        report(1.0)
    return scene


def checked_labels(labels: Sequence[str]) -> list[str]:
    asked = [label.strip() for label in ([labels] if isinstance(labels, str) else labels)]
    if not all(asked):
        raise InputError('A label is empty; describe the sound, such as "a dog barking".')
    return asked


def audio_of(source: Source, rate: int | None, keep_original: bool = False) -> Audio:
    if isinstance(source, str | Path | Audio) or is_file_object(source):
        if rate is not None:
            raise InputError("A rate goes only with an array; a file or an Audio has its own.")
        return source if isinstance(source, Audio) else read_audio(source, keep_original=keep_original)
    if rate is None:
        raise InputError(
            "Give a path, a binary file object, or an array (channels, samples) and its rate: listen(samples, 48000)."
        )
    return Audio.from_array(source, rate, keep_original=keep_original)


@lru_cache(maxsize=2)
def listener_in(folder: Path | None, device: str) -> Listener | PaperListener:
    from dsast.listener import load_listener  # Importing torch takes a second, and saved scenes do not need it.

    stored = {file.name for file in folder.glob("*.safetensors")} if folder else set()
    return load_listener(None if stored == {ACOUSTICS_FILE_NAME} else folder, device)
