"""What a language model may reply: an answer, a query or a tool call. As a schema, and as a parser.

A model writes the required fields first and in the schema's order, which Ollama sorts from 0.30 on. So fields are
named such that the alphabet's order is the one to think in.
"""

import json
import re
from collections.abc import Sequence
from typing import Any

from pydantic import Field, ValidationError

from agent.builtin import words
from agent.llm.examples import UNKNOWN
from earwitness.tools.definitions import TOOLS
from soundscene.answers import CANNOT_TELL, NO, YES
from soundscene.io.files import first_problem
from soundscene.queries.language import ANSWERS, OPERATORS, Kind
from soundscene.records import Record

_MAX_QUERY_CHARACTERS = 250
_WORD = re.compile(r"""'[^']*'|"[^"]*"|(?<=[(,]) ?([^\W\d]\w*)(?=[,)])""")
_JOINT = re.compile(r"(?<=\)) (and|or) ", re.IGNORECASE)
_VERDICT = re.compile(r"\b(yes|true)\b", re.IGNORECASE)


class Conclusion(Record):
    analysis: str
    answer: str


class ToolCall(Record):
    tool: str
    tool_arguments: dict[str, Any] = Field({})


def answer_schema(question: str, choices: Sequence[str]) -> dict[str, Any]:
    # Left free, a small model answers a yes-or-no question with a sentence from its prompt.
    options = words.options_of(question, choices)
    return {"enum": [*options, CANNOT_TELL]} if options else {"type": "string", "maxLength": 80}


def reply_schema(question: str, choices: Sequence[str], *, may_query: bool, may_answer: bool = True) -> dict[str, Any]:
    """For a step of the agent. It asks for no explanation, since that comes from the measurements."""
    conclusion = object_schema(answer=answer_schema(question, choices))
    query = object_schema(query={"type": "string", "minLength": 1, "maxLength": _MAX_QUERY_CHARACTERS})
    call = object_schema(tool={"enum": [tool.__name__ for tool in TOOLS]}, tool_arguments={"type": "object"})
    if not may_query:
        return conclusion
    return {"anyOf": [query, conclusion, call]} if may_answer else query


def kinds_that_answer(question: str, choices: Sequence[str]) -> Sequence[Kind]:
    """A small model may ask whether when the question asks which, and the reverse."""
    options = words.options_of(question, choices)
    if tuple(options) == (YES, NO):
        return ("truth",)
    asks_which = options and not words.options_of(question, ()) and not any(map(_VERDICT.search, options))
    return [kind for kind in ANSWERS if not (asks_which and kind == "truth")]


def parse_step(text: str, choices: Sequence[str]) -> ToolCall | Conclusion:
    """Raises ValueError with a reason that the model can act on."""
    fields = json_object(text)
    if query := fields.get("query"):
        if not isinstance(query, str):
            raise ValueError("its query is not valid: write it as text")
        if query == UNKNOWN:
            return Conclusion(analysis="", answer=CANNOT_TELL)
        return ToolCall(tool="query", tool_arguments={"query": _as_meant(_WORD.sub(_quoted_if_name, query))})
    try:
        return ToolCall.model_validate(fields) if fields.get("tool") else parse_conclusion(text, choices)
    except ValidationError as error:
        raise ValueError(f"its tool call is not valid: {first_problem(error)}") from error


def _quoted_if_name(word: re.Match[str]) -> str:
    """Small models forget the quotes round a sound's name."""
    is_name = word[1] and all(word[1] != operator.name for operator in OPERATORS)
    return repr(word[1].replace("_", " ")) if is_name else word[0]


def _as_meant(query: str) -> str:
    """Small models write And and Or between two calls, and miscount the last brackets."""
    for joint in _JOINT.finditer(query):
        before, after = query[: joint.start()], query[joint.end() :]
        if before.count("(") == before.count(")"):
            return f"{joint[1].title()}({before}, {_as_meant(after)})"
    query = query.rstrip(" )}")
    return query + ")" * (query.count("(") - query.count(")"))


def parse_conclusion(text: str, choices: Sequence[str]) -> Conclusion:
    fields = json_object(text)
    answer, analysis = fields.get("answer"), fields.get("analysis")
    if not isinstance(answer, str) or not answer.strip(" ."):
        raise ValueError('it has no "answer" text')
    return Conclusion(analysis=analysis if isinstance(analysis, str) else "", answer=_spell(answer, choices))


def _spell(answer: str, choices: Sequence[str]) -> str:
    """The answer in the exact words of a choice, or of Yes, No or Cannot tell."""
    plain = answer.strip(" .").casefold()
    for option in (*choices, CANNOT_TELL):
        if plain == option.strip(" .").casefold():
            return option
    if choices:
        raise ValueError("its answer is not one of the choices")
    for option in (YES, NO, CANNOT_TELL):
        if re.match(rf"{option.casefold()}($|[,.;:!])", plain):  # "No, it stayed" but not "no one".
            return option
    return answer.strip()


def json_object(text: str) -> dict[str, Any]:
    """Models without a schema like to wrap their JSON in prose or a code fence."""
    try:
        return dict(json.JSONDecoder().raw_decode(text, text.index("{"))[0])
    except (ValueError, RecursionError) as error:
        raise ValueError("it is not a JSON object") from error


def object_schema(**properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
