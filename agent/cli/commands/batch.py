"""`batch`: answer a file of questions and score the answers."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from agent.benchmark.batch import Clips, answer_batch
from agent.benchmark.scoring import score, unusable_keys
from agent.cli import options
from agent.cli.plots.scores import check_chart, draw_chart
from agent.cli.terminal import print_table, progress
from agent.llm.server import Ollama
from agent.reasoners import Reasoner
from earwitness.cache import SceneCache
from earwitness.options import ListenOptions
from soundscene.errors import InputError
from soundscene.io.question_files import read_questions

log = logging.getLogger(__name__)


def batch(
    questions_file: Annotated[Path, Argument(metavar="QUESTIONS", help="JSON Lines, a JSON array or CSV.")],
    clips: Annotated[Path, Option(help="The folder that holds a file named after each clip_id, at any depth.")],
    out: Annotated[Path, Option(help="Where to write the questions with their answers, as JSON Lines.")],
    chart: Annotated[Path | None, Option(help="Draw the scores as bars in this .png, .svg or .pdf file.")] = None,
    *,
    listen_options: ListenOptions,
    no_cache: options.NoCache = False,
    reasoner: options.Reasoner = "auto",
    ollama: Ollama,
) -> None:
    """Answer a file of questions about a folder of clips, and score the answers."""
    questions = read_questions(questions_file)
    if out.exists() and out.samefile(questions_file):
        raise InputError(f"{out} holds the questions; give --out the name of a new file")
    if chart:
        check_chart(chart, questions, out)
    folder, chosen = Clips(clips), Reasoner(reasoner, ollama)
    with progress("Answering", len(questions)) as advance:
        rows = answer_batch(questions, folder, listen_options, chosen, out, advance, None if no_cache else SceneCache())

    if unusable := unusable_keys(rows):
        first = unusable[0]
        log.warning(
            '%d keys name no choice and count as wrong, such as "%s" for "%s".',
            len(unusable),
            first["answer"],
            first["prompt"],
        )
    if scores := score(rows):
        print_table(
            ("Questions", "Count", "Accuracy", "95% interval", "Blind guess", "Cannot tell"),
            (
                (
                    s.group,
                    s.count,
                    f"{s.accuracy:.1%}",
                    "{:.0%} to {:.0%}".format(*s.interval),
                    f"{s.blind_accuracy:.1%}",
                    s.cannot_tell,
                )
                for s in scores
            ),
        )
        print_table(
            ("Questions", "Forced choice", "Commits to", "Right when it commits", "Calibration error"),
            (
                (
                    s.group,
                    f"{s.right_when_forced / s.count:.1%}",
                    f"{s.committed / s.count:.1%}",
                    f"{s.right_when_committed / s.committed:.1%}" if s.committed else "",
                    "" if s.calibration_error is None else f"{s.calibration_error:.3f}",
                )
                for s in scores
            ),
        )
    if checked := [row for row in rows if "llm_answer" in row]:
        overruled = sum(row["llm_answer"] != row["predicted"] for row in checked)
        print(f"The measurements overruled the language model on {overruled} of {len(checked)} questions.")
        if unchecked := score([row | {"predicted": row["llm_answer"]} for row in checked]):
            print(f"Before that check, its accuracy was {unchecked[0].accuracy:.1%}.")
    log.info("Wrote %s.", out)
    if chart:
        draw_chart(scores, chart)
        log.info("Wrote %s.", chart)
    if failures := sum("error" in row for row in rows):
        log.error("%d of %d questions failed; the same command will retry only those.", failures, len(rows))
        raise Exit(1)
