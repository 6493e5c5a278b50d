"""`transcribe`, with Whisper loaded on first use and then kept."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from earwitness.following import Progress, after_listening, followable, masking_listener
from earwitness.hearing import Source, audio_of
from soundscene.audio import Audio
from soundscene.records import Scene
from soundscene.transcripts import Transcript

if TYPE_CHECKING:
    from sci_phi.measured.speech import Whisper

DEFAULT_WHISPER = "base"
_OPENAI_SIZE = re.compile(r"(?:whisper-)?((?:tiny|base|small|medium)(?:\.en)?|large(?:-v[23])?|large-v3-turbo)")


def transcribe(
    source: Source,
    rate: int | None = None,
    *,
    whisper: str | Path = DEFAULT_WHISPER,
    language: str | None = None,
    labels: Sequence[str] = (),
    model: str | Path | None = None,
    device: str = "auto",
    scene: Scene | None = None,
    progress: Progress | None = None,
) -> Transcript:
    """Who said what, when and from where, in a file, an `Audio`, or an array (channels, samples) with its `rate`.

    `whisper` is a size such as tiny, base or small, a name on Hugging Face, or a folder.
    `language` is a code such as en; without it, each talker's is detected. The other options are as for `describe`.
    """
    audio = audio_of(source, rate)
    if whisper != DEFAULT_WHISPER or language:
        _recogniser(whisper, language, device)  # A slip in either should not cost a long recording's listening.
    with after_listening("Transcribing", audio, scene, labels, model, device, progress) as (scene, report):
        return transcript_of(
            audio, scene, whisper=whisper, language=language, model=model, device=device, progress=report
        )


def transcript_of(
    audio: Audio,
    scene: Scene,
    *,
    whisper: str | Path = DEFAULT_WHISPER,
    language: str | None = None,
    model: str | Path | None = None,
    device: str = "auto",
    progress: Progress = lambda share: None,
) -> Transcript:
    """`scene` is what `listen` made of this audio, now or earlier. Whisper is loaded only if somebody speaks."""
    from sci_phi.measured import transcriber
    from sci_phi.measured.following import Follower, is_talker

    audio, scene = followable(audio, scene)
    if not any(map(is_talker, scene.tracks)):
        return Transcript(turns=[], warnings=scene.warnings)
    follower = Follower(audio, scene.tracks, masking_listener(model, device))
    turns = transcriber.transcribe(follower, _recogniser(whisper, language, device), language, progress)
    return Transcript(turns=turns, warnings=scene.warnings)


def _recogniser(whisper: str | Path, language: str | None, device: str) -> Whisper:
    from audionn.devices import resolve_device
    from sci_phi.measured.speech import whisper_named

    size = _OPENAI_SIZE.fullmatch(whisper) if isinstance(whisper, str) else None
    recogniser = whisper_named(f"openai/whisper-{size[1]}" if size else str(whisper), resolve_device(device))
    recogniser.check_language(language)
    return recogniser
