"""Microphones, each a function from directions to short frequency responses."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, get_args

import numpy as np
from scipy import fft

from soundscene.audio import SAMPLE_RATE
from soundscene.errors import InputError
from soundscene.geometry import SPEED_OF_SOUND_M_S, unit_vectors
from soundscene.simulator.dsp import BLOCK, from_db, log_uniform, over_octaves

Kind = Literal["coincident", "binaural", "spaced", "foa"]
KINDS: tuple[Kind, ...] = get_args(Kind)
TAPS = 128
LEAD_S = 0.002
"""Every response is delayed by this much, so that the nearer channel's stays causal."""
FREQUENCIES_HZ = fft.rfftfreq(TAPS, 1 / SAMPLE_RATE).astype(np.float32)
LEFT_RIGHT = np.array([1, -1], np.float32)

type Pattern = Callable[[np.ndarray], np.ndarray]
"""Unit vectors (direction, 3) to responses (direction, channel, frequency)."""


@dataclass(frozen=True)
class Microphone:
    kind: Kind
    pattern: Pattern
    flaws: np.ndarray
    """Mismatch and crosstalk of the capsules: (channel, channel, frequency)."""
    faces_front: bool = False
    """True when a source behind does not sound like its mirror image in front."""

    @property
    def channels(self) -> int:
        return len(self.flaws)

    @cached_property
    def power_gain(self) -> float:
        """Summed over the channels, for an average direction and frequency."""
        return float(np.square(np.abs(self.responses(np.eye(3)))).mean((0, 2)).sum())

    def responses(self, directions: np.ndarray) -> np.ndarray:
        ideal = self.pattern(directions.astype(np.float32))
        return (self.flaws * ideal[:, None]).sum(2).astype(np.complex64)

    def diffuse_mixer(self, rng: np.random.Generator) -> np.ndarray:
        """(channel, channel, block frequency): gives independent noises the coherence of an uneven diffuse field."""
        directions = rng.standard_normal((160, 3))
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        weight = np.exp(
            directions @ rng.normal(0, rng.uniform(0.1, 0.7), 3) + directions**2 @ rng.normal([0, 0, -0.4], 0.5)
        )
        responses = fft.rfft(fft.irfft(self.responses(directions)), BLOCK).transpose(2, 1, 0).astype(complex)
        covariance = (responses * weight / weight.sum()) @ responses.conj().transpose(0, 2, 1)
        mixer = np.linalg.cholesky(covariance + 1e-6 * np.eye(self.channels))
        return mixer.transpose(1, 2, 0).astype(np.complex64)


@dataclass(frozen=True)
class Head:
    """A measured head: directions (n, 3), and ear spectra (n, 2, frequency) up to the measurement's Nyquist."""

    directions: np.ndarray
    frequencies_hz: np.ndarray
    spectra: np.ndarray


def read_heads(folder: Path | None) -> list[Head]:
    heads = [_read_head(path) for path in sorted(folder.glob("*.sofa"))] if folder else []
    if folder and not heads:
        raise InputError(f"{folder} is not a folder with .sofa files in it; check the path.")
    return heads


def _read_head(path: Path) -> Head:
    """Each ear is equalised to the diffuse field, which removes the measuring loudspeaker."""
    try:
        import h5py
    except ImportError as error:
        raise InputError(
            "Reading SOFA heads needs h5py: on Python 3.14, run pip install '.[simulate]' in the project's folder."
        ) from error
    try:
        with h5py.File(path) as sofa:
            positions, impulses = sofa["SourcePosition"][:], sofa["Data.IR"][:]
            rate = float(sofa["Data.SamplingRate"][0])
            # In samples, for each ear: one pair for all directions, or a pair for each.
            delays = np.broadcast_to(sofa.get("Data.Delay", 0), impulses.shape[:2])
            spherical = sofa["SourcePosition"].attrs["Type"] in ("spherical", b"spherical")
    except (OSError, KeyError, ValueError) as error:
        raise InputError(f"{path} is not a SOFA file of impulse responses.") from error
    if not spherical:
        raise InputError(f"{path} gives its source positions as x, y, z; save them as spherical.")
    frequencies_hz = fft.rfftfreq(4096, 1 / rate)
    spectra = fft.rfft(impulses, 4096)
    # What all the responses share is the way from the loudspeaker, and would not fit in our few taps.
    shifts = delays - np.median(np.abs(impulses).argmax(-1) + delays)
    spectra *= np.exp(-2j * np.pi * frequencies_hz * shifts[..., None] / rate)
    spectra /= np.sqrt(np.mean(np.abs(spectra) ** 2, axis=0))
    return Head(unit_vectors(positions[:, 0], positions[:, 1]), frequencies_hz, spectra.astype(np.complex64))


def delayed(delay_s: np.ndarray | float) -> np.ndarray:
    phase = -2 * np.pi * FREQUENCIES_HZ * np.asarray(delay_s, np.float32)[..., None]
    return np.cos(phase) + 1j * np.sin(phase)


def _ambisonic(directions: np.ndarray) -> np.ndarray:
    return np.c_[np.ones(len(directions), np.float32), directions[:, [1, 2, 0]]][..., None]


def _tetrahedral(radius_m: float, rng: np.random.Generator) -> Pattern:
    """Four capsules and their A-to-B matrix. Above a few kilohertz the balance of W against the rest goes astray."""
    axes = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]], np.float32) / 3**0.5
    matrix = np.r_[np.full((1, 4), 0.5), 1.5 * axes[:, [1, 2, 0]].T].astype(np.complex64)
    turns = FREQUENCIES_HZ * np.float32(2 * np.pi * radius_m / SPEED_OF_SOUND_M_S)
    excess_db = rng.normal(0, 0.8) + rng.uniform(-2, 9) * (FREQUENCIES_HZ / 8000) ** rng.uniform(0.7, 1.6)
    # First-order filters undo the spacing, as far as that can be done.
    equaliser = np.array([1 / (1 + 1j * turns / 3), *[from_db(excess_db) / (1 + 1j * turns)] * 3])

    def pattern(directions: np.ndarray) -> np.ndarray:
        facing = directions @ axes.T
        capsules = (0.5 + 0.5 * facing)[..., None] * delayed(-facing * radius_m / SPEED_OF_SOUND_M_S)
        return matrix @ capsules * equaliser

    return pattern


def _mid_side(ambisonic: Pattern) -> Pattern:
    """DCASE's stereo: W + Y and W - Y."""
    matrix = np.array([[0.5, 0.5, 0, 0], [0.5, -0.5, 0, 0]], np.float32)
    return lambda directions: matrix @ ambisonic(directions)


def _pair(spacing_m: float, omni_share: float, splay_deg: float) -> Pattern:
    axes = unit_vectors(splay_deg * LEFT_RIGHT, 0).astype(np.float32)

    def pattern(directions: np.ndarray) -> np.ndarray:
        gains = omni_share + (1 - omni_share) * directions @ axes.T
        return gains[..., None] * delayed(-directions[:, 1:2] * LEFT_RIGHT * spacing_m / 2 / SPEED_OF_SOUND_M_S)

    return pattern


def _sphere(radius_m: float, shadow: float) -> Pattern:
    """Two capsules on a rigid body, after Brown and Duda (1998): a plain head or, when small, a phone."""
    corner = 1j * FREQUENCIES_HZ * np.float32(np.pi * radius_m / SPEED_OF_SOUND_M_S)

    def pattern(directions: np.ndarray) -> np.ndarray:
        angle = np.arccos(np.clip(directions[:, 1:2] * LEFT_RIGHT, -1, 1))
        treble = (1.05 + 0.95 * np.cos(angle * 1.2)) ** shadow
        path = np.where(angle < np.pi / 2, -np.cos(angle), angle - np.pi / 2)
        return (1 + treble[..., None] * corner) / (1 + corner) * delayed(path * radius_m / SPEED_OF_SOUND_M_S)

    return pattern


def _resized_head(head: Head, rng: np.random.Generator) -> Pattern:
    """Two heads are too few, so vary their size, their shadow and their handedness."""
    bins = np.searchsorted(head.frequencies_hz, FREQUENCIES_HZ * rng.uniform(0.88, 1.1))
    spectra = head.spectra[..., bins]
    spectra = spectra * (np.abs(spectra) + 1e-6) ** np.float32(rng.uniform(-0.2, 0.15))
    measured = head.directions.astype(np.float32)
    if rng.random() < 0.5:
        spectra, measured = spectra[:, ::-1], measured * np.array([1, -1, 1], np.float32)
    return lambda directions: spectra[(directions @ measured.T).argmax(1)]


def _flaws(rng: np.random.Generator, channels: int, crosstalk: float) -> np.ndarray:
    care = rng.uniform(0, 1)
    gains = [
        from_db(over_octaves(rng.normal(rng.normal(0, 0.5), 0.6, 8) * care, FREQUENCIES_HZ)) for _ in range(channels)
    ]
    curves = np.array([over_octaves(rng.standard_normal(12), FREQUENCIES_HZ) for _ in range(2 * channels**2)])
    real, imaginary = curves.reshape(2, channels, channels, -1)
    # The capsules of a "coincident" microphone are a centimetre or two apart, which tells in the treble.
    leak = (real + 1j * imaginary) * crosstalk * care * (0.3 + (FREQUENCIES_HZ / 5000) ** 2)
    return (np.eye(channels)[..., None] * np.array(gains) + leak).astype(np.complex64) * delayed(LEAD_S)


def draw_microphone(kind: Kind, heads: Sequence[Head], rng: np.random.Generator) -> Microphone:
    variant = rng.random()
    ambisonic = _tetrahedral(rng.uniform(0.005, 0.016), rng) if rng.random() < 0.6 else _ambisonic
    if kind == "foa":
        return Microphone(kind, ambisonic, _flaws(rng, 4, 0.12))
    if kind == "coincident":
        flaws = _flaws(rng, 2, 0.08)
        if variant < 0.85:
            return Microphone(kind, _mid_side(ambisonic), flaws)
        return Microphone(kind, _pair(0, rng.uniform(0.35, 0.5), rng.uniform(45, 65)), flaws, faces_front=True)
    flaws = _flaws(rng, 2, 0)
    if kind == "binaural":
        if heads and variant < 0.85:
            return Microphone(kind, _resized_head(heads[int(rng.integers(len(heads)))], rng), flaws)
        return Microphone(kind, _sphere(rng.uniform(0.08, 0.095), rng.uniform(0.9, 1.3)), flaws)
    if variant < 0.7:
        return Microphone(kind, _pair(log_uniform(rng, 0.07, 0.3), 1, 90), flaws)
    if variant < 0.88:
        return Microphone(kind, _sphere(rng.uniform(0.03, 0.07), rng.uniform(0.1, 0.6)), flaws)
    return Microphone(kind, _pair(rng.uniform(0.05, 0.2), 0.5, rng.uniform(40, 60)), flaws, faces_front=True)
