"""`describe`, with the models loaded on first use and then kept."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from earwitness.hearing import LONG_S, Source, audio_of, listen, listener_in
from earwitness.progress import bar
from sci_phi import LANGUAGE_FILE_NAME
from soundscene.descriptions import Description
from soundscene.errors import InputError, ModelError
from soundscene.io.limits import without_positions
from soundscene.records import Scene

if TYPE_CHECKING:
    from dsast.listener import Listener
    from dsast.paper.listener import PaperListener
    from sci_phi.language.narrator import LanguageNarrator
    from sci_phi.measured.narrator import MeasuredNarrator

LISTENING_SHARE = 0.3


def describe(
    source: Source,
    rate: int | None = None,
    *,
    labels: Sequence[str] = (),
    model: str | Path | None = None,
    device: str = "auto",
    transcribe: bool = True,
    scene: Scene | None = None,
    progress: Callable[[float], None] | None = None,
) -> Description:
    """The room, the background and each source of a file, an `Audio`, or an array (channels, samples) with its `rate`.

    `labels`, `model`, `device` and `progress` are as for `listen`. A `model` folder that holds the Sci-Phi language
    model makes that the narrator. `scene`, if `listen` made it of this very audio, saves listening again.
    """
    audio, folder = audio_of(source, rate), Path(model).resolve() if model else None
    if folder and (folder / LANGUAGE_FILE_NAME).exists():
        if labels:
            raise InputError("The Sci-Phi language model chooses its own labels; leave --labels or --model out.")
        return _language_narrator(folder, device).describe(audio)
    if scene and (scene.layout != audio.layout or abs(scene.duration_s - audio.duration_s) > 0.001):
        raise InputError("The scene is of another recording; leave it out.")
    with nullcontext(progress) if progress else bar("Describing", wanted=audio.duration_s > LONG_S) as report:
        scene = scene or listen(
            audio, labels=labels, model=model, device=device, progress=lambda done: report(done * LISTENING_SHARE)
        )
        if audio.layout != "mono" and any(track.azimuth_deg is None for track in scene.tracks):
            # The narrator follows each source by its direction, and a faulty stretch has left one without.
            audio, tracks = audio.as_mono(), [without_positions(track) for track in scene.tracks]
            scene = scene.model_copy(update={"layout": "mono", "tracks": tracks})
        description = _measured_narrator(listener_in(folder, device), folder).describe(
            audio, scene, transcribe, lambda done: report(LISTENING_SHARE + done * (1 - LISTENING_SHARE))
        )
        report(1.0)
    return description


@lru_cache(maxsize=2)
def _measured_narrator(listener: Listener | PaperListener, folder: Path | None) -> MeasuredNarrator:
    """Kept by listener, since only the one that heard a recording remembers it."""
    from dsast.listener import Listener
    from sci_phi.measured.narrator import MeasuredNarrator

    if not isinstance(listener, Listener):
        raise ModelError("The paper's DSAST makes no masks, which `describe` needs; leave --model out.")
    return MeasuredNarrator(listener, folder)


@lru_cache(maxsize=1)
def _language_narrator(folder: Path, device: str) -> LanguageNarrator:
    try:
        from sci_phi.language.narrator import LanguageNarrator
    except ModuleNotFoundError as error:
        raise ModelError("The Sci-Phi language model needs peft: pip install '.[train]' in the project.") from error

    return LanguageNarrator(folder, device)
