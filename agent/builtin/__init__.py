"""The reasoner that needs no server: a small learned parser in front of the query language."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from agent.builtin import parser, words
from agent.builtin.answering import Verdict, decide, without_grounds
from agent.builtin.narration import narrate
from agent.builtin.parser import Reading
from soundscene.answers import CANNOT_TELL, Answer
from soundscene.descriptions import Describer, undescribed
from soundscene.errors import InputError
from soundscene.queries import Node, naming, run
from soundscene.queries.engine import cannot_tell
from soundscene.queries.schema import Unknowable
from soundscene.records import Scene
from soundscene.thresholds import SURE_ENOUGH
from soundscene.wording import listed

SURE_READING = 0.9
"""Below this, the other readings of a question have a say too."""
OPEN_READING = 0.6
"""How much of the readings must agree on an open answer."""

TRANSCRIPT_TRUST = 0.8
"""A description has no uncertainty of its own, so this stands in."""

_NOT_FOR_QUESTIONS = frozenset({"subject", "Amount", "all", "none", "alike", "undecidable"})


@dataclass(frozen=True)
class Attempt:
    answer: Answer
    understood: bool
    """False where the answer is "Cannot tell" because of the wording, whatever the tracks may show."""
    unheard: tuple[str, ...] = ()
    """The sounds that the question names and that were not listened for."""


def answer(scene: Scene, question: str, choices: Sequence[str] = (), describe: Describer = undescribed) -> Answer:
    """Answer a question about a scene, with one of `choices` if there are any, or else say why it cannot be told."""
    return attempt(scene, question, choices, describe).answer


def attempt(scene: Scene, question: str, choices: Sequence[str] = (), describe: Describer = undescribed) -> Attempt:
    """The answer, and whether the wording was understood."""
    if not question.strip():
        raise InputError('The question is empty; ask something like "did the speaker move closer?"')
    names, options = parser.typed_names(scene), words.options_of(question, choices)

    def declined(reason: str, understood: bool, tree: Node | None = None) -> Attempt:
        return Attempt(
            without_grounds(cannot_tell(scene, reason), options, tree).as_answer(scene, "builtin"), understood
        )

    if clock := words.CLOCK_TIME.search(question):
        return declined(f'"{clock[0]}" is a time of day, and only seconds from the start are known', True)
    if finding := narrate(scene, describe, question, choices, partial(_tracks_meant, scene, names)):
        return Attempt(without_grounds(finding, options, trust=TRANSCRIPT_TRUST).as_answer(scene, "builtin"), True)
    if not parser.tokens_of(question, names):
        return declined("the question has no words", True)
    readings = _readings(question, names, bool(choices))
    if not readings or not parser.is_english(question, names):
        return declined("the question was not understood", False)
    if readings[0].tree.name == "unknown":
        about = _quoted(parser.telling_words(question, names))
        return declined(
            f"the tracks show what sounded, when and where, but not that{f': {about}' if about else ''}",
            readings[0].probability >= SURE_READING,
        )
    whole = [reading for reading in readings if not reading.left_over and reading.tree.name != "unknown"]
    if not whole or (readings[0].left_over and whole[0].probability < 1 - SURE_ENOUGH):
        return declined(f"{_quoted(readings[0].left_over)} was not understood, and the answer may turn on it", False)
    verdict, is_agreed = _agreed(scene, whole, choices, names)
    if options and not verdict.chances and verdict.finding.answer == CANNOT_TELL:
        verdict = without_grounds(verdict.finding, options, verdict.tree)
    silence = scene.model_copy(update={"tracks": []})
    unheard = (
        name
        for name in whole[0].tree.names
        if not naming.match(scene, name).tracks and naming.why_not_ruled_out(silence, name)
    )
    return Attempt(verdict.as_answer(scene, "builtin"), is_agreed, tuple(unheard))


def _readings(question: str, names: frozenset[str], has_choices: bool) -> list[Reading]:
    barred = _NOT_FOR_QUESTIONS if has_choices else _NOT_FOR_QUESTIONS | {"Untrue"}
    readings = parser.parse(question, "question", names)
    return [reading for reading in readings if not any(node.name in barred for node in reading.tree.walk())]


def _agreed(
    scene: Scene, readings: list[Reading], choices: Sequence[str], names: frozenset[str]
) -> tuple[Verdict, bool]:
    """The verdict, and whether it is free of doubt about the wording. Readings that give one answer add up."""
    readings = readings[:1] if readings[0].probability >= SURE_READING else readings
    verdicts = [(reading.probability, decide(scene, reading.tree, choices, names)) for reading in readings]
    first = verdicts[0][1]
    if readings[0].probability >= SURE_READING:
        return first, True
    first = (
        next((verdict for _, verdict in verdicts if verdict.finding.answer != CANNOT_TELL), first) if choices else first
    )
    if first.chances:
        # What the readings leave over, and those that give no chances, favour no option.
        known = [
            (share, verdict.chances) for share, verdict in verdicts if verdict.chances.keys() == first.chances.keys()
        ]
        rest = (1 - sum(share for share, _ in known)) / len(first.chances)
        first = replace(
            first,
            chances={
                option: rest + sum(share * chances[option] for share, chances in known) for option in first.chances
            },
        )
        is_agreed = first.chances.get(first.finding.answer, 0) >= SURE_ENOUGH
    else:
        is_agreed = (
            sum(share for share, verdict in verdicts if verdict.finding.answer == first.finding.answer) >= OPEN_READING
        )
    if is_agreed or first.finding.answer == CANNOT_TELL:
        return first, is_agreed or readings[0].probability >= OPEN_READING
    return replace(
        first, finding=cannot_tell(scene, "the question was not understood: it can be read in several ways")
    ), False


def _tracks_meant(scene: Scene, names: frozenset[str], mention: str, when: str) -> list[int]:
    """For a question about words. A transcript has no times, so it serves only if all of it falls in the time asked."""
    found = []
    for question in dict.fromkeys((f"when is {mention} heard{when}?", f"when is {mention} heard?")):
        readings = [
            one for one in _readings(question, names, False)[:1] if one.tree.name == "When" and not one.left_over
        ]
        if not readings or not (finding := run(scene, readings[0].tree)).track_ids:
            raise Unknowable(f'nothing that was heard{when} is plainly "{mention}"')
        found.append(finding)
    if found[0].answer != found[-1].answer and not set(found[0].track_ids) < set(found[-1].track_ids):
        raise Unknowable(f'the transcript has no times, so "{when.strip()}" cannot be picked out of it')
    return found[0].track_ids


def _quoted(some: Sequence[str]) -> str:
    return listed([f'"{word}"' for word in some[:4]])
