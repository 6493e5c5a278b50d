"""The records of `schema.py`, each of which stands for a tree."""

import json

from soundscene.queries.language import Node, parse
from soundscene.queries.schema import (
    Check,
    Compare,
    Describe,
    Find,
    Measure,
    Moment,
    Query,
    Rank,
    Relate,
    Sound,
    Then,
    When,
    Window,
)

_SENSES = {"more": '">"', "less": '"<"', "same": '"="'}


def tree_of(query: Query) -> Node:
    sound = sounds(query.sound)

    def then(inner: str) -> str:
        return during(inner, query.window, query.moment)

    match query:
        case Describe():
            return parse(f"Describe({then(sound)}, motion)")
        case Measure():
            return parse(f"Measure({then(sound)}, {query.quantity})")
        case Rank():
            return parse(f"Top({then(sound)}, {query.quantity}, {_SENSES[query.sense]})")
        case Find():
            return parse(f"Where({sound}, {then(query.trait)})")
        case When():
            return parse(f"When({sound}, {then(query.trait)})")
        case Check():
            test = str(query.trait)
        case Then():
            test = f"Then({query.first}, {query.second})"
        case Relate():
            test = f"Relate({query.relation}, {sounds(query.other)})"
        case Compare(other=float(number)):
            test = f"Is({query.quantity}, {_SENSES[query.sense]}, {number})"
        case Compare(other=str() | list() as other):
            test = f"Than({query.quantity}, {_SENSES[query.sense]}, {sounds(other)})"
    return parse(f"Any({sound}, {then(test)})")


def sounds(sound: Sound) -> str:
    return json.dumps(sound, ensure_ascii=False) if sound != "" else "anything"


def during(inner: str, window: Window, moment: Moment) -> str:
    if moment != "overall":
        inner = f"During({inner}, {moment})"
    if window.end_s is None:
        return f"During({inner}, After(At({window.start_s})))" if window.start_s else inner
    time = f"At({window.start_s})" if window.start_s == window.end_s else f"Between({window.start_s}, {window.end_s})"
    return f"During({inner}, {time})"
