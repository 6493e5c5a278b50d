"""Questions about one recording, or a folder of them."""

import logging
import os
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from agent.listening_again import listen_again_for
from agent.llm.server import Ollama
from agent.reasoners import Reasoner, ReasonerName, check_question
from earwitness.cache import SceneCache
from earwitness.evidence import with_moments
from earwitness.folder import Folder, HeardFile
from earwitness.options import ListenOptions
from earwitness.recording import Recording
from earwitness.transcribing import DEFAULT_WHISPER
from soundscene.answers import CANNOT_TELL, Answer
from soundscene.audio import Audio
from soundscene.errors import InputError
from soundscene.io.channels import LayoutOption, Numbers
from soundscene.queries.schema import Unknowable
from soundscene.records import Scene
from soundscene.wording import sentence

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

log = logging.getLogger(__name__)


def ask(
    source: str | Path | Audio | Scene,
    question: str,
    choices: Sequence[str] = (),
    *,
    reasoner: ReasonerName = "auto",
    llm: Ollama | BaseChatModel | None = None,
    labels: Sequence[str] = (),
    model: str | Path | None = None,
    layout: LayoutOption = "auto",
    channels: Numbers = None,
    stream: Numbers = None,
    device: str = "auto",
    cache: bool = True,
    start: datetime | str | None = None,
    whisper: str | Path = DEFAULT_WHISPER,
) -> Answer:
    """Answer a question about audio, a scene, a file that holds either (scene JSON, DCASE CSV), or a folder of files.

    `llm` is the language model: Ollama settings, or any LangChain chat model. `labels`, `model` (a folder of
    weights), `layout`, `channels`, `stream` and `device` say how audio is listened to.
    With `cache`, a file's scene is kept for next time.
    `start` is when the first recording began, in place of its own clock. `whisper` is as for `transcribe`.
    """
    # Listening is slow, so everything that can be checked without it comes first.
    check_question(question, choices)
    listen_options = ListenOptions(labels, Path(model) if model else None, layout, device, channels, stream)
    subject = subject_of(source, listen_options, reasoner, cache, start, whisper)
    return answer_about(subject, Reasoner(reasoner, llm or Ollama()), question, choices)


class Recordings:
    """A folder that questions are asked about. It is listened to once, at the first of them."""

    def __init__(
        self, path: Path, listen_options: ListenOptions, cache: bool, start: datetime | str | None, whisper: str | Path
    ) -> None:
        self._folder = Folder(path, listen_options, cache=cache, start=start)
        self._recording = partial(
            Recording, listen_options=listen_options, cache=SceneCache() if cache else None, whisper=whisper
        )

    @cached_property
    def files(self) -> list[HeardFile]:
        files = list(self._folder.heard())
        for error in self._folder.failures.values():
            log.warning("%s", error)
        return files

    def answer(self, reasoner: Reasoner, question: str, choices: Sequence[str]) -> Answer:
        from agent.by_clock import about_folder  # Other commands need no parser.

        def ask_one(file: HeardFile, text: str) -> Answer:
            return _in_seconds(self._recording(str(file.name)), reasoner, text, choices)

        return about_folder(self.files, list(map(str, self._folder.failures)), question, choices, ask_one)


def subject_of(
    source: str | Path | Audio | Scene,
    listen_options: ListenOptions,
    reasoner: ReasonerName,
    cache: bool,
    start: datetime | str | None,
    whisper: str | Path,
) -> Recording | Recordings:
    if not (isinstance(source, str | Path) and os.path.isdir(source)):
        return Recording(source, listen_options, SceneCache() if cache else None, start, whisper)
    if reasoner in ("ollama", "paper"):
        raise InputError(f"The {reasoner} reasoner reads one recording; name a file, or use the builtin one.")
    return Recordings(Path(source), listen_options, cache, start, whisper)


def answer_about(
    subject: Recording | Recordings, reasoner: Reasoner, question: str, choices: Sequence[str] = ()
) -> Answer:
    from agent.by_clock import about_recording  # Other commands need no parser.

    check_question(question, choices)
    if isinstance(subject, Recordings):
        return subject.answer(reasoner, question, choices)
    by_clock = reasoner.name != "paper" and about_recording(
        lambda: HeardFile(subject.name, subject.clock, subject.scene),
        question,
        choices,
        lambda _, text: _in_seconds(subject, reasoner, text, choices),
    )
    return by_clock or _in_seconds(subject, reasoner, question, choices)


def _in_seconds(recording: Recording, reasoner: Reasoner, question: str, choices: Sequence[str]) -> Answer:
    """Listens again if the answer hangs on a sound that was not listened for."""
    scene = recording.scene
    attempt = reasoner.attempt(scene, question, choices, recording.describe, partial(recording.words, scene))
    if attempt.answer.answer != CANNOT_TELL or not attempt.unheard or not recording.has_audio:
        return with_moments(scene, attempt.answer)
    try:
        scene = listen_again_for(recording, attempt.unheard)
        return with_moments(scene, reasoner.attempt(scene, question, choices).answer)
    except Unknowable as reason:
        return attempt.answer.model_copy(update={"explanation": sentence(str(reason)), "evidence": []})
