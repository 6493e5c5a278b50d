"""Accuracy of a batch, with what chance and a blind guesser would make of the same questions."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from agent.benchmark.answers_file import Row
from soundscene.answers import CANNOT_TELL, NO, YES

_Z_95 = 1.96


@dataclass(frozen=True)
class Score:
    group: str
    count: int
    right: int
    cannot_tell: int
    blind_accuracy: float

    @property
    def accuracy(self) -> float:
        return self.right / self.count

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95 % interval, which holds up near 0 and 1 and for small groups."""
        spread = _Z_95**2 / self.count
        centre = self.accuracy + spread / 2
        margin = math.sqrt(spread * self.accuracy * (1 - self.accuracy) + spread**2 / 4)
        return max(0, (centre - margin) / (1 + spread)), min(1, (centre + margin) / (1 + spread))


def score(rows: Sequence[Row]) -> list[Score]:
    """Overall, by category and by type, over the questions that come with an answer. Failures count as wrong."""
    rows = [row for row in rows if row.get("answer")]
    groups: dict[str, list[Row]] = defaultdict(list, {"all": rows} if rows else {})
    for field in ("category", "type"):
        for row in sorted((row for row in rows if row.get(field)), key=lambda row: row[field]):
            groups[f"{field}: {row[field]}"].append(row)
    return [
        Score(
            name,
            count=len(members),
            right=sum(_same(row["predicted"], row["answer"]) for row in members),
            cannot_tell=sum(row["predicted"] == CANNOT_TELL for row in members),
            blind_accuracy=_blind_right(members) / len(members),
        )
        for name, members in groups.items()
    ]


def _same(predicted: str | None, expected: str) -> bool:
    return predicted is not None and predicted.strip(" .").casefold() == expected.strip(" .").casefold()


def _blind_right(rows: Sequence[Row]) -> int:
    """Right answers from always giving the commoner of Yes and No, and always the luckiest place among choices."""
    places: dict[str, Counter[int]] = defaultdict(Counter)
    for row in rows:
        options = row.get("choices") or (YES, NO)
        places[row["type"]].update(place for place, option in enumerate(options) if _same(option, row["answer"]))
    return sum(max(counts.values(), default=0) for counts in places.values())
