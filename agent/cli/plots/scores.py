"""A batch's scores as a bar chart."""

from collections.abc import Sequence
from pathlib import Path

from agent.benchmark.scoring import Score
from agent.cli.plots.saving import check_picture, save_picture
from agent.cli.terminal import one_line
from soundscene.answers import Question
from soundscene.errors import InputError


def check_chart(path: Path, questions: Sequence[Question], answers_file: Path) -> None:
    """Refuse before a long run what would fail after it."""
    check_picture(path, "--chart")
    if path.resolve() == answers_file.resolve():
        raise InputError(f"{path}: give --chart a file of its own")
    if not any(question.answer for question in questions):
        raise InputError("--chart draws scores, but no question comes with an answer; leave it out.")


def draw_chart(scores: Sequence[Score], path: Path) -> None:
    """A bar for each group's accuracy, with its interval and a mark at the blind guess."""
    from matplotlib.figure import Figure  # Unlike pyplot, this needs no display.

    figure = Figure(figsize=(8, 1.4 + 0.45 * len(scores)), layout="constrained")
    axes, rows = figure.subplots(), range(len(scores))
    axes.barh(rows, [100 * score.accuracy for score in scores], color="#7aa6d6", label="Accuracy")
    lows, highs = ([100 * score.interval[end] for score in scores] for end in (0, 1))
    axes.hlines(rows, lows, highs, color="black", label="95% interval")
    blind = [100 * score.blind_accuracy for score in scores]
    axes.scatter(blind, rows, marker="D", color="#b5400b", zorder=3, label="Blind guess")
    names = [f"{one_line(score.group)} ({score.right} of {score.count})" for score in scores]
    axes.set_yticks(rows, names, parse_math=False)
    axes.set(xlim=(0, 100), xlabel="Right answers (%)")
    axes.invert_yaxis()
    figure.legend(loc="outside upper right", ncols=3, frameon=False)
    save_picture(figure, path)
