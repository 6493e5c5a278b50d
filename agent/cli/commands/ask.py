"""`ask`: questions about one file, or a folder."""

import json
import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from agent.asking import answer_about, subject_of
from agent.cli import options
from agent.cli.commands.report import check_page, write_report
from agent.cli.follow_ups import typed_questions
from agent.cli.terminal import one_line
from agent.llm.server import Ollama
from agent.reasoners import Reasoner, check_question
from earwitness.options import ListenOptions
from earwitness.recording import Recording
from earwitness.transcribing import DEFAULT_WHISPER
from soundscene.errors import EarwitnessError, InputError

log = logging.getLogger(__name__)


def ask(
    file: Annotated[
        Path,
        Argument(
            metavar="FILE_OR_FOLDER", help="Audio, a video, a scene JSON, a DCASE label CSV, or a folder of them."
        ),
    ],
    question: Annotated[str | None, Argument(help="In your own words, in quotes. Without one, a prompt opens.")] = None,
    choices: Annotated[list[str] | None, Option("--choice", help="One possible answer. Repeat for each.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print the answer and its evidence as JSON.")] = False,
    show_reasoning: Annotated[
        bool, Option("--show-reasoning", help="Show the language model's thinking and steps on stderr.")
    ] = False,
    page: Annotated[
        Path | None,
        Option("--report", metavar="PAGE.html", help="Also write a page with the audio and the evidence highlighted."),
    ] = None,
    start: options.Start = None,
    whisper: options.Whisper = DEFAULT_WHISPER,
    *,
    listen_options: ListenOptions,
    no_cache: options.NoCache = False,
    reasoner: options.Reasoner = "auto",
    ollama: Ollama,
) -> None:
    """Answer a question about a recording or a folder, or one after another at a prompt."""
    logging.getLogger("agent.llm").setLevel(logging.DEBUG if show_reasoning else logging.NOTSET)
    if question is not None:
        check_question(question, choices or ())
    elif choices or page:
        raise InputError(f"{'--choice' if choices else '--report'} needs a question; put one after the file.")
    if page and file.is_dir():
        raise InputError("--report shows one recording; name a file in the folder.")
    if page:
        check_page(page, file)
    subject = subject_of(file, listen_options, reasoner, not no_cache, start, whisper)
    chosen = Reasoner(reasoner, ollama)
    noted: set[str] = set()

    def reply(text: str) -> None:
        answer = answer_about(subject, chosen, text, choices or ())
        print(json.dumps(answer.model_dump()) if as_json else one_line(answer.text), flush=True)
        for warning in answer.warnings:
            if warning not in noted or (isinstance(subject, Recording) and warning not in subject.scene.warnings):
                log.warning("Note: %s", warning)
        noted.update(answer.warnings)
        if page and isinstance(subject, Recording):
            write_report(subject, file, page, (text, answer))

    if question is not None:
        reply(question)
        return
    from agent.builtin.conversation import completed  # Other commands need no parser.
    from agent.by_clock import vocabulary_of

    scenes = [subject.scene] if isinstance(subject, Recording) else [heard.scene for heard in subject.files]
    log.info("Heard: %s.", ", ".join({track.label: None for scene in scenes for track in scene.tracks}) or "nothing")
    vocabulary = vocabulary_of(scenes)

    failed, asked = False, ""
    for typed in typed_questions():
        try:
            check_question(typed, ())
            if (asked := completed(vocabulary, typed, asked)) != typed:
                log.info('Taken as "%s"', asked)
            reply(asked)
        except EarwitnessError as error:
            log.error("%s", error)
            failed = True
    if failed:
        raise Exit(1)
