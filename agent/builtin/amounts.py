"""How well a choice such as "about 2 m", "3 or more" or "near the end" fits a number or a time."""

from math import inf

from soundscene.queries.evaluation import Evaluation, compare, third
from soundscene.queries.language import Node
from soundscene.queries.quantities import Measurement
from soundscene.queries.stretches import Span
from soundscene.thresholds import SAME_TIME_S

# The nearest of several numbers is the answer, unless it is off by more than this share, or this many tolerances.
ROUGH_SHARE, ROUGH_TOLERANCES = 0.35, 4


def asks_when(question: Node) -> bool:
    is_instant = question.name == "Measure" and question[1].name.endswith(("onset", "offset", "_time"))
    return is_instant or question.kind == "time"


def fit(evaluation: Evaluation, question: Node, choice: Node) -> float:
    """0 for a choice that does not fit at all."""
    if asks_when(question):
        return _fit_in_time(evaluation, question, choice)
    limits = [number for part in choice.arguments if part.kind == "number" for number, _ in evaluation.number(part)]
    if choice.name not in ("Amount", "Between", "At") or not limits:
        return 0
    sense = choice[0].name if choice.name == "Amount" else "="
    fits = [0.0]
    for value, _ in evaluation.number(question):
        if choice.name == "Between":
            fits.append(0.9 * (min(one.value for one in limits) <= value.value <= max(one.value for one in limits)))
        elif sense == "=":
            fits.append(_nearness(value, limits[0].value))
        else:  # Of two bounds that hold, the nearer says more.
            fits.append(compare(value, sense, limits[0]) * (0.8 + 0.05 / (1 + abs(value.value - limits[0].value))))
    return max(fits)


def _nearness(value: Measurement, number: float) -> float:
    """Above any range or bound where it is "about the same", and below them where it is only the nearest."""
    error = abs(value.value - number)
    if not value.unit:
        return float(error == 0)
    if error > max(ROUGH_SHARE * abs(value.value), ROUGH_TOLERANCES * value.alike):
        return 0
    return (0.95 if error <= value.alike else 0.5) + 0.04 / (1 + error)


def _fit_in_time(evaluation: Evaluation, question: Node, choice: Node) -> float:
    extent: Span = 0, evaluation.scene.duration_s
    if question.kind == "time":
        spans = list(evaluation.spans(evaluation.time(question)))
    else:
        readings = evaluation.number(question)
        spans = [(value.value, value.value) for value, _ in readings]
        if question[1].name.endswith("_time") and readings and (one := readings[0][1]):
            extent = one.motion.start_s, one.motion.end_s  # It is nearest "at the end" of its own course.
    if not spans:
        return 0
    if choice.name in ("all", "always"):
        halves = (0, extent[1] / 2), (extent[1] / 2, inf)
        return 1.5 * (min(_share_inside(spans, [half]) for half in halves) > 0.25)
    if choice.name == "Amount":
        choice = Node("At", "time", choice.arguments[1:])
    if choice.kind != "time":
        return 0
    if choice.name == "After" and choice[0].name == "At" and question.kind == "number":
        # It starts "after 5 s" at 5 s. Of several bounds that it is past, the nearest says most.
        past_s = min(start for start, _ in spans) - evaluation.spans(evaluation.time(choice[0]))[0][0]
        return (past_s >= -SAME_TIME_S) * (0.9 + 0.05 / (1 + abs(past_s)))
    time = evaluation.time(choice)
    wanted = list(time.spans_s if time.spans_s is not None else [third(time.moment, *extent)])
    if time.is_instant:
        tolerance = Measurement(0, "s", max(0.25, 0.015 * extent[1]))
        misses = [
            min(max(start - at, at - end, 0) + 0.2 * min(abs(start - at), 1) for start, end in spans)
            for at, _ in wanted
        ]
        fits = [_nearness(tolerance, miss) for miss in misses]
        return sum(fits) if all(fits) else 0
    # How much of the sound lies in the choice, and then how little else does.
    filled = _share_inside([(a, min(b, extent[1])) for a, b in wanted], spans)
    return _share_inside(spans, wanted) * (0.9 + 0.1 * filled)


def _share_inside(spans: list[Span], others: list[Span]) -> float:
    """An instant counts as a tenth of a second."""
    spans = [(start, end) if end > start else (start - 0.05, end + 0.05) for start, end in spans]
    shared = sum(max(min(end, b) - max(start, a), 0) for start, end in spans for a, b in others)
    return shared / sum(end - start for start, end in spans) if spans else 0
