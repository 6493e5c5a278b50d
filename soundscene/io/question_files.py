"""Benchmark question files: JSON Lines, or one JSON array."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from soundscene.answers import NO, YES, Question
from soundscene.errors import InputError
from soundscene.io.files import first_problem, open_text

_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]]*")


def read_questions(path: str | Path) -> list[Question]:
    """Read every question, or name the first line that is not one."""
    with open_text(Path(path)) as text:
        questions = [_to_question(line, entry) for line, entry in json_objects(text)]
        if not questions:
            raise InputError("there are no questions in it")
        return questions


def json_objects(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each top-level object, with the line on which it starts."""
    decoder = json.JSONDecoder()
    line, start, end = 1, 0, 0
    while (gap := _BETWEEN_OBJECTS.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            entry, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise InputError(f"the entry on line {line} is not valid JSON ({error})") from error
        if not isinstance(entry, dict):
            raise InputError(f"line {line} is not a JSON object with clip_id, type and prompt")
        yield line, entry


def _to_question(line: int, entry: dict[str, Any]) -> Question:
    fields = {key.lower() if key.lower() in Question.model_fields else key: value for key, value in entry.items()}
    if isinstance(fields.get("type"), str):
        fields["type"] = fields["type"].strip().lower()
    if isinstance(fields.get("answer"), bool):
        fields["answer"] = YES if fields["answer"] else NO
    if type(fields.get("clip_id")) is int:
        fields["clip_id"] = str(fields["clip_id"])
    try:
        question = Question.model_validate(fields)
    except ValidationError as error:
        raise InputError(f"line {line}: {first_problem(error)}") from error
    if not question.prompt.strip():
        raise InputError(f"line {line}: the prompt is empty")
    return question
