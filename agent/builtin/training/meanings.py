"""The test, time or aspect that each heading of the paraphrase files stands for."""

import re
from collections.abc import Sequence
from typing import get_args

from agent.builtin.training.markup import Clause, ordinal_in
from agent.builtin.words import number_in
from soundscene.queries.schema import PairQuantity, Quantity, Relation, Trait

ORDERS = {
    f"describe_order{ending}": order
    for ending, order in {
        "": ("onset", "<"), "_ending": ("offset", "<"), "_nearest": ("distance", "<"), "_farthest": ("distance", ">"),
        "_leftmost": ("azimuth", ">"), "_rightmost": ("azimuth", "<"), "_longest": ("duration", ">"),
        "_shortest": ("duration", "<"), "_loudest": ("level", ">"), "_fastest": ("speed", ">"),
    }.items()
}  # fmt: skip
_ASPECTS = {"path": "motion", "level": "loudness", "lesser": "lesser_change", "gap": "spacing"}
_TIMES = {
    "whole": "",
    "first_seconds": "Before(At({T}))",
    "last_seconds": "Last({T})",
    "after_seconds": "After(At({T}))",
    "at_seconds": "At({T})",
    "between_seconds": "Between({T}, {T2})",
    "two_instants": "And(At({T}), At({T2}))",
    "during_other": "While({A})",
    "before_other": "Before(While({A}))",
    "after_other": "After(While({A}))",
    "after_ending": "After(End({A}))",
    "before_ending": "Before(End({A}))",
    "since_other": "After(Start({A}))",
    "starting_other": "Start({A})",
    "ending_other": "End({A})",
    "between_others": "And(After(While({A})), Before(While({A2})))",
    "at_turning": "When(anything, turns_back)",
    "occasion": "Occasion({N})",
}
_INSTANTS = {
    "at_nearest": "nearest_time", "at_farthest": "farthest_time", "turns_back": "turning_time",
    "crosses": "crossing_time", "starts_moving": "setting_off_time", "stops_moving": "halting_time",
    "passes_by": "nearest_time",
}  # fmt: skip
_TESTS = {
    "absent": "heard",
    "only": "heard",
    "alone": "alone",
    "take_turns": "Not(Relate(overlaps, {O}))",
    "between": "Amid({O})",
    "is_a": "Among({O})",
    "next_after": "Among(Next({O}))",
    "just_before": "Among(Previous({O}))",
}
_STARTING = r"start\w*|beg[iau]n\w*|first|earlier|later|sooner|onset|in|up|enter\w*|audible|ahead|prior|or|join\w*|off"
_COUNTS = {"at least": ">=", "at most": "<=", "more than": ">", "fewer than": "<", "less than": "<"}
_BESIDE_M = 2
_FLIPPED = {"<": ">", ">": "<", "=": "="}


def joined(operator: str, trees: Sequence[str]) -> str:
    return trees[0] if len(trees) == 1 else f"{operator}({trees[0]}, {joined(operator, trees[1:])})"


def words_of(predicate: str) -> str:
    aspect = predicate.removeprefix("describe_")
    return _ASPECTS.get(aspect, aspect)


def count_of(said: Sequence[str]) -> tuple[str, str] | None:
    """The sense and number of a subject such as "at least two dogs"."""
    text = " ".join(said)
    if text.startswith(("several", "multiple")):
        return ">", "1"
    if found := re.match(r"(\d+) or (more|fewer|less)\b", text):
        return ">=" if found[2] == "more" else "<=", found[1]
    found = re.match(rf"(?:({'|'.join(_COUNTS)}|exactly|only|just) (one|\d+)|(\d+))\b", text)
    if not found or text.startswith("at least one"):
        return None
    return _COUNTS.get(found[1], "=" if found[1] else ">="), f"{number_in(found[2] or found[3]):g}"


def time_of(when: str, clause: Clause, ties: dict[str, str]) -> str:
    times, anchors = clause.numbers("T") or ["1"], [mention.tree(ties) for mention in clause.of("A")] or [""]
    fields = {"T": times[0], "T2": times[-1], "A": anchors[0], "A2": anchors[-1], "N": ordinal_in(clause)}
    return _TIMES.get(when, when).format(**fields)


def test_of(predicate: str, clause: Clause, objects: list[str], time: str) -> str:
    """ "" for a heading that is no test of one sound."""
    other = joined("And", objects) if objects else "others"
    if predicate in _INSTANTS and (time not in ("", "ever", "always") or predicate.startswith("at_")):
        return f"Falls({_INSTANTS[predicate]}, {time or 'ever'})"
    if predicate in _TESTS:
        test = _TESTS[predicate].format(O=other)
    elif predicate in get_args(Trait):
        test = predicate
    elif predicate in get_args(Relation):
        test = f"Relate({predicate}, {other})"
    elif found := re.fullmatch(r"(\w+)([<>=]+)", predicate):
        test = _comparison(found[1].replace("stretches", "events"), found[2], clause, other)
    else:
        return ""
    is_idle = time == "ever" and test.startswith(("heard", "alone", "Relate", "pauses", "crosses", "turns", "passes"))
    return f"During({test}, {time})" if time and not is_idle else test


def _comparison(quantity: str, sense: str, clause: Clause, other: str) -> str:
    values = clause.numbers("V")
    if quantity in get_args(PairQuantity):
        implied = _BESIDE_M if quantity == "separation" else 0.5 if sense == "<" else 0
        return f'Apart({quantity}, {other}, "{sense}", {values[0] if values else implied})'
    if quantity not in get_args(Quantity):
        return ""
    if len(values) > 1:
        return f'And(Is({quantity}, ">=", {values[0]}), Is({quantity}, "<=", {values[1]}))'
    if other != "others" and values:
        way = "<" if clause.says("less than") else ">" if clause.says("least|more than|over|good") else "="
        if sense == "=":
            return f'Is({quantity}, "{way}", Times(Measure({other}, {quantity}), {values[0]}))'
        step = f"{'Plus' if sense == '>' else 'Minus'}(Measure({other}, {quantity}), {values[0]})"
        return f'Is({quantity}, "{way if sense == ">" else _FLIPPED[way]}", {step})'
    if quantity == "duration" and clause.says("(?:most|majority|bulk) of (?:the time|the|this)"):
        return 'Is(duration, ">", Times(length, 0.5))'
    if values:
        is_share = clause.says("share") or clause.of("V")[0].text == "half"
        number = f"Times(length, {values[0]})" if is_share else values[0]
        number = f"Minus(0, {number})" if quantity == "azimuth" and clause.says("right") else number
        return f'Is({quantity}, "{sense}", {number})'
    if quantity in ("turns", "crossings", "events") and not clause.says("often|most|fewest|least|than|as"):
        return f'Is({quantity}, "{sense}", 1)'
    if quantity == "onset" and other != "others" and clause.says("before|after") and not clause.says(_STARTING):
        return f"During(heard, {'After' if sense == '>' else 'Before'}(While({other})))"
    if (
        other == "others"
        and not clause.of("T")
        and not clause.says("second half")
        and (nth := ordinal_in(clause)) in (2, 3)
    ):
        return f'Among(Nth(Sorted(anything, {quantity}, "{"<" if quantity == "onset" else sense}"), {nth}))'
    return f'Than({quantity}, "{sense}", {other})'
