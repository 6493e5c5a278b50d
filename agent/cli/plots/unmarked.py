"""Knowing the plots and charts that earlier releases drew, which name only Matplotlib as their maker."""

import re
import struct
import zlib
from pathlib import Path

import numpy as np

from soundscene.io.writing import first_bytes

PDF_START = b"%PDF-1.4\n%\xac\xdc \xab\xba\n"
"""Matplotlib's own."""

_PLOT_PIXELS, _CHART_PIXELS_WIDE = (1650, 750), 1200
_CHART_COLOURS = ((0x7A, 0xA6, 0xD6), (0xB5, 0x40, 0x0B))
_MARGIN_PIXELS = 15
_WORDS_BY_WIDTH_PT = (
    (b"792", b"From above, in metres; a dot marks the end", b"Distance (m)"),
    (b"792", b"Track", b"Time (s)"),
    (b"576", b"Right answers (%)", b"Blind guess"),
)


def is_unmarked_own(path: Path) -> bool:
    start = first_bytes(path, 1000)
    if start.startswith(b"\x89PNG") and b"tEXtSoftware\0Matplotlib" in start:
        return _has_our_look(path, struct.unpack(">II", start[16:24]))
    if start.startswith(b"<?xml") and b"<dc:title>Matplotlib" in start:
        width, words = re.search(rb'width="(\d+)pt"', start), re.findall(rb"<!-- (.*?) -->", path.read_bytes())
    elif start.startswith(PDF_START):
        content = path.read_bytes()
        width, words = re.search(rb"/MediaBox\s\[ 0 0 (\d+) ", content), _words_in_pdf(content)
    else:
        return False
    return any(width and width[1] == wide and set(own) <= set(words) for wide, *own in _WORDS_BY_WIDTH_PT)


def _words_in_pdf(content: bytes) -> list[bytes]:
    """Each text on the first page, without its kerning and escapes."""
    try:
        page = zlib.decompressobj().decompress(content.partition(b"\nstream\n")[2])
    except zlib.error:
        return []
    texts = re.findall(rb"(?s)\[\s\((.*?)\)\s\]\s+TJ", page)
    return [re.sub(rb"\)\s+-?[\d.]+\s+\(|\\", b"", text) for text in texts]


def _has_our_look(path: Path, size: tuple[int, ...]) -> bool:
    if size != _PLOT_PIXELS and size[0] != _CHART_PIXELS_WIDE:
        return False
    from matplotlib.image import imread

    try:
        pixels = np.round(imread(path, "png")[..., :3] * 255)
    except OSError, SyntaxError:  # Pillow's words for a damaged file.
        return False
    if size == _PLOT_PIXELS:  # Its title and an axis's name come closer to the edge than most layouts allow.
        return bool(pixels[:_MARGIN_PIXELS].min() < 128 and pixels[:, :_MARGIN_PIXELS].min() < 128)
    return all((pixels == colour).all(-1).any() for colour in _CHART_COLOURS)
