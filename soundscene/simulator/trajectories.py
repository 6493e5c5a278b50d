"""How sources move. A trajectory is a position in the recorder's coordinates at each frame's centre."""

from typing import Literal

import numpy as np

from soundscene.geometry import FRAMES_PER_S, unit_vectors
from soundscene.simulator.dsp import log_uniform
from soundscene.simulator.rooms import Room

type Move = Literal[
    "stand", "louder", "approach", "retreat", "cross", "pass by", "out and back", "relocate", "drive by"
]
STANDING: tuple[Move, ...] = ("stand", "louder")
NEAREST_M, FARTHEST_M = 0.45, 7.0
LANE_WIDTH_M = 3.0


def draw_trajectory(
    move: Move, room: Room, azimuth_deg: float, tilt_deg: float, frames: int, rng: np.random.Generator
) -> np.ndarray:
    """A trajectory (frame, 3) of the given kind about the given direction, kept inside the room."""
    reach_m = float(np.clip(room.reach_m(unit_vectors(azimuth_deg, tilt_deg)), NEAREST_M * 1.05, FARTHEST_M))
    distance_m = np.full(frames, rng.uniform(max(NEAREST_M, reach_m / 6), reach_m))
    azimuths_deg = np.full(frames, azimuth_deg, float)
    progress = _progress(frames, rng)
    if move == "out and back":
        progress = 1 - np.abs(2 * progress - 1)
    radial = move in ("approach", "retreat") or (move == "out and back" and rng.random() < 0.6)
    if radial:
        ratio = min(log_uniform(rng, 1.5, 5), reach_m / NEAREST_M)
        far_m = rng.uniform(max(NEAREST_M * ratio, reach_m / 3) - 1e-6, reach_m)
        inward = move == "approach" or (move == "out and back" and rng.random() < 0.5)
        distance_m = far_m / ratio + (far_m - far_m / ratio) * (1 - progress if inward else progress)
        azimuths_deg += (progress - 0.5) * rng.normal(0, rng.choice([0, 5, 35]))
    elif move not in STANDING:
        sweep_deg = rng.choice([-1, 1]) * rng.uniform(25, 130)
        # In more than five seconds, a walker may go most of the way round.
        offset_deg = (progress - 0.5) * sweep_deg * max(frames / (5 * FRAMES_PER_S), 1) ** 0.8
        if move == "pass by":
            offset_deg = np.degrees(
                np.arctan((2 * progress - rng.uniform(0.6, 1.4)) * np.tan(np.radians(sweep_deg / 2)))
            )
            distance_m = 0.7 * distance_m / np.cos(np.radians(offset_deg))
        azimuths_deg += offset_deg
    # A walker keeps their height, so they look steeper from nearby.
    height_m = np.tan(np.radians(tilt_deg)) * distance_m.min()
    directions = unit_vectors(azimuths_deg, np.degrees(np.arctan2(height_m, distance_m)))
    limit_m = room.reach_m(directions)
    distance_m = np.minimum(distance_m, limit_m if radial else limit_m.min() * distance_m / distance_m.min())
    return directions * np.minimum(np.maximum(distance_m, NEAREST_M), limit_m)[:, None]


def _progress(frames: int, rng: np.random.Generator) -> np.ndarray:
    """From 0 to 1: steadily, or with a wait before and after and an uneven pace."""
    clock = np.linspace(0, 1, frames)
    if rng.random() < 0.5:
        return clock
    start, end = rng.uniform(0, 0.35), rng.uniform(0.65, 1)
    return np.interp(clock, [start, start + (end - start) * rng.uniform(0.3, 0.7), end], [0, 0.5, 1])


def drive_by(frames: int, nearest_frame: int, lane_m: float, rng: np.random.Generator) -> np.ndarray:
    """At 20 to 100 km/h, either way along a straight road that lies `lane_m` ahead."""
    time_s = (np.arange(frames) - nearest_frame + rng.uniform(-0.5, 0.5)) / FRAMES_PER_S
    velocity_m_s = rng.choice([-1, 1]) * rng.uniform(20, 100) / 3.6
    far_lane_m = LANE_WIDTH_M * (velocity_m_s > 0)
    return np.c_[np.full(frames, lane_m + far_lane_m), velocity_m_s * time_s, np.full(frames, -0.7)]
