"""The words of the query language, records for the commonest queries, and what comes back."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from soundscene.answers import Evidence
from soundscene.records import Record

MAX_CITED = 4

# fmt: off
Trait = Literal[
    "heard", "pauses", "starts", "stops",
    "moves", "still", "turns_back", "returns", "passes_by", "circles",
    "fast", "slow", "speeds_up", "slows_down", "steady_speed", "starts_moving", "stops_moving",
    "approaches", "recedes", "distance_changes", "distance_steady", "closer_then_farther", "farther_then_closer",
    "nears", "leaves", "ends_as_far", "ends_same_direction",
    "leftward", "rightward", "clockwise", "anticlockwise", "direction_changes", "direction_steady",
    "crosses", "crosses_leftward", "crosses_rightward", "keeps_side", "toward_centre", "away_from_centre",
    "rises", "sinks", "louder", "quieter", "level_steady",
    "mostly_direction", "mostly_distance", "only_direction", "only_distance", "both_change", "equal_change",
    "left", "right", "front", "behind", "slightly_left", "slightly_right", "far_left", "far_right",
    "left_of_centre", "right_of_centre", "front_half", "back_half", "to_one_side", "above", "below", "near", "far",
]
Quantity = Literal[
    "distance", "nearest_distance", "farthest_distance", "distance_change", "approach", "retreat",
    "azimuth", "off_centre", "elevation", "direction_change", "leftward_change", "rightward_change",
    "path", "speed", "angular_speed", "radial_speed", "level",
    "onset", "offset", "duration", "stretches", "nearest_time", "farthest_time", "crossing_time", "turning_time",
    "setting_off_time", "halting_time", "fastest_time", "leftmost_time", "rightmost_time",
    "leftmost", "rightmost", "turns", "crossings", "events", "longest_event", "shortest_event", "longest_pause",
]
Relation = Literal[
    "overlaps", "ends_before", "starts_after", "same_side", "opposite_sides", "same_way", "opposite_ways",
    "cross_paths", "converge", "diverge", "inside", "covers", "followed_by", "preceded_by",
]
Aspect = Literal[
    "motion", "place", "heading", "range", "loudness", "pace", "balance", "lesser_change", "constant", "spacing",
    "timing", "comparison",
]
# fmt: on
PairQuantity = Literal["overlap", "silence", "lag", "separation", "angle"]
"""Seconds heard together, from the end of one to the start of the other, and between their starts; metres; degrees."""
Moment = Literal["overall", "start", "middle", "end", "ever", "always"]
Sense = Literal["more", "less", "same"]
Sound = Annotated[
    str | list[int], Field(description='A label or everyday name such as "the guy", or track ids. "" is every sound.')
]


class Window(Record):
    """A span of the recording, or an instant if both ends are equal."""

    start_s: float = Field(0, ge=0)
    end_s: float | None = Field(None, ge=0)

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.end_s is not None and self.end_s < self.start_s:
            raise ValueError("end_s must not be before start_s")
        return self


class _Query(Record):
    sound: Sound = ""
    window: Window = Window()
    moment: Moment = Field("overall", description="Which part of the track, within the window.")


class Describe(_Query):
    """Say where a sound was and how it moved."""

    kind: Literal["describe"] = "describe"


class Check(_Query):
    """Whether a sound has a trait. Where several tracks fit the name, whether any has."""

    kind: Literal["check"] = "check"
    trait: Trait


class Then(_Query):
    """Whether a sound has one trait and later another."""

    kind: Literal["then"] = "then"
    first: Trait
    second: Trait


class When(_Query):
    """The span of time in which a sound is heard, is in a place, moves one way or is still."""

    kind: Literal["when"] = "when"
    trait: Trait = "heard"


class Find(_Query):
    """Which sounds have a trait, and how many."""

    kind: Literal["find"] = "find"
    trait: Trait = "heard"


class Measure(_Query):
    """A quantity of one sound, in metres, seconds, degrees (positive to the left) or decibels."""

    kind: Literal["measure"] = "measure"
    quantity: Quantity


class Compare(_Query):
    """Whether a sound has more, less or about the same of a quantity than another sound or a number."""

    kind: Literal["compare"] = "compare"
    quantity: Quantity
    sense: Sense
    other: Sound | float = ""


class Rank(_Query):
    """Which sound has the most or the least of a quantity."""

    kind: Literal["rank"] = "rank"
    quantity: Quantity
    sense: Literal["more", "less"]


class Relate(_Query):
    """Whether two sounds stand in a relation."""

    kind: Literal["relate"] = "relate"
    relation: Relation
    other: Sound = ""


Query = Annotated[
    Describe | Check | Then | When | Find | Measure | Compare | Rank | Relate, Field(discriminator="kind")
]


class Finding(Record):
    """The result of a query."""

    answer: str = Field(description='"Yes", "No", a short phrase, or "Cannot tell".')
    remark: str = Field("", description="What the evidence does not say by itself, such as why it cannot be told.")
    holds: bool | None = Field(None, description="For a yes-or-no query; null where it cannot be told.")
    probability: float | None = Field(None, description="That a yes-or-no query holds.")
    number: float | None = Field(None, description="What was measured or counted.")
    span_s: tuple[float, float] | None = Field(None, description="The span of time that was found.")
    track_ids: list[int] = Field([], description="The tracks that were found, or for which the query holds.")
    evidence: list[Evidence] = Field([])
    checked: str = Field("", description="The query in words, where the evidence does not make it plain.")

    @property
    def explanation(self) -> str:
        """The remark, the first few tracks in words, and what was checked."""
        sentences = [self.remark, *(item.summary for item in self.evidence[:MAX_CITED])]
        if len(self.evidence) > MAX_CITED:
            sentences.append(f"The evidence lists {len(self.evidence) - MAX_CITED} more.")
        return " ".join(filter(None, [*sentences, self.checked]))


class Unknowable(Exception):
    """Raised within a query, with the reason, where the tracks cannot decide it. `run` makes it "Cannot tell"."""
