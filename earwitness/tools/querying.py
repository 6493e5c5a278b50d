"""The tool that runs a typed query. What a model is told of the language comes from the language's own table."""

import re
from difflib import get_close_matches
from itertools import groupby
from typing import Annotated

from pydantic import Field

from earwitness.brevity import MAX_SOURCES, cut
from earwitness.tools.definitions import Analysis
from earwitness.tools.results import Result, about_scene
from soundscene.errors import InputError
from soundscene.queries import Node, parse, run
from soundscene.queries.language import OPERATORS, Operator

QUERY_CHARACTERS, ANSWER_CHARACTERS, EXPLANATION_CHARACTERS = 1000, 1000, 2000
EXAMPLES = {
    "Did the one on the left come closer?": "Any(Where(anything, left), approaches)",
    "How often did the dog bark after the knock?": 'Count(During(Events("dog"), After("knock")))',
    "Which sound is nearest?": 'Top(anything, distance, "<")',
    "Does source 2 come within 1.5 m?": 'Any([2], Is(nearest_distance, "<", 1.5))',
}

_NAMES = list(dict.fromkeys(operator.name for operator in OPERATORS))
_SHOWN = " ".join(f"{question} {text}" for question, text in EXAMPLES.items())


def _signature(operator: Operator) -> str:
    if operator.gives == "sense":
        return f'"{operator.name}"'
    return f"{operator.name}({','.join(operator.takes)})" if operator.takes else operator.name


def _grammar() -> str:
    by_kind = groupby(sorted(OPERATORS, key=lambda operator: operator.gives), lambda operator: operator.gives)
    return "\n".join(f"{kind}: {' '.join(map(_signature, operators))}" for kind, operators in by_kind)


QueryText = Annotated[
    str,
    Field(
        description=f"Nested calls, not English. {_SHOWN}\n"
        'Sounds are a name in quotes such as "dog", or ids such as [0, 2]. Numbers are seconds, metres or degrees. '
        f"Each line gives all that may stand where its kind is needed.\n{_grammar()}"
    ),
]


def query(analysis: Analysis, query: QueryText) -> Result:
    """Answer a question about places, movement, counts or order by a typed query, which does the arithmetic. Gives
    "Yes" or "No" with the probability of yes, a number, times or sources, or "Cannot tell" with the reason."""
    finding = run(analysis.scene, _parsed(query))
    return about_scene(
        analysis.scene,
        answer=cut(finding.answer, ANSWER_CHARACTERS),
        explanation=cut(finding.explanation, EXPLANATION_CHARACTERS),
        probability_of_yes=None if finding.probability is None else round(finding.probability, 2),
        number=None if finding.number is None else round(finding.number, 3),
        span_s=finding.span_s,
        source_count=len(finding.track_ids),
        source_ids=finding.track_ids[:MAX_SOURCES],
    )


def _parsed(text: str) -> Node:
    if len(text) > QUERY_CHARACTERS:
        raise InputError(f"The query exceeds {QUERY_CHARACTERS} characters; ask its parts one by one.")
    try:
        return parse(text)
    except RecursionError as error:
        raise InputError(f"The query is nested too deeply. Examples: {_SHOWN}") from error
    except InputError as error:
        raise InputError(f"{error} {_advice(text)}Examples: {_SHOWN}") from error


def _advice(text: str) -> str:
    """For the first word outside quotes that the language lacks."""
    words = re.findall(r"[^\W\d]\w*", re.sub(r"\"[^\"]*\"|'[^']*'", "", text))
    if not (word := next((word[:40] for word in words if word not in _NAMES), None)):
        return ""
    alike = get_close_matches(word, _NAMES, cutoff=0.7)
    guess = f"did you mean {' or '.join(alike)}?" if alike else "the argument's description lists them all."
    return f"{word} is not a word of the language; {guess} A sound's name goes in quotes. "
