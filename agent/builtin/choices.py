"""Multiple choice. Each choice is a tree too, and a world votes for the one that is truest in it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

from agent.builtin import amounts, parser
from agent.builtin.symbols import Topic
from soundscene.queries.engine import premises
from soundscene.queries.evaluation import Evaluation
from soundscene.queries.language import LITERAL, Node
from soundscene.queries.schema import Unknowable
from soundscene.queries.traits import PLACES, TRENDS

MIN_PROBABILITY = 0.2

_ANYTHING, _OTHERS, _HEARD = Node("anything", "sounds"), Node("others", "sounds"), Node("heard", "test")
_VERDICT = re.compile(r"(?i)\W*(?:(yes|true|correct)|no|false|incorrect)\s*(?:$|[,.:;!\u2013\u2014-]\s*(.*))")
_ALL = re.compile(r"\s*(both|all|each)\b", re.IGNORECASE)
_LETTER = re.compile(r"\s*\(?([a-z])[).:]\s+(?=\S)", re.IGNORECASE)
# fmt: off
_TOPICS: dict[str, Topic] = {
    "place": "place", "heading": "heading", "range": "range", "spacing": "range", "loudness": "level", "pace": "pace",
    "balance": "balance", "lesser_change": "balance", "constant": "balance", "timing": "order", "comparison": "which",
    "leftward": "heading", "rightward": "heading", "approaches": "range", "recedes": "range", "louder": "level",
    "quieter": "level", "speeds_up": "pace", "slows_down": "pace", "Than": "which", "Among": "which", "Relate": "order",
    "heard": "order", **dict.fromkeys(PLACES, "place"),
}
# Of two true choices the narrower wins: "closer, then farther" over "closer".
_NARROWNESS = {
    "moves": 0.4, "heard": 0.4, "distance_changes": 0.6, "direction_changes": 0.6, "to_one_side": 0.6, "still": 2.2,
    "equal_change": 1.8, "closer_then_farther": 1.7, "farther_then_closer": 1.7,
    **dict.fromkeys(("slightly_left", "slightly_right", "far_left", "far_right", "crosses_leftward",
                     "crosses_rightward", "turns_back", "passes_by", "returns", "circles", "only_direction",
                     "only_distance", "both_change", "inside", "covers"), 1.5),
}
# Where no choice is true as it stands, the nearest will do: 10° to the left is "left" rather than "right".
_LOOSER = {
    "left": "left_of_centre", "right": "right_of_centre", "slightly_left": "left_of_centre", "far_left": "left",
    "slightly_right": "right_of_centre", "far_right": "right", "crosses_leftward": "leftward",
    "crosses_rightward": "rightward", "approaches": "nears", "recedes": "leaves", "only_direction": "mostly_direction",
    "only_distance": "mostly_distance",
}
# "Direction" is the answer to "what changed least?" when it was distance that changed most.
_MEANT = {
    "lesser_change": {"mostly_direction": "mostly_distance", "mostly_distance": "mostly_direction"},
    "constant": {"mostly_direction": "only_distance", "mostly_distance": "only_direction", "both_change": "still",
                 "still": "both_change"},
    "place": {"leftward": "left", "rightward": "right"},
    "heading": {"still": "direction_steady", "left": "leftward", "right": "rightward"},
    "range": {"still": "distance_steady"},
}
# fmt: on


@dataclass(frozen=True)
class Choice:
    tree: Node | None
    """None where it was not understood, or is a bare yes or no."""
    verdict: bool | None = None

    def says(self, name: str) -> bool:
        return self.tree is not None and self.tree.name == name


class MultipleChoice:
    def __init__(self, question: Node, texts: Sequence[str], names: frozenset[str] = frozenset()) -> None:
        is_denied = question.name == "Not"
        self.question, self.subject = question, _subject(question[0] if is_denied else question)
        self.choices = [self._read(text, names) for text in _unlettered(texts)]
        self.named = [choice.tree for choice in self.choices if choice.tree and choice.tree.kind == "sounds"]
        self.trees = [question, *(choice.tree for choice in self.choices if choice.tree)]

    @property
    def premises(self) -> set[str]:
        """Sounds that are compared are taken for granted, and sounds of which one was heard are not."""
        asks_if_there = self.question.name == "Where" and not premises(
            _call("Any", _union(self.named[:1]), self.question[1])
        )
        stated = (tree for tree in self.trees if not (asks_if_there and tree in self.named))
        return {name for tree in stated for name in premises(tree)}

    def winners(self, evaluation: Evaluation) -> list[int]:
        """The places of the best choices: none if none fits, and several on a tie."""
        doubts: list[Unknowable] = []
        for loosely in (False, True):
            scores = [0.0] * len(self.choices)
            for at, choice in enumerate(self.choices):
                try:
                    scores[at] = self._score(evaluation, choice, loosely)
                except Unknowable as doubt:
                    doubts.append(doubt)
            # Of two, one that cannot be told leaves it open: two channels hear "behind" as "in front".
            if max(scores) > 0 and not (doubts and len(scores) == 2):
                return [at for at, score in enumerate(scores) if score >= max(scores) - 1e-9]
            if doubts:
                raise doubts[0]
            if fallback := [at for at, choice in enumerate(self.choices) if choice.says("none")]:
                return fallback if all(choice.tree or choice.verdict is not None for choice in self.choices) else []
        if self.question.kind != "sounds" and not evaluation.sounds(self.subject):
            raise Unknowable("")
        return []

    def _read(self, text: str, names: frozenset[str]) -> Choice:
        verdict = None
        if self.question.kind == "truth" and (found := _VERDICT.fullmatch(text.strip())):
            verdict, text = bool(found[1]), found[2] or ""
        topic = _topic(self.question)
        readings = [one for one in parser.parse(text, topic, names) if not one.left_over]
        trees = [one.tree for one in readings if one.probability >= MIN_PROBABILITY]
        if topic in ("range", "heading", "level", "pace") and self.subject.name != "And":  # "Farther" than before.
            own = [one.tree for one in readings if one.tree.name != "alike" and _OTHERS not in one.tree.walk()]
            trees = own if own and trees else trees
        if self.question.kind == "sounds":  # After "which one?", "the dog to the left" names a dog, and not its way.
            trees = sorted(trees, key=lambda tree: tree.kind != "sounds" and tree.name != "none")
        tree = min(trees, key=_is_unnatural, default=None)
        if tree is None or tree.name == "unknown":
            return Choice(None, verdict)
        if self.question.kind == "sounds" and tree.name in (LITERAL, "anything") and _ALL.match(text):
            return Choice(Node("all", "words"))  # "Both women" is not true of just one of them.
        aspect = self.question[1].name if self.question.name == "Describe" else ""
        aspect = "place" if self.question.name == "Untrue" and text.isalpha() else aspect  # "Left", with no verb.
        is_bare = tree.name == "Any" and not tree[1].arguments
        meant = {name: Node(other, "test") for name, other in _MEANT.get(aspect, {}).items() if is_bare}
        subject = {"subject": self.subject}
        if self.subject.name == "And" and any(node.name == "others" for node in tree.walk()) and tree.name != "Every":
            subject = {"subject": self.subject[0], "others": self.subject[1]}
        elif rivals := [node[-1] for node in self.question.walk() if node.name in ("Than", "Relate", "While")]:
            subject["others"] = rivals[0]
        return Choice(tree.replaced(meant | subject), verdict)

    def _score(self, evaluation: Evaluation, choice: Choice, loosely: bool) -> float:
        """0 for a choice that is false."""
        tree, question = choice.tree, self.question
        if choice.verdict is not None:
            # "Yes, it moved away" is false of a sound that came closer.
            weight = 2 * evaluation.truth(_loosened(tree, loosely)) if tree and tree.kind == "truth" else 1
            return (evaluation.truth(question) == choice.verdict) * weight
        if tree is None or tree.name in ("none", "undecidable"):
            return 0
        if tree.kind == "truth":
            tree = _loosened(tree, loosely)
            if question.name == "Untrue":
                return not evaluation.truth(tree)
            is_of_nothing = not evaluation.sounds(self.subject) and _HEARD not in tree.walk()
            return not is_of_nothing and evaluation.truth(tree) and _narrowness(tree)
        if question.kind in ("number", "time"):
            return amounts.fit(evaluation, question, tree)
        if question.name == "Order":
            return tree.kind == "sounds" and _is_in_order(evaluation, question[0], _parts(tree))
        if question.kind == "sounds" and tree.kind == "sounds":
            parts = _parts(tree)
            if question.name == "Where" and len(parts) > 1 and _OTHERS in question[1].walk():  # "Which two overlap?"
                return evaluation.truth(_call("Every", tree, question[1])) * len(parts)
            return all(self._is_meant(evaluation, part) for part in parts) * len(parts)
        if question.kind == "sounds" and tree.name in ("all", "alike"):
            return 9 * self._holds_for_all(evaluation)
        if tree.kind == "sounds":  # "Is it a man or a woman?"
            return evaluation.truth(_call("Any", self.subject, Node("Among", "test", (tree,))))
        return 0

    def _is_meant(self, evaluation: Evaluation, sounds: Node) -> bool:
        """Whether a named sound is an answer to "which…?"."""
        question = self.question
        if question.name == "Where":
            test = question[1]
            if test.name == "Not" and _HEARD in test.walk():
                return not evaluation.truth(_call("Any", sounds, test[0]))
            sounds = sounds if question[0].name in ("anything", "And") else _among(sounds, question[0])
            return evaluation.truth(_call("Any", sounds, test))
        if question.name == "Top":
            question = replace(question, arguments=(_among(question[0], _union(self.named)), *question.arguments[1:]))
        own = {one.id for one in evaluation.sounds(sounds)}
        return any(one.id in own for one in evaluation.sounds(question))

    def _holds_for_all(self, evaluation: Evaluation) -> bool:
        singles = list(dict.fromkeys(part for tree in self.named for part in _parts(tree)))
        if self.question.name == "Top":
            rivals = _among(self.question[0], _union(singles)) if singles else self.question[0]
            alike = Node("Than", "test", (self.question[1], Node("=", "sense"), _OTHERS))
            is_none = any(choice.says("none") for choice in self.choices) and not evaluation.sounds(self.question)
            return not is_none and evaluation.truth(_call("Every", rivals, alike))
        if len(singles) < 2:
            return self.question.name == "Where" and evaluation.truth(_call("Every", *self.question.arguments))
        return all(self._is_meant(evaluation, single) for single in singles)


def _unlettered(texts: Sequence[str]) -> Sequence[str]:
    """Without "A)" or "(b)", where each choice has a letter of its own."""
    letters = [found for text in texts if (found := _LETTER.match(text))]
    is_lettered = len({found[1].lower() for found in letters}) == len(texts)
    return [found.string[found.end() :] for found in letters] if is_lettered else texts


def _loosened(tree: Node, loosely: bool) -> Node:
    return tree.replaced({name: Node(other, "test") for name, other in _LOOSER.items()}) if loosely else tree


def _is_unnatural(tree: Node) -> bool:
    """A choice says "it changed" rather than "it did not stay the same", and says nothing twice."""
    stutters = any((node.name, node.kind) == ("And", "test") and node[0] == node[1] for node in tree.walk())
    return stutters or (tree.name == "Not" and any(re.search("^still$|_steady$", node.name) for node in tree.walk()))


def _subject(question: Node) -> Node:
    return next((node for node in question.walk() if node.kind == "sounds" and node is not question), _ANYTHING)


def _topic(question: Node) -> Topic:
    if question.kind == "sounds":
        return "which"
    if question.kind in ("number", "time"):
        return "time" if amounts.asks_when(question) else "amount"
    if question.name in ("Order", "Untrue"):
        return "order" if question.name == "Order" else "place"
    asked = (node.name for part in question.arguments[1:] for node in part.walk())
    return next((_TOPICS[name] for name in asked if name in _TOPICS), "path")


def _narrowness(tree: Node) -> float:
    tests = [node for node in tree.walk() if node.kind in ("test", "relation", "quantity") and not node.arguments]
    each = (_NARROWNESS.get(node.name, 1.1 if node.name in TRENDS else 1) for node in tests)
    return max(sum(each), 0.5) * (2 if tree.name in ("Both", "Every", "Only") else 1)


def _is_in_order(evaluation: Evaluation, ranked: Node, parts: list[Node]) -> bool:
    """A sound may be listed more than once, so its occurrences count where the order is that of time."""
    is_by_onset = ranked.name == "Sorted" and ranked[1].name == "onset" and len(set(parts)) < len(parts)
    order = iter(one.id for one in evaluation.sounds(Node("Events", "sounds", (ranked,)) if is_by_onset else ranked))
    return all(any(id in {one.id for one in evaluation.sounds(part)} for id in order) for part in parts)


def _parts(sounds: Node) -> list[Node]:
    return [part for half in sounds.arguments for part in _parts(half)] if sounds.name == "And" else [sounds]


def _union(parts: list[Node]) -> Node:
    return reduce(lambda a, b: Node("And", "sounds", (a, b)), parts) if parts else _ANYTHING


def _among(sounds: Node, others: Node) -> Node:
    return Node("Where", "sounds", (sounds, Node("Among", "test", (others,))))


def _call(name: str, *arguments: Node) -> Node:
    return Node(name, "truth", arguments)
