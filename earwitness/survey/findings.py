"""One finding from many files, for each kind of query that has a meaning across them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import prod

from earwitness.survey.coverage import Coverage, length_in_words
from earwitness.survey.groups import grouped
from earwitness.survey.occurrences import NeedsOneFile, Occurrence, Search, by_strictness
from soundscene.answers import CANNOT_TELL, NO, YES
from soundscene.queries.describing import MAX_LISTED
from soundscene.queries.evaluation import compare
from soundscene.queries.explaining import MAX_EVIDENCE
from soundscene.queries.language import LITERAL, Node
from soundscene.queries.phrases import say
from soundscene.queries.quantities import Measurement
from soundscene.queries.schema import Finding
from soundscene.queries.scope import without_ordinal
from soundscene.queries.stretches import nth
from soundscene.queries.worlds import MISSED_ODDS, Heard
from soundscene.thresholds import SURE_ENOUGH
from soundscene.time_phrases import Grouping
from soundscene.wording import called, listed

_HEARD = Node("heard", "test")
_BEST_WITH_GAPS = 0.75
"""The most that a "No" can have where some of the time was not checked. It is below SURE_ENOUGH."""


@dataclass(frozen=True)
class _Result:
    answer: str
    remarks: Sequence[str]
    cited: Sequence[Occurrence] = ()
    number: float | None = None
    chance: float | None = None
    """That a yes-or-no query holds."""


def survey(coverage: Coverage, tree: Node, grouping: Grouping | None = None) -> Finding:
    """Raises NeedsOneFile for a query that cannot be put together from each file's result."""
    if grouping:
        result = _by_group(coverage, tree, grouping)
    elif tree.kind == "truth":
        result = _truth(coverage, tree)
    else:
        result = _open(coverage, tree)
    only_times = all(node.name in ("heard", "During") for node in tree.walk() if node.kind == "test")
    return Finding(
        answer=result.answer,
        remark=" ".join(dict.fromkeys(filter(None, result.remarks))),
        holds={YES: True, NO: False}.get(result.answer),
        probability=result.chance,
        number=result.number,
        evidence=[one.evidence(only_times) for one in result.cited[:MAX_EVIDENCE]],
        checked=coverage.checked,
    )


def unsure(chance: float, coverage: Coverage) -> float:
    """The chance of an answer that anything in the unchecked time could overturn."""
    return min(0.5 + (chance - 0.5) * coverage.share, _BEST_WITH_GAPS) if chance > 0.5 else chance


def _truth(coverage: Coverage, tree: Node) -> _Result:
    chance, remarks, cited = _chance(coverage, tree)
    guess = YES if chance > 0.5 else NO
    answer = guess if max(chance, 1 - chance) >= SURE_ENOUGH else CANNOT_TELL
    leaning = f'"{guess}" has a chance of about {max(chance, 1 - chance):.0%}.' * (
        answer != guess and round(chance, 2) != 0.5
    )
    return _Result(answer, [*remarks, leaning], cited, chance=chance)


def _chance(coverage: Coverage, tree: Node) -> tuple[float, list[str], list[Occurrence]]:
    match tree.name:
        case "Not":
            chance, remarks, cited = _chance(coverage, tree[0])
            return 1 - chance, remarks, cited
        case "Both":
            return _chance(
                coverage, Node("And", "truth", tuple(Node("Any", "truth", (tree[at], tree[2])) for at in (0, 1)))
            )
        case "And" | "Or":
            chances, said, found = zip(*(_chance(coverage, part) for part in tree.arguments), strict=True)
            # Two doubts must not add up to a certainty.
            chance = min(chances) if tree.name == "And" else max(chances)
            if (min(chances) > 0.5 and tree.name == "And") or (max(chances) < 0.5 and tree.name == "Or"):
                joint = max(prod(max(one, 1 - one) for one in chances), 0.5)
                chance = joint if tree.name == "And" else 1 - joint
            return chance, [*said[0], *said[1]], [*found[0], *found[1]]
        case "Any":
            search = Search.of(coverage, *tree.arguments)
            chance = search.chance()
            if chance >= SURE_ENOUGH and search.found:
                return chance, [_tally(search)], sorted(search.found, key=lambda one: -one.confidence)
            chance = min(chance, _BEST_WITH_GAPS)
            return (
                1 - unsure(1 - chance, coverage) if search.gaps else chance,
                [_tally(search), *search.doubts],
                search.found,
            )
        case "Compare" if tree[2].name == LITERAL:
            return _compared(_counted(coverage, tree[0]), tree[1].name, float(tree[2].value))  # type: ignore[arg-type]
    raise NeedsOneFile


def _compared(search: Search, sense: str, limit: float) -> tuple[float, list[str], list[Occurrence]]:
    def holds(count: float) -> bool:
        return compare(Measurement(count, "", 0), sense, Measurement(limit, "", 0))

    found = search.found
    chance = sum(
        weight * holds(sum(one.confidence >= least for one in found)) for least, weight in by_strictness(found)
    )
    guess = chance > 0.5
    sureness = min(max(chance, 1 - chance), 1)
    could_turn = any(
        holds(count) != guess
        for count in (len(found), len(found) + 1, max(limit, len(found)), max(limit, len(found)) + 1)
    )
    if could_turn and not all(Heard(part.scene).is_exact for part in search.coverage.parts):
        sureness = max(sureness / (1 + MISSED_ODDS[1]), 0.5)
    if could_turn and search.doubts:
        sureness = unsure(sureness, search.coverage)
    return sureness if guess else 1 - sureness, [_tally(search), *search.doubts], found


def _counted(coverage: Coverage, tree: Node) -> Search:
    """Only occurrences can be counted, since nothing says whether two files hold the same dog."""
    if tree.name == "Measure" and tree[1].name == "events":
        return Search.of(coverage, tree[0], _HEARD)
    if tree.name == "Count" and any(node.name == "Events" for node in tree.walk()):
        return Search.of(coverage, tree[0], _HEARD)
    raise NeedsOneFile


def _open(coverage: Coverage, tree: Node) -> _Result:
    quantity = tree[1].name if tree.name in ("Measure", "Top") else ""
    if quantity in ("onset", "offset"):
        return _in_order(coverage, tree, quantity == "offset")
    if tree.name == "When":
        if without_ordinal(tree[0])[1] and tree[1] == _HEARD:
            return _in_order(coverage, tree, False)
        search = Search.of(coverage, *tree.arguments, in_time=True)
        more = len(search.found) - MAX_LISTED
        answer = listed(
            [*(f"at {one.when()}" for one in search.found[:MAX_LISTED]), *[f"{more} more times"] * (more > 0)]
        )
        return _found(search, answer, "never")
    if tree.name == "Where":
        search = Search.of(coverage, *tree.arguments)
        counts = Counter(called(one.motion.track.label) for one in search.found)
        return _found(search, listed([f"{label} ({count})" for label, count in counts.most_common()]), "nothing")
    if tree.name == "Measure" and quantity == "duration":
        search = Search.of(coverage, tree[0], _HEARD)
        total_s = sum(one.motion.heard_s for one in search.found)
        answer = f"{'at least' if search.doubts else 'about'} {length_in_words(total_s)}"
        return replace(_found(search, answer, "0 s"), number=total_s)
    search = _counted(coverage, tree)
    count = len(search.found)
    return replace(_found(search, f"{'at least ' * bool(search.doubts)}{count}", "0"), number=count)


def _in_order(coverage: Coverage, tree: Node, at_end: bool) -> _Result:
    sounds, place = without_ordinal(tree[0])
    if tree.name == "Top":
        if place:
            raise NeedsOneFile
        place = -1 if tree[2].name.startswith(">") else 1
    search = Search.of(coverage, sounds, _HEARD)
    if not search.found:
        return _found(search, "", "nothing" if tree.name == "Top" else "never")
    if (
        not coverage.is_in_order
        and len({one.part for one in search.found}) > 1
        and not all(one.clock for one in search.found)
    ):
        return _Result(CANNOT_TELL, ["Files without a clock cannot be put in order; give --start."], search.found)
    found = search.found
    if at_end and all(one.clock for one in found):
        found = sorted(found, key=lambda one: one.when(at_end=True))
    if not (one := nth(found, place or (-1 if at_end else 1))):
        return _Result(CANNOT_TELL, [_tally(search), *search.doubts], found)
    answer = f"the {called(one.motion.track.label)}" if tree.name == "Top" else f"at {one.when(at_end)}"
    answer += ", in what could be checked" * bool(search.doubts)
    doubt = f"Its label has a confidence of only {one.confidence:.0%}." * (one.confidence < SURE_ENOUGH)
    return _Result(answer, [doubt, *search.doubts], [one])


def _by_group(coverage: Coverage, tree: Node, grouping: Grouping) -> _Result:
    is_plain = tree.name == "Any" and grouping.wanted in ("any", "tally")
    if tree.name == "Count" and grouping.wanted in ("most", "fewest"):  # "The most cars" are the most passes.
        search = Search.of(coverage, tree[0], _HEARD)
    else:
        search = Search.of(coverage, *tree.arguments) if is_plain else _counted(coverage, tree)
    if not search.found:
        return _found(search, "", "none")
    answer, remark, cited = grouped(search, grouping)
    # Few folders hold whole nights, so time between files is only remarked on.
    answer += ", in what could be checked" * (bool(search.undecided or coverage.left_out) and answer != CANNOT_TELL)
    return _Result(answer, [remark or _tally(search), *search.doubts], cited)


def _found(search: Search, answer: str, if_none: str) -> _Result:
    """An answer of "never" is a "No", and must be as sure."""
    if not search.found:
        answer = CANNOT_TELL if search.doubts or search.chance() > 1 - SURE_ENOUGH else if_none
    may_be = "It may have been missed." * (answer == CANNOT_TELL and not search.doubts)
    return _Result(answer, [_tally(search), may_be, *search.doubts], search.found)


def _tally(search: Search) -> str:
    if not search.found:
        if len(search.undecided) == len(search.coverage.parts):
            return ""
        if search.test == _HEARD and any(node.name == "Events" for node in search.sounds.walk()):
            return "Found no occurrence."
        return f"Nothing recorded shows that {say(Node('Any', 'truth', (search.sounds, search.test)))}."
    count, files = len(search.found), len({one.part for one in search.found})
    doubtful = sum(one.confidence < 0.5 for one in search.found)
    where = f" in {files} files" * (files > 1) + f", {doubtful} with a doubtful label" * bool(doubtful)
    return f"Found {count} occurrence{'s' * (count > 1)}{where}."
