"""What a language model may reply: an answer, a typed query or a tool call. As a schema, and as a parser.

A model writes the required fields first and in the schema's order, which Ollama sorts from 0.30 on. So fields are
named such that the alphabet's order is the one to think in.
"""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import Field, TypeAdapter, ValidationError, validate_call

from agent.builtin import words
from agent.builtin.shapes import asks_yes_or_no
from earwitness.tools.definitions import TOOLS, Analysis, Result
from soundscene.answers import CANNOT_TELL, NO, YES
from soundscene.errors import InputError
from soundscene.io.files import first_problem
from soundscene.queries import Query
from soundscene.records import Record

_QUERIES: TypeAdapter[Query] = TypeAdapter(Query)
_NAMES_FOR_THE_MODEL = {"first": "trait_1", "second": "trait_2"}  # "first" would come before "kind".


class Conclusion(Record):
    analysis: str
    answer: str


class ToolCall(Record):
    tool: str
    tool_arguments: dict[str, Any] = Field({})

    def run(self, analysis: Analysis) -> Result:
        tool = next((tool for tool in TOOLS if tool.__name__ == self.tool), None)
        if tool is None:
            raise InputError("There is no such tool.")
        try:
            return validate_call(tool)(analysis, **self.tool_arguments)
        except ValidationError as error:
            raise InputError(first_problem(error)) from error


def query_schemas() -> dict[str, Any]:
    """Each kind of query, and what they refer to, by name."""
    schemas = _QUERIES.json_schema()["$defs"]
    for schema in schemas.values():
        # With an optional end, a model that began a window with its start could not give it one.
        required = ["kind", "sound", *schema.get("required", ())] if "kind" in schema["properties"] else None
        schema["required"] = sorted(renamed(dict.fromkeys(required or schema["properties"])))
        schema["properties"] = dict(sorted(renamed(schema["properties"]).items()))
    return schemas


def renamed(fields: Mapping[str, Any], names: Mapping[str, str] = _NAMES_FOR_THE_MODEL) -> dict[str, Any]:
    """A query's fields, by default under the names that the model knows."""
    return {names.get(name, name): value for name, value in fields.items()}


def answer_schema(question: str, choices: Sequence[str]) -> dict[str, Any]:
    # Left free, a small model answers a yes-or-no question with a sentence from its prompt.
    options = choices or ((YES, NO) if asks_yes_or_no(words.split(question)) else ())
    return {"enum": [*options, CANNOT_TELL]} if options else {"type": "string", "maxLength": 80}


def reply_schema(question: str, choices: Sequence[str], *, may_query: bool, may_answer: bool = True) -> dict[str, Any]:
    """For a step of the agent. It asks for no explanation, since that comes from the measurements."""
    conclusion = object_schema(answer=answer_schema(question, choices))
    if not may_query:
        return conclusion
    schemas = query_schemas()
    kinds = [{"$ref": f"#/$defs/{name}"} for name, schema in schemas.items() if "kind" in schema["properties"]]
    query = object_schema(query={"anyOf": kinds})
    call = object_schema(tool={"enum": [tool.__name__ for tool in TOOLS]}, tool_arguments={"type": "object"})
    return {**({"anyOf": [query, conclusion, call]} if may_answer else query), "$defs": schemas}


def parse_step(text: str, choices: Sequence[str]) -> Query | ToolCall | Conclusion:
    """Raises ValueError with a reason that the model can act on."""
    fields = json_object(text)
    query = fields.get("query")
    if not (query or fields.get("tool")):
        return parse_conclusion(text, choices)
    if isinstance(query, dict):
        query = renamed(query, {theirs: ours for ours, theirs in _NAMES_FOR_THE_MODEL.items()})
    try:
        return _QUERIES.validate_python(query) if query else ToolCall.model_validate(fields)
    except ValidationError as error:
        raise ValueError(f"its query is not valid: {first_problem(error)}") from error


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
