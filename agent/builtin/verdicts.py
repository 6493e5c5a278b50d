"""Yes, no and "cannot tell" as three-valued logic on findings, keeping the evidence of each."""

from collections.abc import Sequence
from math import inf

from agent.builtin.unread import Unread
from soundscene.answers import CANNOT_TELL, NO, YES
from soundscene.queries import Finding

_WORDS = {True: YES, False: NO, None: CANNOT_TELL}


def merged(findings: Sequence[Finding], holds: bool | None, remark: str = "") -> Finding:
    # Why one part cannot be told is of no interest once the whole can.
    remarks = [finding.remark for finding in findings if holds is None or finding.answer != CANNOT_TELL]
    evidence = {(item.track_id, item.start_s, item.end_s): item for found in findings for item in found.evidence}
    is_unread = holds is None and any(isinstance(finding, Unread) for finding in findings)
    return (Unread if is_unread else Finding)(
        answer=_WORDS[holds],
        holds=holds,
        remark=" ".join(filter(None, dict.fromkeys([remark, *remarks]))),
        track_ids=list(dict.fromkeys(id for finding in findings for id in finding.track_ids)),
        evidence=list(evidence.values()),
    )


def counted(findings: Sequence[Finding], least: float, most: float) -> Finding:
    """Whether the number that hold is within bounds, however those in doubt may turn out."""
    sure = sum(finding.holds is True for finding in findings)
    possible = sum(finding.holds is not False for finding in findings)
    if least <= sure and possible <= most:
        return merged(sorted(findings, key=lambda finding: not finding.holds), True)
    return merged(findings, False if possible < least or sure > most else None)


def any_of(findings: Sequence[Finding]) -> Finding:
    return findings[0] if len(findings) == 1 else counted(findings, 1, inf)


def all_of(findings: Sequence[Finding]) -> Finding:
    return findings[0] if len(findings) == 1 else counted(findings, len(findings), inf)


def negated(finding: Finding) -> Finding:
    if finding.holds is None:
        return finding
    return finding.model_copy(update={"holds": not finding.holds, "answer": _WORDS[not finding.holds]})


def answered(finding: Finding, answer: str) -> Finding:
    return finding.model_copy(update={"answer": answer})
