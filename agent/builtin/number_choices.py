"""Judges choices that are numbers ("about 2 m", "three") or parts of the clip ("near the end")."""

from collections.abc import Sequence
from dataclasses import replace

from agent.builtin import verdicts
from agent.builtin.amounts import share_in
from agent.builtin.claims import Claim
from agent.builtin.events import REQUIRES
from agent.builtin.meanings import COUNTS, Form
from agent.builtin.mentions import bounds_in
from agent.builtin.open_questions import is_numeric, number_for, span_for
from agent.builtin.parser import Words, numbers_in
from soundscene.queries import Check, Finding, run
from soundscene.records import Scene

type Span = tuple[float, float]

TIMES: dict[str, Span] = {
    "early": (0, 1 / 3),
    "midway": (1 / 3, 2 / 3),
    "late": (2 / 3, 1),
    "first_half": (0, 0.5),
    "second_half": (0.5, 1),
}
_COUNT_WORDS: dict[str, float] = {"none": 0, "no": 0, "neither": 0, "never": 0, "once": 1, "twice": 2, "both": 2}
_COUNT_WORDS |= {"nobody": 0, "nothing": 0, "not": 0, "single": 1, "couple": 2, "pair": 2, "thrice": 3}
_EVENTS = {f"{quantity}?": trait for quantity, trait in REQUIRES.items()}
_IN_SECONDS = ("onset?", "offset?", "duration?", "length", "overlap?", "silence?", "lag?", *_EVENTS)
_IN_METRES = tuple(f"{name}?" for name in ("distance", "nearest_distance", "farthest_distance", "distance_change"))
_ASKED_IN: dict[str, tuple[str, ...]] = {
    "degrees": ("direction_change?", "azimuth?", "elevation?", "angular_speed?", "angle?", "leftmost?", "rightmost?"),
    **dict.fromkeys(("s", "second", "seconds"), _IN_SECONDS),
    **dict.fromkeys(("m", "metres", "meters"), (*_IN_METRES, "approach?", "retreat?", "path?", "separation?")),
}
_AS_NUMBER = {"starts": "onset?", "stops": "offset?", "at_nearest": "nearest_time?", "at_farthest": "farthest_time?"}
_AS_NUMBER |= {"describe_place": "azimuth?", "describe_heading": "direction_change?"}


def fitted_to_choices(form: Form, question: Claim, choices: Sequence[tuple[Words, str]]) -> tuple[Form, Claim]:
    """Choices that are all in degrees, or all parts of the clip, show what is asked better than its wording does."""
    offered = [predicate for _, predicate in choices]
    parts = sum(predicate in TIMES for predicate in offered)
    if parts > 1 or (parts and "amount" in offered):
        if form == "statement" and question.predicate == "heard":
            return "when", question
        allowed = _IN_SECONDS
    elif offered.count("amount") > 1 and not any("per" in words for words, _ in choices):
        allowed = next((_ASKED_IN[word] for words, _ in choices for word in words if word in _ASKED_IN), ())
    else:
        return form, question
    if not allowed or question.predicate in allowed or (form == "when" and allowed == _IN_SECONDS):
        return form, question
    likely = [_AS_NUMBER.get(predicate, predicate) for predicate in question.likely]
    if fitting := [predicate for predicate in likely if predicate in allowed]:
        return "open", replace(question, predicate=fitting[0])
    return form, question


def judge_amounts(
    scene: Scene, form: Form, claims: list[Claim], choices: Sequence[tuple[Words, str]]
) -> list[Finding | None]:
    """For each choice, given as its words and predicate, a verdict; None where it is no number or part of the clip."""
    question = claims[0]
    if form != "when" and not is_numeric(form, question):
        return [None] * len(choices)
    exact = form == "count" or question.predicate in ("most_at_once", *COUNTS)
    measured = span_for(scene, question) if form == "when" else number_for(scene, form, claims)
    is_time = form == "when" or question.predicate in _IN_SECONDS

    def offered(words: Words, predicate: str) -> Span | None:
        if question.predicate == "duration?" and (share := 1 if predicate == "all" else share_in(words)):
            return bounds_in(words, [share * scene.duration_s])
        if is_time and predicate in (*TIMES, "all"):
            return _part_of_clip(scene, measured, question, predicate, words)
        return _range(words, question.predicate, exact)

    ranges = [offered(words, predicate) for words, predicate in choices]
    if measured.number is None:
        event = _EVENTS.get(question.predicate)
        happened = run(scene, Check(sound=question.track_ids, trait=event)).holds if event else measured.holds
        return [bounds and verdicts.merged([measured], False if happened is False else None) for bounds in ranges]

    truth = measured.span_s or (measured.number, measured.number)
    misses = [bounds and _miss(truth, bounds) for bounds in ranges]
    if question.predicate in ("overlap?", "silence?") and not measured.number:
        # Where there is none, the smallest amount on offer is still wrong.
        exact = True
    least = 0 if exact else min((miss for miss in misses if miss is not None), default=0)
    if least > 0 and all(predicate in (*TIMES, "alike", "none") for _, predicate in choices):
        # "At the start or at the end?", of something that happened in between.
        return [None if miss is None else verdicts.merged([measured], None) for miss in misses]
    remark = f"The tracks give {measured.answer}."
    # Once there is such a time, "it never does" is false, however it was read.
    denials = [bool(measured.number) and "never" in words for words, _ in choices]
    return [
        verdicts.merged([measured], miss == least, remark) if miss is not None or denies else None
        for miss, denies in zip(misses, denials, strict=True)
    ]


def _miss(truth: Span, offered: Span) -> float:
    """The gap between two ranges; for spans that overlap, minus the share that they have in common."""
    overlap = min(truth[1], offered[1]) - max(truth[0], offered[0])
    if overlap <= 0:
        return -overlap
    return -overlap / (max(truth[1], min(offered[1], 2 * truth[1])) - min(truth[0], max(offered[0], 0)))


def _part_of_clip(scene: Scene, measured: Finding, question: Claim, predicate: str, choice: Words) -> Span | None:
    if predicate == "all":
        return (0, scene.duration_s) if measured.span_s else None
    if predicate in ("early", "late") and {"first", "last", "final"} & set(choice) and choice[-1].startswith("second"):
        seconds = next((number for _, number in numbers_in(choice)), 1)
        return (0, seconds) if predicate == "early" else (scene.duration_s - seconds, scene.duration_s)
    first, last = TIMES[predicate]
    if question.predicate in _EVENTS and measured.evidence and not predicate.endswith("_half"):
        # A movement's "start" is that of its sound, but a sound's own start is placed in the clip.
        start_s, end_s = measured.evidence[0].start_s, measured.evidence[0].end_s
    else:
        start_s, end_s = 0, scene.duration_s
    return start_s + first * (end_s - start_s), start_s + last * (end_s - start_s)


def _range(choice: Words, predicate: str, exact: bool) -> Span | None:
    numbers = [number for at, number in numbers_in(choice) if choice[at] != "half" or "a" in choice[at:]]
    if not numbers and exact and "above" not in choice:
        numbers = [_COUNT_WORDS[word] for word in choice if word in _COUNT_WORDS][:1]
    if not numbers:
        return None
    low, high = (numbers[0], numbers[0]) if "about" in choice and len(numbers) == 1 else bounds_in(choice, numbers)
    is_right = predicate == "rightmost?" or (predicate == "azimuth?" and "right" in choice)
    return (-high, -low) if is_right and high > 0 else (low, high)
