"""Which answers about one file hold whatever happened in the time that was not checked."""

from soundscene.queries import Node, run
from soundscene.queries.evaluation import TIMINGS
from soundscene.records import Scene

_TOTALS = frozenset({"events", "stretches", "duration", "longest_event"})
"""The quantities that more audio can only raise."""
_OF_ALL = frozenset(
    {"Not", "Except", "always", "Nth", "Top", "Sorted", "Next", "Previous", "others", "Count", "AtOnce", *TIMINGS}
)


def is_witnessed(tree: Node, holds: bool) -> bool:
    """Whether this outcome of a yes-or-no query rests only on something that was heard."""
    match tree.name:
        case "Not":
            return is_witnessed(tree[0], not holds)
        case "And" | "Or":
            return all(is_witnessed(part, holds) for part in tree.arguments)
        case "Any" | "Both":
            return holds and not _needs_all(tree)
    return False


def finds_nothing(scene: Scene, tree: Node) -> bool:
    """Whether an open query comes to "never", "nobody", a count of 0 or the like."""
    finding = run(scene, tree)
    is_total = tree.name in ("Count", "AtOnce") or (tree.name == "Measure" and tree[1].name in _TOTALS)
    return finding.holds is False or (is_total and finding.number == 0)


def _needs_all(node: Node) -> bool:
    if node.name == "Is" and node[0].name in _TOTALS and node[1].name in (">", ">="):
        return _needs_all(node[2])
    return node.name in _OF_ALL or any(map(_needs_all, node.arguments))
