"""The file that `batch` writes. An answer in it gives way only to a new answer to the same question."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from soundscene.answers import Question
from soundscene.errors import InputError
from soundscene.io.question_files import read_questions
from soundscene.io.writing import Output

type Row = dict[str, Any]
"""A question's own fields, with `predicted` and what led to it."""


def _holds_answers(path: Path) -> bool:
    try:
        is_answered = all("predicted" in question.model_fields_set for question in read_questions(path))
        return is_answered and path.read_bytes().startswith(b"{")  # A CSV of them is the user's own work.
    except InputError:
        return False


ANSWERS = Output("an earlier run's answers", _holds_answers)


def what_is_asked(question: Question) -> tuple[str, ...]:
    """Its other fields, such as the true answer, may be corrected between runs."""
    return question.clip_id, question.prompt, *(question.choices or ())


def check_answers_kept(path: Path, answerable: Iterable[Question], cause: str, remedy: str) -> None:
    """Refuse if the file has an answer to any question but these. `cause` says what the others are."""
    ANSWERS.check(path)
    if not path.exists():
        return
    if not path.is_file():
        raise InputError(f"{path} is a device or a pipe; give --out the name of a new file")
    kept = set(map(what_is_asked, answerable))
    earlier = read_questions(path) if path.stat().st_size else []
    if lost := [q for q in earlier if q.model_dump()["predicted"] is not None and what_is_asked(q) not in kept]:
        raise InputError(
            f"{path} is left as it was: it would lose {len(lost)} of its answers, to questions {cause} "
            f'({lost[0].clip_id}: "{lost[0].prompt}"). {remedy}, or give --out the name of a new file.'
        )


def write_answers(path: Path, questions: Sequence[Question], rows: Sequence[Row]) -> None:
    answered = [question for question, row in zip(questions, rows, strict=True) if "error" not in row]
    check_answers_kept(path, answered, "that failed this time", "Repeat the command to retry only those")
    ANSWERS.write(path, "".join(json.dumps(row) + "\n" for row in rows))
