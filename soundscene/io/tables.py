"""CSV with named columns, as people and spreadsheets write it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence

from soundscene.errors import InputError

FENCE = re.compile(r"(?<![^\r\n])[ \t]*(?:```+|~~~+)[ \t]*\w*[ \t]*(?![^\r\n])")


def column_name(heading: str) -> str:
    """ "Clip ID" and "clip-id" are `clip_id`."""
    return re.sub(r"[\s_-]+", "_", heading.strip().lower())


def keyword(cell: str) -> str:
    """ "Train." is `train`, and so is that word in full-width letters."""
    return unicodedata.normalize("NFKC", cell).strip().removesuffix(".").lower()


def unfenced(text: str) -> str:
    """Without the Markdown fence of text that was copied from a chat. Every line keeps its number."""
    return FENCE.sub("", text)


def table_rows(
    text: str, columns: Sequence[str], aliases: Mapping[str, str] = {}
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row with its line number. `columns` must all be there and filled in. `aliases` are other names for any."""

    def names_in(cells: Sequence[str]) -> list[str]:
        return [aliases.get(name, name) for name in map(column_name, cells)]

    def is_header(line: str) -> bool:
        return columns[0] in names_in(re.split(r'[,;\t"]', line))

    # What stands above the header is a title, since rows cannot be read without it.
    header = next(filter(is_header, text.splitlines()), text)
    rows = _filled_rows(unfenced(text), max(",;\t", key=header.count))
    names = next((names for _, cells in rows if columns[0] in (names := names_in(cells))), [])
    for name in columns:
        if names.count(name) != 1:
            problem = "more than one" if name in names else "no"
            raise InputError(f"there is {problem} column {name!r}; it needs {', '.join(columns)}")
    for line, cells in rows:
        if any(cells[len(names) :]):
            raise InputError(f"line {line} has more cells than the header; put quotes around text with a separator")
        if names_in(cells) == names:  # Two files were joined.
            continue
        row = dict.fromkeys(names, "") | dict(zip(names, cells, strict=False))
        if empty := [name for name in columns if not row[name]]:
            raise InputError(f"line {line} needs a {empty[0]}")
        yield line, row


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
