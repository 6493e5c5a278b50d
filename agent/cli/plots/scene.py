"""A scene as a picture: direction and distance over time, and the paths from above."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure  # Unlike pyplot, this needs no display.

from agent.cli.plots.saving import save_picture
from agent.cli.terminal import one_line
from soundscene import thresholds
from soundscene.records import Scene, Track

MAX_NAMED = 12

BAND_STANDARD_ERRORS = 2


def draw_scene(scene: Scene, title: str, path: Path) -> None:
    figure = Figure(figsize=(11, 5), layout="constrained")
    figure.suptitle(one_line(title), parse_math=False)
    if scene.layout == "mono":
        axes = {"when": figure.subplots()}
        axes["when"].set(xlim=(0, scene.duration_s), xlabel="Time (s)", ylabel="Track", yticks=[])
    else:
        axes = _panels(figure, scene)
    lines = [_draw_track(axes, track, f"C{number % 10}") for number, track in enumerate(scene.tracks)]
    if "distance" in axes:
        axes["distance"].set_ylim(bottom=0)
        axes["above"].set_ylim(0, max(axes["distance"].get_ylim()[1], 1))
    named = sorted(range(len(lines)), key=lambda number: -len(scene.tracks[number].time_s))[:MAX_NAMED]
    if named:
        names = {n: f"{scene.tracks[n].id} {one_line(scene.tracks[n].label)[:30]}" for n in sorted(named)}
        legend = figure.legend(
            [lines[n] for n in names], names.values(), loc="outside lower center", ncols=6, frameon=False
        )
        for text in legend.get_texts():
            text.set_parse_math(False)
    save_picture(figure, path)


def _panels(figure: Figure, scene: Scene) -> dict[str, Any]:
    mosaic: Any = [["direction", "above"], ["distance", "above"]]
    axes = figure.subplot_mosaic(mosaic, per_subplot_kw={"above": {"projection": "polar"}}, width_ratios=(3, 2))
    limit, times = 180 if scene.layout == "foa" else 90, (0, max(scene.duration_s, 0.1))
    axes["direction"].set(xlim=times, ylim=(-limit, limit), ylabel="Direction")
    axes["direction"].set_yticks([-limit, 0, limit], [f"{limit}° right", "ahead", f"{limit}° left"])
    axes["distance"].set(xlim=times, xlabel="Time (s)", ylabel="Distance (m)")
    above: Any = axes["above"]
    above.set(theta_zero_location="N", title="From above, in metres; a dot marks the end")
    above.set_xticks(np.radians([-90, 0, 90]), ["right", "front", "left"])
    above.set_thetalim(np.radians([-limit, limit]))
    return axes


def _draw_track(axes: dict[str, Any], track: Track, colour: str) -> Any:
    """Returns a line for the legend."""
    time_s, azimuth_deg = np.array(track.time_s), np.array(track.azimuth_deg or [0] * len(track.time_s))
    breaks = np.flatnonzero((np.diff(time_s) > thresholds.PAUSE_S) | (np.abs(np.diff(azimuth_deg)) > 180)) + 1

    def broken(values: np.ndarray) -> np.ndarray:
        return np.insert(values.astype(float), breaks, np.nan)

    def course(name: str, values: np.ndarray, low: np.ndarray, high: np.ndarray) -> Any:
        axes[name].fill_between(broken(time_s), broken(low), broken(high), color=colour, alpha=0.15, linewidth=0)
        return axes[name].plot(broken(time_s), broken(values), ".-", color=colour, markersize=2)[0]

    if "when" in axes:
        lane = np.full(len(time_s), track.id)
        return course("when", lane, lane - 0.3, lane + 0.3)
    if track.distance_m:
        distance_m, ratio = np.array(track.distance_m), np.exp(BAND_STANDARD_ERRORS * track.distance_noise)
        course("distance", distance_m, distance_m / ratio, distance_m * ratio)
        if track.azimuth_deg:
            axes["above"].plot(np.radians(azimuth_deg), distance_m, "o-", color=colour, markevery=[-1])
    shown_deg = azimuth_deg if track.azimuth_deg else azimuth_deg * np.nan
    margin_deg = BAND_STANDARD_ERRORS * track.azimuth_noise_deg
    return course("direction", shown_deg, shown_deg - margin_deg, shown_deg + margin_deg)
