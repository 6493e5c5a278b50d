"""Truth as a probability: a query is run exactly on many worlds, and the results are counted."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from soundscene.queries.evaluation import MOVEMENTS
from soundscene.queries.language import Node
from soundscene.queries.schema import Unknowable
from soundscene.queries.worlds import DRAWS, BlindWorld, Heard, World

# Fewer are drawn where all agree, or where a query touches so many tracks that it would be slow.
DRAWS_IF_UNANIMOUS, MIN_DRAWS, WORK_BUDGET = 24, 3, 1200
NEARLY_CLEAN = 0.1
RAREST = 0.06
"""A rarer outcome is weighted as if it were this common, since a few dozen draws cannot measure it."""

type Decide[T] = Callable[[World], Iterable[T]]
"""Gives the outcomes that share a world's vote. A world that gives none does not count: where one of several choices
is right, a world in which none is right is not the true one."""

_JOINTS = frozenset({"Not", "And", "Or", "Then", "During"})


@dataclass(frozen=True)
class Poll[T]:
    votes: Counter[T]
    draws: int
    reason: str
    """Why the draws without a vote have none."""
    is_exact: bool

    def chances(self, options: Sequence[T], weights: Sequence[float] = ()) -> list[float]:
        """Draws without a vote count for all options alike. A few dozen draws cannot show a certainty."""
        doubt, voted = 0 if self.is_exact else 0.5, self.votes.total()
        counts = [self.votes[option] + doubt / len(options) for option in options]
        if weights and voted:
            weighted = [count * weight for count, weight in zip(counts, weights, strict=True)]
            counts = [count * (voted + doubt) / sum(weighted) for count in weighted]
        return [(count + (self.draws - voted) / len(options)) / (self.draws + doubt) for count in counts]


def odds[T: Hashable](
    heard: Heard, decide: Decide[T], options: Sequence[T], trees: Iterable[Node]
) -> tuple[list[float], str]:
    """The chance of each option, and why some draws gave none. `trees` are all that `decide` runs.

    Most sources keep still, so a track too murky to show anything would give a confident "No" to any question about a
    movement. There the options start level, as for a sound with no track, and only what the track shows can part them.
    """
    is_weighted = heard.motion_murk > NEARLY_CLEAN and _is_of_movement(trees)
    # One rare vote may outweigh many, so no draw can be spared.
    result, weights = poll(heard, decide, least=DRAWS if is_weighted else DRAWS_IF_UNANIMOUS), []
    if is_weighted and result.votes:
        blind = poll(heard, decide, world=BlindWorld).chances(options)
        weights = [max(chance, RAREST) ** -heard.motion_murk for chance in blind]
    return result.chances(options, weights), result.reason


def poll[T: Hashable](
    heard: Heard,
    decide: Decide[T],
    names_in_doubt: bool = True,
    world: type[World] = World,
    least: int = DRAWS_IF_UNANIMOUS,
) -> Poll[T]:
    votes: Counter[T] = Counter()
    reason, draws, work = "", 0, 0
    for draw in range(DRAWS):
        drawn = world(heard, draw, names_in_doubt)
        try:
            outcomes = list(decide(drawn))
        except Unknowable as doubt:
            reason, draws = reason or str(doubt), draws + 1
        else:
            draws += bool(outcomes)
            for outcome in outcomes:
                votes[outcome] += 1 / len(outcomes)  # type: ignore[assignment]
        work += drawn.work
        is_unanimous = draw + 1 >= least and max(votes.values(), default=0) in (0, draw + 1)
        if not heard.in_doubt or is_unanimous or (work > WORK_BUDGET and draw + 1 >= MIN_DRAWS):
            break
    return Poll(votes, max(draws, (draw + 1) // 3, 1), reason, not heard.in_doubt)


def _is_of_movement(trees: Iterable[Node]) -> bool:
    """Of one sound's movement alone. Its times, and other sounds, are not what a murky track hides."""
    nodes = list(chain.from_iterable(tree.walk() for tree in trees))
    tests = {node.name for node in nodes if node.kind == "test"} - _JOINTS
    sounds = {node for node in nodes if node.kind == "sounds"}
    is_timed = any(node.kind == "time" and node.arguments for node in nodes)
    return bool(tests) and tests <= MOVEMENTS and len(sounds) == 1 and not is_timed
