"""DCASE label files: the 2025 stereo format, read and written, and STARSS22/23, read."""

import csv
import math
import re
from collections import defaultdict
from itertools import product
from pathlib import Path
from typing import NamedTuple

from soundscene.errors import InputError
from soundscene.geometry import FRAMES_PER_S, fold_deg, to_frames, unit_vectors
from soundscene.io.files import open_text
from soundscene.io.writing import write_file
from soundscene.records import Scene, Track
from soundscene.vocabulary import LABELS

DCASE_CLASSES = (
    "female speech",
    "male speech",
    "clapping",
    "telephone",
    "laughter",
    "domestic sounds",
    "footsteps",
    "door",
    "music",
    "musical instrument",
    "water tap",
    "bell",
    "knock",
)
CLIP_DURATION_S = 5.0

_COLUMNS_2025 = ("frame", "class", "source", "azimuth", "distance", "onscreen")
_COLUMNS_STARSS = ("frame", "class", "source", "azimuth", "elevation", "distance")
_RANGES = {
    "frame": (0, 10_000_000),
    "class": (0, len(DCASE_CLASSES) - 1),
    "source": (0, 10_000_000),
    "azimuth": (-180, 360),
    "elevation": (-90, 90),
    "distance": (0, 10_000_000),
}
_WHOLE_COLUMNS = ("frame", "class", "source")
_MAX_SOURCES_WITH_ONE_ID = 20


class _Point(NamedTuple):
    frame: int
    azimuth_deg: float
    elevation_deg: float
    distance_m: float


def read_labels(path: str | Path) -> Scene:
    """Read a DCASE 2025 or STARSS label file, with one track for each source of each class."""
    with open_text(Path(path)) as text:
        columns, rows = _read_table(text)
        _check_distances(rows)
        sources = defaultdict(set)
        for row in rows.values():
            azimuth = row["azimuth"] - 360 if row["azimuth"] > 180 else row["azimuth"]
            point = _Point(int(row["frame"]), azimuth, row.get("elevation", 0), row.get("distance", 0) / 100)
            sources[int(row["class"]), int(row["source"])].add(point)
        paths = [(key[0], points) for key in sorted(sources) for points in _separate(sorted(sources[key]))]

    paths.sort(key=lambda entry: entry[1][0].frame)
    has_elevation = "elevation" in columns
    tracks = [
        Track(
            id=number,
            label=DCASE_CLASSES[class_index],
            confidence=1,
            time_s=[point.frame / FRAMES_PER_S for point in points],
            azimuth_deg=[point.azimuth_deg for point in points],
            elevation_deg=[point.elevation_deg for point in points] if has_elevation else None,
            distance_m=[point.distance_m for point in points] if points[0].distance_m else None,
        )
        for number, (class_index, points) in enumerate(paths)
    ]
    all_round = has_elevation or any(abs(point.azimuth_deg) > 90 for _, points in paths for point in points)
    labelled_s = max((row["frame"] + 1 for row in rows.values()), default=0) / FRAMES_PER_S
    return Scene(
        duration_s=labelled_s if all_round else max(labelled_s, CLIP_DURATION_S),
        layout="foa" if all_round else "stereo",
        tracks=tracks,
        listened_for=list(DCASE_CLASSES),
    )


def read_rows(path: str | Path) -> list[dict[str, float]]:
    """A label file's rows by column name, in its own units, without grouping them into sources."""
    with open_text(Path(path)) as text:
        return list(_read_table(text)[1].values())


def dcase_class(label: str) -> int | None:
    """The number of the DCASE class that a label belongs to, if any."""
    name = label if label in DCASE_CLASSES or label not in LABELS else LABELS[label].dcase_class
    return DCASE_CLASSES.index(name) if name in DCASE_CLASSES else None


def fits_labels(track: Track) -> bool:
    """Whether a label file can hold this track: it needs a DCASE class and a direction."""
    return dcase_class(track.label) is not None and track.azimuth_deg is not None


def format_labels(scene: Scene) -> str:
    """The tracks that fit, as DCASE 2025 CSV."""
    rows = []
    for track in filter(fits_labels, scene.tracks):
        frames, azimuths = to_frames(track.time_s), fold_deg(track.azimuth_deg or [])
        distances_cm = [max(1, round(100 * metres)) for metres in track.distance_m or ()] or [0] * len(frames)
        for frame, azimuth, distance_cm in zip(frames, azimuths, distances_cm, strict=True):
            rows.append((int(frame), dcase_class(track.label), track.id, round(azimuth), distance_cm, 0))
    return "".join(",".join(map(str, row)) + "\n" for row in [_COLUMNS_2025, *sorted(rows)])


def write_labels(scene: Scene, path: str | Path) -> None:
    """Write DCASE 2025 CSV."""
    write_file(Path(path), format_labels(scene))


def _read_table(text: str) -> tuple[tuple[str, ...], dict[int, dict[str, float]]]:
    """The column names, and each row's values by line number."""
    delimiter = max(",;\t", key=text.count)
    reader = csv.reader(text.splitlines(), delimiter=delimiter, skipinitialspace=True)
    try:
        numbered = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise InputError(f"line {reader.line_num} is not CSV ({error})") from error
    lines = {number: cells for number, cells in numbered if any(cells) and not cells[0].startswith(("# ", "sep="))}
    if not lines:
        raise InputError("there are no labels in it, nor a header")
    first_line, first_cells = next(iter(lines.items()))
    if any(cell[:1].isdigit() for cell in first_cells):
        columns = _headerless_columns(lines)
    else:
        columns = _header_columns(first_line, lines.pop(first_line))
    return columns, {number: _read_row(number, columns, cells) for number, cells in lines.items()}


def _header_columns(line: int, cells: list[str]) -> tuple[str, ...]:
    columns = []
    for cell in cells:
        name, *rest = re.findall(r"[a-z]+", cell.lower()) or [""]  # "[frame_idx]" and "Distance (cm)" occur too.
        if name in _RANGES and set(rest) - {"id", "idx", "index", "number", "cm", "deg", "degrees"}:
            raise InputError(f"line {line}: column {cell!r} must be plain {name!r}; DCASE uses degrees and centimetres")
        columns.append(name)
    for name in _RANGES:
        if columns.count(name) > 1 or (name in _COLUMNS_2025[:4] and name not in columns):
            raise InputError(f"line {line}: the header needs one {name!r} column, as in {','.join(_COLUMNS_2025)}")
    return tuple(columns)


def _headerless_columns(lines: dict[int, list[str]]) -> tuple[str, ...]:
    first_line, cells = next(iter(lines.items()))
    width = max(index + 1 for index, cell in enumerate(cells) if cell)
    # A sixth column of only 0 and 1 is the on-screen flag of 2025, which makes the fifth a distance.
    if width == 6 and all(row[5:6] in (["0"], ["1"]) for row in lines.values()):
        return _COLUMNS_2025
    if width not in (5, 6):
        raise InputError(f"line {first_line} has {width} columns; add a header such as {','.join(_COLUMNS_2025)}")
    return _COLUMNS_STARSS[:width]


def _read_row(line: int, columns: tuple[str, ...], cells: list[str]) -> dict[str, float]:
    if any(cells[len(columns) :]) or any(name in _RANGES for name in columns[len(cells) :]):
        raise InputError(f"line {line} has {len(cells)} columns where {len(columns)} are expected")
    return {name: _read_value(line, name, cell) for name, cell in zip(columns, cells, strict=False) if name in _RANGES}


def _read_value(line: int, column: str, cell: str) -> float:
    if column == "class" and cell.lower() in DCASE_CLASSES:
        return DCASE_CLASSES.index(cell.lower())
    if re.fullmatch(r"[1-9]\d{0,2}[.,](?!000)\d{3}", cell) and column in ("frame", "distance"):
        raise InputError(f"line {line}: {column} {cell!r} is ambiguous; save it as a whole number with no separator")
    try:
        value = float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        value = math.nan
    low, high = _RANGES[column]
    if not low <= value <= high or (column in _WHOLE_COLUMNS and not value.is_integer()):
        kind = "a whole number" if column in _WHOLE_COLUMNS else "a number"
        raise InputError(f"line {line}: {column} is {cell[:20]!r} but must be {kind} from {low} to {high:,}")
    return value


def _check_distances(rows: dict[int, dict[str, float]]) -> None:
    """A source whose distances are all 0 has none. Any other must give them on every line, in centimetres."""
    distances_cm = {line: row.get("distance", 0) for line, row in rows.items()}
    ranged = {(row["class"], row["source"]) for line, row in rows.items() if distances_cm[line]}
    if not ranged:
        return
    for line, row in rows.items():
        if not distances_cm[line] and (row["class"], row["source"]) in ranged:
            raise InputError(f"line {line}: distance is 0; give it in centimetres, as on this source's other lines")
    farthest = max(distances_cm, key=distances_cm.__getitem__)
    if distances_cm[farthest] < 15:
        raise InputError(
            f"line {farthest}: the greatest distance is {distances_cm[farthest]:g}, which looks like metres; "
            "DCASE files use centimetres"
        )


def _separate(points: list[_Point]) -> list[list[_Point]]:
    """Split sources that share an id in one frame, as in STARSS and the baseline's output, by nearest direction."""
    frames = defaultdict(list)
    for point in points:
        frames[point.frame].append(point)
    if len(frames) == len(points):
        return [points]
    paths: list[list[_Point]] = []
    for frame, waiting in frames.items():
        if len(waiting) > _MAX_SOURCES_WITH_ONE_ID:
            raise InputError(f"frame {frame} has {len(waiting)} rows for one source; give each clip a file of its own")
        for path, point in sorted(product(paths, waiting), key=lambda pair: -_closeness(pair[0][-1], pair[1])):
            if path[-1].frame < frame and point in waiting:
                path.append(point)
                waiting.remove(point)
        paths += [[point] for point in waiting]
    return paths


def _closeness(a: _Point, b: _Point) -> float:
    return float(unit_vectors(a.azimuth_deg, a.elevation_deg) @ unit_vectors(b.azimuth_deg, b.elevation_deg))
