"""Benchmark question files: JSON Lines, one JSON array, or CSV."""

import ast
import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from soundscene.answers import NO, YES, Question
from soundscene.errors import InputError
from soundscene.io.files import first_problem, open_text
from soundscene.io.tables import FENCE, column_name, keyword, table_rows, unfenced

_BETWEEN_OBJECTS = re.compile(r"(?:[\s,\[\]]|(?:#|//)[^\r\n]*)*")
_ALIASES = {"clip": "clip_id", "question": "prompt", "options": "choices"}
_TYPES = dict.fromkeys(("boolean", "bool", "yes/no", "yes_no", "true/false"), "boolean")
_TYPES |= dict.fromkeys(("mcq", "mcq_single", "multiple_choice"), "mcq-single")
_ONE_CHOICE = re.compile(r"(?:choice|option)s?[_./]?(?:\d+|[a-h])|[a-h]")
_JSON_CONSTANTS = {"true": True, "false": False, "null": None}


def read_questions(path: str | Path) -> list[Question]:
    """Read every question, or name the first line that is not one."""
    with open_text(Path(path)) as written:
        text = unfenced(_without_introduction(written))
        questions = [_to_question(line, entry) for line, entry in (_objects if _is_json(text) else _rows)(text)]
        if not questions:
            raise InputError("there are no questions in it")
        return questions


def _without_introduction(text: str) -> str:
    """What a chat says above a fence, such as "Here are your questions:". Every line keeps its number."""
    fence = FENCE.search(text)
    if not fence or not text[fence.end() :].lstrip().startswith(("{", "[")) or "{" in text[: fence.start()]:
        return text
    return "\n" * text.count("\n", 0, fence.start()) + text[fence.start() :]


def _is_json(text: str) -> bool:
    first = text[_gap_end(text, 0) :].partition("\n")[0]
    return first.startswith("{") or not re.search("[,;\t]", text) or text.lstrip().startswith("[")


def _gap_end(text: str, start: int) -> int:
    return gap.end() if (gap := _BETWEEN_OBJECTS.match(text, start)) else start


def _objects(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each top-level object, with the line on which it starts."""
    decoder = json.JSONDecoder()
    line, start, end = 1, 0, 0
    while (following := _gap_end(text, end)) < len(text):
        line += text.count("\n", start, following)
        start = following
        try:
            entry, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            if not (typed := _typed_by_hand(text, start)):
                raise InputError(f"the entry on line {line} is not valid JSON ({error})") from error
            entry, end = typed
        entries = entry.get("questions", [entry]) if isinstance(entry, dict) else None
        if not isinstance(entries, list) or not all(isinstance(one, dict) for one in entries):
            raise InputError(f"line {line} is not a JSON object with clip_id, type and prompt")
        yield from ((line, one) for one in entries)


def _typed_by_hand(text: str, start: int) -> tuple[Any, int] | None:
    """An object with single or curly quotes, a trailing comma or Python's True; and where it ends."""
    for brace in islice(re.compile("}").finditer(text, start), 4):
        if (value := _literal(text[start : brace.end()])) is not None:
            return value, brace.end()
    return None


def _literal(text: str) -> Any:
    """None if it is neither JSON nor Python. Nothing is run."""
    try:
        tree = ast.parse(text if '"' in text else re.sub("[\u201c\u201d]", '"', text), mode="eval")
        for node in (node for node in ast.walk(tree) if isinstance(node, ast.Dict)):
            node.values = [
                ast.Constant(_JSON_CONSTANTS[value.id]) if isinstance(value, ast.Name) else value
                for value in node.values
            ]
        return json.loads(json.dumps(ast.literal_eval(tree)))
    except SyntaxError, ValueError, TypeError, KeyError, RecursionError, MemoryError:
        return None


def _rows(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """The choices stand in one cell, or have a column each."""
    for line, row in table_rows(text, ("clip_id", "prompt"), _ALIASES):
        entry: dict[str, Any] = {name: cell for name, cell in row.items() if name and cell}
        if choices := [entry.pop(name) for name in list(entry) if _ONE_CHOICE.fullmatch(name)]:
            entry["choices"] = choices
        yield line, entry


def _to_question(line: int, entry: dict[str, Any]) -> Question:
    fields: dict[str, Any] = {}
    for key, value in entry.items():
        name = column_name(key)
        name = _ALIASES[name] if name in _ALIASES and _ALIASES[name] not in entry else name
        if name in Question.model_fields and name != "scoring":
            fields[name] = _listed(value) if name == "choices" else _text(value)
        else:
            fields[name if name == "scoring" else key] = value
    kind = fields.get("type") or ("mcq-single" if fields.get("choices") else "boolean")
    fields["type"] = _TYPES.get(column_name(keyword(str(kind))))
    if not fields["type"]:
        raise InputError(f"line {line} has the type {kind!r}; use boolean or mcq-single")
    try:
        question = Question.model_validate(fields)
    except ValidationError as error:
        raise InputError(f"line {line}: {first_problem(error)}") from error
    if not question.prompt:
        raise InputError(f"line {line}: the prompt is empty")
    return question


def _text(value: Any) -> Any:
    if isinstance(value, bool):
        return YES if value else NO
    return str(value).strip() if isinstance(value, str | int | float) else value


def _listed(choices: Any) -> Any:
    if isinstance(choices, str):
        separator = next((mark for mark in "|\n;" if mark in choices), ",")
        choices = _literal(choices) if choices.startswith("[") else list(filter(str.strip, choices.split(separator)))
    if isinstance(choices, dict):
        choices = list(choices.values())
    return [_text(choice) for choice in choices] if isinstance(choices, list) else choices
