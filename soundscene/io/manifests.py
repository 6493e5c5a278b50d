"""CSV files that list clips to simulate, train or measure with, as people and spreadsheets write them."""

import csv
import io
from collections.abc import Iterator, Sequence

from soundscene.errors import InputError
from soundscene.io.dcase import DCASE_CLASSES
from soundscene.vocabulary import LABELS

SPLITS = ("train", "valid", "test")

_KEYWORD_COLUMNS = ("split", "kind", "layout")
_KNOWN_LABELS = {label.casefold(): label for label in (*LABELS, *DCASE_CLASSES)}


def manifest_rows(text: str, columns: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row with its line number. `columns`, path among them, must all be there and filled in."""
    header = next((line for line in text.lower().splitlines() if all(name in line for name in columns)), text)
    rows = _filled_rows(text, max(",;\t", key=header.count))
    # What stands above the header is a title, since rows cannot be read without it.
    names = next((cells for _, row in rows if "path" in (cells := [cell.lower() for cell in row])), [])
    for name in columns:
        if names.count(name) != 1:
            problem = "more than one" if name in names else "no"
            raise InputError(f"there is {problem} column {name!r}; it needs {', '.join(columns)}")
    for line, cells in rows:
        if any(cells[len(names) :]):
            raise InputError(f"line {line} has more cells than the header; put quotes around text with a separator")
        row = dict.fromkeys(names, "") | dict(zip(names, cells, strict=False))
        if empty := [name for name in columns if not row[name]]:
            raise InputError(f"line {line} needs a {empty[0]}")
        if "split" in columns and row["split"].lower() not in SPLITS:
            raise InputError(f"line {line} has the split {row['split']!r}; use train, valid or test")
        yield line, row | {name: row[name].lower() for name in _KEYWORD_COLUMNS if name in row}


def known_label(text: str) -> str:
    """The vocabulary's spelling, where it has this label: any other would lose its parents and DCASE class."""
    return _KNOWN_LABELS.get(" ".join(text.casefold().split()), text.strip())


def _filled_rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    # Strict, or a quote that is never closed would swallow every row below it.
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line} is not CSV ({error}); check its quotes") from error
