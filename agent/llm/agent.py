"""The LangChain agent: the model may call tools and typed queries, but the measurements have the last word."""

from collections.abc import Sequence
from functools import partial

from agent import builtin
from agent.llm.chat import Chat
from agent.llm.checking import CheckedAnswer, checked, covers, from_query, is_left_to_the_model
from agent.llm.dialogue import Dialogue
from agent.llm.replies import Conclusion, ToolCall, parse_conclusion, parse_step, reply_schema
from earwitness.tools.definitions import Analysis
from soundscene.descriptions import Describer, undescribed
from soundscene.records import Scene

MAX_QUERIES = 3


def answer(
    chat: Chat, scene: Scene, question: str, choices: Sequence[str] = (), describe: Describer = undescribed
) -> CheckedAnswer:
    parsed = builtin.attempt(scene, question, choices, describe)
    dialogue = Dialogue(
        chat, Analysis(scene, describe), question, choices, {item.track_id for item in parsed.answer.evidence}
    )
    needs_query = is_left_to_the_model(scene, question, parsed)
    claim = _conclude(dialogue, needs_query)
    supported = parsed.answer
    if needs_query and dialogue.last and covers(scene, question, dialogue.last[1]):
        supported = from_query(claim, *dialogue.last, choices)
    return checked(claim, supported, choices)


def _conclude(dialogue: Dialogue, needs_query: bool) -> str:
    """The model's own answer, after any queries."""
    may_query = True
    while True:
        parse = partial(parse_step if may_query else parse_conclusion, choices=dialogue.choices)
        # Small models never query unless the schema leaves them no other way.
        may_answer = bool(dialogue.last) or not needs_query
        schema = reply_schema(dialogue.question, dialogue.choices, may_query=may_query, may_answer=may_answer)
        step = dialogue.ask("" if may_query else "Answer now, with no further query.", schema, parse)
        if isinstance(step, Conclusion):
            return step.answer
        if isinstance(step, ToolCall):
            dialogue.call(step)
        else:
            dialogue.run(step)
        *earlier, result = dialogue.results
        may_query = result not in earlier and len(earlier) + 1 < MAX_QUERIES  # A repeat is a model going in circles.
