"""The moments that decide an answer. Its evidence names whole tracks; its query says which parts of them mattered."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from soundscene.answers import Answer
from soundscene.errors import InputError
from soundscene.motion import FRAME_S, Motion
from soundscene.queries.evaluation import Evaluation
from soundscene.queries.language import Node, parse
from soundscene.queries.schema import Quantity, Unknowable
from soundscene.queries.stretches import Span, Stretch, Time
from soundscene.queries.timing import moving_span
from soundscene.queries.worlds import Heard, World
from soundscene.records import Scene

type Marks = Iterator[tuple[Stretch, list[Span]]]

_TESTING = frozenset({"Any", "Every", "Only", "Both", "Where", "When", "Choose"})
"""The operators whose last argument is a test of the others."""
_INSTANTS: dict[str, Quantity] = {
    "nearest_distance": "nearest_time", "farthest_distance": "farthest_time",
    "leftmost": "leftmost_time", "rightmost": "rightmost_time",
}  # fmt: skip
_OF_MOVEMENT = frozenset(
    {"motion", "heading", "range", "pace", "balance", "distance_change", "approach", "retreat", "direction_change",
     "leftward_change", "rightward_change", "path", "speed", "angular_speed", "radial_speed"}
)  # fmt: skip


def query_of(answer: Answer) -> Node | None:
    """None also for one that was only half read."""
    try:
        return parse(answer.query) if answer.query else None
    except InputError:
        return None


def with_moments(scene: Scene, answer: Answer) -> Answer:
    """Each piece of evidence gets its track's deciding spans."""
    spans = deciding_spans(scene, answer)
    marked = [
        item.model_copy(update={"moments_s": [(round(a, 2), round(b, 2)) for a, b, id in spans if id == item.track_id]})
        for item in answer.evidence
    ]
    return answer.model_copy(update={"evidence": marked})


def deciding_spans(scene: Scene, answer: Answer) -> list[tuple[float, float, int]]:
    """(start, end, track id), in order of time. What the query does not narrow counts whenever it sounds."""
    narrowed: dict[int, list[Span]] = defaultdict(list)
    tree = query_of(answer)
    if tree and not any(item.clock for item in answer.evidence):  # A query leaves clock times out.
        with suppress(InputError, Unknowable):  # These tracks cannot decide it.
            for one, spans_s in _Marker(scene).marks(tree):
                narrowed[one.id] += spans_s
    motions = {track.id: Motion.of(track) for track in scene.tracks}
    cited: dict[int, list[Span]] = defaultdict(list)
    for item in answer.evidence:
        cited[item.track_id] += item.moments_s or [(item.start_s, item.end_s)]
    return sorted(
        (*span_s, track_id)
        for track_id, spans_s in (cited | narrowed).items()
        if track_id in motions
        for span_s in _heard_in(motions[track_id], spans_s)
    )


class _Marker:
    """Walks a query from the top, and stops at the outermost operator that says which moments count."""

    def __init__(self, scene: Scene) -> None:
        self._evaluation = Evaluation(World(Heard(scene)))

    def marks(self, node: Node) -> Marks:
        if node.name in _TESTING:
            yield from self._tested(node)
        elif node.name in ("Measure", "Describe"):
            yield from ((one, _measured(one, node[1].name)) for one in self._evaluation.sounds(node[0]))
            yield from self._anchors(node)
        elif node.kind == "sounds":
            yield from ((one, _looked_at(one)) for one in self._evaluation.sounds(node))
            yield from self._anchors(node)
        else:
            for argument in node.arguments:
                yield from self.marks(argument)

    def _anchors(self, node: Node) -> Marks:
        """The sounds that set a time, as the knock does in "after the knock"."""
        for argument in node.arguments:
            yield from self.marks(argument) if argument.kind == "time" else self._anchors(argument)

    def _tested(self, node: Node) -> Marks:
        *subjects, test = node.arguments
        group = [one for subject in subjects for one in self._evaluation.sounds(subject)]
        passed = [one for one in group if self._holds(test, one, group)]
        # One sound that passes settles "any". That none does, or that all do, takes a look at each.
        for one in passed if passed and node.name not in ("Every", "Both") else group:
            yield one, self._shown(test, one, group)
        yield from self._anchors(node)
        if _asks_overlap(test) and passed:
            shared_s = [span for one in passed for span in _heard(one.motion)]
            others = (other for other in self._evaluation.sounds(test[1]) if other not in passed)
            yield from ((other, spans_s) for other in others if (spans_s := _heard_in(other.motion, shared_s)))

    def _holds(self, test: Node, one: Stretch, group: list[Stretch]) -> bool:
        try:
            return self._evaluation.test(test, one, group)
        except Unknowable:
            return False

    def _shown(self, test: Node, one: Stretch, group: list[Stretch]) -> list[Span]:
        """Where a test holds. Where it fails, all that was searched."""
        if test.name == "During":
            part = one.during(self._evaluation.time(test[1]), takes_time=True)
            return self._shown(test[0], part, group) if part else _looked_at(one)
        if test.name in ("And", "Or", "Then"):
            parts = [part for part in test.arguments if self._holds(part, one, group) == self._holds(test, one, group)]
            return [span for part in parts or test.arguments for span in self._shown(part, one, group)]
        if test.name == "Not":
            return self._shown(test[0], one, group)
        if not self._holds(test, one, group) or one.moment in ("start", "middle", "end"):
            return _looked_at(one)
        if _asks_overlap(test):
            others = (other for other in self._evaluation.sounds(test[1]) if other.id != one.id)
            return _heard_in(one.motion, [span for other in others for span in _heard(other.motion)])
        with suppress(Unknowable):
            return self._evaluation.when(test, one, group) or _looked_at(one)
        return _looked_at(one)


def _asks_overlap(test: Node) -> bool:
    return test.name == "Relate" and test[0].name == "overlaps"


def _measured(one: Stretch, what: str) -> list[Span]:
    if what == "offset":
        return [(one.motion.end_s - FRAME_S, one.motion.end_s)]
    if what in _INSTANTS or what == "onset" or what.endswith("_time"):
        at_s = one.read(_INSTANTS.get(what, what)).value  # type: ignore[arg-type]
        return [(at_s, at_s)]
    moving = moving_span(one.motion) if what in _OF_MOVEMENT else None
    return [moving] if moving else _looked_at(one)


def _looked_at(one: Stretch) -> list[Span]:
    shares = {"start": (0, 1 / 3), "middle": (1 / 3, 2 / 3), "end": (2 / 3, 1)}.get(one.moment, (0, 1))
    return _heard(one.motion.part(*shares))


def _heard(motion: Motion) -> list[Span]:
    return [(event.start_s, event.end_s) for event in motion.events]


def _heard_in(motion: Motion, spans_s: list[Span]) -> list[Span]:
    parts = (motion.between(*span_s) for span_s in Time.of(spans_s).spans_s or ())
    return [span_s for part in parts if part for span_s in _heard(part)]
