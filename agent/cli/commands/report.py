"""`report`: a page on which to watch the tracks while listening."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from agent.cli import options
from earwitness.cache import SceneCache
from earwitness.options import ListenOptions
from earwitness.recording import Recording
from earwitness.report import PAGE, report_page
from earwitness.transcribing import DEFAULT_WHISPER
from soundscene.answers import Answer
from soundscene.errors import EarwitnessError, InputError

log = logging.getLogger(__name__)


def report(
    file: Annotated[Path, Argument(help="Audio, a video, a scene JSON or a DCASE label CSV.")],
    out: Annotated[Path, Option(metavar="PAGE.html", help="The page to write. It holds the audio.")],
    no_words: options.NoWords = False,
    whisper: options.Whisper = DEFAULT_WHISPER,
    *,
    listen_options: ListenOptions,
    no_cache: options.NoCache = False,
) -> None:
    """Write one offline page with a player, a map whose sources move, timelines, events, words and the description."""
    check_page(out, file)
    recording = Recording(file, listen_options, None if no_cache else SceneCache(), whisper=whisper)
    write_report(recording, file, out, transcribe=not no_words)


def check_page(page: Path, file: Path) -> None:
    if page.suffix.lower() not in (".html", ".htm") or page.resolve() == file.resolve():
        raise InputError(f"{page}: give the page a file of its own that ends in .html")
    PAGE.check(page)


def write_report(
    recording: Recording, file: Path, page: Path, asked: tuple[str, Answer] | None = None, transcribe: bool = True
) -> None:
    scene = recording.scene_behind(asked[1]) if asked else recording.scene
    audio, description, transcript = recording.audio, None, None
    try:
        transcript = recording.transcript(scene) if transcribe else None
        description = recording.describe(transcribe, scene) if audio else None
    except EarwitnessError as error:
        log.warning("The page has no description. %s", error)
    PAGE.write(page, report_page(file.name, scene, audio, description, asked, transcript))
    holds = "It holds the recording's audio: whoever gets the page can hear it." if audio else "It holds no audio."
    log.info("Wrote %s. %s", page, holds)
