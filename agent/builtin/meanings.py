"""What the parser can say about a text, beyond the traits, quantities and relations of the typed queries."""

from typing import Literal, get_args

from soundscene.queries.traits import PLACES

Form = Literal["statement", "which", "count", "when", "open"]
"""A statement is a yes-or-no question or a choice."""
Role = Literal["none", "subject", "object", "anchor", "time", "value", "aside", "context", "excluded"]
"""An anchor only sets the time ("while *the phone* rings"), and a context is what a later pronoun means ("listen to
*the dog*. Does it move?"). An aside changes nothing ("*all things considered*, does it move?")."""
Joiner = Literal["inside", "and", "or", "then"]
"""Said of each word: whether it starts a new clause, and how that is joined on."""
Topic = Literal["question", "path", "place", "heading", "range", "level", "pace", "balance", "which", "order", "time"]
"""What a choice answers. "Left" is a place after "where is it?" and a heading after "which way does it go?"."""

FORMS: tuple[Form, ...] = get_args(Form)
ROLES: tuple[Role, ...] = get_args(Role)
JOINERS: tuple[Joiner, ...] = get_args(Joiner)
TOPICS: tuple[Topic, ...] = get_args(Topic)

CHOICES_ONLY = frozenset(
    {"name", "amount", "all", "none", "alike", "undecidable", "early", "midway", "late", "first_half", "second_half"}
)
COUNTS = ("stretches?", "turns?", "crossings?")
# What needs a second sound, beyond the relations and comparisons of the typed queries.
WITH_AN_OBJECT = frozenset({"between", "inside", "covers"})
OF_TWO = WITH_AN_OBJECT | {"overlap?", "silence?", "lag?", "separation?", "angle?", "describe_timing"}

# Traits that answer the same open question, each with the words for it. The more specific come first.
ANSWERS: dict[Topic, dict[str, str]] = {
    "heading": {
        "leftward": "to the left",
        "rightward": "to the right",
        "direction_steady": "no change of direction",
    },
    "range": {
        "closer_then_farther": "closer, then farther",
        "farther_then_closer": "farther, then closer",
        "approaches": "closer",
        "recedes": "farther",
        "distance_steady": "about the same distance",
    },
    "place": {
        "behind": "behind",
        "front": "in front",
        "slightly_left": "slightly left",
        "slightly_right": "slightly right",
        "left": "on the left",
        "right": "on the right",
    },
    "level": {"louder": "louder", "quieter": "quieter", "level_steady": "about the same level"},
    "pace": {"speeds_up": "speeding up", "slows_down": "slowing down", "steady_speed": "at a steady speed"},
    "balance": {"still": "neither", "mostly_direction": "direction", "mostly_distance": "distance"},
}
_ASKED_LIKE: dict[str, Topic] = {
    "describe_lesser": "balance",
    "describe_constant": "balance",
    "describe_gap": "range",
    "overlap?": "time",
    "silence?": "time",
    "lag?": "time",
}


def is_open(predicate: str) -> bool:
    """Whether it asks for a description or a number, not for yes or no."""
    return predicate.startswith("describe_") or predicate[-1] == "?" or predicate in ("most_at_once", "length")


def form_for(form: Form, predicate: str) -> Form:
    """The form and the predicate come from separate heads, which may disagree."""
    return "open" if is_open(predicate) else form


def topic_of(form: Form, predicate: str) -> Topic:
    """The topic in which to read the choices of a question."""
    if form == "when":
        return "time"
    if form == "which" or predicate == "describe_comparison" or predicate[-1] in "<>=":
        return "which"
    if predicate.startswith("describe_order") or predicate in ("describe_timing", "ends_before"):
        return "order"
    if predicate in _ASKED_LIKE:
        return _ASKED_LIKE[predicate]
    if predicate in ("onset?", "offset?") or predicate.endswith("_time?"):
        return "time"
    if predicate in PLACES or predicate.endswith(("distance?", "azimuth?", "elevation?", "most?")):
        return "place"
    for topic in TOPICS:
        if predicate == f"describe_{topic}" or (predicate != "still" and predicate in ANSWERS.get(topic, ())):
            return topic
    return "range" if predicate == "distance_changes" else "path"
