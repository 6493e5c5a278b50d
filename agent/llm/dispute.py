"""Lets a language model show that the built-in parser misread a question.

A small model contradicts good answers all the time, so its word is not enough: it must back its answer with a query
about the right sounds, and then prefer that reading to the parser's in whichever order the two are shown.
"""

from collections.abc import Sequence
from typing import Any

from agent.builtin import Attempt
from agent.builtin.claims import Claim, ids_of
from agent.llm.checking import brief, from_query
from agent.llm.dialogue import Dialogue
from agent.llm.replies import json_object, object_schema, parse_query, reply_schema
from soundscene.answers import CANNOT_TELL, NO, YES, Answer
from soundscene.queries import Finding
from soundscene.queries.schema import Window

_SIGNS = {"<": "less", ">": "more", "=": "same", "?": "asked for"}
_PLACES = ("A", "B")


def contradicts(claim: str, parsed: Attempt, choices: Sequence[str]) -> bool:
    """Two wordings of an open answer may well agree, so only closed answers can be opposed."""
    answers = {claim, parsed.answer.answer}
    return len(answers) == 2 and CANNOT_TELL not in answers and (bool(choices) or answers == {YES, NO})


def settled(dialogue: Dialogue, claim: str, parsed: Attempt) -> Answer:
    """The answer by the model's reading if that wins, else the parser's."""
    choices = dialogue.choices
    if dialogue.last is None:
        schema = reply_schema(dialogue.question, choices, may_query=True, may_answer=False)
        if offered := dialogue.ask("Run the one query that shows your answer.", schema, parse_query, your_answer=claim):
            dialogue.run(offered)
    if dialogue.last is None:
        return parsed.answer
    query, finding = dialogue.last
    if not (_backs(finding, claim) and _covers(finding, parsed.claims)):
        return parsed.answer
    readings = [[brief(query)], [_shown(one) for one in parsed.claims]]
    if not all(_preferred(dialogue, readings[::step]) == place for step, place in zip((1, -1), _PLACES, strict=True)):
        return parsed.answer
    result = from_query(claim, query, finding, choices)
    note = f'The built-in reasoner read it otherwise, and said "{parsed.answer.answer}".'
    return result.model_copy(update={"warnings": [*result.warnings, note]})


def _backs(finding: Finding, claim: str) -> bool:
    """A query that shows "No" is false; one that shows "Yes" or a choice is true."""
    return finding.holds is (claim != NO)


def _covers(finding: Finding, claims: list[Claim]) -> bool:
    """Whether the query looked at each sound that the question names."""
    cited = {item.track_id for item in finding.evidence}
    mentions = [mention for claim in claims for mention in (*claim.subjects, *claim.objects) if mention.name]
    return all(cited & set(ids_of([mention])) for mention in mentions)


def _shown(claim: Claim) -> dict[str, Any]:
    """The parser's reading, in the words of the queries."""
    sign = claim.predicate[-1]
    fields = {
        "sound": [mention.name for mention in claim.subjects],
        "asks": f"{claim.predicate[:-1]} {_SIGNS[sign]}" if sign in _SIGNS else claim.predicate,
        "other": [mention.name for mention in claim.objects] or claim.values,
        "moment": claim.moment != "overall" and claim.moment,
        "window": claim.window != Window() and claim.window.model_dump(),
        "negated": claim.negated,
    }
    return {name: value for name, value in fields.items() if value}


def _preferred(dialogue: Dialogue, readings: list[list[dict[str, Any]]]) -> object:
    offered = dict(zip(_PLACES, readings, strict=True))
    request = 'Which of the "readings" means the same as the question? Reply {"reading": "A"} or {"reading": "B"}.'
    schema = object_schema(reading={"enum": list(_PLACES)})
    return dialogue.ask(request, schema, json_object, readings=offered).get("reading")
