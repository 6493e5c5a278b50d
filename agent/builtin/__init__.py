"""The reasoner that needs no server: a small learned parser in front of the query language."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from agent.builtin import answering, parser, words
from agent.builtin.answering import Verdict, without_grounds
from agent.builtin.intent import as_meant
from agent.builtin.narration import Transcriber, narrate
from agent.builtin.parser import Reading
from agent.builtin.readings import SURE_READING, agreed, despite_words
from agent.builtin.symbols import is_senseless
from soundscene.answers import CANNOT_TELL, Answer
from soundscene.descriptions import Describer, undescribed
from soundscene.errors import InputError
from soundscene.queries import Node, naming
from soundscene.queries.engine import cannot_tell
from soundscene.queries.quotes import Talk, talk_meant
from soundscene.queries.schema import Unknowable
from soundscene.records import Scene
from soundscene.wording import listed

RIVAL_SHARE = 0.25
"""Of the probability of a reading that leaves a word over, what the whole readings must have to stand in for it."""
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


def attempt(
    scene: Scene,
    question: str,
    choices: Sequence[str] = (),
    describe: Describer = undescribed,
    transcribe: Transcriber | None = None,
    decide: Callable[[Node], Verdict] | None = None,
) -> Attempt:
    """The answer, and whether the wording was understood. `decide` runs a reading on something other than `scene`."""
    if not question.strip():
        raise InputError('The question is empty; ask something like "did the speaker move closer?"')
    names, options = parser.typed_names(scene), words.options_of(question, choices)

    def declined(reason: str, understood: bool) -> Attempt:
        return Attempt(without_grounds(cannot_tell(scene, reason), options).as_answer(scene, "builtin"), understood)

    if clock := words.CLOCK_TIME.search(" ; ".join([question, *choices])):
        return declined(f'"{clock[0]}" is a time of day, which was not understood there', True)
    if finding := narrate(scene, describe, transcribe, question, choices, partial(_tracks_meant, scene, names)):
        return Attempt(without_grounds(finding, options, trust=TRANSCRIPT_TRUST).as_answer(scene, "builtin"), True)
    if not parser.tokens_of(question, names):
        return declined("the question has no words", True)
    readings = _readings(question, names, choices)
    if options and not choices:
        readings = [reading for reading in readings if reading.tree.kind in ("truth", "words")] or readings
    if not readings or not parser.is_english(question, names):
        return declined("the question was not understood", False)
    whole = [reading for reading in readings if reading.is_whole]
    decide = decide or partial(answering.decide, scene, choices=choices, names=names)
    if not readings[0].is_whole and (verdict := despite_words(readings, parser.tokens_of(question, names), decide)):
        return Attempt(verdict.as_answer(scene, "builtin"), True)
    if readings[0].tree.name == "unknown":
        about = _quoted(parser.telling_words(question, names))
        unknown = declined(
            f"the tracks show what sounded, when and where, but not that{f': {about}' if about else ''}",
            readings[0].probability >= SURE_READING,
        )
        # A strange word may be a thing that makes no sound, or a sound that was not listened for.
        may_be_sound = whole and whole[0].probability > 1 - SURE_READING
        return replace(unknown, unheard=_unheard(scene, whole[0].tree)) if may_be_sound else unknown
    if sum(reading.probability for reading in whole) < RIVAL_SHARE * readings[0].probability:
        left_over = readings[0].left_over
        verb = "were" if len(left_over) > 1 else "was"
        return declined(f"{_quoted(left_over)} {verb} not understood, and may matter to the answer", False)
    verdict, is_agreed = agreed(scene, readings, choices, decide)
    if options and not verdict.chances and verdict.finding.answer == CANNOT_TELL:
        verdict = without_grounds(verdict.finding, options, verdict.tree)
    return Attempt(verdict.as_answer(scene, "builtin"), is_agreed, _unheard(scene, whole[0].tree))


def _unheard(scene: Scene, tree: Node) -> tuple[str, ...]:
    silence = scene.model_copy(update={"tracks": []})
    absent = (name for name in tree.names if not naming.match(scene, name).tracks)
    return tuple(name for name in absent if naming.why_not_ruled_out(silence, name))


def _readings(question: str, names: frozenset[str], choices: Sequence[str]) -> list[Reading]:
    barred = _NOT_FOR_QUESTIONS if choices else _NOT_FOR_QUESTIONS | {"Untrue"}
    readings = parser.parse(question, "question", names)
    return [
        replace(reading, tree=as_meant(reading.tree, question, choices))
        for reading in readings
        if not is_senseless(reading.tree) and not any(node.name in barred for node in reading.tree.walk())
    ]


def _tracks_meant(scene: Scene, names: frozenset[str], mention: str, when: str) -> Talk:
    """For a question about words."""
    readings = _readings(f"when is {mention} heard{when}?", names, ())[:1]
    if not readings or readings[0].tree.name != "When" or readings[0].left_over:
        raise Unknowable(f'"{mention}{when}" was not understood')
    return talk_meant(scene, readings[0].tree, mention, when)


def _quoted(some: Sequence[str]) -> str:
    return listed([f'"{word}"' for word in some[:4]])
