"""Answers in words: which way a sound went, where it was, in what order sounds came."""

from itertools import pairwise

from soundscene.queries.evaluation import Evaluation
from soundscene.queries.language import LITERAL, Node, parse
from soundscene.queries.pairs import gap_trend
from soundscene.queries.phrases import say
from soundscene.queries.schema import Unknowable
from soundscene.queries.stretches import Stretch
from soundscene.wording import listed, name_of

MAX_LISTED = 12
GAP_TRENDS = {-1: "it shrinks", 0: "it stays about the same", 1: "it grows"}

# The first test that holds gives the answer.
# fmt: off
_ANSWERS = {
    "heading": {"leftward": "to the left", "rightward": "to the right", "direction_changes": "one way and back",
                "heard": "no change of direction"},
    "range": {"closer_then_farther": "closer, then farther", "farther_then_closer": "farther, then closer",
              "approaches": "closer", "recedes": "farther", "heard": "about the same distance"},
    "place": {"front": "in front", "slightly_left": "slightly left", "slightly_right": "slightly right",
              "left": "on the left", "right": "on the right", "crosses": "on both sides in turn", "behind": "behind",
              "heard": "in several places"},
    "loudness": {"louder": "louder", "quieter": "quieter", "heard": "about the same level"},
    "pace": {"speeds_up": "speeding up", "slows_down": "slowing down", "moves": "at a steady speed",
             "heard": "not moving"},
    "balance": {"mostly_direction": "direction", "mostly_distance": "distance", "heard": "neither"},
    "lesser_change": {"mostly_direction": "distance", "mostly_distance": "direction", "heard": "neither"},
    "constant": {"still": "both", "only_direction": "distance", "only_distance": "direction", "heard": "neither"},
    "timing": {"Relate(ends_before, others)": "before", "Relate(starts_after, others)": "after",
               "Relate(overlaps, others)": "at the same time", "heard": "before and after"},
}
_SHORT = {test: words for answers in ("heading", "range", "place") for test, words in _ANSWERS[answers].items()}
_BETWEEN_TWO = ('Than(distance, "<", others)', 'Than(distance, ">", others)', 'Than(azimuth, ">", others)',
                'Than(azimuth, "<", others)')
# fmt: on


def words(evaluation: Evaluation, node: Node) -> str:
    sounds = evaluation.sounds(node[0])
    names = [name_of(one.motion.track, evaluation.scene) for one in sounds[:MAX_LISTED]]
    if not sounds:
        raise Unknowable("")
    if node.name == "Order":
        names = [name for name, after in pairwise([*names, ""]) if name != after]
        return ", then ".join(names) + (f", then {len(sounds) - MAX_LISTED} more" if len(sounds) > MAX_LISTED else "")
    if node[1].name in ("spacing", "timing", "comparison") and len(sounds) < 2:
        raise Unknowable("there is no second sound to compare it with")
    if node[1].name == "spacing":
        return GAP_TRENDS[gap_trend(sounds[0].motion, sounds[1].motion, "separation")]
    if node[1].name == "timing" or (node[1].name == "comparison" and len(sounds) == 2):
        return _of_one(evaluation, node, sounds[0], sounds)
    each = [_of_one(evaluation, node, one, sounds) for one in sounds[:MAX_LISTED]]
    return each[0] if len(set(each)) == 1 else "; ".join(map(": ".join, zip(names, each, strict=True)))


def _of_one(evaluation: Evaluation, node: Node, one: Stretch, group: list[Stretch]) -> str:
    def holds(test: str) -> bool:
        return evaluation.test(parse(test, ("test",)), one, group)

    def first(aspect: str) -> str:
        return next(answer for test, answer in _ANSWERS[aspect].items() if test == "heard" or holds(test))

    if node.name == "Choose":
        # In "before or after the man?", he is the rival on both sides.
        named = [part for part in node[1].walk() if part.kind == "sounds" and part.name == LITERAL]
        rivals = {"others": named[0]} if named else {}
        true = [test for test in alternatives(node[1].replaced(rivals)) if evaluation.test(test, one, group)]
        return listed([_SHORT.get(test.name) or _shortened(test) for test in true]) or "neither"
    match node[1].name:
        case "motion":
            courses = {"range": one.motion.log_distance, "heading": one.motion.azimuth}
            ways = [first(aspect) for aspect, course in courses.items() if course and course.changes]
            return (
                f"it moved {listed(ways)}" if ways else "it moved up or down" if holds("moves") else "it stayed still"
            )
        case "comparison" if len(group) == 2:
            other = name_of(group[1].motion.track, evaluation.scene)
            said = [say(parse(test, ("test",))).replace("the others", other) for test in _BETWEEN_TWO if holds(test)]
            return (
                f"{name_of(one.motion.track, evaluation.scene)} {listed(said) or f'was in the same place as {other}'}"
            )
        case "comparison":
            return first("place")
    return first(node[1].name)


def alternatives(test: Node) -> list[Node]:
    return [leaf for part in test.arguments for leaf in alternatives(part)] if test.name == "Or" else [test]


def _shortened(test: Node) -> str:
    """ "Before", where the question was "before or after the man?"."""
    sides = [node.name for node in test.walk() if node.name in ("Before", "After")]
    if test.name == "Than" and test[0].name in ("onset", "offset") and test[1].name != "=":
        sides = ["Before" if test[1].name == "<" else "After"]
    return sides[0].lower() if sides else f"it {say(test)}"
