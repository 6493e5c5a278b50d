"""Saving a matplotlib figure where the user asked."""

import io
import logging
import re
from pathlib import Path
from typing import TYPE_CHECKING

from agent.cli.plots.unmarked import PDF_START, is_unmarked_own
from soundscene.errors import InputError
from soundscene.io.writing import Output, first_bytes, free_path, write_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAKER = "Earwitness"
_MAKER_FIELDS = {".png": "Software", ".svg": "Creator", ".pdf": "Creator"}
# Only where Matplotlib puts it, since a poster or a paper that includes our picture may hold the mark as well.
_MARK_AT_START = re.compile(rb"(?s)\x89PNG.*tEXtSoftware\0%b|<\?xml.*<dc:title>%b</dc:title>" % ((MAKER.encode(),) * 2))

log = logging.getLogger(__name__)


def _is_marked(path: Path) -> bool:
    start = first_bytes(path, 1000)
    if start.startswith(PDF_START):
        return f"/Creator ({MAKER})".encode() in path.read_bytes()
    return bool(_MARK_AT_START.match(start))


PICTURE = Output("a picture that Earwitness drew", lambda path: _is_marked(path) or is_unmarked_own(path))


def check_picture(path: Path, option: str) -> None:
    """Refuse before a long run what would fail after it."""
    if path.suffix.lower() not in _MAKER_FIELDS:
        raise InputError(f"{path}: give {option} a file of its own that ends in {', '.join(_MAKER_FIELDS)}")
    PICTURE.check(path)


def save_picture(figure: Figure, path: Path) -> None:
    drawn, suffix = io.BytesIO(), path.suffix.lower()
    figure.savefig(drawn, format=suffix[1:], dpi=150, metadata={_MAKER_FIELDS[suffix]: MAKER})
    if suffix == ".png" and path.is_file() and is_unmarked_own(path):
        # Pixels cannot prove whose they are, as the words in the other formats do.
        write_file(copy := free_path(path.parent, f"{path.stem}-earlier", path.suffix), path.read_bytes())
        log.info("%s looks like an earlier picture of ours but has no mark, so it is kept as %s.", path, copy)
    PICTURE.write(path, drawn.getvalue())
