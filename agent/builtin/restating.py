"""Gives a short choice the meaning that its question lends it: "direction" after "what changes least?"."""

from dataclasses import replace

from agent.builtin.claims import Claim
from agent.builtin.parser import Words

_SWAPPED = {"only_direction": "only_distance", "only_distance": "only_direction"}
MEANINGS = {
    "describe_lesser": {"mostly_direction": "mostly_distance", "mostly_distance": "mostly_direction"},
    "describe_constant": {
        "mostly_direction": "direction_steady",
        "mostly_distance": "distance_steady",
        "both_change": "still",
        "still": "both_change",
        **_SWAPPED,
    },
    "describe_gap": {"direction_steady": "distance_steady"},
}
# Set against "during", "before" means wholly before.
_WHOLLY = {"onset<": "ends_before", "onset>": "starts_after"}
_AGAINST_ANOTHER = {"approaches": "distance<", "recedes": "distance>", "distance_steady": "distance="}
_AGAINST_ANOTHER |= {"leftward": "azimuth>", "rightward": "azimuth<"}
_FILLERS = frozenset({"it", "is", "'s", "the", "a", "he", "she"})


def restated(question: Claim, claims: list[Claim], offers_during: bool) -> list[Claim]:
    meanings = MEANINGS.get(question.predicate, _WHOLLY if offers_during and question.objects else {})
    if question.predicate == "describe_comparison" and question.objects:
        meanings = _AGAINST_ANOTHER
    return [replace(claim, predicate=meanings.get(claim.predicate, claim.predicate)) for claim in claims]


def echoed(question: list[Claim], choice: Words) -> Claim | None:
    """The one alternative of an either-or question whose words a choice repeats."""
    said = set(choice) - _FILLERS
    if not said or len(question) < 2 or any(claim.joiner != "or" for claim in question[1:]):
        return None
    fitting = [claim for claim in question if said <= set(claim.words)]
    if len(fitting) != 1:
        return None
    return replace(fitting[0], joiner="and", words=tuple(word for word in fitting[0].words if word != "or"))
