"""Whether a query that is run on each of several files in turn says what it would say of them all as one."""

from enum import IntEnum

from soundscene.queries.evaluation import TIMINGS
from soundscene.queries.language import Node


class Scope(IntEnum):
    OWN = 0
    """It looks at each sound by itself, or at what sounds with it."""
    ORDER = 1
    """It looks at earlier or later sounds. What it finds in a file holds, but more may hold between files."""
    WHOLE = 2
    """It ranks, counts or measures from a recording's start, so it has no meaning file by file."""


_OWN_TIMES = frozenset({"overall", "ever", "While", "When", "And", "at_nearest", "at_farthest"})
_OF_ORDER = frozenset({"Before", "After", "Relate", "Next", "Previous"})
_OF_WHOLE = frozenset(
    {"Top", "Sorted", "Nth", "Than", "Falls", "Apart", "Count", "AtOnce", "Measure", "Gap", "length", "starts", "stops",
     "pauses", *TIMINGS - {"longest_event"}}
)  # fmt: skip


def scope_of(*parts: Node) -> Scope:
    """Of the sounds and the test that a query is about."""
    nodes = [node for part in parts for node in part.walk()]
    names = {node.name for node in nodes}
    if names & _OF_WHOLE or {node.name for node in nodes if node.kind == "time"} - _OWN_TIMES - _OF_ORDER:
        return Scope.WHOLE
    if names & _OF_ORDER:
        return Scope.WHOLE if names & {"Not", "Except"} else Scope.ORDER
    return Scope.OWN


def without_ordinal(sounds: Node) -> tuple[Node, int | None]:
    """ "The last knock" is the knocks, and -1. The parser may say the same ordinal twice."""
    if sounds.name != "Nth" or sounds[0].name != "Events" or not isinstance(place := sounds[1].value, float):
        return sounds, None
    inner, again = without_ordinal(sounds[0][0])
    return (inner, round(place)) if again is None or (again == place and abs(place) == 1) else (sounds, None)
