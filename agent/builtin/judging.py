"""Decides claims by running typed queries."""

from dataclasses import replace
from itertools import combinations, groupby
from math import inf
from typing import Any, get_args

from agent.builtin import events, groups, margins, verdicts
from agent.builtin.claims import UNANSWERED, Claim, ids_of
from agent.builtin.mentions import Mention, named
from agent.builtin.unread import NotUnderstood, declined
from soundscene import thresholds
from soundscene.queries import Check, Compare, Describe, Finding, Relate, Then, Window, naming, run
from soundscene.queries.engine import absence, cannot_tell, not_heard
from soundscene.queries.schema import Quantity, Relation, Trait
from soundscene.records import Scene, Track
from soundscene.wording import listed, name_of

SENSES = {"<": "less", ">": "more", "=": "same"}
_OPPOSITES = {"absent": "heard", "take_turns": "overlaps", "sounds_once": "pauses"}


def judge(scene: Scene, claims: list[Claim]) -> Finding:
    """Whether a statement holds. "And" and "then" bind more tightly than "or"."""
    return verdicts.any_of([finding for _, finding in judge_alternatives(scene, claims)])


def judge_alternatives(scene: Scene, claims: list[Claim]) -> list[tuple[Claim, Finding]]:
    """Each part of a statement between one "or" and the next, with its first claim."""
    ors_so_far = [sum(claim.joiner == "or" for claim in claims[: at + 1]) for at in range(len(claims))]
    alternatives = [
        [claim for _, claim in group] for _, group in groupby(zip(ors_so_far, claims, strict=True), lambda p: p[0])
    ]
    return [(group[0], _judge_together(scene, group)) for group in alternatives]


def refusal(scene: Scene, claim: Claim) -> Finding:
    tracks = [track for mention in claim.subjects for track in mention.tracks]
    if claim.predicate == "unknowable":
        return cannot_tell(scene, "the tracks show what sounded, when and where, but not that", tracks)
    return declined(scene, NotUnderstood(), tracks)


def about(track: Track, claims: list[Claim], rivals: list[Mention]) -> list[Claim]:
    """The claims with one track in place of the first subject. `rivals` stand in for a missing object."""
    subject = [Mention(track.label, (track,))]
    return [
        replace(claim, subjects=subject, objects=claim.objects or rivals)
        if claim.subjects == claims[0].subjects
        else claim
        for claim in claims
    ]


def sounding(scene: Scene, mention: Mention, window: Window) -> list[Track]:
    """The mention's tracks that make a sound in the window."""
    if window == Window():
        return list(mention.tracks)
    found = run(scene, Check(sound=ids_of([mention]), trait="heard", window=window))
    return [track for track in mention.tracks if found.holds is None or track.id in found.track_ids]


def meant(scene: Scene, claim: Claim, mention: Mention) -> list[Track]:
    """The tracks that "the phone" stands for at the time in question: no strays, and of two rings the one that fits."""
    tracks = naming.without_strays(sounding(scene, mention, claim.window) or list(mention.tracks))
    if claim.when in ("start", "end") and mention.name and len({track.label for track in tracks}) == 1:
        times = [track.time_s[0] if claim.when == "start" else -track.time_s[-1] for track in tracks]
        return [track for track, time_s in zip(tracks, times, strict=True) if time_s - min(times) < thresholds.STRAY_S]
    return tracks


def _judge_together(scene: Scene, claims: list[Claim]) -> Finding:
    """Claims that share a subject must hold for the same track: one dog comes closer and is on the left."""
    first = claims[0].subjects[0]
    if len(claims) == 1 and (of_group := groups.JUDGES.get(claims[0].predicate)):
        finding = of_group(scene, claims[0])
        return verdicts.negated(finding) if claims[0].negated else finding
    if len(first.tracks) > 1 and any(mention.is_other for claim in claims[1:] for mention in claim.subjects):
        return verdicts.any_of([_judge_together(scene, _one_and_the_other(claims, track)) for track in first.tracks])
    findings = []
    for _, group in groupby(claims, key=lambda claim: claim.subjects):
        shared = list(group)
        if _is_among_subjects(shared[0]):
            findings.append(_judge_among(scene, shared.pop(0)))
        if shared:
            findings.append(_judge_subjects(scene, shared))
    return verdicts.all_of(findings)


def _one_and_the_other(claims: list[Claim], one: Track) -> list[Claim]:
    def settled(mention: Mention) -> Mention:
        if mention == claims[0].subjects[0]:
            return Mention(one.label, (one,))
        return (
            replace(mention, tracks=tuple(t for t in mention.tracks if t.id != one.id)) if mention.is_other else mention
        )

    return [replace(claim, subjects=[settled(mention) for mention in claim.subjects]) for claim in claims]


def _is_among_subjects(claim: Claim) -> bool:
    """As in "do the man and the dog cross paths?", where the subjects are each other's objects."""
    predicate = _OPPOSITES.get(claim.predicate, claim.predicate)
    needs_two = predicate in get_args(Relation) or predicate[-1] == "="
    return needs_two and not (claim.objects or claim.values or claim.factor)


def _judge_among(scene: Scene, claim: Claim) -> Finding:
    if unheard := [mention for mention in claim.subjects if not mention.tracks]:
        return cannot_tell(scene, not_heard(unheard[0].name))
    if len(claim.subjects) > 1:
        pairs = [(a, b) for one, other in combinations(claim.subjects, 2) for a in one.tracks for b in other.tracks]
    else:
        pairs = list(combinations(claim.subjects[0].tracks, 2))
        pairs = pairs or [(claim.subjects[0].tracks[0], track) for track in scene.tracks]
    plain = replace(claim, predicate=_OPPOSITES.get(claim.predicate, claim.predicate), negated=False)
    findings = [_holds(scene, replace(plain, objects=[Mention(b.label, (b,))]), a) for a, b in pairs if a.id != b.id]
    if not findings and plain.predicate != "overlaps":
        return cannot_tell(scene, "there is no second sound to compare it with")
    findings = findings or [verdicts.merged([run(scene, Describe())], False, "Only one sound was heard.")]
    # "Do the sounds overlap?" takes any two, but "do all three?" takes every two.
    is_every = plain.predicate != "overlaps" or claim.subjects[0].bounds[0] > 2
    of_all = len(claim.subjects) > 2 or (claim.subjects[0].quantifier == "all" and is_every)
    finding = verdicts.all_of(findings) if of_all else verdicts.any_of(findings)
    denials = claim.negated + (claim.predicate in _OPPOSITES) + (claim.subjects[0].quantifier == "none")
    return verdicts.negated(finding) if denials % 2 else finding


def _judge_subjects(scene: Scene, claims: list[Claim]) -> Finding:
    first = claims[0]
    if unread := [claim for claim in claims if claim.predicate in UNANSWERED]:
        return refusal(scene, unread[0])
    findings = [_judge_mention(scene, claims, mention) for mention in first.subjects]
    if len(findings) > 1 and "nor" in first.words and not first.predicate.endswith("_steady"):
        return verdicts.negated(verdicts.any_of(findings))
    finding = verdicts.any_of(findings) if "or" in first.words else verdicts.all_of(findings)
    if {"only", "alone"} & set(first.words) and not first.predicate.startswith(("only_", "starts_")):
        heard = sounding(scene, Mention("", tuple(scene.tracks)), first.window)
        others = [track for track in heard if track.id not in first.track_ids]
        rest = [judge(scene, about(track, [replace(c, words=()) for c in claims], [])) for track in others]
        return verdicts.all_of([finding, *map(verdicts.negated, rest)])
    return finding


def _judge_mention(scene: Scene, claims: list[Claim], mention: Mention) -> Finding:
    first = claims[0]
    of_presence = _OPPOSITES.get(first.predicate, first.predicate) == "heard" and len(claims) == 1
    # In "is anything closer than the phone?", the phone is not among the anything.
    rivals = first.objects if mention.quantifier in ("any", "none", "count") and first.predicate[-1] in "<>" else []
    if left_out := ids_of([*first.excluded, *(rival for rival in rivals if rival.quantifier == "the")]):
        mention = replace(mention, tracks=tuple(track for track in mention.tracks if track.id not in left_out))
    if not mention.tracks:
        return _judge_unheard(scene, first, mention, of_presence)
    if of_presence and not mention.certain:
        return cannot_tell(scene, f'what was heard may or may not be "{mention.name}"', mention.tracks)

    if len(claims) == 1 and _OPPOSITES.get(first.predicate, first.predicate) == "pauses" and groups.recurs(mention):
        recurring = verdicts.merged([run(scene, Describe(sound=ids_of([mention])))], True)
        return recurring if first.negated == (first.predicate in _OPPOSITES) else verdicts.negated(recurring)
    if mention.quantifier == "the":
        tracks = list(mention.tracks) if of_presence else meant(scene, first, mention)
    else:
        tracks = sounding(scene, mention, first.window) if mention.quantifier != "all" else list(mention.tracks)
    findings = [_all_hold(scene, claims, track) for track in tracks]
    if not findings:
        findings = [verdicts.merged([run(scene, Describe(sound=ids_of([mention])))], False)]
    # "The phone is not heard" is untrue if either of its rings is.
    is_denial = of_presence and mention.quantifier == "the" and first.negated != (first.predicate == "absent")
    quantifier = "all" if is_denial else mention.quantifier
    bounds = {"all": (len(findings), inf), "none": (0, 0), "count": mention.bounds}.get(quantifier, (1, inf))
    finding = verdicts.counted(findings, *bounds)

    fitting = [name_of(track, scene) for track, found in zip(tracks, findings, strict=False) if found.holds]
    if not mention.certain:
        names = listed([name_of(track, scene) for track in tracks])
        return verdicts.merged([finding], finding.holds, f'Taking "{mention.name}" to mean {names}.')
    if mention.quantifier == "the" and 0 < len(fitting) < len(tracks):
        return verdicts.merged([finding], finding.holds, f"That holds for {listed(fitting)} only.")
    return finding


def _judge_unheard(scene: Scene, claim: Claim, mention: Mention, of_presence: bool) -> Finding:
    if mention.quantifier in ("the", "all") and not of_presence:
        return cannot_tell(scene, not_heard(mention.name))
    denials = mention.quantifier == "none" or (mention.quantifier == "count" and mention.bounds[0] <= 0)
    if of_presence:
        denials ^= claim.negated ^ (claim.predicate == "absent")
    finding = absence(scene, mention.name)
    if mention.description and finding.holds is False:
        finding = finding.model_copy(update={"remark": f'Nothing fits "{mention.description}".'})
    return verdicts.negated(finding) if denials else finding


def _all_hold(scene: Scene, claims: list[Claim], track: Track) -> Finding:
    findings, in_sequence = [], set()
    for at, claim in enumerate(claims[1:], 1):
        pair = (claims[at - 1], claim)
        if claim.joiner == "then" and all(one.predicate in get_args(Trait) and not one.negated for one in pair):
            asked = {"sound": [track.id], "window": claim.window, "first": pair[0].predicate, "second": claim.predicate}
            findings.append(run(scene, Then.model_validate(asked)))
            in_sequence |= {at - 1, at}
    findings += [_holds(scene, claim, track) for at, claim in enumerate(claims) if at not in in_sequence]
    return verdicts.all_of(findings)


def _holds(scene: Scene, claim: Claim, track: Track) -> Finding:
    predicate = _OPPOSITES.get(claim.predicate, claim.predicate)
    finding = _ask(scene, replace(claim, predicate=predicate), track)
    return verdicts.negated(finding) if claim.negated != (predicate != claim.predicate) else finding


def _ask(scene: Scene, claim: Claim, track: Track) -> Finding:
    predicate = claim.predicate
    asked: dict[str, Any] = {"sound": [track.id]} | claim.scope
    if predicate == "is_a":
        return _is_a(scene, claim, track)
    if predicate == "heard" and claim.when == "during_other":
        others = [id for id in ids_of(claim.anchors) if id != track.id]
        return run(
            scene,
            Relate(sound=[track.id], relation="overlaps", other=others) if others else Check(trait="heard", **asked),
        )
    if predicate == "between":
        return groups.lies_between(scene, claim, track)
    if predicate in ("inside", "covers"):
        return groups.nests(scene, claim, track)
    if predicate in ("converge", "diverge") and groups.is_of_angle(claim):
        trend = groups.gap_change(scene, replace(claim, subjects=[Mention(track.label, (track,))]))
        return verdicts.merged([trend], None if trend.number is None else trend.number == groups.GAP_TRENDS[predicate])
    if predicate == "alone":
        return groups.is_alone(scene, claim, track)
    if event := events.event_of(claim):
        return events.happens_then(scene, claim, track, event)
    if predicate in get_args(Trait):
        return run(scene, Check.model_validate(asked | {"trait": predicate}))
    if predicate[-1] in SENSES and predicate[:-1] in get_args(Quantity):
        asked |= {"quantity": predicate[:-1], "sense": SENSES[predicate[-1]]}
        if claim.factor or (claim.values and claim.objects):
            return _by_margin(scene, claim, track)
        if claim.values:
            return _against_numbers(scene, claim, asked)
        if not claim.objects and (place := groups.place_in_line(claim)):
            return verdicts.merged(
                [found := groups.nth(scene, claim, place)], found.holds and track.id in found.track_ids
            )
    elif predicate in get_args(Relation):
        asked["relation"] = predicate
    else:
        return refusal(scene, claim)

    findings = []
    for other in claim.objects or [_rivals(scene, claim, track)]:
        if not other.tracks:
            return cannot_tell(scene, not_heard(other.name))
        tracks = naming.without_strays(list(other.tracks)) if other.quantifier == "the" else other.tracks
        query = Relate if "relation" in asked else Compare
        findings.append(run(scene, query(other=[rival.id for rival in tracks], **asked)))
    return verdicts.any_of(findings) if "or" in claim.words else verdicts.all_of(findings)


def _rivals(scene: Scene, claim: Claim, track: Track) -> Mention:
    """For "is the knocking the closest?", a second knock is no rival."""
    everything = named(scene, "", "all")
    own = {other.id for other in claim.subjects[0].tracks if other.label == track.label}
    others = tuple(other for other in everything.tracks if other.id not in own)
    return replace(everything, tracks=others or everything.tracks)


def _by_margin(scene: Scene, claim: Claim, track: Track) -> Finding:
    if unheard := [other for other in claim.objects if not other.tracks]:
        return cannot_tell(scene, not_heard(unheard[0].name))
    rivals: list[int | None] = [*ids_of(claim.objects)] or [None]
    return verdicts.all_of([margins.by_margin(scene, claim, track.id, rival) for rival in rivals])


def _against_numbers(scene: Scene, claim: Claim, asked: dict[str, Any]) -> Finding:
    sign = -1 if claim.predicate.startswith("azimuth") and "right" in claim.words else 1
    low, *_, high = sorted(sign * value for value in claim.values[:2] * 2)
    if low == high:
        return run(scene, Compare(other=low, **asked))
    bounds = ({"sense": "more", "other": low}, {"sense": "less", "other": high})
    return verdicts.all_of([run(scene, Compare(**asked | bound)) for bound in bounds])


def _is_a(scene: Scene, claim: Claim, track: Track) -> Finding:
    described = run(scene, Describe(sound=[track.id]))
    fitting = [other for other in claim.objects if track in other.tracks]
    offered = all(other.tracks or naming.why_not_ruled_out(scene, other.name) is None for other in claim.objects)
    if fitting and fitting[0].certain:
        return verdicts.merged([described], True)
    if fitting or not offered or not claim.objects or track.other_labels:
        return cannot_tell(scene, f'its label, "{track.label}", does not settle that', [track])
    return verdicts.merged([described], False)
