"""Measures of how a recording's channels relate to each other."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

_BLOCK_S = 0.256
_NEAR_S = 0.0011
"""Sound crosses a head, or the widest pair that the models know, within this."""
_CELL_HZ = 62.5
_SILENT_SHARE = 1e-4
_TINY = 1e-30


class Peaks(NamedTuple):
    """Of a cross-correlation, in standard deviations of what unrelated channels give."""

    in_phase: float
    inverted: float
    early: float
    late: float
    """The first two lie at delays that a microphone pair can give, and these two beyond."""
    delay_s: float
    """Of the second channel, at the higher of `early` and `late`."""

    @property
    def near(self) -> float:
        return max(self.in_phase, self.inverted)

    @property
    def far(self) -> float:
        return max(self.early, self.late)


class PlaneWaves(NamedTuple):
    """The part of an AmbiX field that arrives from one direction at a time."""

    steepness: float
    """How much nearer its directions lie to the Z axis than to the X axis, from -1 to 1."""
    excess_db: float
    """As `Spectra.excess_db`, but little swayed by noise."""
    treble_excess_db: float
    """The same higher up, where it shows how a real array's patterns drift."""
    event_excess_db: float
    """The same of whatever rises above the background, most of all in the bass."""
    denoised_excess_db: float
    """The same without the noise that each channel has to itself."""


class Spectra:
    """The short-time spectra of excerpts (channels, samples) of a recording."""

    def __init__(self, excerpts: Sequence[np.ndarray], rate: int) -> None:
        self._rate = rate
        self._block = min(round(_BLOCK_S * rate), 2 ** int(np.log2(excerpts[0].shape[1] / 4)))
        taper = np.hanning(self._block).astype(np.float32)
        blocks = np.concatenate(
            [
                np.lib.stride_tricks.sliding_window_view(excerpt, self._block, 1)[:, :: self._block // 2]
                for excerpt in excerpts
            ],
            1,
        )
        # Digital silence holds only each channel's offset, which would look like a perfect relation.
        swings = np.ptp(blocks, axis=2).max(0)
        blocks = np.compress(swings >= _SILENT_SHARE * swings.max(), blocks, axis=1)
        self._spectra = np.fft.rfft(blocks * (taper / max(float(swings.max()), _TINY)))
        self._hz = np.fft.rfftfreq(self._block, 1 / rate)
        self.powers = np.square(self._spectra.real) + np.square(self._spectra.imag) + _TINY
        """(channel, block, frequency)"""

    def band(self, low_hz: float, high_hz: float) -> slice:
        return slice(*np.searchsorted(self._hz, (low_hz, high_hz)))

    @cached_property
    def _crosses(self) -> np.ndarray:
        """Of each further channel with the first."""
        return self._spectra[1:] * self._spectra[0].conj()

    def peaks(self, channel: int) -> Peaks:
        """GCC-PHAT against the first channel, weighted toward the moments when each frequency is loud."""
        magnitudes = np.sqrt(self.powers[0]) * np.sqrt(self.powers[channel])
        typical = magnitudes.mean(0)
        audible = (self._hz > 60) & (typical > 1e-6 * typical.max())
        summed = (self._crosses[channel - 1] / np.sqrt(magnitudes)).sum(0) / np.sqrt(typical) * audible
        scores = np.fft.irfft(summed) * self._block / np.sqrt(2 * len(magnitudes) * max(audible.sum(), 1))
        scores, middle, reach = np.fft.fftshift(scores), self._block // 2, int(_NEAR_S * self._rate)
        near, far = scores[middle - reach : middle + reach + 1].copy(), np.abs(scores)
        far[middle - reach : middle + reach + 1] = 0
        return Peaks(
            near.max(), -near.min(), far[:middle].max(), far[middle:].max(), (far.argmax() - middle) / self._rate
        )

    def midrange_powers(self) -> np.ndarray:
        return self.powers[:, :, self.band(150, 4000)].sum((1, 2))

    def bass_correlation(self) -> float:
        """Of a pair. Waves this long reach both of its microphones in phase, from almost anywhere."""
        bass = self.band(40, 250)
        return float((self._crosses[0, :, bass].real / np.sqrt(self.powers[:, :, bass]).prod(0)).mean())

    def pure_share(self) -> float:
        """The share of a pair's loud treble in which one channel is a multiple of the other: little, in a room."""
        (left, right), (cross,) = (self._cells(own, 1200, self._rate) for own in (self.powers, self._crosses.real))
        level = left + right
        purity = np.hypot(left - right, 2 * cross) / level
        return float((purity[level >= np.quantile(level, 0.7)] > 0.998).mean())

    def plane_waves(self) -> PlaneWaves:
        powers, crosses = (self._cells(own, 150, 3000).astype(float) for own in (self.powers, self._crosses.real))
        hz = self._cells(self._hz, 150, 3000) / self._cells(np.ones_like(self._hz), 150, 3000)
        level, excess_db, below = np.sqrt(powers[0] * powers[1:].sum(0)), _excess_db(powers), hz < 2000
        coherence = np.square(crosses / level).sum(0) + _TINY
        # Over a whole block, reflections from all sides cancel and leave the direction of the source.
        ways = (crosses / level * coherence).sum(2)
        rise = np.maximum(1 - 2 * np.quantile(level, 0.15, axis=0) / level, 0.05)
        return PlaneWaves(
            steepness=float((np.abs(ways[1]) - np.abs(ways[2])).sum() / (np.linalg.norm(ways, axis=0).sum() + _TINY)),
            excess_db=float(np.average(excess_db, weights=coherence * below)),
            treble_excess_db=float(np.average(excess_db, weights=coherence * (hz > 1500))),
            event_excess_db=float(np.average(excess_db, weights=np.square(rise) * below / hz)),
            denoised_excess_db=self._denoised_excess_db(),
        )

    def _denoised_excess_db(self) -> float:
        """Such noise is the least eigenvalue of a cell's covariance. Cells count where one direction stands out."""
        band = self.band(0, 2000)
        scaled = (self._spectra[..., band] / self.powers[..., band].sum(0) ** 0.25).transpose(2, 0, 1)
        covariances = self._cells((scaled @ scaled.conj().mT).real.T, 150, 2000).T.astype(float)
        strengths = np.linalg.eigvalsh(covariances)
        powers = np.maximum(np.diagonal(covariances, 0, 1, 2) - strengths[:, :1], _TINY).T
        weights = np.square(1 - strengths[:, -2] / (strengths[:, -1] + _TINY)) / np.sqrt(
            self._cells(self._hz, 150, 2000)
        )
        return float(np.average(_excess_db(powers).clip(-8, 8), weights=weights + _TINY))

    def a_format_lead_db(self) -> float:
        """By how much the cells' excess lies nearer to 0 dB if four channels are A-format than if they are AmbiX.

        The order of the capsules does not matter: W is their mean, and the rest is how they differ from it.
        """
        powers = self._cells(self.powers, 150, 1500)
        w = self._cells(np.square(np.abs(self._spectra.mean(0))), 150, 1500) + _TINY
        converted = np.stack([w, np.maximum(3 * (powers.mean(0) - w), _TINY)])
        return float(np.abs(_excess_db(powers)).mean() - np.abs(_excess_db(converted)).mean())

    def _cells(self, values: np.ndarray, low_hz: float, high_hz: float) -> np.ndarray:
        """Summed over neighbouring frequencies, which lie along the last axis."""
        width, band = max(round(_CELL_HZ / self._hz[1]), 16), self.band(low_hz, high_hz)
        return np.add.reduceat(values[..., band], np.arange(0, band.stop - band.start - width, width), -1)

    def excess_db(self) -> float:
        """The power of the other three channels over the first's, which is 0 dB in AmbiX whatever sounds where.

        It is that of the typical frequency, since one loud note at a node of the room starves W. The band lies above
        wind noise, and below where real arrays lose their patterns.
        """
        return float(np.median(_excess_db(self.powers[:, :, self.band(150, 1200)].sum(1))))

    def excess_spread_db(self) -> float:
        """How much that ratio changes from moment to moment, as it does between separate microphones."""
        powers = self.powers[:, :, self.band(150, 1200)]
        whitened = (powers / powers.sum((0, 1))).sum(2)
        heard = whitened[:, whitened.sum(0) >= 0.01 * whitened.sum(0).mean()]
        return float(np.ptp(np.quantile(_excess_db(heard), (0.1, 0.9))))

    def whitened_covariance(self) -> np.ndarray:
        """(channel, channel), with every cell of the midrange counting alike."""
        band = self.band(100, 1500)
        cells = (self._spectra[:, :, band] / np.sqrt(self.powers[:, :, band].sum(0))).reshape(len(self.powers), -1)
        parts = np.ascontiguousarray(cells).view(np.float32)
        return np.einsum("as,bs->ab", parts, parts).astype(float) + _TINY


def _excess_db(powers: np.ndarray) -> np.ndarray:
    return 10 * (np.log10(powers[1:].sum(0)) - np.log10(powers[0]))
