"""The exchanges with a language model about one question. Each starts alike, so that the server can reuse its work."""

import inspect
import json
import logging
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cache
from string import Template
from typing import Any, get_args

import prompts
from agent.llm.chat import Chat, estimate_tokens
from agent.llm.checking import brief
from agent.llm.prompting import scene_message
from agent.llm.replies import ToolCall, query_schemas, renamed
from earwitness.tools.definitions import TOOLS, Analysis
from soundscene.errors import EarwitnessError
from soundscene.queries import Finding, Query, run
from soundscene.queries.schema import Moment, Quantity, Relation, Trait

POINTS_A_TRACK = 5  # The facts and the queries use every frame; the samples only show the shape.

_MAX_RESULT_CHARACTERS = 400
_MAX_TOOL_CHARACTERS = 1200

log = logging.getLogger(__name__)


@dataclass
class Dialogue:
    chat: Chat
    analysis: Analysis
    question: str
    choices: Sequence[str]
    first_ids: Collection[int]
    """The tracks to keep where not all fit the prompt."""
    results: list[dict[str, Any]] = field(default_factory=list)
    last: tuple[Query, Finding] | None = None

    def ask[T](self, request: str, schema: dict[str, Any], parse: Callable[[str], T]) -> T:
        """`request` is ours and follows the JSON; anything from the user or the model belongs in the JSON."""
        ending = f"\n\n{request}" if request else ""
        message = scene_message(
            self.analysis.scene,
            self.question,
            self.choices,
            self.chat.room_after(system_prompt()) - estimate_tokens(ending),
            max_points=POINTS_A_TRACK,
            with_facts=True,
            first_ids=self.first_ids,
            results=self.results,
        )
        return self.chat.ask(system_prompt(), message + ending, schema, parse)

    def run(self, query: Query) -> None:
        """The model sees the result from the next exchange on."""
        finding = run(self.analysis.scene, query)
        result = f"{finding.answer}. {finding.explanation}"[:_MAX_RESULT_CHARACTERS]
        log.debug("Result: %s", result)
        self.results.append({"query": renamed(brief(query)), "result": result})
        self.last = query, finding

    def call(self, step: ToolCall) -> None:
        """One of the tools that other agents get. What the prompt already says is left out of its result."""
        try:
            fields = step.run(self.analysis)
            own = {name: value for name, value in fields.items() if name not in ("units", "layout", "duration_s")}
            result = json.dumps(own, ensure_ascii=False, separators=(",", ":"))[:_MAX_TOOL_CHARACTERS]
        except EarwitnessError as error:
            result = str(error)[:_MAX_RESULT_CHARACTERS]
        log.debug("Result: %s", result)
        self.results.append({"tool": step.tool, "tool_arguments": step.tool_arguments, "result": result})


@cache
def system_prompt() -> str:
    """The lists of tools come from the queries' own schema, so the two cannot drift apart."""
    tools = []
    for schema in query_schemas().values():
        if kind := schema["properties"].get("kind"):
            fields = [
                f"{name} ({'/'.join(field['enum'])})" if name == "sense" else name
                for name, field in schema["properties"].items()
                if name not in ("kind", "sound", "window", "moment")
            ]
            tools.append(f"- {kind['const']}({', '.join(fields)}): {schema['description']}")
    words = {"moments": Moment, "traits": Trait, "quantities": Quantity, "relations": Relation}
    lists = {name: " ".join(get_args(literal)) for name, literal in words.items()}
    shared = (
        f"- {tool.__name__}({', '.join(list(inspect.signature(tool).parameters)[1:])}): {tool.__doc__}"
        for tool in TOOLS
    )
    return Template(prompts.load("agent")).substitute(lists, queries="\n".join(tools), tools="\n".join(shared))
