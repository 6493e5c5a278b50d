"""Queries as nested JSON lists, such as `["Any", "dog", "approaches"]`.

A schema can describe these, as it cannot the text of a query. So the server holds a model to well-typed trees.
"""

import json
from collections.abc import Sequence
from typing import Any, get_args

from soundscene.queries.language import LITERAL, MAX_DEPTH, OPERATORS, Kind, Node


def schema_of(kinds: Sequence[Kind]) -> dict[str, Any]:
    """A call that gives one of `kinds`. It refers to `definitions`."""
    return {"anyOf": [call for kind in kinds for call in _calls(kind)]}


def definitions(names: Sequence[str]) -> dict[str, Any]:
    """For `$defs`, at the root of a schema. Sounds go by `names`, or by any name if none is given."""
    name = {"enum": list(names)} if names else {"type": "string", "minLength": 1, "maxLength": 40}
    ids = {"type": "array", "items": {"type": "integer"}, "minItems": 1}
    literals: dict[str, list[Any]] = {"name": [name], "sounds": [name, ids], "number": [{"type": "number"}]}
    found = {}
    for kind in get_args(Kind.__value__):
        words = [operator.name for operator in OPERATORS if operator.gives == kind and not operator.takes]
        found[kind] = {"anyOf": [*([{"enum": words}] if words else []), *literals.get(kind, []), *_calls(kind)]}
    return found


def as_list(tree: Node) -> Any:
    if tree.name == LITERAL:
        return json.loads(str(tree))
    return [tree.name, *map(as_list, tree.arguments)] if tree.arguments else tree.name


def as_text(query: Any, depth: int = 0) -> str:
    """For `parse`, which finds any fault. A model that no schema holds may write that text itself."""
    match query:
        case str() if depth == 0 or query in ("anything", "others"):  # In quotes, these would be names of sounds.
            return query
        case [str(name), *arguments] if name.isidentifier() and depth <= MAX_DEPTH:
            return f"{name}({', '.join(as_text(argument, depth + 1) for argument in arguments)})"
    return json.dumps(query, ensure_ascii=False)


def _calls(kind: Kind) -> list[dict[str, Any]]:
    """Operators that take the same arguments share an entry, which keeps the server's grammar small."""
    names: dict[tuple[Kind, ...], list[str]] = {}
    for operator in OPERATORS:
        if operator.gives == kind and operator.takes:
            names.setdefault(operator.takes, []).append(operator.name)
    return [
        {"type": "array", "prefixItems": [{"enum": own}, *({"$ref": f"#/$defs/{taken}"} for taken in takes)]}
        for takes, own in names.items()
    ]
