"""Accuracy and calibration of a batch, with what chance and a blind guesser would make of the same questions."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from agent.benchmark.answers_file import Row
from soundscene.answers import CANNOT_TELL, NO, YES

_Z_95 = 1.96
CALIBRATION_BINS = 10
_VERDICTS = {YES: ("yes", "y", "true", "t", "1"), NO: ("no", "n", "false", "f", "0")}


@dataclass(frozen=True)
class Score:
    group: str
    count: int
    right: int
    cannot_tell: int
    blind_accuracy: float
    right_when_forced: int
    committed: int
    right_when_committed: int
    calibration_error: float | None
    """The expected one: how far `probability` is from the share of best guesses that are right."""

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
    rows = [row | {"answer": answer_key(row)} for row in rows if row.get("answer")]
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
            right_when_forced=sum(_same(row.get("best_guess"), row["answer"]) for row in members),
            committed=len(committed := [row for row in members if row["predicted"] not in (None, CANNOT_TELL)]),
            right_when_committed=sum(_same(row["predicted"], row["answer"]) for row in committed),
            calibration_error=_calibration_error(members),
        )
        for name, members in groups.items()
    ]


def answer_key(row: Row) -> str:
    """The true answer in the words of a choice, or as Yes or No, however the key was written: "b", "(B)", "True"."""
    key, choices = row["answer"].strip(), row.get("choices") or ()
    if any(_same(choice, key) for choice in choices):
        return key
    if (letter := re.fullmatch(r"\(?([a-z])(?:[).:]\s*(.*))?", key, re.IGNORECASE)) and choices:
        place = ord(letter[1].lower()) - ord("a")
        if place < len(choices):
            return choices[place]
    return next((option for option in choices or (YES, NO) if _verdict(option) == _verdict(key) != ""), key)


def unusable_keys(rows: Sequence[Row]) -> list[Row]:
    """The rows whose true answer is none of their choices, so that no answer can be right."""
    chosen = (row for row in rows if row.get("answer") and row.get("choices"))
    return [row for row in chosen if not any(_same(one, answer_key(row)) for one in (*row["choices"], CANNOT_TELL))]


def _verdict(text: str) -> str:
    return next((word for word, ways in _VERDICTS.items() if text.strip(" .").casefold() in ways), "")


def _calibration_error(rows: Sequence[Row]) -> float | None:
    """A question whose true answer is "Cannot tell" has no right guess, so it is left out."""
    guessed = [row for row in rows if row.get("probability") is not None and not _same(CANNOT_TELL, row["answer"])]
    excess: dict[int, float] = defaultdict(float)
    for row in guessed:
        place = min(int(row["probability"] * CALIBRATION_BINS), CALIBRATION_BINS - 1)
        excess[place] += row["probability"] - _same(row["best_guess"], row["answer"])
    return sum(map(abs, excess.values())) / len(guessed) if guessed else None


def _same(predicted: str | None, expected: str) -> bool:
    return predicted is not None and predicted.strip(" .").casefold() == expected.strip(" .").casefold()


def _blind_right(rows: Sequence[Row]) -> int:
    """Right answers from always giving the commoner of Yes and No, and always the luckiest place among choices."""
    places: dict[str, Counter[int]] = defaultdict(Counter)
    for row in rows:
        options = row.get("choices") or (YES, NO)
        places[row["type"]].update(place for place, option in enumerate(options) if _same(option, row["answer"]))
    return sum(max(counts.values(), default=0) for counts in places.values())
