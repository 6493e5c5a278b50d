"""`cache`: show or clear the scenes that `ask` and `batch` have kept."""

from typing import Annotated

from typer import Option

from agent.cli.terminal import one_line
from earwitness.cache import SceneCache


def cache(clear: Annotated[bool, Option("--clear", help="Delete every cached scene.")] = False) -> None:
    """Show where scenes are cached and how many, or clear them."""
    scenes = SceneCache()
    if clear:
        scenes.clear()
    sizes = scenes.sizes()
    count = "1 scene" if len(sizes) == 1 else f"{len(sizes)} scenes"
    print(one_line(f"{scenes.folder}: {count}, {sum(sizes.values()) / 1e6:.1f} MB"))
