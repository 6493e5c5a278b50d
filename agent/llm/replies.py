"""What a language model may reply: an answer, a typed query or a tool call. As a schema, and as a parser."""

import json
import re
from collections.abc import Sequence
from typing import Any

from pydantic import Field, TypeAdapter, ValidationError, validate_call

from agent.builtin import words
from agent.builtin.shapes import asks_yes_or_no
from earwitness.tools.definitions import TOOLS, Analysis, Result
from soundscene.answers import CANNOT_TELL, NO, YES
from soundscene.errors import InputError
from soundscene.files import first_problem
from soundscene.queries import Query
from soundscene.records import Record

_QUERIES: TypeAdapter[Query] = TypeAdapter(Query)


class Conclusion(Record):
    explanation: str
    answer: str


class ToolCall(Record):
    tool: str
    arguments: dict[str, Any] = Field({})

    def run(self, analysis: Analysis) -> Result:
        tool = next((tool for tool in TOOLS if tool.__name__ == self.tool), None)
        if tool is None:
            raise InputError("There is no such tool.")
        try:
            return validate_call(tool)(analysis, **self.arguments)
        except ValidationError as error:
            raise InputError(first_problem(error)) from error


def query_schemas() -> dict[str, Any]:
    """Each kind of query, and what they refer to, by name. A model writes required fields first and in order."""
    schemas = _QUERIES.json_schema()["$defs"]
    for schema in schemas.values():
        if "kind" in schema["properties"]:
            schema["required"] = ["kind", "sound", *schema.get("required", ())]
            schema["properties"] = dict.fromkeys(schema["required"]) | schema["properties"]
    return schemas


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
    call = object_schema(tool={"enum": [tool.__name__ for tool in TOOLS]}, arguments={"type": "object"})
    return {**({"anyOf": [query, conclusion, call]} if may_answer else query), "$defs": schemas}


def parse_step(text: str, choices: Sequence[str]) -> Query | ToolCall | Conclusion:
    """Raises ValueError with a reason that the model can act on."""
    fields = json_object(text)
    if not (fields.get("query") or fields.get("tool")):
        return parse_conclusion(text, choices)
    try:
        return _QUERIES.validate_python(fields["query"]) if fields.get("query") else ToolCall.model_validate(fields)
    except ValidationError as error:
        raise ValueError(f"its query is not valid: {first_problem(error)}") from error


def parse_conclusion(text: str, choices: Sequence[str]) -> Conclusion:
    fields = json_object(text)
    answer, explanation = fields.get("answer"), fields.get("explanation")
    if not isinstance(answer, str) or not answer.strip(" ."):
        raise ValueError('it has no "answer" text')
    return Conclusion(explanation=explanation if isinstance(explanation, str) else "", answer=_spell(answer, choices))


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
