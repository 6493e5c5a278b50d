"""DCASE label files: stereo (2025) and Ambisonic, in degrees or as x, y, z."""

import csv
import math
import re
from collections import defaultdict
from itertools import product
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np

from soundscene.errors import InputError
from soundscene.geometry import FRAMES_PER_S, fold_deg, to_frames, to_polar, unit_vectors, wrap_deg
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
_AXES = ("x", "y", "z")
_RANGES = {
    "frame": (0, 10_000_000),
    "class": (0, len(DCASE_CLASSES) - 1),
    "source": (0, 10_000_000),
    "azimuth": (-180, 360),
    "elevation": (-90, 90),
    "distance": (0, 10_000_000),
    **dict.fromkeys(_AXES, (-100_000, 100_000)),
}
_WHOLE_COLUMNS = ("frame", "class", "source")
_MAX_SOURCES_WITH_ONE_ID = 20
_MAX_AXIS = 2
"""ACCDOA vectors are about 1 long, but not every system bounds them."""
_MAX_METRES = 15
"""No source stays within this many centimetres of a microphone."""


class _Point(NamedTuple):
    frame: int
    azimuth_deg: float
    elevation_deg: float
    distance_m: float


def read_labels(path: str | Path) -> Scene:
    """Read a label file, with one track for each source of each class."""
    with open_text(Path(path)) as text:
        if not (lines := _filled_lines(text)):
            raise InputError("there are no labels in it, nor a header")
        columns, rows = _read_table(lines)
        _check_distances(rows)
        sources = defaultdict(set)
        for row in rows.values():
            azimuth = row["azimuth"] - 360 if row["azimuth"] > 180 else row["azimuth"]
            point = _Point(int(row["frame"]), azimuth, row.get("elevation", 0), row.get("distance", 0) / 100)
            sources[int(row["class"]), int(row["source"])].add(point)
        paths = [(key[0], points) for key in sorted(sources) for points in _separate(sorted(sources[key]))]

    paths.sort(key=lambda entry: entry[1][0].frame)
    has_elevation = "elevation" in columns or "z" in columns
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
    """A label file's rows by column name, in degrees and centimetres. An empty file says that nothing was heard."""
    with open_text(Path(path), may_be_empty=True) as text:
        lines = _filled_lines(text)
        return list(_read_table(lines)[1].values()) if lines else []


def dcase_class(label: str) -> int | None:
    """The number of the DCASE class that a label belongs to, if any."""
    name = label if label in DCASE_CLASSES or label not in LABELS else LABELS[label].dcase_class
    return DCASE_CLASSES.index(name) if name in DCASE_CLASSES else None


def fits_labels(track: Track) -> bool:
    """Whether a label file can hold this track: it needs a DCASE class and a direction."""
    return dcase_class(track.label) is not None and track.azimuth_deg is not None


def format_labels(scene: Scene, all_round: bool = False) -> str:
    """The tracks that fit, as DCASE 2025 CSV. `all_round` keeps the back and the elevation of FOA, as STARSS23 does."""
    spherical = all_round and scene.layout == "foa"
    rows = []
    for track in filter(fits_labels, scene.tracks):
        frames, zeros = to_frames(track.time_s).tolist(), [0] * len(track.time_s)
        distances_cm = [max(1, round(100 * metres)) for metres in track.distance_m or ()] or zeros
        azimuths = track.azimuth_deg or []
        places = (
            (azimuths, track.elevation_deg or zeros, distances_cm)
            if spherical
            else (fold_deg(azimuths), distances_cm, zeros)
        )
        for frame, *place in zip(frames, *places, strict=True):
            rows.append((frame, dcase_class(track.label), track.id, *map(round, place)))
    header = _COLUMNS_STARSS if spherical else _COLUMNS_2025
    return "".join(",".join(map(str, row)) + "\n" for row in [header, *sorted(rows)])


def write_labels(scene: Scene, path: str | Path) -> None:
    """Write DCASE 2025 CSV."""
    write_file(Path(path), format_labels(scene))


def _filled_lines(text: str) -> dict[int, list[str]]:
    # Decimal commas can outnumber the semicolons between them.
    delimiter = next((mark for mark in ";\t" if 2 * text.count(mark) > text.count(",")), ",")
    reader = csv.reader(text.splitlines(), delimiter=delimiter, skipinitialspace=True)
    try:
        numbered = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise InputError(f"line {reader.line_num} is not CSV ({error})") from error
    return {number: cells for number, cells in numbered if any(cells) and not cells[0].startswith(("# ", "sep="))}


def _read_table(lines: dict[int, list[str]]) -> tuple[tuple[str, ...], dict[int, dict[str, float]]]:
    """The column names, and each row's values by line number, in degrees and centimetres."""
    first_line, first_cells = next(iter(lines.items()))
    has_header = not any(cell[:1].isdigit() for cell in first_cells)
    columns = _header_columns(first_line, lines.pop(first_line)) if has_header else _headerless_columns(lines)
    in_metres = "distance" in columns and _are_metres(lines, columns.index("distance"), "x" in columns)
    if in_metres and has_header and "x" not in columns:
        raise InputError(f"line {next(iter(lines))}: the distances look like metres; DCASE files use centimetres")
    return columns, {number: _read_row(number, columns, cells, in_metres) for number, cells in lines.items()}


def _are_metres(lines: dict[int, list[str]], column: int, cartesian: bool) -> bool:
    """The 2024 baseline writes metres, though its references are in whole centimetres."""
    cells = [row[column] for row in lines.values() if column < len(row) and _number(row[column]) > 0]
    has_decimals = any(not _number(cell).is_integer() and not _may_be_thousands(cell) for cell in cells)
    return bool(cells) and (cartesian or has_decimals) and median(map(_number, cells)) < _MAX_METRES


def _header_columns(line: int, cells: list[str]) -> tuple[str, ...]:
    columns = []
    for cell in cells:
        name, *rest = re.findall(r"[a-z]+", cell.lower()) or [""]  # "[frame_idx]" and "Distance (cm)" occur too.
        if name in _RANGES and set(rest) - {"id", "idx", "index", "number", "cm", "deg", "degrees"}:
            raise InputError(f"line {line}: column {cell!r} must be plain {name!r}; DCASE uses degrees and centimetres")
        columns.append(name)
    needed = ("frame", "class", *(("x", "y") if "x" in columns and "azimuth" not in columns else ("azimuth",)))
    for name in _RANGES:
        if columns.count(name) > 1 or (name in needed and name not in columns):
            raise InputError(f"line {line}: the header needs one {name!r} column, as in {','.join(_COLUMNS_2025)}")
    # Beside an azimuth, x and y are something else, such as a place in the picture.
    return tuple("" if name in _AXES and "azimuth" in columns else name for name in columns)


def _headerless_columns(lines: dict[int, list[str]]) -> tuple[str, ...]:
    """Several forms have the same width, so their values must tell them apart."""
    first_line, cells = next(iter(lines.items()))
    width = max(index + 1 for index, cell in enumerate(cells) if cell)
    table = np.array([[_number(cell) for cell in row[:width]] for row in lines.values() if len(row) >= width])
    table = np.nan_to_num(table)  # Reading the row will name a bad cell.

    def has_vectors(first: int) -> bool:
        longest = np.abs(table[:, first : first + 3]).max(1)
        return bool(longest.max() <= _MAX_AXIS and np.median(longest) > 0)

    def has_decimals(column: int) -> bool:
        return bool((table[:, column] % 1).any())

    if width in (5, 6) and has_vectors(2) and any(map(has_decimals, (2, 3, 4) if width == 5 else (2,))):
        return ("frame", "class", *_AXES, "distance")[:width]
    if width in (6, 7) and has_vectors(3):
        return (*_COLUMNS_STARSS[:3], *_AXES, "distance")[:width]
    # A last column of only 0 and 1 is the on-screen flag, unless it follows elevations: then it stands for no distance.
    if width in (6, 7) and np.isin(table[:, -1], (0, 1)).all():
        if width == 7:
            return (*_COLUMNS_STARSS, "onscreen")
        is_raised = np.abs(table[:, 4]).max() <= 90 and not table[:, 5].any()
        is_all_round = table[:, 4].min() < 0 or (np.abs(wrap_deg(table[:, 3])) > 90).any()
        return _COLUMNS_STARSS if is_raised and is_all_round else _COLUMNS_2025
    # Submissions leave the source out. Their third column is then no list of ids, and their fifth no elevation.
    ends_in_cm = width == 5 and np.median(table[:, 4]) > 90
    if width in (4, 5):
        ends_in_distance = width == 5 and (table[:, 4].max() > 90 or (table[:, 4].min() > 0 and has_decimals(4)))
        is_large = table[:, 2].max() > _MAX_SOURCES_WITH_ONE_ID
        if table[:, 2].min() < 0 or (is_large and (width == 4 or ends_in_distance)):
            return ("frame", "class", *_COLUMNS_STARSS[3:])[:width]
    if width not in (5, 6) or ends_in_cm:
        raise InputError(f"line {first_line} has {width} columns; add a header such as {','.join(_COLUMNS_2025)}")
    return _COLUMNS_STARSS[:width]


def _read_row(line: int, columns: tuple[str, ...], cells: list[str], in_metres: bool) -> dict[str, float]:
    if any(cells[len(columns) :]) or any(name in _RANGES for name in columns[len(cells) :]):
        raise InputError(f"line {line} has {len(cells)} columns where {len(columns)} are expected")
    named = {name: cell for name, cell in zip(columns, cells, strict=False) if name in _RANGES}
    for name in ("frame",) if in_metres else ("frame", "distance"):
        if _may_be_thousands(cell := named.get(name, "")):
            raise InputError(f"line {line}: {name} {cell!r} is ambiguous; save it as a whole number with no separator")
    row = {"source": 0.0} | {name: _read_value(line, name, cell) for name, cell in named.items()}
    if in_metres:
        row["distance"] = round(100 * row["distance"], 6)
    if "x" in row:
        if not (vector := np.array([row.pop(axis, 0) for axis in _AXES])).any():
            raise InputError(f"line {line}: x, y and z are all 0, which is no direction; leave the row out")
        row["azimuth"], elevation, _ = map(float, to_polar(vector))
        if "z" in named:
            row["elevation"] = elevation
    return row


def _read_value(line: int, column: str, cell: str) -> float:
    if column == "class" and cell.lower() in DCASE_CLASSES:
        return DCASE_CLASSES.index(cell.lower())
    value, (low, high) = _number(cell), _RANGES[column]
    if not low <= value <= high or (column in _WHOLE_COLUMNS and not value.is_integer()):
        kind = "a whole number" if column in _WHOLE_COLUMNS else "a number"
        raise InputError(f"line {line}: {column} is {cell[:20]!r} but must be {kind} from {low} to {high:,}")
    return value


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return math.nan


def _may_be_thousands(cell: str) -> bool:
    return bool(re.fullmatch(r"[1-9]\d{0,2}[.,](?!000)\d{3}", cell))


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
    if distances_cm[farthest] < _MAX_METRES:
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
