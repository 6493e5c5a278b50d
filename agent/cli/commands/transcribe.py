"""`transcribe`: who said what, when and from where."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from agent.cli import options
from earwitness import transcribing
from earwitness.options import ListenOptions
from soundscene.audio import Audio
from soundscene.descriptions import NO_AUDIO
from soundscene.errors import InputError
from soundscene.subtitles import TranscriptFormat, formatted

log = logging.getLogger(__name__)


def transcribe(
    file: Annotated[Path, Argument(help="Audio, a video, or - for stdin.")],
    output_format: Annotated[TranscriptFormat, Option("--format", help="srt and vtt are subtitles.")] = "text",
    as_json: Annotated[bool, Option("--json", help="The same as --format json.")] = False,
    whisper: options.Whisper = transcribing.DEFAULT_WHISPER,
    language: Annotated[str | None, Option(help="A code such as en. Default: detect each talker's.")] = None,
    *,
    listen_options: ListenOptions,
) -> None:
    """Write down who said what, when and from where. (?) follows a doubtful word."""
    if as_json and output_format not in ("text", "json"):
        raise InputError(f"--json and --format {output_format} disagree; give one of them")
    audio = listen_options.read(file)
    if not isinstance(audio, Audio):
        raise InputError(f"{file}: {NO_AUDIO}")
    transcript = transcribing.transcribe(audio, whisper=whisper, language=language, **listen_options.of_models)
    print(formatted(transcript, "json" if as_json else output_format), end="")
    for warning in [*transcript.warnings, *["No words were heard."] * (not transcript.turns)]:
        log.warning("%s: %s", file, warning)
