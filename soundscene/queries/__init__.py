"""The query language. Reasoners, tools and benchmarks all ask through `run(scene, query)`."""

from soundscene.queries.engine import run
from soundscene.queries.language import Node, parse
from soundscene.queries.schema import (
    Check,
    Compare,
    Describe,
    Find,
    Finding,
    Measure,
    Query,
    Rank,
    Relate,
    Then,
    When,
    Window,
)

__all__ = [
    "Check",
    "Compare",
    "Describe",
    "Find",
    "Finding",
    "Measure",
    "Node",
    "Query",
    "Rank",
    "Relate",
    "Then",
    "When",
    "Window",
    "parse",
    "run",
]
