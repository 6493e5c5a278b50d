"""The reasoner that needs no server: a small learned parser in front of the typed queries."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.builtin.choices import MultipleChoice
from agent.builtin.claims import Claim, claims_of
from agent.builtin.narration import narrate
from agent.builtin.open_questions import answer_openly
from agent.builtin.parser import Parse
from agent.builtin.readings import agreed, read_question
from agent.builtin.unread import Unread, declined
from soundscene.answers import CANNOT_TELL, Answer
from soundscene.descriptions import Describer, undescribed
from soundscene.errors import InputError
from soundscene.motion import warnings_for
from soundscene.queries import Finding
from soundscene.queries.schema import Unknowable
from soundscene.records import Scene


@dataclass(frozen=True)
class Attempt:
    answer: Answer
    understood: bool
    """False where the answer is "Cannot tell" because of the wording, whatever the tracks may show."""


def answer(scene: Scene, question: str, choices: Sequence[str] = (), describe: Describer = undescribed) -> Answer:
    """Answer a question about a scene, with one of `choices` if there are any, or else say why it cannot be told."""
    return attempt(scene, question, choices, describe).answer


def attempt(scene: Scene, question: str, choices: Sequence[str] = (), describe: Describer = undescribed) -> Attempt:
    """The answer, and whether the wording was understood."""
    if not question.strip():
        raise InputError('The question is empty; ask something like "did the speaker move closer?"')

    def find(parsed: Parse) -> Finding:
        try:
            return _find(scene, parsed, claims_of(scene, parsed), choices)
        except Unknowable as reason:
            return declined(scene, reason)

    def tracks_meant(mention: str) -> list[int]:
        when = agreed(read_question(scene, f"when is {mention} heard?"), find)
        if when.answer == CANNOT_TELL or not when.track_ids:
            raise Unknowable(f'nothing that was heard is plainly "{mention}"')
        return when.track_ids

    finding = narrate(scene, describe, question, choices, tracks_meant) or agreed(read_question(scene, question), find)
    result = Answer(
        answer=finding.answer,
        explanation=finding.explanation,
        evidence=finding.evidence,
        reasoner="builtin",
        warnings=warnings_for(scene),
    )
    return Attempt(result, not isinstance(finding, Unread))


def _find(scene: Scene, parsed: Parse, claims: list[Claim], choices: Sequence[str]) -> Finding:
    if not claims:
        raise Unknowable("the question has no words")
    if choices:
        return MultipleChoice(scene, parsed.form, claims, choices).decide()
    return answer_openly(scene, parsed.form, claims)
