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

    share: float
    steepness: float
    """The share of it along Z, less that along X."""
    excess_db: float
    """As `Spectra.excess_db`, but little swayed by noise."""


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
        (left, right), (cross,) = self._cells(1200, self._rate)
        level = left + right
        purity = np.hypot(left - right, 2 * cross) / level
        return float((purity[level >= np.quantile(level, 0.7)] > 0.998).mean())

    def plane_waves(self) -> PlaneWaves:
        powers, crosses = self._cells(150, 2000)
        along = np.square(crosses, dtype=float) / powers[0] / powers[1:].sum(0) + _TINY
        coherence = along.sum(0)
        return PlaneWaves(
            share=float(coherence.mean()),
            steepness=float(np.average((along[1] - along[2]) / coherence, weights=np.square(coherence))),
            excess_db=float(np.average(10 * np.log10(powers[1:].sum(0) / powers[0]), weights=coherence)),
        )

    def _cells(self, low_hz: float, high_hz: float) -> tuple[np.ndarray, np.ndarray]:
        """Powers and real cross-spectra, (channel, block, cell), each cell summed over neighbouring frequencies."""
        width, band = max(round(_CELL_HZ / self._hz[1]), 16), self.band(low_hz, high_hz)
        starts = np.arange(0, band.stop - band.start - width, width)
        powers, crosses = (np.add.reduceat(own[..., band], starts, 2) for own in (self.powers, self._crosses.real))
        return powers, crosses

    def excess_db(self) -> float:
        """The power of the other three channels over the first's, which is 0 dB in AmbiX whatever sounds where.

        It is that of the typical frequency, since one loud note at a node of the room starves W. The band lies above
        wind noise, and below where real arrays lose their patterns.
        """
        powers = self.powers[:, :, self.band(150, 1200)].sum(1)
        return float(np.median(10 * np.log10(powers[1:].sum(0) / powers[0])))

    def excess_spread_db(self) -> float:
        """How much that ratio changes from moment to moment, as it does between separate microphones."""
        powers = self.powers[:, :, self.band(150, 1200)]
        whitened = (powers / powers.sum((0, 1))).sum(2)
        heard = whitened[:, whitened.sum(0) >= 0.01 * whitened.sum(0).mean()]
        return float(np.ptp(np.quantile(10 * np.log10(heard[1:].sum(0) / heard[0]), (0.1, 0.9))))

    def whitened_covariance(self) -> np.ndarray:
        """(channel, channel), with every cell of the midrange counting alike."""
        band = self.band(100, 1500)
        cells = (self._spectra[:, :, band] / np.sqrt(self.powers[:, :, band].sum(0))).reshape(len(self.powers), -1)
        parts = np.ascontiguousarray(cells).view(np.float32)
        return np.einsum("as,bs->ab", parts, parts).astype(float) + _TINY
