"""One verdict from several readings of a question. Readings that give the same answer add up."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from agent.builtin.answering import Verdict
from agent.builtin.parser import Reading
from soundscene.answers import CANNOT_TELL, NO
from soundscene.queries import Node, parse
from soundscene.queries.engine import cannot_tell
from soundscene.records import Scene
from soundscene.thresholds import SURE_ENOUGH

type Decider = Callable[[Node], Verdict]

SURE_READING = 0.9
"""Below this share, the other readings have a say too."""
AGREED = 0.6
"""The share of the readings that must give an answer."""
MAX_READINGS = 4
# The trees that the search dropped are mostly variants of those that it kept, so only a part of them is doubt.
_DROPPED_IS_DOUBT = 0.25
# Whoever asks expects an answer, so a reading under which no choice fits or nothing is found is less likely.
_IF_FRUITLESS = 0.3
_IF_LEFT_OVER = 0.4
_PLAUSIBLE = 0.25
_TURNING = {"Not", "Except", "not", "no", "never", "nobody", "nothing", "without", "neither", "or", "and", "but", "if"}


def agreed(scene: Scene, readings: Sequence[Reading], choices: Sequence[str], decide: Decider) -> tuple[Verdict, bool]:
    """The verdict, and whether it is free of doubt about the wording. At least one reading must be whole."""
    whole = [reading for reading in readings if reading.is_whole][:MAX_READINGS]
    # Likely readings that leave a word over cannot give the answer, but they can speak against it.
    rivals = [reading for reading in readings[:2] if reading.left_over and reading.tree.name != "unknown"]
    # One that only lacks a part of the likeliest whole reading says nothing against it.
    rivals = [rival for rival in rivals if not _symbols(rival) < _symbols(whole[0])]
    weights = [reading.probability * (1 if reading.is_whole else _IF_LEFT_OVER) for reading in (*whole, *rivals)]
    doubt = _DROPPED_IS_DOUBT * max(1 - sum(reading.probability for reading in readings), 0)
    doubt += sum(reading.probability for reading in readings if reading.tree.name == "unknown")
    if whole[0].probability >= SURE_READING * (doubt + sum(weights)):
        return decide(whole[0].tree), True

    verdicts = [decide(reading.tree) for reading in (*whole, *rivals)]
    pairs = zip(weights, verdicts, strict=True)
    weights = [weight * (_IF_FRUITLESS if _is_fruitless(verdict, choices) else 1) for weight, verdict in pairs]
    shares = [weight / (doubt + sum(weights)) for weight in weights]
    support: Counter[str] = Counter()
    for share, verdict in zip(shares, verdicts, strict=True):
        support[verdict.finding.answer] += share  # type: ignore[assignment]
    best = max(verdicts[: len(whole)], key=lambda verdict: support[verdict.finding.answer])
    answer, is_agreed = best.finding.answer, support[best.finding.answer] >= AGREED
    if best.chances:
        best = replace(best, chances=_mixed(shares, verdicts, best))
        is_agreed = is_agreed if answer == CANNOT_TELL else best.chances[answer] >= SURE_ENOUGH
    if is_agreed or answer == CANNOT_TELL:
        return best, is_agreed
    return replace(best, finding=cannot_tell(scene, "the question was not understood: it has several readings")), False


def despite_words(readings: Sequence[Reading], said: Sequence[str], decide: Decider) -> Verdict | None:
    """A cat that was never heard did not creep up to the crib, whatever a crib is. None if a word may matter."""
    best = next((one for one in readings if one.tree.name != "unknown" and one.probability >= _PLAUSIBLE), None)
    if not best or best.tree.name != "Any" or _TURNING & {*said, *(node.name for node in best.tree.walk())}:
        return None
    # In "was the dog asleep?", the strange word is all that is asked.
    is_asked = any(name in best.tree.names and word in best.left_over for name, word in pairwise(said))
    presences = (parse(f"Any({json.dumps(name)}, heard)") for name in best.tree[0].names)
    if is_asked or all(decide(presence).finding.answer != NO for presence in presences):
        return None
    return verdict if (verdict := decide(best.tree)).finding.answer == NO else None


def _symbols(reading: Reading) -> set[tuple[str, object]]:
    return {(node.name, node.value) for node in reading.tree.walk()}


def _is_fruitless(verdict: Verdict, choices: Sequence[str]) -> bool:
    if choices:
        return len(set(verdict.chances.values())) == 1
    return not verdict.chances and verdict.finding.answer in (CANNOT_TELL, "neither")


def _mixed(shares: list[float], verdicts: list[Verdict], best: Verdict) -> dict[str, float]:
    """The doubt, and the readings that give no chances, favour no option."""
    known = [(share, verdict.chances) for share, verdict in zip(shares, verdicts, strict=True) if verdict.chances]
    rest = (1 - sum(share for share, _ in known)) / len(best.chances)
    return {option: rest + sum(share * chances[option] for share, chances in known) for option in best.chances}
