"""What a query finds in each file, and how sure that is over all of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from math import prod

from earwitness.survey.coverage import Coverage, Part, moment_in_words
from soundscene.answers import Evidence
from soundscene.motion import Motion
from soundscene.queries.engine import chance_of
from soundscene.queries.evaluation import Evaluation
from soundscene.queries.language import Node
from soundscene.queries.schema import Unknowable
from soundscene.queries.scope import Scope, scope_of
from soundscene.queries.worlds import Heard, World
from soundscene.thresholds import SURE_ENOUGH
from soundscene.wording import evidence

WITNESSES = 3
"""So many files count as independent. What fools the listener once does so every night, so more add nothing."""

_ACROSS_FILES = "The order of sounds was checked only within each file, and within the time asked."


class NeedsOneFile(Exception):
    """The query has no meaning file by file."""


@dataclass(frozen=True)
class Occurrence:
    part: Part
    motion: Motion

    @property
    def clock(self) -> datetime | None:
        return self.part.clock_at(self.motion.start_s)

    @property
    def confidence(self) -> float:
        return self.motion.track.confidence

    def when(self, at_end: bool = False) -> str:
        time_s = self.motion.end_s if at_end else self.motion.start_s
        clock = self.part.clock_at(time_s)
        return moment_in_words(clock) if clock else f"{time_s:.1f} s into {self.part.file.name}"

    def evidence(self, only_times: bool) -> Evidence:
        file, own = self.part.file, evidence(self.motion, self.part.file.scene, only_times)
        clock = file.clock_at(own.start_s)
        where = f" in {file.name}" * bool(file.name) + f", at {self.when()}" * bool(clock)
        update = {"file": file.name, "clock": clock, "moments_s": [(own.start_s, own.end_s)]}
        return own.model_copy(update=update | {"summary": f"{own.summary[:-1]}{where}."})


@dataclass
class Search:
    """The occurrences of the sounds that pass a test, on the tracks as they were heard."""

    coverage: Coverage
    sounds: Node
    test: Node
    found: list[Occurrence] = field(default_factory=list)
    """In time order, and then those without a clock."""
    undecided: dict[Part, str] = field(default_factory=dict)
    """The files that leave it open, with the reason."""

    @classmethod
    def of(cls, coverage: Coverage, sounds: Node, test: Node, *, in_time: bool = False) -> Search:
        """With `in_time`, only for as long as the test holds."""
        if scope_of(sounds, test) == Scope.WHOLE:
            raise NeedsOneFile
        search = cls(coverage, sounds, test)
        for part in coverage.parts:
            try:
                search.found += [Occurrence(part, motion) for motion in search._found_in(part, in_time)]
            except Unknowable as reason:
                search.undecided[part] = str(reason)
        search.found.sort(key=lambda one: one.clock or datetime.max)
        return search

    @property
    def gaps(self) -> list[str]:
        """Why there may be more than was found, besides the files that leave it open."""
        is_in_pieces = len(self.coverage.parts) > 1 or self.coverage.times is not None
        return [*self.coverage.gaps, *[_ACROSS_FILES] * (is_in_pieces and scope_of(self.sounds, self.test) > Scope.OWN)]

    @property
    def doubts(self) -> list[str]:
        """The same, with those files."""
        first = [f"{part.file.name or 'The recording'}: {why or 'left open'}" for part, why in self.undecided.items()]
        more = f", and likewise {len(first) - 1} more files" * (len(first) > 1)
        return [*(f"{line}{more}." for line in first[:1]), *self.gaps]

    def chance(self) -> float:
        """That there is any, in what was recorded.

        Doubts are not added up. Each file has a slight chance of any sound, which hundreds would make a certainty.
        """
        surest = dict.fromkeys(one.part for one in sorted(self.found, key=lambda one: -one.confidence))
        chances = sorted(map(self._chance_in, list(surest)[: 2 * WITNESSES]))[-WITNESSES:]
        likely = [chance for chance in chances if chance > 0.5]
        if likely:
            return max(*likely, min(1 - prod(1 - chance for chance in likely), 0.99))
        others = sorted((part for part in self.coverage.parts if part not in surest), key=self._suspicion, reverse=True)
        for part in [*others[:WITNESSES], *self.undecided]:
            chances.append(self._chance_in(part))
            if chances[-1] > 1 - SURE_ENOUGH:
                break
        return max(chances, default=0.5)

    def _found_in(self, part: Part, in_time: bool) -> list[Motion]:
        evaluation = Evaluation(World(Heard(part.scene)))
        passed = evaluation.sounds(Node("Where", "sounds", (self.sounds, self.test)))
        is_only_timed = self.test.name == "During" and self.test[0].name == "heard"
        if not (in_time or is_only_timed) or self.test.name == "heard":
            return [event for one in passed for event in one.motion.events]
        group = evaluation.sounds(self.sounds)
        parts = (one.motion.between(*span) for one in passed for span in evaluation.when(self.test, one, group))
        return [event for motion in parts if motion for event in motion.events]

    def _chance_in(self, part: Part) -> float:
        # No one file need hold "the dog", so nothing is taken for granted.
        return chance_of(Heard(part.scene), Node("Any", "truth", (self.sounds, self.test)))[0]

    def _suspicion(self, part: Part) -> float:
        heard = Heard(part.scene)
        return max((float(heard.chances(name).sum()) for name in self.sounds.names), default=len(part.scene.tracks))


def by_strictness(found: Sequence[Occurrence]) -> Iterator[tuple[float, float]]:
    """Each least confidence that might be asked of a label, with its weight. Labels are right or wrong together."""
    levels = sorted({0.0, 1.0, *(round(one.confidence, 2) for one in found)})
    return ((level - 0.005, level - lower) for lower, level in pairwise(levels))
