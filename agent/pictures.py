"""Saving a matplotlib figure where the user asked."""

from pathlib import Path
from typing import TYPE_CHECKING

from soundscene.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUFFIXES = (".png", ".svg", ".pdf")


def check_picture(path: Path, option: str) -> None:
    """Refuse before a long run what would fail after it."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: give {option} a file of its own that ends in {', '.join(SUFFIXES)}")


def save_picture(figure: "Figure", path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(path, dpi=150)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}); choose another place") from error
