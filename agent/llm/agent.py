"""The agent, on LangChain's runtime: the model writes queries, sees their results, and may try again."""

import inspect
import json
import logging
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from itertools import chain
from string import Template
from typing import Any, get_args

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, ModelRequest
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage
from langchain_core.tools import BaseTool, StructuredTool
from pydantic import ValidationError, validate_call

import prompts
from agent.builtin import Attempt
from agent.llm.chat import Chat, estimate_tokens
from agent.llm.checking import CheckedAnswer, checked
from agent.llm.coverage import invented, omitted
from agent.llm.examples import examples, similar
from agent.llm.prompting import quoted, scene_message
from agent.llm.replies import Conclusion, kinds_that_answer, parse_conclusion, parse_step, reply_schema
from agent.llm.tracing import traced_only_on_request
from earwitness.tools.definitions import TOOLS, Analysis
from soundscene.answers import CANNOT_TELL
from soundscene.errors import EarwitnessError, InputError
from soundscene.io.files import first_problem
from soundscene.queries import Node, parse, run
from soundscene.queries.schema import Quantity, Relation, Trait
from soundscene.records import Scene

MAX_QUERIES = 3
POINTS_A_TRACK = 3  # The facts and the queries use every frame; the samples only show the shape.

_REFUSED = "Refused: "
_MAX_RESULT_CHARACTERS = 400
_MAX_TOOL_CHARACTERS = 1200

log = logging.getLogger(__name__)


def answer(chat: Chat, analysis: Analysis, question: str, choices: Sequence[str], parsed: Attempt) -> CheckedAnswer:
    """`parsed` is what the built-in reasoner made of the question."""
    steps = JsonSteps(
        chat, analysis, question, choices, {item.track_id for item in parsed.answer.evidence}, not parsed.understood
    )
    tools = [_query_tool(analysis, question, choices), *(_shared_tool(tool, analysis) for tool in TOOLS)]
    with traced_only_on_request(chat.model.callbacks):
        messages = create_agent(chat.model, tools, middleware=[steps]).invoke({"messages": [HumanMessage(question)]})[
            "messages"
        ]
    trees = [message.artifact for message in messages if isinstance(message, ToolMessage) and message.artifact]
    return checked(analysis.scene, question, choices, parsed, messages[-1].text, trees[-1] if trees else None)


class JsonSteps(AgentMiddleware):
    """DeepSeek-R1 refuses native tool calls, and wants its instructions in the user's turn. So each step of the
    model is a JSON reply held to a schema, which the runtime then gets as a tool call."""

    def __init__(
        self,
        chat: Chat,
        analysis: Analysis,
        question: str,
        choices: Sequence[str],
        first_ids: Collection[int],
        needs_query: bool,
    ) -> None:
        """`first_ids` are the tracks to keep where not all fit the prompt."""
        self._chat, self._scene, self._question, self._choices = chat, analysis.scene, question, choices
        self._first_ids, self._needs_query = first_ids, needs_query

    def wrap_model_call(self, request: ModelRequest, handler: Callable[..., Any]) -> AIMessage:
        results = _results(request.messages)
        # A repeat is a model going in circles.
        may_query = len(results) < MAX_QUERIES and not any(result in results[:at] for at, result in enumerate(results))
        # Small models never query unless the schema leaves them no other way.
        has_result = any(isinstance(message, ToolMessage) and message.artifact for message in request.messages)
        if self._needs_query and not (has_result or may_query):
            return AIMessage(CANNOT_TELL)  # Nothing that the model might say now could be checked.
        ending = "" if may_query else "\n\nAnswer now, with no further query."
        *earlier, last = self._translating(results) if self._needs_query else [self._with_tracks(results, ending)]
        may_answer = has_result or not self._needs_query
        schema = reply_schema(self._question, self._choices, may_query=may_query, may_answer=may_answer)
        read = parse_step if may_query else parse_conclusion
        step = self._chat.ask("", last + ending, schema, lambda text: read(text, self._choices), earlier)
        if isinstance(step, Conclusion):
            return AIMessage(step.answer)
        return AIMessage("", tool_calls=[{"name": step.tool, "args": step.tool_arguments, "id": str(len(results))}])

    def _translating(self, results: Sequence[Mapping[str, Any]]) -> list[str]:
        """The turns so far, where all rests on the model's query. They begin with examples, and show no tracks.

        Shown the tracks, a small model asks about them and not about the question. Shown a refused query, it copies it.
        """
        asked = {"question": self._question} | ({"choices": list(self._choices)} if self._choices else {})
        alike = similar(self._question, kinds_that_answer(self._question, self._choices))
        turns = [*chain.from_iterable(({"question": text}, {"query": query}) for text, query in alike.items()), asked]
        for step in results:
            result = {"result": step["result"]}
            if step["result"].startswith(_REFUSED):
                turns[-1] = asked | result
            else:
                turns += [{name: value for name, value in step.items() if name != "result"}, result]
        first, *rest = map(quoted, turns)
        return [f"{instructions()}\n\n{first}", *rest]

    def _with_tracks(self, results: Sequence[Mapping[str, Any]], ending: str) -> str:
        """Each step starts alike, so that the server can reuse its work."""
        data = scene_message(
            self._scene,
            self._question,
            self._choices,
            self._chat.room_after(instructions()) - estimate_tokens(f"\n\n{ending}"),
            max_points=POINTS_A_TRACK,
            with_facts=True,
            first_ids=self._first_ids,
            results=results,
        )
        return f"{instructions()}\n\n{data}"


@cache
def instructions() -> str:
    """The lists of words and tools come from their definitions, so the two cannot drift apart."""
    words = {"traits": Trait, "quantities": Quantity, "relations": Relation}
    tools = (f"{tool.__name__}({', '.join(list(inspect.signature(tool).parameters)[1:])})" for tool in TOOLS)
    lists = {name: " ".join(get_args(literal)) for name, literal in words.items()}
    fixed = "\n".join(f"{question} {query}" for question, query in examples()[0].items())
    template = Template(prompts.load("agent"))
    return template.substitute(lists, tools=" ".join(tools), examples=fixed).strip()


def _results(messages: Sequence[AnyMessage]) -> list[dict[str, Any]]:
    calls = [call for message in messages if isinstance(message, AIMessage) for call in message.tool_calls]
    results = [message.text for message in messages if isinstance(message, ToolMessage)]
    steps = (
        call["args"] if call["name"] == "query" else {"tool": call["name"], "tool_arguments": call["args"]}
        for call in calls
    )
    return [{**step, "result": result} for step, result in zip(steps, results, strict=True)]


def _query_tool(analysis: Analysis, question: str, choices: Sequence[str]) -> BaseTool:
    def query(query: str) -> tuple[str, Node | None]:
        """Run a query on the scene."""
        tree: Node | None
        try:
            tree = parse(query)
            _refuse_if_astray(analysis.scene, question, choices, tree)
            finding = run(analysis.scene, tree)
            result = f"{finding.answer}. {finding.explanation}"
        except EarwitnessError as error:
            result, tree = f"{_REFUSED}{error}", None
        log.debug("Result: %s", result)
        return result[:_MAX_RESULT_CHARACTERS], tree

    return StructuredTool.from_function(query, response_format="content_and_artifact")


def _refuse_if_astray(scene: Scene, question: str, choices: Sequence[str], tree: Node) -> None:
    if tree.kind not in kinds_that_answer(question, choices):
        wanted = "Where, Top, Count, Measure or Describe" if tree.kind == "truth" else "Any or Compare"
        raise InputError(f"start the query with an operator such as {wanted}.")
    if strange := invented(scene, question, choices, tree):
        raise InputError(f"the question is not about '{strange[0]}'.")
    if missing := omitted(scene, question, tree):
        raise InputError(f"the query must also cover '{missing[0]}', as the question does.")


def _shared_tool(tool: Callable[..., dict[str, Any]], analysis: Analysis) -> BaseTool:
    """One of the tools that other agents get. What the prompt already says is left out of its result."""

    def call(**arguments: Any) -> str:
        try:
            fields = validate_call(tool)(analysis, **arguments)
            own = {name: value for name, value in fields.items() if name not in ("units", "layout", "duration_s")}
            result = json.dumps(own, ensure_ascii=False, separators=(",", ":"))
        except ValidationError as error:
            result = first_problem(error)
        except EarwitnessError as error:
            result = str(error)
        log.debug("Result: %s", result[:_MAX_TOOL_CHARACTERS])
        return result[:_MAX_TOOL_CHARACTERS]

    return StructuredTool(
        name=tool.__name__, description=tool.__doc__ or "", func=call, args_schema={"type": "object", "properties": {}}
    )
