"""`extract`: one source alone, as an audio file."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from earwitness import extracting
from earwitness.options import ListenOptions
from soundscene.audio import read_audio
from soundscene.io.sources import STDIN, standard_input
from soundscene.sounds import check_destination

log = logging.getLogger(__name__)


def extract(
    file: Annotated[Path, Argument(help="Audio, a video, or - for stdin.")],
    source: Annotated[
        str,
        Option(
            metavar="ID_OR_NAME",
            help='A number from `listen`, a name such as dog, or a place such as "the one on the left".',
        ),
    ],
    out: Annotated[Path, Option(metavar="SOUND.wav", help="The WAV or FLAC file to write.")],
    *,
    listen_options: ListenOptions,
) -> None:
    """Save one source without the others, at the recording's own rate and length."""
    check_destination(out, file)
    audio = read_audio(standard_input() if file == STDIN else file, **listen_options.of_channels, keep_original=True)
    sound = extracting.extract(audio, source, **listen_options.of_models)
    sound.save(out)
    for warning in sound.warnings:
        log.warning("%s: %s", file, warning)
    log.info("Wrote %s: track %d, %s.", out, sound.track.id, sound.track.label)
