"""Answers what takes several tracks at once: the gap between two, their order, and the silence that all leave."""

from dataclasses import replace
from typing import get_args

import numpy as np

from agent.builtin import verdicts
from agent.builtin.claims import Claim, ids_of
from agent.builtin.unread import NotUnderstood
from soundscene import thresholds
from soundscene.geometry import FRAMES_PER_S, to_frames
from soundscene.queries import Compare, Describe, Finding, Measure, run
from soundscene.queries.engine import measure_pair, not_heard, trend_of_pair
from soundscene.queries.pairs import PairQuantity
from soundscene.queries.schema import Quantity, Sense, Unknowable
from soundscene.records import Scene, Track
from soundscene.wording import name_of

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
    quantity, sign = ORDERS[claim.predicate]
    numbers = {}
    for track in tracks:
        found = run(scene, Measure(sound=[track.id], quantity=quantity, window=claim.window, moment=claim.moment))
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
        scope = {"window": claim.window, "moment": claim.moment}
        return run(
            scene,
            Compare.model_validate(
                scope | {"sound": [track.id], "quantity": "azimuth", "sense": sense, "other": [rival]}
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


def has_silence(scene: Scene, claim: Claim) -> Finding:
    heard = [frame for track in scene.tracks for frame in to_frames(track.time_s).tolist()]
    edges = np.unique([-1, *heard, round(scene.duration_s * FRAMES_PER_S)])
    gaps_s = (np.diff(edges) - 1) / FRAMES_PER_S
    longest_s = {"start": gaps_s[0], "end": gaps_s[-1]}.get(claim.when, gaps_s.max())
    remark = f"No track is heard for {longest_s:.1f} s." if longest_s else ""
    return verdicts.merged([run(scene, Describe())], bool(longest_s > thresholds.SAME_TIME_S), remark)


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
