"""From a dry sound and a trajectory to the microphone's channels."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from soundscene.audio import FRAME_SAMPLES, SAMPLE_RATE
from soundscene.geometry import SPEED_OF_SOUND_M_S
from soundscene.simulator import dsp, rooms
from soundscene.simulator.microphones import FREQUENCIES_HZ, TAPS, Microphone

_RAMP = np.arange(FRAME_SAMPLES, dtype=np.float32) / FRAME_SAMPLES


@dataclass(frozen=True)
class Stage:
    """A room and a microphone, with all that can be rendered once and used for many scenes."""

    room: rooms.Room
    microphone: Microphone
    tails: np.ndarray
    background: np.ndarray
    """(channel, sample) of unit power."""
    background_label: str


def per_sample(per_frame: np.ndarray, samples: int) -> np.ndarray:
    """Ramp between values that hold at the frames' centres."""
    edges = np.concatenate([per_frame[:1], (per_frame[:-1] + per_frame[1:]) / 2, per_frame[-1:]], dtype=np.float32)
    return (edges[:-1, None] + np.diff(edges)[:, None] * _RAMP).ravel()[:samples]


def with_doppler(sound: np.ndarray, trajectory_m: np.ndarray) -> np.ndarray:
    distance_m = per_sample(np.linalg.norm(trajectory_m, axis=1), len(sound))
    clock = np.arange(len(sound))
    lag = (distance_m - distance_m.min()) / SPEED_OF_SOUND_M_S * SAMPLE_RATE
    return np.interp(clock - lag, clock, sound).astype(np.float32)


def render_direct(stage: Stage, sound: np.ndarray, trajectory_m: np.ndarray, colour: np.ndarray) -> np.ndarray:
    """The direct sound, filtered block by block. `colour` is a gain at each of the microphone's frequencies."""
    length = dsp.BLOCK + TAPS
    spectra = fft.rfft(dsp.blocks(sound, dsp.HANN), length)
    # Two filters a frame are finer than anyone can walk, and far cheaper than one a block. Vehicles need more.
    per_frame = 2 if np.abs(np.diff(trajectory_m, axis=0)).max(initial=0) < 0.5 else 6
    steps = (np.arange(per_frame * len(trajectory_m)) + 0.5) / per_frame - 0.5
    places_m = np.stack([np.interp(steps, np.arange(len(trajectory_m)), axis) for axis in trajectory_m.T], -1)
    distance_m = np.linalg.norm(places_m, axis=1, keepdims=True).astype(np.float32)
    air = np.exp(-distance_m * (FREQUENCIES_HZ / 8000) ** 2 / 100)
    responses = stage.microphone.responses(places_m / distance_m) * (colour * air / distance_m)[:, None]
    filters = fft.rfft(fft.irfft(responses), length).transpose(1, 0, 2)
    step = np.minimum(np.arange(len(spectra)) * dsp.HOP * per_frame // FRAME_SAMPLES, len(steps) - 1)
    return dsp.overlap_add(fft.irfft(filters[:, step] * spectra), len(sound))


def render_reverberation(
    stage: Stage, sound: np.ndarray, trajectory_m: np.ndarray, colour: np.ndarray, stops: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The reflected sound, faded between stops on the way; its energy by frame; and the middle stop's response."""
    block = rooms.RESPONSE_SAMPLES
    frames = len(trajectory_m)
    position = np.linspace(0, stops - 1, frames)
    fade_power = rng.uniform(0.5, 0.9)
    parts, responses = np.zeros((stops, len(sound) + -len(sound) % block), np.float32), []
    for stop, tail in enumerate(rng.permutation(len(stage.tails))[:stops]):
        share = np.clip(1 - np.abs(position - stop), 0, 1) ** fade_power
        np.multiply(sound, per_sample(share, len(sound)), out=parts[stop, : len(sound)])
        place_m = trajectory_m[round(stop * (frames - 1) / (stops - 1)) if stops > 1 else frames // 2]
        response = rooms.reflections(stage.room, stage.microphone, place_m, stage.tails[tail])
        responses.append(response * dsp.from_db(rng.normal(0, 0.5)))
    pieces = fft.rfft(parts.reshape(stops, -1, block), 2 * block)
    gains = np.interp(fft.rfftfreq(2 * block, 1 / SAMPLE_RATE), FREQUENCIES_HZ, colour).astype(np.float32)
    filters = fft.rfft(np.array(responses), 2 * block) * gains
    spectra = pieces[0] * filters[0, :, None]
    for piece, own in zip(pieces[1:], filters[1:], strict=True):
        spectra += piece * own[:, None]
    echoes = fft.irfft(spectra, overwrite_x=True)
    echoes[:, 1:, :block] += echoes[:, :-1, block:]
    energy = np.square(responses).sum((1, 2)) / stage.microphone.power_gain
    reflected = echoes[..., :block].reshape(len(echoes), -1)[:, : len(sound)]
    return reflected, np.interp(position, range(stops), energy), fft.irfft(filters[stops // 2])[:, :block]


def whole_response(stage: Stage, reflections: np.ndarray, place_m: np.ndarray, colour: np.ndarray) -> np.ndarray:
    """The impulse response (channel, sample) at a place: its reflections with the direct sound."""
    distance_m = np.linalg.norm(place_m)
    direct = fft.irfft(stage.microphone.responses(place_m[None] / distance_m)[0] * colour / distance_m)
    reflections[:, :TAPS] += direct
    return reflections
