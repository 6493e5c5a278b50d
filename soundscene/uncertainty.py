"""What a measured course, such as a track's azimuths, says about the true one."""

from dataclasses import dataclass
from functools import cached_property
from math import hypot, pi, tan

import numpy as np

# Before any measurement: whether a source keeps still, goes one way, or goes there and back.
PRIOR = (0.55, 0.35, 0.10)
# How large a change is, where there is one.
AZIMUTH_SPREAD_DEG = 50.0
LOG_DISTANCE_SPREAD = 0.7


@dataclass(frozen=True)
class Belief:
    """Most sources keep quite still, so a change within the noise is more likely none than a small one."""

    values: np.ndarray
    noise: float
    spread: float
    chances: tuple[float, ...]
    """That the source kept still, went one way, or went there and back."""

    @classmethod
    def of(cls, values: np.ndarray, noise: float, spread: float, changed: float | None = None) -> Belief:
        """`noise` is the standard error of a change between the two ends.

        `changed` is the chance of any change, from a tracker that had more to go on than these values.
        """
        first, last = float(values[0]), float(values[-1])
        net, detour = last - first, float(max(values.max() - max(first, last), min(first, last) - values.min()))
        wide = hypot(noise, spread)
        fits = (
            _density(net, noise) * _density(detour, noise),
            _density(net, wide) * _density(detour, hypot(noise, 0.1 * net)),
            _density(net, wide) * _density(detour, wide),
        )
        weights = [prior * fit for prior, fit in zip(PRIOR, fits, strict=True)]
        if changed is not None:
            weights = [1 - changed, *(changed * weight / sum(weights[1:]) for weight in weights[1:])]
        return cls(values, noise, spread, tuple(weight / sum(weights) for weight in weights))

    @cached_property
    def median(self) -> float:
        return float(np.median(self.values))

    def likeliest(self) -> np.ndarray:
        return self._shaped(self.chances.index(max(self.chances)))

    def draw(self, pick: float, change: float) -> np.ndarray:
        """One course that may be the true one, from two numbers between 0 and 1."""
        shape = int(pick > self.chances[0]) + int(pick > self.chances[0] + self.chances[1])
        values = self._shaped(shape)
        if not shape:
            return values
        error = quantile(change) * self.noise * self.spread / hypot(self.noise, self.spread)
        # A movement that the noise could hide is still a movement, not a hair's breadth.
        size, least = abs(float(values[-1] - values[0])), min(self.noise, self.spread / 3)
        if shape == 1 and abs(size + error) < least:
            error = sign(size + error) * least - size
        # Signed as the change is, so that a mirrored or reversed track gets mirrored or reversed draws.
        return values + error * sign(values[-1] - values[0] or values.sum()) * np.linspace(-0.5, 0.5, len(values))

    def _shaped(self, shape: int) -> np.ndarray:
        if shape == 0:
            return np.full(len(self.values), self.median)
        return self.values.clip(*sorted(self.values[[0, -1]])) if shape == 1 else self.values


def sign(value: float) -> int:
    return -1 if value < 0 else 1


def quantile(share: float) -> float:
    """Of an error in units of its standard error. Its tails are heavy, as those of a tracker's errors are."""
    return tan(0.8 * pi * (share - 0.5)) * 0.95


def _density(value: float, scale: float) -> float:
    """Student's t with four degrees of freedom."""
    return 0.375 / scale * (1 + (value / scale) ** 2 / 4) ** -2.5
