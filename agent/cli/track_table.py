"""A scene as a table for people."""

from pathlib import Path

from agent.cli.terminal import one_line, print_table
from soundscene.records import Scene
from soundscene.wording import summarise

_LAYOUTS = {"mono": "mono: no positions", "stereo": "stereo", "foa": "first-order Ambisonics"}


def print_scene(scene: Scene, path: Path) -> None:
    print(one_line(f"{path} ({scene.duration_s:.1f} s, {_LAYOUTS[scene.layout]})"))
    if not scene.tracks:
        print("No sound was heard.")
        return
    print_table(
        ("Track", "Sound", "Sure", "Movement"),
        ((track.id, track.label, f"{track.confidence:.0%}", summarise(track)) for track in scene.tracks),
    )
