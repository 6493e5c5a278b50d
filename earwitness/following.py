"""What `describe`, `transcribe` and `extract` share: a recording's scene, and the models that follow its tracks."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from earwitness.hearing import LONG_S, listen, listener_in
from earwitness.progress import bar
from soundscene.audio import Audio
from soundscene.errors import InputError, ModelError
from soundscene.geometry import to_frames
from soundscene.io.limits import without_positions
from soundscene.records import Scene

if TYPE_CHECKING:
    from dsast.listener import Listener

type Progress = Callable[[float], None]

LISTENING_SHARE = 0.3


@contextmanager
def after_listening(
    task: str,
    audio: Audio,
    scene: Scene | None,
    labels: Sequence[str],
    model: str | Path | None,
    device: str,
    progress: Progress | None,
) -> Iterator[tuple[Scene, Progress]]:
    """Yields the scene, heard now unless it is given, and the progress of the rest of the task."""
    with nullcontext(progress) if progress else bar(task, wanted=audio.duration_s > LONG_S) as report:
        share = 0 if scene else LISTENING_SHARE
        scene = scene or listen(
            audio, labels=labels, model=model, device=device, progress=lambda done: report(done * share)
        )
        yield scene, lambda done: report(share + done * (1 - share))
        report(1.0)


def followable(audio: Audio, scene: Scene) -> tuple[Audio, Scene]:
    """Sources are followed by direction, so where a faulty stretch has left one without, all is heard as mono."""
    overruns = any(to_frames(track.time_s[-1]) >= audio.frames for track in scene.tracks)
    if scene.layout != audio.layout or abs(scene.duration_s - audio.duration_s) > 0.001 or overruns:
        raise InputError("The scene is of another recording; leave it out.")
    if audio.layout == "mono" or all(track.azimuth_deg is not None for track in scene.tracks):
        return audio, scene
    tracks = [without_positions(track) for track in scene.tracks]
    return audio.as_mono(), scene.model_copy(update={"layout": "mono", "tracks": tracks})


def masking_listener(model: str | Path | None, device: str) -> Listener:
    """The one that `listen` uses, since only that remembers a recording's masks."""
    from dsast.listener import Listener

    listener = listener_in(Path(model).resolve() if model else None, device)
    if not isinstance(listener, Listener):
        raise ModelError("The paper's DSAST makes no masks, which are needed to part the sources; leave --model out.")
    return listener
