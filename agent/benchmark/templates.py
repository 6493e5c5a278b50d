"""The kinds of question in the paper's four categories: their wordings, and the queries that decide them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from soundscene.answers import NO, YES
from soundscene.queries.schema import Moment, Quantity, Relation, Trait

# A template is run on a scene that holds only its sounds: {a} is track 0, and {b} is track 1.
A, B = "[0]", "[1]"


@dataclass(frozen=True)
class Template:
    name: str
    wordings: Sequence[str]
    answers: Mapping[str, Sequence[str]]
    """Each possible answer, with the queries that must hold for it. A case that meets no answer's is not asked."""

    @property
    def is_boolean(self) -> bool:
        return YES in self.answers

    @property
    def sounds(self) -> int:
        return 2 if "{b}" in self.wordings[0] else 1


def _has(test: Trait | str, moment: Moment = "overall", sound: str = A) -> str:
    return f"Any({sound}, During({test}, {moment}))"


def _lacks(trait: Trait, moment: Moment = "overall") -> str:
    return f"Not({_has(trait, moment)})"


def _yes_no(yes: Sequence[str], no: Sequence[str]) -> dict[str, Sequence[str]]:
    return {YES: yes, NO: no}


def _whether(trait: Trait) -> dict[str, Sequence[str]]:
    return _yes_no([_has(trait)], [_lacks(trait)])


def _goes(trait: Trait) -> dict[str, Sequence[str]]:
    """A source that goes there and back could be answered either way."""
    return _yes_no([_has(trait, "always")], [_lacks(trait, "ever")])


def _related(relation: Relation, opposite: Relation, moment: Moment = "overall") -> dict[str, Sequence[str]]:
    yes, no = (_has(f"Relate({name}, {B})", moment) for name in (relation, opposite))
    return _yes_no([yes], [no])


def _winner(
    quantity: Quantity, sense: Literal[">", "<"], *moments: Moment, names: tuple[str, str] = ("{a}", "{b}")
) -> dict[str, Sequence[str]]:
    return {
        name: [_has(f'Than({quantity}, "{sense}", {other})', at, own) for at in moments]
        for name, own, other in zip(names, (A, B), (B, A), strict=True)
    }


def _side_at(moment: Moment) -> dict[str, Sequence[str]]:
    return {
        "On the left": [_has("left", moment)],
        "In front": [_has("front", moment)],
        "On the right": [_has("right", moment)],
    }


_THROUGHOUT: tuple[Moment, ...] = ("start", "middle", "end")

CATEGORIES: dict[str, list[Template]] = {
    "direction": [
        Template("leftward", ["Did {a} move to the left?", "Did {a} travel from right to left?"], _goes("leftward")),
        Template("rightward", ["Did {a} move to the right?", "Did {a} drift rightwards?"], _goes("rightward")),
        Template(
            "crosses",
            ["Did {a} cross from one side to the other?", "Did {a} switch sides during the clip?"],
            _whether("crosses"),
        ),
        Template(
            "heading",
            ["Which way did {a} move?", "How did the direction of {a} change?"],
            {
                "To the left": [_has("leftward", "always")],
                "To the right": [_has("rightward", "always")],
                "Its direction did not change": [_has("direction_steady")],
            },
        ),
        Template("first side", ["Where did {a} start?", "Where did {a} come from at first?"], _side_at("start")),
        Template("last side", ["Where did {a} end up?", "Where did {a} finish?"], _side_at("end")),
    ],
    "distance": [
        Template("approaches", ["Did {a} come closer?", "Did {a} approach the listener?"], _goes("approaches")),
        Template("recedes", ["Did {a} move away?", "Did {a} get farther from the listener?"], _goes("recedes")),
        Template(
            "steady distance",
            ["Did {a} keep about the same distance?", "Did the distance of {a} stay roughly constant?"],
            _whether("distance_steady"),
        ),
        Template(
            "passes",
            ["Did {a} come closer and then move away?", "Did {a} first approach and then recede?"],
            _whether("closer_then_farther"),
        ),
        Template(
            "range",
            ["How did the distance of {a} change?", "What happened to the distance of {a}?"],
            {
                "It came closer": [_has("approaches", "always")],
                "It moved away": [_has("recedes", "always")],
                "It stayed about the same": [_has("distance_steady")],
            },
        ),
    ],
    "comparison": [
        Template(
            "closer",
            ["Which stayed closer, {a} or {b}?", "Of {a} and {b}, which was nearer to the listener?"],
            _winner("distance", "<", *_THROUGHOUT),
        ),
        Template(
            "ends farther",
            ["Did {a} end up farther away than {b}?", "Did {a} finish at a greater distance than {b}?"],
            _winner("distance", ">", "end", names=(YES, NO)),
        ),
        Template(
            "left of",
            ["Did {a} stay to the left of {b}?", "Did {a} sound farther to the left than {b}?"],
            _winner("azimuth", ">", *_THROUGHOUT, names=(YES, NO)),
        ),
        Template(
            "turns more",
            ["Which changed direction more, {a} or {b}?", "Of {a} and {b}, which swept the wider angle?"],
            _winner("direction_change", ">", "overall"),
        ),
        Template(
            "ranges more",
            ["Which changed its distance more, {a} or {b}?", "Of {a} and {b}, whose distance varied more?"],
            _winner("distance_change", ">", "overall"),
        ),
        Template(
            "same side",
            ["Did {a} and {b} start on the same side?", "Did {a} begin on the same side as {b}?"],
            _related("same_side", "opposite_sides", "start"),
        ),
    ],
    "direction_vs_distance": [
        Template(
            "mostly direction",
            ["Did {a} change more in direction than in distance?", "Did {a} move more in angle than in distance?"],
            _yes_no([_has("mostly_direction")], [_has("mostly_distance")]),
        ),
        Template(
            "both change",
            ["Did {a} change both direction and distance?", "Did both the direction and the distance of {a} change?"],
            _whether("both_change"),
        ),
        Template(
            "only direction",
            ["Did {a} change direction while keeping its distance?", "Did {a} change in direction but not distance?"],
            _whether("only_direction"),
        ),
        Template(
            "balance",
            ["Which changed more for {a}, direction or distance?", "Did {a} change more in direction or in distance?"],
            {
                "Direction": [_has("mostly_direction")],
                "Distance": [_has("mostly_distance")],
                "Neither changed": [_has("direction_steady"), _has("distance_steady")],
            },
        ),
    ],
}
