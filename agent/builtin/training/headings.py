"""What the headings of the paraphrase files stand for, and the parts of a drawn text."""

from dataclasses import dataclass
from typing import Literal

from agent.builtin.symbols import Topic
from soundscene.queries.traits import PLACES

type Form = Literal["statement", "which", "count", "when", "open"]
"""A statement is a yes-or-no question or a choice."""
type Joiner = Literal["and", "or", "then"]

ALTERNATIVES: dict[Topic, tuple[str, ...]] = {
    "heading": ("leftward", "rightward", "direction_steady"),
    "range": ("closer_then_farther", "farther_then_closer", "approaches", "recedes", "distance_steady"),
    "level": ("louder", "quieter", "level_steady"),
    "pace": ("speeds_up", "slows_down", "steady_speed"),
}
"""Traits that answer the same open question."""


@dataclass
class Part:
    """One clause of a training text, marked up as `markup.py` reads it."""

    text: str
    predicate: str
    when: str = "whole"
    negated: bool = False
    joiner: Joiner = "and"


@dataclass
class Text:
    parts: list[Part]
    form: Form = "statement"
    topic: Topic = "question"


def is_open(predicate: str) -> bool:
    """Whether it asks for a description or a number, not for yes or no."""
    return predicate.startswith("describe_") or predicate[-1] == "?" or predicate in ("most_at_once", "length")


def topic_of(trait: str) -> Topic:
    """The topic of the question that has this trait for an answer."""
    fitting = (topic for topic, traits in ALTERNATIVES.items() if trait in traits)
    return next(fitting, "place" if trait in PLACES else "path")
