"""`describe`, with the models loaded on first use and then kept."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from earwitness.following import Progress, after_listening, followable, masking_listener
from earwitness.hearing import Source, audio_of
from earwitness.transcribing import DEFAULT_WHISPER, transcript_of
from sci_phi import LANGUAGE_FILE_NAME, Narrator
from soundscene.descriptions import Description
from soundscene.errors import InputError, ModelError
from soundscene.records import Scene
from soundscene.transcripts import Transcript

if TYPE_CHECKING:
    from dsast.listener import Listener
    from sci_phi.language.narrator import FieldNarrator, StringNarrator
    from sci_phi.measured.narrator import MeasuredNarrator

WORDS_SHARE = 0.8


def describe(
    source: Source,
    rate: int | None = None,
    *,
    narrator: Narrator | None = None,
    labels: Sequence[str] = (),
    model: str | Path | None = None,
    device: str = "auto",
    transcribe: bool = True,
    whisper: str | Path = DEFAULT_WHISPER,
    scene: Scene | None = None,
    transcript: Transcript | None = None,
    progress: Progress | None = None,
) -> Description:
    """The room, the background and each source of a file, an `Audio`, or an array (channels, samples) with its `rate`.

    `labels`, `model`, `device` and `progress` are as for `listen`. The `narrator` is the measured one, unless it is
    "language" or `model` holds a Sci-Phi language model. `scene`, if `listen` made it of this very audio, saves
    listening again, and that scene's `transcript` saves transcribing again. `whisper` is as for `transcribe`.
    """
    from dsast.windows import stage

    audio, folder = audio_of(source, rate), Path(model).resolve() if model else None
    if narrator not in (None, *get_args(Narrator)):
        raise InputError(f"There is no narrator {narrator!r}; give measured or language.")
    if narrator == "language" or (not narrator and folder and (folder / LANGUAGE_FILE_NAME).exists()):
        if labels:
            raise InputError("The Sci-Phi language model chooses its own labels; leave --labels out.")
        return _language_narrator(folder, device).describe(audio)
    with after_listening("Describing", audio, scene, labels, model, device, progress) as (scene, report):
        measured = _measured_narrator(masking_listener(model, device), folder)
        share = WORDS_SHARE if transcribe and not transcript else 0
        if share:
            try:
                transcript = transcript_of(
                    audio, scene, whisper=whisper, model=model, device=device, progress=stage(report, 0, share)
                )
            except ModelError as error:
                transcript = Transcript(turns=[], warnings=[str(error)])
        return measured.describe(*followable(audio, scene), transcript or Transcript(turns=[]), stage(report, share, 1))


@lru_cache(maxsize=2)
def _measured_narrator(listener: Listener, folder: Path | None) -> MeasuredNarrator:
    from sci_phi.measured.narrator import MeasuredNarrator

    return MeasuredNarrator(listener, folder)


@lru_cache(maxsize=1)
def _language_narrator(folder: Path | None, device: str) -> FieldNarrator | StringNarrator:
    from sci_phi.language.narrator import SHIPPED, load_narrator

    return load_narrator(folder or SHIPPED, device, lambda: masking_listener(None, device))
