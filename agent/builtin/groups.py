"""Answers what takes several tracks at once: the gap between two, their order, and the silence that all leave."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import get_args

import numpy as np

from agent.builtin import verdicts
from agent.builtin.claims import Claim, ids_of
from agent.builtin.margins import is_within
from agent.builtin.mentions import Mention
from agent.builtin.unread import NotUnderstood
from soundscene import thresholds
from soundscene.answers import CANNOT_TELL
from soundscene.geometry import FRAMES_PER_S, to_frames
from soundscene.queries import Check, Compare, Describe, Finding, Measure, Window, run
from soundscene.queries.engine import absence, measure_pair, not_heard, trend_of_pair
from soundscene.queries.pairs import PairQuantity
from soundscene.queries.schema import Quantity, Sense, Trait, Unknowable
from soundscene.records import Scene, Track
from soundscene.wording import name_of, sentence

PAIR_QUANTITIES: dict[str, PairQuantity] = {f"{quantity}?": quantity for quantity in get_args(PairQuantity)}
# Each order's quantity, and 1 where the least comes first.
ORDERS: dict[str, tuple[Quantity, int]] = {
    "describe_order": ("onset", 1),
    "describe_order_ending": ("offset", 1),
    "describe_order_nearest": ("distance", 1),
    "describe_order_farthest": ("distance", -1),
    "describe_order_leftmost": ("azimuth", -1),
    "describe_order_rightmost": ("azimuth", 1),
    "describe_order_longest": ("duration", -1),
    "describe_order_shortest": ("duration", 1),
    "describe_order_loudest": ("level", -1),
    "describe_order_fastest": ("speed", -1),
}
GAP_TRENDS = {"approaches": -1, "converge": -1, "recedes": 1, "diverge": 1, "distance_steady": 0, "still": 0}
_PLACES_IN_LINE = {"second": 1, "third": 2}
_SIDES: tuple[Trait, ...] = ("left", "right")
_OF_ANGLE = frozenset({"angle", "angular"})


def pair_number(scene: Scene, claim: Claim) -> Finding:
    return measure_pair(scene, _pair(scene, claim), PAIR_QUANTITIES[claim.predicate], claim.window, claim.moment)


def gap_change(scene: Scene, claim: Claim) -> Finding:
    """Its number is -1, 0 or 1."""
    return trend_of_pair(scene, _pair(scene, claim), "angle" if is_of_angle(claim) else "separation", claim.window)


def is_of_angle(claim: Claim) -> bool:
    return bool(_OF_ANGLE & set(claim.words))


def in_order(scene: Scene, claim: Claim, tracks: list[Track]) -> Finding:
    """The tracks, sorted as `claim` asks; `track_ids` has their order."""
    return _sorted(scene, claim, tracks, *ORDERS[claim.predicate])


def _sorted(scene: Scene, claim: Claim, tracks: list[Track], quantity: str, sign: int) -> Finding:
    numbers = {}
    for track in tracks:
        found = run(scene, Measure.model_validate({"sound": [track.id], "quantity": quantity} | claim.scope))
        if found.number is None:
            return found
        numbers[track.id] = sign * found.number
    ordered = sorted(tracks, key=lambda track: numbers[track.id])
    names = ", then ".join(name_of(track, scene) for track in ordered)
    described = run(scene, Describe(sound=list(numbers)))
    return described.model_copy(update={"answer": names, "track_ids": [t.id for t in ordered]}) if tracks else described


def lies_between(scene: Scene, claim: Claim, track: Track) -> Finding:
    """By direction: left of one and right of the other."""
    one, other = _pair(scene, replace(claim, subjects=[]))

    def beside(rival: int, sense: Sense) -> Finding:
        return run(
            scene,
            Compare.model_validate(
                claim.scope | {"sound": [track.id], "quantity": "azimuth", "sense": sense, "other": [rival]}
            ),
        )

    return verdicts.any_of(
        [verdicts.all_of([beside(a, "more"), beside(b, "less")]) for a, b in ((one, other), (other, one))]
    )


def nests(scene: Scene, claim: Claim, track: Track) -> Finding:
    """Whether the track sounds only while the object does ("inside"), or all the while that it does ("covers")."""
    ids = _pair(scene, replace(claim, subjects=[replace(claim.subjects[0], tracks=(track,))]))
    inner, outer = (
        next(t for t in scene.tracks if t.id == id) for id in ids[:: 1 if claim.predicate == "inside" else -1]
    )
    slack_s = thresholds.SAME_TIME_S
    holds = outer.time_s[0] - slack_s <= inner.time_s[0] and inner.time_s[-1] <= outer.time_s[-1] + slack_s
    return verdicts.merged([run(scene, Describe(sound=list(ids)))], holds)


def place_in_line(claim: Claim) -> int:
    """For "second closest" 1, and 0 for a plain ranking."""
    is_of_time = claim.when != "whole"  # As in "the second half".
    return 0 if is_of_time else next((place for word, place in _PLACES_IN_LINE.items() if word in claim.words), 0)


def nth(scene: Scene, claim: Claim, place: int, ids: Collection[int] = ()) -> Finding:
    """The track at that place in the ranking that `claim` asks for, among `ids` or else all."""
    # The parser reads "starts second" as "starts later", but it counts from the first.
    from_the_first = claim.predicate[:-1] in ("onset", "offset") and not {"last", "latest"} & set(claim.words)
    sign = 1 if from_the_first or claim.predicate[-1] == "<" else -1
    tracks = [track for track in scene.tracks if track.id in ids or not ids]
    ordered = _sorted(scene, claim, tracks, claim.predicate[:-1], sign)
    if ordered.answer == CANNOT_TELL:
        return ordered
    found = [track for track in tracks if track.id in ordered.track_ids[place : place + 1]]
    answer = name_of(found[0], scene) if found else "nothing"
    return ordered.model_copy(update={"answer": answer, "holds": bool(found), "track_ids": [t.id for t in found]})


def recurs(mention: Mention) -> bool:
    """Whether one kind of sound comes back on a new track, as two knocks do."""
    tracks = sorted(mention.tracks, key=lambda track: track.time_s[0])
    is_one_kind = len({track.label for track in tracks}) == 1
    return is_one_kind and any(b.time_s[0] - a.time_s[-1] > thresholds.PAUSE_S for a, b in pairwise(tracks))


def is_alone(scene: Scene, claim: Claim, track: Track) -> Finding:
    """Whether for a while no other sound is heard with it."""
    others = _frames([other for other in scene.tracks if other.id != track.id])
    own = [frame for frame in np.setdiff1d(_frames([track]), others) if frame in _frames_of(scene, claim.window)]
    seconds = len(own) / FRAMES_PER_S
    remark = f"{name_of(track, scene)} is heard alone for {seconds:.1f} s"
    return verdicts.merged([run(scene, Describe())], seconds > thresholds.SAME_TIME_S, sentence(remark))


def _has_silence(scene: Scene, claim: Claim) -> Finding:
    span = _frames_of(scene, claim.window)
    edges = np.unique([span.start - 1, *(frame for frame in _frames(scene.tracks) if frame in span), span.stop])
    gaps_s = (np.diff(edges) - 1) / FRAMES_PER_S
    longest_s = {"start": gaps_s[0], "end": gaps_s[-1]}.get(claim.when, gaps_s.max())
    remark = f"No track is heard for {longest_s:.1f} s." if longest_s else ""
    return verdicts.merged([run(scene, Describe())], bool(longest_s > thresholds.SAME_TIME_S), remark)


def most_at_once(tracks: Sequence[Track]) -> int:
    return max(Counter(_frames(tracks)).values(), default=0)


def _sound_at_once(scene: Scene, claim: Claim) -> Finding:
    mention = claim.subjects[0]
    most = most_at_once(mention.tracks)
    return verdicts.merged([run(scene, Describe())], most >= mention.bounds[0], f"At most {most} sound at once.")


def _on_both_sides(scene: Scene, claim: Claim) -> Finding:
    if unheard := [mention for mention in claim.subjects if not mention.tracks]:
        return absence(scene, unheard[0].name)
    moment = "ever" if claim.moment == "overall" else claim.moment
    sides = (Check(sound=claim.track_ids, trait=side, window=claim.window, moment=moment) for side in _SIDES)
    return verdicts.all_of([run(scene, side) for side in sides])


def _pair_is_within(scene: Scene, claim: Claim) -> Finding:
    """For "within 2 m of the dog". Without a number, whether there is any gap or overlap to speak of."""
    found = pair_number(scene, replace(claim, predicate=f"{claim.predicate[:-1]}?"))
    if not claim.values and not claim.predicate.startswith(("silence", "overlap")):
        raise NotUnderstood
    bound = claim.values[0] if claim.values else 2 * thresholds.SAME_TIME_S
    if found.number is None:
        return found
    return verdicts.merged([found], is_within(found.number, claim.predicate[-1], bound), f"It is {found.answer}.")


# Claims that are judged of all their sounds at once.
JUDGES: dict[str, Callable[[Scene, Claim], Finding]] = {
    "has_silence": _has_silence,
    "at_once": _sound_at_once,
    "both_sides": _on_both_sides,
    **{quantity + sign: _pair_is_within for quantity in get_args(PairQuantity) for sign in "<>="},
}


def _frames(tracks: Sequence[Track]) -> list[int]:
    return [frame for track in tracks for frame in to_frames(track.time_s).tolist()]


def _frames_of(scene: Scene, window: Window) -> range:
    end_s = scene.duration_s if window.end_s is None else min(window.end_s, scene.duration_s)
    slack_s = 2 * thresholds.SAME_TIME_S if window.start_s == window.end_s else 0
    first = round(max(window.start_s - slack_s, 0) * FRAMES_PER_S)
    return range(first, max(round(min(end_s + slack_s, scene.duration_s) * FRAMES_PER_S), first + 1))


def _pair(scene: Scene, claim: Claim) -> tuple[int, int]:
    mentions = [*claim.subjects, *claim.objects]
    if unheard := [mention for mention in mentions if not mention.tracks]:
        raise Unknowable(not_heard(unheard[0].name))
    ids = ids_of(mentions)
    if not ids:
        raise NotUnderstood
    if len(ids) != 2:
        raise Unknowable(f"that takes two sounds, and the question fits {len(ids)}")
    return ids[0], ids[1]
