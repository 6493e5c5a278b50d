"""Settles on one reading of a question: a doubtful one counts only if its rivals lead to the same answer."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from agent.builtin.claims import MIN_CONFIDENCE
from agent.builtin.meanings import form_for
from agent.builtin.mentions import extra_names, is_kind_of
from agent.builtin.parser import SURE, Parse, parse
from agent.builtin.words import find_names
from soundscene.answers import CANNOT_TELL
from soundscene.queries import Finding, naming
from soundscene.records import Scene

_RIVALS = 3
_MIN_ODDS = 3
_PRONOUNS = {"he": "man", "him": "man", "she": "woman"}


def read_question(scene: Scene, question: str) -> Parse:
    parsed = parse(question, "question", extra_names(scene))
    names = [
        " ".join(span[first:last])
        for clause in parsed.clauses
        for span in clause.spans("subject")
        for first, last in find_names(span, extra_names(scene))
    ]
    # The parser takes "when she starts" for the subject's own start, but a phone is no "she".
    for pronoun, noun in _PRONOUNS.items():
        is_loose = any(pronoun in clause.plain_words for clause in parsed.clauses)
        if is_loose and names and naming.match(scene, noun).tracks and not any(_may_be(name, noun) for name in names):
            question = re.sub(rf"\b{pronoun}\b", f"the {noun}", question, flags=re.IGNORECASE)
    return parse(question, "question", extra_names(scene))


def agreed(parsed: Parse, answer_to: Callable[[Parse], Finding]) -> Finding:
    """The answer that most of the probability leads to, over the readings of the most doubtful clause."""
    doubtful = min(parsed.clauses, key=lambda clause: clause.confidence, default=None)
    if doubtful is None or doubtful.confidence >= SURE:
        return answer_to(parsed)

    def read_as(predicate: str, confidence: float) -> Finding:
        reading = replace(doubtful, predicate=predicate, confidence=confidence)
        clauses = tuple(reading if clause is doubtful else clause for clause in parsed.clauses)
        return answer_to(Parse(form_for(parsed.form, clauses[0].predicate), clauses))

    findings: dict[str, Finding] = {}
    support: dict[str, float] = defaultdict(float)
    for predicate, probability in doubtful.likely[:_RIVALS]:
        finding = read_as(predicate, 1)
        findings.setdefault(finding.answer, finding)
        support[finding.answer] += probability
    best = max(support, key=support.__getitem__, default=CANNOT_TELL)
    against = sum(probability for answer, probability in support.items() if answer not in (best, CANNOT_TELL))
    is_agreed = support[best] >= max(MIN_CONFIDENCE, _MIN_ODDS * against)
    return findings[best] if is_agreed else read_as(doubtful.predicate, 0)


def _may_be(name: str, noun: str) -> bool:
    if is_kind_of(name, "speech"):
        return is_kind_of(noun, name) or is_kind_of(name, noun)
    return any(is_kind_of(name, kind) for kind in ("person", "animal", "musical instrument"))
