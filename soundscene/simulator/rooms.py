"""Rooms and outdoor places: image sources for the early reflections, shaped diffuse noise for the tail."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import fft

from soundscene.audio import SAMPLE_RATE
from soundscene.geometry import SPEED_OF_SOUND_M_S
from soundscene.simulator import dsp
from soundscene.simulator.dsp import log_uniform
from soundscene.simulator.microphones import FREQUENCIES_HZ, TAPS, Microphone

RESPONSE_SAMPLES = SAMPLE_RATE
TAILS = 4
IMAGES = np.array([index for index in product(range(-3, 4), repeat=3) if 0 < np.abs(index).sum() <= 3])
BOUNCES = np.stack([np.abs(IMAGES // 2), np.abs((IMAGES + 1) // 2)], -1)
"""How often each image meets the near and the far wall of each axis: (image, axis, wall)."""
WALL_MARGIN_M = 0.2


@dataclass(frozen=True)
class Room:
    """A shoebox with a recorder in it. Outdoors is a large one with no ceiling and little of the walls."""

    size_m: np.ndarray
    recorder_m: np.ndarray
    turn: np.ndarray
    """Rotates the recorder's coordinates into the room's."""
    rt60_s: float
    reflection: np.ndarray
    """Specular pressure gain of each wall: (axis, wall)."""
    tail_gain: float
    outdoors: bool

    def reach_m(self, directions: np.ndarray) -> np.ndarray:
        """How far a source can go from the recorder in each direction."""
        heading = directions @ self.turn.T
        space_m = np.where(heading > 0, self.size_m - self.recorder_m, self.recorder_m) - WALL_MARGIN_M
        return (space_m / (np.abs(heading) + 1e-9)).min(-1)


def draw_room(rng: np.random.Generator, outdoors: bool, rt60_range_s: tuple[float, float]) -> Room:
    if outdoors:
        size_m = np.array([rng.uniform(40, 120), rng.uniform(110, 160), 30])
        recorder_m = np.array([rng.uniform(2, 15), size_m[1] / 2, rng.uniform(1, 1.8)])
        reflection = np.array([rng.uniform(0, 0.7, 2) * (rng.random(2) < 0.6), [0, 0], [rng.uniform(0.3, 0.95), 0]])
        return Room(
            size_m, recorder_m, _yaw(rng.normal(0, 0.2)), rng.uniform(0.4, 1.2), reflection, rng.uniform(0.3, 2), True
        )
    length_m = log_uniform(rng, 3.5, 15) if rng.random() < 0.8 else log_uniform(rng, 2.2, 28)
    size_m = np.array([length_m, max(1.8, length_m * rng.uniform(0.5, 1.2)), 2.1 + length_m * rng.uniform(0.03, 0.25)])
    volume_m3, surface_m2 = size_m.prod(), 2 * (size_m * np.roll(size_m, 1)).sum()
    eyring_s = 0.161 * volume_m3 / surface_m2
    rt60_s = float(np.clip(eyring_s / log_uniform(rng, 0.09, 0.75), *rt60_range_s))
    specular = np.exp(-eyring_s / rt60_s / 2 * rng.uniform(0.3, 1.7, (3, 2))) * rng.uniform(0.5, 1, (3, 2))
    # A low recorder stands for one on a table, whose top is then the floor.
    height_m = rng.uniform(1, 1.8) if rng.random() < 0.85 else rng.uniform(0.3, 0.7)
    recorder_m = np.array([size_m[0] * rng.uniform(0.12, 0.5), size_m[1] * rng.uniform(0.25, 0.75), height_m])
    recorder_m = np.clip(recorder_m, [0.6, 0.6, 0], size_m - 0.6)
    yaw = rng.normal(0, rng.choice([0.02, 0.3, 1.2]))
    return Room(size_m, recorder_m, _yaw(yaw), rt60_s, specular, float(dsp.from_db(rng.normal(0, 1))), False)


def _yaw(angle: float) -> np.ndarray:
    return np.array([[np.cos(angle), -np.sin(angle), 0], [np.sin(angle), np.cos(angle), 0], [0, 0, 1]])


def diffuse(spectra: np.ndarray, mixer: np.ndarray, samples: int) -> np.ndarray:
    """From independent spectra (channel, block, frequency) to what the microphone hears of a diffuse field."""
    return dsp.synthesise(np.stack([(row[:, None] * spectra).sum(0) for row in mixer]), samples)


def render_tails(room: Room, mixer: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A few independent late responses (tail, channel, sample), on the scale of a direct sound from 1 m."""
    volume_m3, surface_m2 = room.size_m.prod(), 2 * (room.size_m * np.roll(room.size_m, 1)).sum()
    slope = np.linspace(rng.normal(0.1, 0.2), rng.uniform(-0.7, -0.1), 6) + rng.normal(0, 0.08, 6)
    rt60_s = room.rt60_s * np.exp(dsp.over_octaves(slope - slope[2:4].mean(), dsp.BLOCK_FREQUENCIES_HZ))
    samples = min(RESPONSE_SAMPLES, int(1.2 * room.rt60_s * SAMPLE_RATE))
    block_s = np.arange(samples // dsp.HOP + 2, dtype=np.float32)[:, None] * dsp.HOP / SAMPLE_RATE
    decay = np.exp(-6.91 * block_s / rt60_s)
    # Reflections arrive at 4 pi c / V of the direct energy a second; the first ones are the image sources' share.
    mixing_s = 4 * volume_m3 / surface_m2 / SPEED_OF_SOUND_M_S * rng.uniform(0.4, 2)
    build_up = np.sqrt(1 - np.exp(-np.maximum(np.arange(samples) / SAMPLE_RATE - 0.003, 0) / mixing_s))
    envelope = room.tail_gain * np.sqrt(4 * np.pi * SPEED_OF_SOUND_M_S / volume_m3 / SAMPLE_RATE) * build_up
    tails = np.zeros((TAILS, len(mixer), RESPONSE_SAMPLES), np.float32)
    for tail in tails:
        tail[:, :samples] = diffuse(dsp.white_spectra(rng, len(mixer), samples) * decay, mixer, samples) * envelope
    return tails


def reflections(room: Room, microphone: Microphone, position_m: np.ndarray, tail: np.ndarray) -> np.ndarray:
    """All but the direct sound of a source at one place: (channel, sample), timed from the direct sound."""
    distance_m = np.linalg.norm(position_m)
    source_m = room.turn @ position_m + room.recorder_m
    images_m = IMAGES * room.size_m + np.where(IMAGES % 2, room.size_m - source_m, source_m)
    paths_m = (images_m - room.recorder_m) @ room.turn
    lengths_m = np.linalg.norm(paths_m, axis=1)
    gains = (room.reflection**BOUNCES).prod((1, 2)) / lengths_m
    delays = np.rint((lengths_m - distance_m) / SPEED_OF_SOUND_M_S * SAMPLE_RATE).astype(int)
    heard = (gains > 0) & (delays >= 0) & (delays < RESPONSE_SAMPLES - TAPS)
    dulling = np.exp(-BOUNCES[heard].sum((1, 2))[:, None] * FREQUENCIES_HZ / 40_000) * gains[heard, None]
    impulses = fft.irfft(microphone.responses(paths_m[heard] / lengths_m[heard, None]) * dulling[:, None])
    response = tail * np.float32(np.exp(-6.91 * distance_m / SPEED_OF_SOUND_M_S / room.rt60_s))
    for delay, impulse in zip(delays[heard], impulses, strict=True):
        response[:, delay : delay + TAPS] += impulse
    return response
