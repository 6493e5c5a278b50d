"""Answers questions that come without choices."""

from collections.abc import Callable
from dataclasses import replace
from itertools import dropwhile, takewhile
from typing import get_args

import numpy as np

from agent.builtin import groups, margins, verdicts
from agent.builtin.claims import NOT_UNDERSTOOD, UNANSWERED, Claim, ids_of
from agent.builtin.judging import SENSES, about, judge, judge_alternatives, meant, refusal, sounding
from agent.builtin.meanings import ANSWERS, COUNTS, Form, Topic
from agent.builtin.mentions import Mention
from soundscene.answers import CANNOT_TELL
from soundscene.queries import Check, Describe, Finding, Measure, Rank, When, Window, run
from soundscene.queries.engine import absence, cannot_tell, not_heard
from soundscene.queries.schema import Quantity, Trait
from soundscene.queries.traits import PLACES
from soundscene.records import Scene, Track
from soundscene.wording import listed, name_of

_PHRASES = {trait: phrase for answers in ANSWERS.values() for trait, phrase in answers.items()} | {
    "still": "it stayed still",
    "moves": "it moved",
    "ends_as_far": "about the same distance",
    "onset<": "before",
    "onset>": "after",
    "distance<": "closer",
    "distance>": "farther",
    "azimuth>": "to the left",
    "azimuth<": "to the right",
    "speed>": "faster",
    "speed<": "slower",
    "front_half": "in front",
    "back_half": "behind",
    "ends_before": "before",
    "starts_after": "after",
    "overlaps": "at the same time",
    "take_turns": "one after the other",
    "converge": "closer together",
    "diverge": "farther apart",
}
# What a place means when it is one of a few alternatives, and none of them is quite right.
LOOSELY = {
    "left": "left_of_centre",
    "right": "right_of_centre",
    "slightly_left": "left",
    "slightly_right": "right",
    "far_left": "left",
    "far_right": "right",
    "crosses_leftward": "leftward",
    "crosses_rightward": "rightward",
    "passes_by": "closer_then_farther",
    "distance_steady": "ends_as_far",
    "direction_steady": "ends_same_direction",
}
_AND_BACK = {
    "approaches": ("closer_then_farther", "But only for a while: it then moved away again."),
    "recedes": ("farther_then_closer", "But only for a while: it then came back."),
}
# Any other word, such as "overall", "steadily" or "end", may ask about the whole of the movement.
_BARE_MOVE = frozenset(
    """
    do does did has have is was come comes came coming get gets got getting move moves moved moving go goes went walk
    walks walked drive draw approach approaches approached approaching recede closer nearer near close any away farther
    further toward towards to from me us you the listener mic microphone
    """.split()  # noqa: SIM905
)
_TIMINGS = {relation: _PHRASES[relation] for relation in ("ends_before", "starts_after", "overlaps")}
_CONSTANT = {"direction_steady": "direction", "distance_steady": "distance"}
_SMALLER = {"still": "neither", "mostly_distance": "direction", "mostly_direction": "distance"}
_ASKED_OF = {"describe_timing": _TIMINGS, "describe_constant": _CONSTANT, "describe_lesser": _SMALLER}
_NEXT_TO = frozenset({"right", "just", "next", "immediately", "directly", "straight"})
# How the numbers of several tracks with one name make one.
_TOGETHER: dict[str, Callable[[list[float]], float]] = {
    **dict.fromkeys(("onset?", "nearest_distance?"), min),
    **dict.fromkeys(("offset?", "farthest_distance?"), max),
    **dict.fromkeys(("duration?", *COUNTS), sum),
}
_SCANNED = ("distance", "azimuth", "off_centre", "same_side", "opposite_sides", "separation", "angle")
_SCAN_STEPS = 50


def answer_openly(scene: Scene, form: Form, claims: list[Claim]) -> Finding:
    claim = claims[0]
    if claim.predicate in UNANSWERED:
        return refusal(scene, claim)
    if form == "when":
        return span_for(scene, claim)
    if is_numeric(form, claim):
        return number_for(scene, form, claims)
    if claim.predicate.startswith("describe_") and claim.negated:
        return refusal(scene, claim)
    if claim.predicate.startswith("describe_"):
        return _describe(scene, claim)
    if form == "which" or (is_ranking(claims) and len(claim.subjects) > 1 and "or" in claim.words):
        return select(scene, claims, candidates_of(claim))
    if claim.predicate == "is_a" and len(claim.objects) > 1 and "or" in claim.words:
        finding = judge(scene, claims)
        fitting = [id for id in claim.track_ids if id in ids_of(claim.objects)]
        return verdicts.answered(finding, _names(scene, fitting)) if finding.holds else finding
    asks_whether = claim.when == "ever" or {"any", "either"} & set(claim.words)
    if any(c.joiner == "or" for c in claims) and all(c.subjects == claim.subjects for c in claims) and not asks_whether:
        return _alternative(scene, claims)
    return judge_question(scene, claims)


def judge_question(scene: Scene, claims: list[Claim]) -> Finding:
    """As `judge`, but a car that came and left did "come closer", unless the question is about where it ended."""
    finding, claim = judge(scene, claims), claims[0]
    is_bare = len(claims) == 1 and claim.when == "whole" and not claim.negated and set(claim.words) <= _BARE_MOVE
    if finding.holds is not False or not is_bare or claim.predicate not in _AND_BACK:
        return finding
    if any(mention.quantifier not in ("the", "any") for mention in claim.subjects):
        return finding
    trait, remark = _AND_BACK[claim.predicate]
    for_a_while = judge(scene, [replace(claim, predicate=trait)])
    return verdicts.merged([for_a_while], True, remark) if for_a_while.holds else finding


def is_numeric(form: Form, claim: Claim) -> bool:
    return form == "count" or claim.predicate[-1] == "?" or claim.predicate in ("most_at_once", "length")


def is_ranking(claims: list[Claim]) -> bool:
    claim = claims[0]
    is_comparison = claim.predicate[-1] in "<>" and claim.predicate[:-1] in get_args(Quantity)
    return len(claims) == 1 and is_comparison and not (claim.objects or claim.values or claim.negated)


def is_absence(claim: Claim) -> bool:
    return claim.predicate in ("heard", "absent") and claim.negated == (claim.predicate == "heard")


def candidates_of(claim: Claim) -> list[Mention]:
    """The sounds that a "which" question lists, or else all that its "which" covers."""
    return [mention for mention in claim.subjects if mention.quantifier != "which" and mention.name] or claim.subjects


def select(scene: Scene, claims: list[Claim], candidates: list[Mention]) -> Finding:
    """Which of the candidates the claims hold for. `holds` says whether there is any."""
    claim = claims[0]
    unheard = [mention for mention in candidates if not mention.tracks]
    fixed = set(ids_of([*claim.objects, *claim.excluded]))
    if claim.predicate == "heard":
        fixed |= set(ids_of(claim.anchors))
    if is_ranking(claims):
        if unheard:
            return cannot_tell(scene, not_heard(unheard[0].name))
        if place := groups.place_in_line(claim):
            return groups.nth(scene, claim, place, ids_of(candidates_of(claim)))
        asked = {"quantity": claim.predicate[:-1], "sense": SENSES[claim.predicate[-1]]} | claim.scope
        return run(scene, Rank.model_validate(asked | {"sound": [id for id in ids_of(candidates) if id not in fixed]}))
    if len(unheard) == len(candidates) and not is_absence(claim):
        finding = absence(scene, unheard[0].name)
        return verdicts.answered(finding, "nothing") if finding.holds is False else finding
    if claim.predicate == "heard" and not all(mention.certain for mention in candidates):
        return judge(scene, [replace(claim, subjects=candidates)])

    window = Window() if is_absence(claim) else claim.window
    tracks = {track.id: track for mention in candidates for track in sounding(scene, mention, window)}
    plain = [replace(one, words=tuple(word for word in one.words if word != "or")) for one in claims]
    findings = {id: judge(scene, about(track, plain, [])) for id, track in tracks.items() if id not in fixed}
    found = [id for id, finding in findings.items() if finding.holds]
    if found and claim.predicate in ("onset<", "onset>") and _NEXT_TO & set(claim.words):
        nearest = min if claim.predicate == "onset>" else max
        found = [nearest(found, key=lambda id: tracks[id].time_s[0])]
    doubts = [finding for finding in findings.values() if finding.holds is None]
    if doubts and not found:
        return verdicts.merged(doubts, None)
    cited = (
        [findings[id] for id in found] or list(findings.values()) or [run(scene, Describe(sound=ids_of(candidates)))]
    )
    undecided = [id for id, finding in findings.items() if finding.holds is None]
    remark = f"It cannot be told for {_names(scene, undecided)}." if undecided else ""
    update = {"answer": _names(scene, found) or "nothing", "track_ids": found, "number": None if doubts else len(found)}
    return verdicts.merged(cited, bool(found), remark).model_copy(update=update)


def number_for(scene: Scene, form: Form, claims: list[Claim]) -> Finding:
    claim = claims[0]
    if claim.predicate == "length":
        remark = "That is the length of the recording."
        return Finding(answer=f"{scene.duration_s:.1f} s", remark=remark, number=scene.duration_s)
    if claim.predicate == "most_at_once":
        most = groups.most_at_once(scene.tracks)
        return run(scene, Describe()).model_copy(update={"answer": str(most), "number": most})
    if claim.predicate in groups.PAIR_QUANTITIES:
        return groups.pair_number(scene, claim)
    if claim.predicate[-1] == "?":
        return _measure(scene, claim)
    finding = select(scene, claims, claim.subjects)
    if finding.number is None or is_ranking(claims):
        return verdicts.merged([finding], None)
    return verdicts.answered(finding, f"{finding.number:.0f}")


def _measure(scene: Scene, claim: Claim) -> Finding:
    if unheard := [mention for mention in (*claim.subjects, *claim.objects) if not mention.tracks]:
        return cannot_tell(scene, not_heard(unheard[0].name))
    ids = [track.id for track in _meant(scene, claim)]
    if rivals := [id for id in ids_of(claim.objects) if id not in ids]:
        if len(ids) > 1 or len(rivals) > 1 or "than" not in claim.words:
            return refusal(scene, claim)
        return margins.difference(scene, claim, ids[0], rivals[0])

    def measured(sound: list[int]) -> Finding:
        return run(scene, Measure.model_validate({"sound": sound, "quantity": claim.predicate[:-1]} | claim.scope))

    finding = measured(ids)
    if len(ids) == 1:
        return finding
    each = [found for id in ids if (found := measured([id])).number is not None]
    if len(each) == 1:  # Only one of them ever turned, say.
        return each[0]
    if claim.predicate not in _TOGETHER or len(each) < len(ids):
        return finding
    number = _TOGETHER[claim.predicate]([found.number or 0 for found in each])
    answer = f"{number:.0f}" if claim.predicate in COUNTS else finding.answer
    return finding.model_copy(update={"answer": answer, "number": number})


def _first_time(scene: Scene, claim: Claim) -> Finding:
    """For "when is it 3 m away?" and "when does it get within 2 m?": tried instant by instant."""
    times_s = np.linspace(0, scene.duration_s, _SCAN_STEPS + 1).tolist()
    tried = (
        (at, judge(scene, [replace(claim, when="at_seconds", window=Window(start_s=at, end_s=at))])) for at in times_s
    )
    first_run = list(takewhile(lambda pair: pair[1].holds, dropwhile(lambda pair: not pair[1].holds, tried)))
    if not first_run:
        whole = judge(scene, [claim])
        return whole if whole.holds is None else verdicts.answered(verdicts.merged([whole], False), "never")
    time_s, finding = first_run[len(first_run) // 2 if claim.predicate[-1] == "=" else 0]
    return finding.model_copy(update={"answer": f"about {time_s:.1f} s", "number": time_s})


def span_for(scene: Scene, claim: Claim) -> Finding:
    if unheard := [mention for mention in claim.subjects if not mention.tracks]:
        return cannot_tell(scene, not_heard(unheard[0].name))
    if claim.predicate.rstrip("<>=") in _SCANNED and (claim.values or claim.objects or len(claim.track_ids) == 2):
        return _first_time(scene, claim)
    if claim.predicate not in get_args(Trait):
        return refusal(scene, claim)
    return run(
        scene, When.model_validate({"sound": [track.id for track in _meant(scene, claim)], "trait": claim.predicate})
    )


def front_against_back(claims: list[Claim]) -> list[Claim]:
    """Set against "behind" alone, "in front" means the front half, which two channels cannot tell."""
    predicates = {claim.predicate for claim in claims}
    if predicates & set(PLACES) != {"front", "behind"}:
        return claims
    halves = {"front": "front_half", "behind": "back_half"}
    return [replace(claim, predicate=halves.get(claim.predicate, claim.predicate)) for claim in claims]


def _alternative(scene: Scene, claims: list[Claim]) -> Finding:
    judged = judge_alternatives(scene, front_against_back(claims))
    finding = verdicts.any_of([found for _, found in judged])
    if finding.holds is None:
        return finding
    if len({claim.predicate for claim in claims}) == 1:
        # Alternatives that mean the same here differ in something that was not understood.
        return refusal(scene, replace(claims[0], predicate=NOT_UNDERSTOOD))
    phrases = [_PHRASES.get(c.predicate, c.predicate.replace("_", " ")) for c, found in judged if found.holds]
    return verdicts.answered(finding, listed(phrases) or "neither")


def _describe(scene: Scene, claim: Claim) -> Finding:
    if unheard := [mention for mention in (*claim.subjects, *claim.objects) if not mention.tracks]:
        return cannot_tell(scene, not_heard(unheard[0].name))
    aspect, tracks = claim.predicate.removeprefix("describe_"), _meant(scene, claim)
    if claim.predicate in groups.ORDERS:
        return groups.in_order(scene, claim, list(scene.tracks) if len(tracks) < 2 else tracks)
    if aspect == "gap":
        return groups.gap_change(scene, claim)
    if claim.predicate in _ASKED_OF:
        return _whichever_hold(scene, claim, _ASKED_OF[claim.predicate])
    described = run(scene, Describe(sound=[*(track.id for track in tracks), *ids_of(claim.objects)], **claim.scope))
    if described.answer == CANNOT_TELL or aspect in ("false", "comparison"):
        return described
    topics: list[Topic] = [topic for topic in ANSWERS if topic == aspect] or ["heading", "range"]
    phrases = {name_of(track, scene): _phrase(scene, track, claim, topics) for track in tracks}
    if all(isinstance(phrase, Finding) for phrase in phrases.values()):
        return verdicts.merged([phrase for phrase in phrases.values() if isinstance(phrase, Finding)], None)
    told = {name: phrase for name, phrase in phrases.items() if isinstance(phrase, str)}
    each = [phrase if len(tracks) == 1 else f"{name}: {phrase}" for name, phrase in told.items()]
    return verdicts.answered(described, "; ".join(each))


def _whichever_hold(scene: Scene, claim: Claim, phrases: dict[str, str]) -> Finding:
    findings = {phrase: judge(scene, [replace(claim, predicate=asked, words=())]) for asked, phrase in phrases.items()}
    finding = verdicts.any_of(list(findings.values()))
    holding = [phrase for phrase, found in findings.items() if found.holds]
    return finding if finding.holds is None else verdicts.answered(finding, listed(holding) or "neither")


def _phrase(scene: Scene, track: Track, claim: Claim, topics: list[Topic]) -> str | Finding:
    """A few words on one track, or the finding that says why there are none."""

    def check(trait: str) -> Finding:
        return run(scene, Check.model_validate({"sound": [track.id], "trait": trait} | claim.scope))

    if "heading" in topics:
        if check("still").holds:
            return _PHRASES["still"]
        topics = ["heading", "range"]
    phrases, doubts = [], []
    for topic in topics:
        findings = {trait: check(trait) for trait in ANSWERS[topic]}
        holding = [trait for trait, finding in findings.items() if finding.holds]
        doubts += [finding for trait, finding in findings.items() if finding.holds is None and trait != "behind"]
        if holding and (len(topics) == 1 or not holding[0].endswith("_steady")):
            phrases.append(ANSWERS[topic][holding[0]])
    if phrases or doubts:
        return listed(phrases) if phrases else doubts[0]
    return "it moved" if topics == ["place"] else "back and forth"


def _meant(scene: Scene, claim: Claim) -> list[Track]:
    return [
        track
        for mention in claim.subjects
        for track in (meant(scene, claim, mention) if mention.quantifier == "the" and mention.name else mention.tracks)
    ]


def _names(scene: Scene, ids: list[int]) -> str:
    return listed([name_of(track, scene) for track in scene.tracks if track.id in ids])
