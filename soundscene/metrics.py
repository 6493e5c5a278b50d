"""DCASE's scores: F at 20 degrees and a relative distance error of 1, direction error and distance error."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from scipy.optimize import linear_sum_assignment

from soundscene.geometry import fold_deg, unit_vectors
from soundscene.io.dcase import DCASE_CLASSES
from soundscene.records import Record

type Rows = Sequence[Mapping[str, float]]
"""As `dcase.read_rows` gives them."""
WITHIN_DEG = 20
WITHIN_DISTANCE = 1


class Score(Record):
    """An error is None where nothing was matched."""

    f: float
    direction_error_deg: float | None
    relative_distance_error: float | None


class Scores(Record):
    macro: Score
    labels: dict[str, Score]


@dataclass
class _Counts:
    hits: int = 0
    matched: int = 0
    unmatched: int = 0
    direction_error_deg: float = 0
    ranged: int = 0
    distance_error: float = 0

    def add(self, references: Rows, predictions: Rows, errors_deg: np.ndarray) -> None:
        """One class in one frame."""
        self.unmatched += abs(len(references) - len(predictions))
        for reference, prediction in zip(*linear_sum_assignment(errors_deg), strict=True):
            said_cm = predictions[prediction].get("distance", 0)
            # A system that gives no distances is scored on direction alone, as before 2024.
            true_cm = references[reference].get("distance", 0) if "distance" in predictions[prediction] else 0
            distance_error = abs(said_cm - true_cm) / true_cm if true_cm else 0
            self.matched += 1
            self.hits += bool(errors_deg[reference, prediction] <= WITHIN_DEG and distance_error <= WITHIN_DISTANCE)
            self.direction_error_deg += errors_deg[reference, prediction]
            self.ranged += bool(true_cm)
            self.distance_error += distance_error

    def score(self) -> Score:
        return Score(
            f=self.hits / (self.matched + self.unmatched / 2) if self.hits else 0,
            direction_error_deg=self.direction_error_deg / self.matched if self.matched else None,
            relative_distance_error=self.distance_error / self.ranged if self.ranged else None,
        )


def folded_errors_deg(references: Rows, predictions: Rows) -> np.ndarray:
    """(reference, prediction), for two channels."""
    true_deg, said_deg = (fold_deg([row["azimuth"] for row in rows]) for rows in (references, predictions))
    return np.abs(true_deg[:, None] - said_deg)


def spherical_errors_deg(references: Rows, predictions: Rows) -> np.ndarray:
    """(reference, prediction), for FOA, as DCASE 2024 scores it. If either has no elevation, on the horizon."""
    raised = all("elevation" in row for row in (*references, *predictions))
    true, said = (
        unit_vectors([row["azimuth"] for row in rows], [row["elevation"] if raised else 0 for row in rows])
        for rows in (references, predictions)
    )
    return np.degrees(np.arccos((true @ said.T).clip(-1, 1))).round(5)  # Exactly 20 degrees is a hit.


def is_all_round(rows: Iterable[Mapping[str, float]]) -> bool:
    """Whether labels tell the back from the front, which those for two channels do not."""
    return any("elevation" in row or 90 < row["azimuth"] % 360 < 270 for row in rows)


def score_clips(
    clips: Iterable[tuple[Rows, Rows | None]],
    official: bool = False,
    classes: Sequence[str] = DCASE_CLASSES,
    errors_deg: Callable[[Rows, Rows], np.ndarray] = folded_errors_deg,
) -> Scores:
    """Score (references, predictions) pairs; None stands for a missing prediction file.

    `official` copies the challenge's scorer, which skips missing files and all from the last labelled frame on, and
    averages F over all 13 classes. Otherwise everything counts, and the average is over the classes that occur.
    """
    counts: dict[int, _Counts] = defaultdict(_Counts, {label: _Counts() for label in range(len(classes)) if official})
    for references, predictions in clips:
        if official and predictions is None:
            continue
        end = max((row["frame"] for row in references), default=0) if official else np.inf
        cells: dict[tuple[float, int], tuple[list[Mapping[str, float]], ...]] = defaultdict(lambda: ([], []))
        for side, rows in enumerate((references, predictions or ())):
            for row in rows:
                if row["frame"] < end:
                    cells[row["frame"], int(row["class"])][side].append(row)
        for (_, label), sides in cells.items():
            counts[label].add(sides[0], sides[1], errors_deg(*sides))
    labels = {classes[label]: counts[label].score() for label in sorted(counts)}

    def mean(name: str) -> float | None:
        values = [value for score in labels.values() if (value := getattr(score, name)) is not None]
        return fmean(values) if values else None

    macro = Score(
        f=mean("f") or 0,
        direction_error_deg=mean("direction_error_deg"),
        relative_distance_error=mean("relative_distance_error"),
    )
    return Scores(macro=macro, labels=labels)
