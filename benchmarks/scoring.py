"""Scenes as the rows that `soundscene.metrics` scores."""

from collections.abc import Callable

from soundscene.geometry import to_frames
from soundscene.metrics import Scores
from soundscene.records import Scene


def rows_of(scene: Scene, class_of: Callable[[str], int | None]) -> list[dict[str, float]]:
    return [
        {
            "frame": frame,
            "class": class_of(track.label),
            "azimuth": track.azimuth_deg[at],
            "elevation": track.elevation_deg[at] if track.elevation_deg else 0,
            "distance": 100 * track.distance_m[at] if track.distance_m else 0,
        }
        for track in scene.tracks
        if class_of(track.label) is not None and track.azimuth_deg
        for at, frame in enumerate(to_frames(track.time_s))
    ]


def show(name: str, scores: Scores) -> None:
    macro = scores.macro
    print(
        f"{name}: F {macro.f:.3f}, direction error {macro.direction_error_deg:.1f}°, "
        f"relative distance error {macro.relative_distance_error:.2f}",
        flush=True,
    )
