"""Answers questions that come without choices."""

from collections import Counter
from dataclasses import replace
from typing import Any, get_args

from agent.builtin import groups, verdicts
from agent.builtin.claims import NOT_UNDERSTOOD, UNANSWERED, Claim, ids_of
from agent.builtin.judging import SENSES, about, judge, judge_alternatives, refusal, sounding
from agent.builtin.meanings import ANSWERS, Form, Topic
from agent.builtin.mentions import Mention
from soundscene.answers import CANNOT_TELL
from soundscene.geometry import to_frames
from soundscene.queries import Check, Describe, Finding, Measure, Rank, When, Window, naming, run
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
_PLACES_IN_LINE = {"second": 1, "third": 2}


def answer_openly(scene: Scene, form: Form, claims: list[Claim]) -> Finding:
    claim = claims[0]
    if claim.predicate in UNANSWERED:
        return refusal(scene, claim)
    if form == "when" and claim.predicate in get_args(Trait):
        return span_for(scene, claim)
    if is_numeric(form, claim):
        return number_for(scene, form, claims)
    if claim.predicate.startswith("describe_") and claim.negated:
        return refusal(scene, claim)
    if claim.predicate.startswith("describe_"):
        return _describe(scene, claim)
    if form == "which" or (is_ranking(claims) and len(claim.subjects) > 1 and "or" in claim.words):
        return select(scene, claims, candidates_of(claim))
    if claim.predicate == "is_a" and len(claim.objects) > 1:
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
        places = [place for word, place in _PLACES_IN_LINE.items() if word in claim.words]
        if places and claim.when == "whole":
            return _nth(scene, claim, ids_of(candidates), places[0])
        asked = {"quantity": claim.predicate[:-1], "sense": SENSES[claim.predicate[-1]]} | _scope(claim)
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


def _nth(scene: Scene, claim: Claim, ids: list[int], place: int) -> Finding:
    """For "which starts second?"."""
    if not claim.predicate.startswith("onset") or {"last", "latest"} & set(claim.words):
        return refusal(scene, claim)
    tracks = sorted((track for track in scene.tracks if track.id in ids), key=lambda track: track.time_s[0])
    found = [track.id for track in tracks[place : place + 1]]
    finding = verdicts.merged([run(scene, Describe(sound=ids))], bool(found))
    return finding.model_copy(update={"answer": _names(scene, found) or "nothing", "track_ids": found})


def number_for(scene: Scene, form: Form, claims: list[Claim]) -> Finding:
    claim = claims[0]
    if claim.predicate == "length":
        remark = "That is the length of the recording."
        return Finding(answer=f"{scene.duration_s:.1f} s", remark=remark, number=scene.duration_s)
    if claim.predicate == "most_at_once":
        frames = Counter(frame for track in scene.tracks for frame in to_frames(track.time_s).tolist())
        most = max(frames.values(), default=0)
        return run(scene, Describe()).model_copy(update={"answer": str(most), "number": most})
    if claim.predicate in groups.PAIR_QUANTITIES:
        return groups.pair_number(scene, claim)
    if claim.predicate[-1] == "?":
        if unheard := [mention for mention in claim.subjects if not mention.tracks]:
            return cannot_tell(scene, not_heard(unheard[0].name))
        sound = [track.id for track in _meant(claim)]
        return run(scene, Measure.model_validate({"sound": sound, "quantity": claim.predicate[:-1]} | _scope(claim)))
    finding = select(scene, claims, claim.subjects)
    if finding.number is None or is_ranking(claims):
        return verdicts.merged([finding], None)
    return verdicts.answered(finding, f"{finding.number:.0f}")


def span_for(scene: Scene, claim: Claim) -> Finding:
    if unheard := [mention for mention in claim.subjects if not mention.tracks]:
        return cannot_tell(scene, not_heard(unheard[0].name))
    if claim.predicate not in get_args(Trait):
        return refusal(scene, claim)
    return run(scene, When.model_validate({"sound": [track.id for track in _meant(claim)], "trait": claim.predicate}))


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
    aspect, tracks = claim.predicate.removeprefix("describe_"), _meant(claim)
    if claim.predicate in groups.ORDERS:
        return groups.in_order(scene, claim, list(scene.tracks) if len(tracks) < 2 else tracks)
    if aspect == "gap":
        return groups.gap_change(scene, claim)
    if claim.predicate in _ASKED_OF:
        return _whichever_hold(scene, claim, _ASKED_OF[claim.predicate])
    described = run(scene, Describe(sound=[*(track.id for track in tracks), *ids_of(claim.objects)], **_scope(claim)))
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
        return run(scene, Check.model_validate({"sound": [track.id], "trait": trait} | _scope(claim)))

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


def _meant(claim: Claim) -> list[Track]:
    return [
        track
        for mention in claim.subjects
        for track in (
            naming.without_strays(list(mention.tracks))
            if mention.quantifier == "the" and mention.name
            else mention.tracks
        )
    ]


def _scope(claim: Claim) -> dict[str, Any]:
    return {"window": claim.window, "moment": claim.moment}


def _names(scene: Scene, ids: list[int]) -> str:
    return listed([name_of(track, scene) for track in scene.tracks if track.id in ids])
