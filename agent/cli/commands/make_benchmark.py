"""`make-benchmark`: questions with answers, from a folder of labels."""

import logging
from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from agent.cli import options
from agent.cli.terminal import print_table, progress
from agent.llm.server import Ollama, ServedModel
from soundscene.answers import Question
from soundscene.errors import InputError
from soundscene.io.writing import Output, write_file

_NEW_FILE = Output("empty", lambda path: False)
"""Not even our own questions are replaced: answers refer to them, and people correct them."""

log = logging.getLogger(__name__)


def make_benchmark(
    folder: Annotated[Path, Argument(help="Holds DCASE label files or scene JSON, at any depth.")],
    out: Annotated[Path, Option(help="A new file for the questions, as JSON Lines.")],
    count: Annotated[int, Option("--questions", min=4, help="How many, shared among the four categories.")] = 1000,
    seed: options.Seed = 0,
    reword: Annotated[bool, Option("--reword", help="Let the language model reword each question.")] = False,
    *,
    ollama: Ollama,
) -> None:
    """Write balanced questions about motion, with answers computed from labels, for `batch` to score."""
    from agent.benchmark.generating import make_questions
    from agent.benchmark.labelled import read_labelled
    from agent.benchmark.templates import CATEGORIES

    _NEW_FILE.check(out)
    served = ollama.find_model() if reword else None
    questions = make_questions(read_labelled(folder), count, seed)
    if not questions:
        raise InputError(f"{folder} has too few clear-cut cases to balance any question; add clips with moving sounds")
    _NEW_FILE.write(out, _lines(questions))
    if served:
        _reword(questions, served, out)

    kinds = Counter((question.category, question.type) for question in questions)
    print_table(
        ("Category", "Yes or no", "Multiple choice"),
        ((name, kinds[name, "boolean"], kinds[name, "mcq-single"]) for name in CATEGORIES),
    )
    if len(questions) < count:
        log.warning("The labels hold balanced, clear-cut cases for only %d of %d questions.", len(questions), count)
    log.info("Wrote %s.", out)


def _reword(questions: list[Question], served: ServedModel, out: Path) -> None:
    from agent.benchmark.rewording import reworded
    from agent.llm.chat import Chat

    chat, changed = Chat(served), 0
    try:
        with progress("Rewording", len(questions)) as advance:
            for index, question in enumerate(questions):
                questions[index] = reworded(chat, question)
                changed += questions[index] is not question
                advance()
    finally:  # Hours of a model's work outlive a dead server or Ctrl-C.
        write_file(out, _lines(questions))
        log.info("%d of the %d questions in %s are reworded.", changed, len(questions), out)


def _lines(questions: list[Question]) -> str:
    return "".join(question.model_dump_json(exclude_none=True) + "\n" for question in questions)
