"""The query language: a small tree of typed operators, written as calls, such as `Any("dog", approaches)`."""

import ast
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from soundscene.errors import InputError
from soundscene.queries.schema import Aspect, Moment, PairQuantity, Quantity, Relation, Trait

type Kind = Literal[
    "truth", "sounds", "test", "time", "number", "words", "name", "quantity", "gap", "relation", "aspect", "sense"
]  # fmt: skip
"""A test is true or false of one sound. Words are a description."""

ANSWERS: tuple[Kind, ...] = ("truth", "sounds", "number", "time", "words")
"""What a whole query may give."""
SENSES = ("<", "<=", "=", ">=", ">")
MAX_DEPTH = 30


@dataclass(frozen=True)
class Operator:
    name: str
    gives: Kind
    takes: tuple[Kind, ...] = ()
    reads: str = ""
    """How it is said, with a place for each argument."""


def _atoms(kind: Kind, names: tuple[str, ...]) -> list[Operator]:
    return [Operator(name, kind) for name in names]


OPERATORS: tuple[Operator, ...] = (
    Operator("Any", "truth", ("sounds", "test"), "{0} {1}"),
    Operator("Every", "truth", ("sounds", "test"), "each of {0} {1}"),
    Operator("Only", "truth", ("sounds", "test"), "only {0} {1}"),
    Operator("Both", "truth", ("sounds", "sounds", "test"), "each of {0} and {1} {2}"),
    Operator("Compare", "truth", ("number", "sense", "number"), "{0} was {1} {2}"),
    Operator("Silent", "truth", ("time",), "there was silence {0}"),
    Operator("Not", "truth", ("truth",), "it is untrue that {0}"),
    Operator("And", "truth", ("truth", "truth"), "{0}, and {1}"),
    Operator("Or", "truth", ("truth", "truth"), "{0}, or {1}"),
    Operator("anything", "sounds", (), "any sound"),
    Operator("others", "sounds", (), "the others"),
    Operator("Where", "sounds", ("sounds", "test"), "{0} that {1}"),
    Operator("By", "sounds", ("name", "sounds"), "{0} from {1}"),
    Operator("Makers", "sounds", ("sounds",), "whoever made {0}"),
    Operator("Events", "sounds", ("sounds",), "the occurrences of {0}"),
    Operator("During", "sounds", ("sounds", "time"), "{0} {1}"),
    Operator("Top", "sounds", ("sounds", "quantity", "sense"), "of {0}, the one whose {1} was {2} the rest"),
    Operator("Sorted", "sounds", ("sounds", "quantity", "sense"), "{0} by {1}"),
    Operator("Nth", "sounds", ("sounds", "number"), "the {1} of {0}"),
    Operator("Next", "sounds", ("sounds",), "the next sound after {0}"),
    Operator("Previous", "sounds", ("sounds",), "the sound just before {0}"),
    Operator("And", "sounds", ("sounds", "sounds"), "{0} and {1}"),
    Operator("Except", "sounds", ("sounds", "sounds"), "{0} other than {1}"),
    *_atoms("test", get_args(Trait)),
    Operator("alone", "test", (), "was heard alone"),
    Operator("During", "test", ("test", "time"), "{0} {1}"),
    Operator("Is", "test", ("quantity", "sense", "number"), "had its {0} {1} {2}"),
    Operator("Than", "test", ("quantity", "sense", "sounds"), "had its {0} {1} that of {2}"),
    Operator("Falls", "test", ("quantity", "time"), "had its {0} {1}"),
    Operator("Relate", "test", ("relation", "sounds"), "{0} {1}"),
    Operator("Apart", "test", ("gap", "sounds", "sense", "number"), "had {2} {3} of {0} with {1}"),
    Operator("Amid", "test", ("sounds",), "was between {0}"),
    Operator("Among", "test", ("sounds",), "was {0}"),
    Operator("Then", "test", ("test", "test"), "{0} and then {1}"),
    Operator("Not", "test", ("test",), "was not one that {0}"),
    Operator("And", "test", ("test", "test"), "{0} and {1}"),
    Operator("Or", "test", ("test", "test"), "{0} or {1}"),
    *_atoms("time", (*get_args(Moment), "first_half", "second_half", "at_nearest", "at_farthest")),
    Operator("At", "time", ("number",), "at {0}"),
    Operator("Between", "time", ("number", "number"), "between {0} and {1}"),
    Operator("Last", "time", ("number",), "in the last {0}"),
    Operator("Occasion", "time", ("number",), "the {0} time"),
    Operator("While", "time", ("sounds",), "during {0}"),
    Operator("Start", "time", ("sounds",), "at the start of {0}"),
    Operator("End", "time", ("sounds",), "at the end of {0}"),
    Operator("When", "time", ("sounds", "test"), "when {0} {1}"),
    Operator("Before", "time", ("time",), "before {0}"),
    Operator("After", "time", ("time",), "after {0}"),
    Operator("And", "time", ("time", "time"), "{0} and {1}"),
    Operator("length", "number", (), "the recording's length"),
    Operator("Count", "number", ("sounds",), "the number of {0}"),
    Operator("AtOnce", "number", ("sounds",), "the most of {0} at once"),
    Operator("Measure", "number", ("sounds", "quantity"), "the {1} of {0}"),
    Operator("Gap", "number", ("sounds", "sounds", "gap"), "the {2} between {0} and {1}"),
    Operator("Difference", "number", ("number", "number"), "the difference between {0} and {1}"),
    Operator("Plus", "number", ("number", "number"), "{0} plus {1}"),
    Operator("Minus", "number", ("number", "number"), "{0} minus {1}"),
    Operator("Times", "number", ("number", "number"), "{1} times {0}"),
    Operator("Describe", "words", ("sounds", "aspect"), "the {1} of {0}"),
    Operator("Choose", "words", ("sounds", "test"), "whether {0} {1}"),
    Operator("Order", "words", ("sounds",), "the order of {0}"),
    *_atoms("quantity", get_args(Quantity)),
    *_atoms("gap", get_args(PairQuantity)),
    *_atoms("relation", get_args(Relation)),
    *_atoms("aspect", get_args(Aspect)),
    *_atoms("sense", SENSES),
)

type Table = Mapping[tuple[str, Kind], Operator]


def table_of(operators: tuple[Operator, ...]) -> Table:
    """One name may serve several kinds, as `And` does."""
    return {(operator.name, operator.gives): operator for operator in operators}


TABLE = table_of(OPERATORS)
LITERAL = "literal"


@dataclass(frozen=True)
class Node:
    """An operator with its arguments, or a literal: a name, track ids or a number."""

    name: str
    kind: Kind
    arguments: tuple[Node, ...] = ()
    value: str | float | tuple[int, ...] = ""

    def __str__(self) -> str:
        if self.name == LITERAL:
            return f"{self.value:.10g}" if self.kind == "number" else json.dumps(self.value, ensure_ascii=False)
        if self.kind == "sense":
            return f'"{self.name}"'
        return f"{self.name}({', '.join(map(str, self.arguments))})" if self.arguments else self.name

    def __getitem__(self, index: int) -> Node:
        return self.arguments[index]

    def walk(self) -> Iterator[Node]:
        """Each operator before its arguments."""
        yield self
        for argument in self.arguments:
            yield from argument.walk()

    def replaced(self, atoms: Mapping[str, Node]) -> Node:
        if not self.arguments:
            return atoms[self.name] if self.name in atoms and atoms[self.name].kind == self.kind else self
        return Node(self.name, self.kind, tuple(argument.replaced(atoms) for argument in self.arguments))

    @property
    def names(self) -> list[str]:
        """Every sound that it calls by name."""
        return list(dict.fromkeys(node.value for node in self.walk() if node.value and isinstance(node.value, str)))


def parse(text: str, kinds: tuple[Kind, ...] = ANSWERS, table: Table = TABLE) -> Node:
    """Read and check a query. The text is never run as Python."""
    try:
        tree = ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InputError('The query is not a call such as Any("dog", approaches); check its brackets.') from error
    name = getattr(getattr(tree, "func", tree), "id", None)
    problems = []
    for kind in [kind for kind in kinds if (name, kind) in table] or kinds:
        try:
            return _typed(tree, kind, table, 0)
        except InputError as problem:
            problems.append(problem)
    raise problems[0]


def _typed(tree: ast.expr, kind: Kind, table: Table, depth: int) -> Node:
    if depth > MAX_DEPTH:
        raise InputError(f"The query is nested more than {MAX_DEPTH} deep.")
    arguments: list[ast.expr] = []
    match tree:
        case ast.Constant(str(text)) if kind in ("sounds", "name"):
            return Node(LITERAL, kind, value=text)
        case ast.Constant(int(number) | float(number)) if kind == "number" and abs(number) < 1e9:
            return Node(LITERAL, kind, value=float(number))
        case ast.UnaryOp(ast.USub(), ast.Constant(int(number) | float(number))) if kind == "number" and number < 1e9:
            return Node(LITERAL, kind, value=-float(number))
        case ast.List(items) if kind == "sounds":
            ids = [item.value for item in items if isinstance(item, ast.Constant) and isinstance(item.value, int)]
            if len(ids) < len(items):
                raise InputError("A list holds only track ids; join names with And.")
            return Node(LITERAL, kind, value=tuple(ids))
        case ast.Name(name) | ast.Constant(str(name)):
            pass
        case ast.Call(ast.Name(name), arguments, []):
            pass
        case _:
            name = ""
    if (operator := table.get((name, kind))) is None:
        if kind == "time" and (isinstance(tree, ast.Constant | ast.List) or (name, "sounds") in table):
            is_number = isinstance(tree, ast.Constant) and not isinstance(tree.value, str)
            inner = _typed(tree, "number" if is_number else "sounds", table, depth + 1)
            return Node("At" if is_number else "While", kind, (inner,))
        if kind == "test" and (name, "time") in table:  # Any("dog", After("knock")) asks whether it was heard then.
            return Node("During", kind, (Node("heard", kind), _typed(tree, "time", table, depth + 1)))
        raise InputError(f"{ast.unparse(tree)[:60]} stands where the query needs a value of the kind {kind}.")
    if len(arguments) != len(operator.takes):
        raise InputError(f"Write {name}({', '.join(operator.takes)}).")
    pairs = zip(arguments, operator.takes, strict=True)
    return Node(name, kind, tuple(_typed(argument, wanted, table, depth + 1) for argument, wanted in pairs))
