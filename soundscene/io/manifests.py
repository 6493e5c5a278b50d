"""CSV files that list clips to simulate, train or measure with."""

from collections.abc import Iterator, Sequence

from soundscene.errors import InputError
from soundscene.io.dcase import DCASE_CLASSES
from soundscene.io.tables import keyword, table_rows
from soundscene.vocabulary import LABELS

SPLITS = ("train", "valid", "test")

_KEYWORD_COLUMNS = ("split", "kind", "layout")
_KNOWN_LABELS = {label.casefold(): label for label in (*LABELS, *DCASE_CLASSES)}


def manifest_rows(text: str, columns: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row with its line number. `columns`, of which path is the first, must all be there and filled in."""
    for line, row in table_rows(text, columns):
        if "split" in columns and keyword(row["split"]) not in SPLITS:
            raise InputError(f"line {line} has the split {row['split']!r}; use train, valid or test")
        row["path"] = row["path"].replace("\\", "/")  # Windows takes either.
        yield line, row | {name: keyword(row[name]) for name in _KEYWORD_COLUMNS if name in row}


def known_label(text: str) -> str:
    """The vocabulary's spelling, where it has this label: any other would lose its parents and DCASE class."""
    return _KNOWN_LABELS.get(" ".join(text.casefold().split()), text.strip())
