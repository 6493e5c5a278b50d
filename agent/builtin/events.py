"""Judges whether something that happens at one instant, such as a start or a turn, does so at the time in question."""

from math import inf

from agent.builtin import verdicts
from agent.builtin.claims import Claim
from soundscene import thresholds
from soundscene.queries import Check, Finding, Measure, Window, run
from soundscene.queries.schema import Quantity, Trait
from soundscene.records import Scene, Track

# The time of an event, and the trait without which there is none.
REQUIRES: dict[Quantity, Trait] = {
    "nearest_time": "distance_changes",
    "farthest_time": "distance_changes",
    "leftmost_time": "direction_changes",
    "rightmost_time": "direction_changes",
    "crossing_time": "crosses",
    "turning_time": "turns_back",
    "setting_off_time": "moves",
    "halting_time": "moves",
    "fastest_time": "moves",
}
_EVENTS: dict[str, Quantity] = {
    "starts": "onset",
    "stops": "offset",
    "at_nearest": "nearest_time",
    "at_farthest": "farthest_time",
}
# These are traits unless a time is given.
_TIMED_TRAITS: dict[str, Quantity] = {
    "turns_back": "turning_time",
    "starts_moving": "setting_off_time",
    "stops_moving": "halting_time",
}
_PARTS = {"start": (0, 1 / 4), "middle": (1 / 3, 2 / 3), "end": (3 / 4, 1)}


def event_of(claim: Claim) -> Quantity | None:
    if claim.predicate == "crosses" and claim.window.start_s == claim.window.end_s:
        return "crossing_time"
    if claim.predicate in _TIMED_TRAITS and (claim.window != Window() or claim.moment == "middle"):
        return _TIMED_TRAITS[claim.predicate]
    return _EVENTS.get(claim.predicate)


def happens_then(scene: Scene, claim: Claim, track: Track, event: Quantity) -> Finding:
    finding = run(scene, Measure(sound=[track.id], quantity=event))
    if finding.number is None:
        happened = run(scene, Check(sound=[track.id], trait=REQUIRES.get(event, "heard")))
        return happened if happened.holds is False else finding
    time_s, window, slack_s = finding.number, claim.window, thresholds.SAME_TIME_S
    if claim.moment in _PARTS:
        # A movement's "start" is that of its sound, but a sound's own start is placed in the clip.
        start_s, end_s = (track.time_s[0], track.time_s[-1]) if event in REQUIRES else (0, scene.duration_s)
        first_s, last_s = (start_s + share * (end_s - start_s) for share in _PARTS[claim.moment])
        holds = first_s <= time_s <= last_s or (claim.moment == "end" and time_s > last_s)
    elif window == Window():
        holds = event != "offset" or time_s < scene.duration_s - slack_s
    elif window.start_s == window.end_s:
        holds = abs(time_s - window.start_s) <= 2 * slack_s
    else:
        holds = window.start_s <= time_s <= (inf if window.end_s is None else window.end_s)
    return verdicts.merged([finding], holds)
