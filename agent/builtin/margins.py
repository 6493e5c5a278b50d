"""Comparisons that say by how much: "2 m farther than the dog", "twice as long", "how much closer?"."""

import re

from agent.builtin import verdicts
from agent.builtin.claims import Claim
from soundscene import thresholds
from soundscene.queries import Finding, Measure, run
from soundscene.queries.schema import Moment
from soundscene.records import Scene

_AT_LEAST = re.compile(r"\b(at least|more than|over|or more|upwards of)\b")
_AT_MOST = re.compile(r"\b(at most|no more than|less than|under)\b")


def is_within(number: float, sign: str, bound: float) -> bool:
    """`sign` is <, >, or = for "about"."""
    if sign == "=":
        return abs(number - bound) <= 2 * thresholds.SAME_SHARE * abs(bound)
    return number < bound if sign == "<" else number > bound


def difference(scene: Scene, claim: Claim, one: int, other: int) -> Finding:
    findings = [_measured(scene, claim, id, claim.moment) for id in (one, other)]
    own, rival = (finding.number for finding in findings)
    if own is None or rival is None:
        return verdicts.merged(findings, None)
    gap = abs(own - rival)
    answer = re.sub(r"[\d.]+", f"{gap:.1f}", findings[0].answer, count=1)  # In the same unit.
    return verdicts.merged(findings, True).model_copy(update={"answer": answer, "number": gap})


def by_margin(scene: Scene, claim: Claim, one: int, other: int | None) -> Finding:
    """Without another sound, the end of the track is set against its start."""
    sides: list[tuple[int, Moment]] = (
        [(one, "end"), (one, "start")] if other is None else [(one, claim.moment), (other, claim.moment)]
    )
    findings = [_measured(scene, claim, id, moment) for id, moment in sides]
    own, rival = (finding.number for finding in findings)
    if own is None or rival is None:
        return verdicts.merged(findings, None)
    if claim.factor:
        # "Half as far" and "twice as near" are both a factor of two the other way.
        low, high = (own, rival) if claim.factor < 1 else (rival, own)
        amount, bound = high / max(low, 1e-6), max(claim.factor, 1 / claim.factor)
    else:
        amount, bound = (rival - own if claim.predicate[-1] == "<" else own - rival), claim.values[0]
    text = " ".join(claim.words)
    if _AT_MOST.search(text) and (claim.factor or 1) >= 1:
        return verdicts.merged(findings, amount < bound)
    is_floor = _AT_LEAST.search(text) or _AT_MOST.search(text) or (other is None and "about" not in text)
    return verdicts.merged(findings, amount >= bound if is_floor else is_within(amount, "=", bound))


def _measured(scene: Scene, claim: Claim, id: int, moment: Moment) -> Finding:
    asked = claim.scope | {"sound": [id], "quantity": claim.predicate[:-1], "moment": moment}
    return run(scene, Measure.model_validate(asked))
