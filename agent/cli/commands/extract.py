"""`extract`: one source alone, as an audio file."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from agent.cli import options
from earwitness import extracting
from earwitness.options import ListenOptions
from soundscene.audio import read_audio
from soundscene.io.sources import STDIN, standard_input
from soundscene.sounds import check_destination

log = logging.getLogger(__name__)


def extract(
    file: Annotated[Path, Argument(help="Audio, a video, or - for stdin.")],
    source: Annotated[str, Option(metavar="ID_OR_NAME", help="A track's number from `listen`, or a name such as dog.")],
    out: Annotated[Path, Option(metavar="SOUND.wav", help="The WAV or FLAC file to write.")],
    labels: options.Labels = None,
    model: options.Model = None,
    layout: options.Layout = "auto",
    channels: options.Channels = None,
    stream: options.Stream = None,
    device: options.Device = "auto",
) -> None:
    """Save one source without the others, at the recording's own rate and length."""
    asked = ListenOptions(labels or (), model, layout, device, channels, stream).labels
    check_destination(out, file)
    audio = read_audio(standard_input() if file == STDIN else file, layout, channels, stream, keep_original=True)
    sound = extracting.extract(audio, source, labels=asked, model=model, device=device)
    sound.save(out)
    for warning in sound.warnings:
        log.warning("%s: %s", file, warning)
    log.info("Wrote %s: track %d, %s.", out, sound.track.id, sound.track.label)
