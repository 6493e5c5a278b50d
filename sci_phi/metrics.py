"""Sci-Phi's 15 metrics for descriptions, and recall. A null on either side leaves that one comparison out."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Literal

import jiwer
import numpy as np
from scipy.optimize import linear_sum_assignment

from soundscene.descriptions import Description, Source
from soundscene.geometry import unit_vectors
from soundscene.records import Record
from soundscene.zones import CENTRES_DEG, STEP_DEG

type Similarity = Callable[[str, str], float]
"""The cosine of two labels' text embeddings."""
Matching = Literal["tuple", "separate"]
"""Sources are paired once, by best TupleScore, or anew for each metric."""
type Values = dict[str, list[float]]

SCENE_METRICS = ("count_accuracy", "volume_log2_error", "rt60_error_s", "background_similarity")
HIGHER_IS_BETTER = (
    "tuple_score", "label_similarity", "zone_26_accuracy", "zone_8_accuracy", "zone_5_accuracy", "time_iou",
)  # fmt: skip
LOWER_IS_BETTER = ("wer", "zone_error_deg", "relative_distance_error", "loudness_error_db", "c50_error_db")
METRICS = (*SCENE_METRICS, "recall", *HIGHER_IS_BETTER, *LOWER_IS_BETTER)
SNR_EDGES_DB = (10, 20)
RT60_EDGES_S = (0.4, 0.7)
_WORST = 1e6


class Scores(Record):
    scenes: int
    means: dict[str, float | None]
    compared: dict[str, int]
    """How many values each mean is of."""


def score_descriptions(
    pairs: Sequence[tuple[Description, Description]], similarity: Similarity, matching: Matching
) -> dict[str, Scores]:
    """From (truth, prediction) pairs: the scores of all, then by the true source count, SNR and RT60."""
    groups = defaultdict(list)
    for true, said in pairs:
        values = scene_values(true, said, similarity, matching)
        for key in _groups(true):
            groups[key].append(values)
    return {key[-1]: _scores(groups[key]) for key in sorted(groups)}


def scene_values(true: Description, said: Description, similarity: Similarity, matching: Matching) -> Values:
    volumes = true.room.volume_m3, said.room.volume_m3
    labels = true.background.label, said.background.label
    values: dict[str, list[float]] = {
        "count_accuracy": [float(len(true.sources) == len(said.sources))],
        "volume_log2_error": [abs(np.log2(volumes[1] / volumes[0]))] if volumes[0] and volumes[1] else [],
        "rt60_error_s": [_gap(true.room.rt60_s, said.room.rt60_s)],
        "background_similarity": [similarity(labels[0], labels[1])] if labels[0] and labels[1] else [],
    }
    found = 0
    if true.sources and said.sources:
        each = [[source_values(a, b, similarity) for b in said.sources] for a in true.sources]
        tables = {name: np.array([[pair[name] for pair in row] for row in each]) for name in each[0][0]}
        for name, table in tables.items():
            judge = "tuple_score" if matching == "tuple" else name
            cost = tables[judge] * (-1 if judge in HIGHER_IS_BETTER else 1)
            values[name] = table[linear_sum_assignment(np.nan_to_num(cost, nan=_WORST))].tolist()
        fits = (tables["time_iou"] > 0) & ~(tables["zone_error_deg"].round() > STEP_DEG)
        found = fits[linear_sum_assignment(fits, maximize=True)].sum()
    # A missed source enters no other metric of sources, and would flatter them all.
    return values | {"recall": [float(number < found) for number in range(len(true.sources))]}


def source_values(true: Source, said: Source, similarity: Similarity) -> dict[str, float]:
    """NaN where there is nothing to compare. A transcript that is missing counts as all deleted."""
    likeness = similarity(true.label, said.label)
    wer = word_error_rate(true.transcript, said.transcript or "") if _plain(true.transcript or "") else np.nan
    overlap_s = max(min(true.offset_s, said.offset_s) - max(true.onset_s, said.onset_s), 0)
    iou = overlap_s / (true.offset_s - true.onset_s + said.offset_s - said.onset_s - overlap_s)
    zones = _zone_values(true.direction, said.direction)
    what = (likeness + 1) / 2 if np.isnan(wer) else max(0, 1 - wer)
    where = 1 - np.nan_to_num(zones["zone_error_deg"], nan=180 if true.direction else 0) / 180
    return zones | {
        "tuple_score": float(np.cbrt(what * where * iou)),
        "label_similarity": likeness,
        "wer": wer,
        "time_iou": iou,
        "relative_distance_error": _gap(true.distance_m, said.distance_m) / (true.distance_m or 1),
        "loudness_error_db": _gap(true.loudness_db, said.loudness_db),
        "c50_error_db": _gap(true.c50_db, said.c50_db),
    }


def word_error_rate(true: str | None, said: str) -> float:
    """Case and punctuation do not count."""
    return jiwer.wer(_plain(true or ""), _plain(said))


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", re.sub("['\u2019]", "", text.casefold())))


def _gap(true: float | None, said: float | None) -> float:
    return np.nan if true is None or said is None else abs(said - true)


def _zone_values(true: str | None, said: str | None) -> dict[str, float]:
    names = ("zone_26_accuracy", "zone_8_accuracy", "zone_5_accuracy", "zone_error_deg")
    if not (true and said):
        return dict.fromkeys(names, np.nan)
    a, b = CENTRES_DEG[true], CENTRES_DEG[said]
    # Straight above or below there is no azimuth.
    same_bearing = np.nan if abs(a[1]) == 90 else float(a[0] == b[0] and abs(b[1]) != 90)
    angle_deg = np.degrees(np.arccos(np.clip(unit_vectors(*a) @ unit_vectors(*b), -1, 1)))
    return dict(zip(names, (float(a == b), same_bearing, float(a[1] == b[1]), float(angle_deg)), strict=True))


def _groups(true: Description) -> Iterable[tuple[int, int, str]]:
    """Each name follows its place in the report."""
    yield 0, 0, "all"
    yield 1, len(true.sources), f"sources: {len(true.sources)}"
    measures = (("SNR", true.snr_db, SNR_EDGES_DB, "dB"), ("RT60", true.room.rt60_s, RT60_EDGES_S, "s"))
    for place, (name, value, (low, high), unit) in enumerate(measures, 2):
        if value is not None:
            rank = (value >= low) + (value >= high)
            yield place, rank, f"{name} {(f'< {low}', f'{low} to {high}', f'>= {high}')[rank]} {unit}"


def _scores(scenes: list[Values]) -> Scores:
    values = {name: [x for scene in scenes for x in scene.get(name, ()) if not np.isnan(x)] for name in METRICS}
    return Scores(
        scenes=len(scenes),
        means={name: float(np.mean(own)) if own else None for name, own in values.items()},
        compared={name: len(own) for name, own in values.items()},
    )
