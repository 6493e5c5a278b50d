"""Whether four unmarked channels can be AmbiX, and not FuMa or a microphone's raw capsules (A-format)."""

from collections.abc import Callable

import numpy as np

from soundscene.errors import InputError

A_FORMAT_ADVICE = "convert raw A-format to AmbiX with the microphone maker's software"
MAYBE_A_FORMAT = (
    f"It was taken for AmbiX, but its channels are as alike as raw capsules; if they are, {A_FORMAT_ADVICE}."
)

_BLOCK = 1024
_MAX_BLOCKS = 2000


def check_ambix(read: Callable[[int, int], np.ndarray], length: int, rate: int) -> list[str]:
    """Refuse what cannot be AmbiX, and return a warning for what may not be.

    In AmbiX, Y, Z and X together carry the power of W. FuMa gives them twice that, and four capsules thrice.
    """
    by_frequency = _midrange_covariances(read, length, rate) + np.finfo(float).tiny
    covariance = by_frequency.sum(0)
    powers, band_powers = np.diag(covariance), np.diagonal(by_frequency, axis1=1, axis2=2)
    correlation = covariance / np.outer(np.sqrt(powers), np.sqrt(powers))
    if min(correlation[0, 2], correlation[1, 3]) > 0.999 and abs(correlation[0, 1]) < 0.99:
        raise InputError("its second pair of channels repeats the first, as a safety track does; use --layout stereo")
    # One loud note at a node of the room starves W, so the typical frequency must agree with the total.
    ratios = (powers[1:].sum() / powers[0], np.median(band_powers[:, 1:].sum(1) / band_powers[:, 0]))
    # Capsules a few centimetres apart all hear the same sound in phase, wherever it comes from.
    in_phase = correlation.min() > 0.5
    alike = np.median(by_frequency.sum((1, 2)) / band_powers.sum(1)) / 4 > 0.6
    # Noisy or mismatched capsules weaken W too. But FuMa taken for AmbiX gives wrong directions, so ask.
    if min(ratios) > 1.7 or (in_phase and not any(0.6 < ratio < 1.4 for ratio in ratios)):
        raise InputError(
            f"its channel levels do not fit AmbiX; use --layout fuma if it is FuMa, {A_FORMAT_ADVICE}, "
            "or use --layout ambix if you are sure"
        )
    return [MAYBE_A_FORMAT] if alike else []


def _midrange_covariances(read: Callable[[int, int], np.ndarray], length: int, rate: int) -> np.ndarray:
    """(frequency, channel, channel), above wind noise and below where real arrays lose their patterns.

    They come from blocks spread evenly over the recording.
    """
    starts = np.linspace(0, length - _BLOCK, min(_MAX_BLOCKS, length // _BLOCK)).astype(int)
    frequencies_hz, taper = np.fft.rfftfreq(_BLOCK, 1 / rate), np.hanning(_BLOCK)
    midrange = (frequencies_hz > 200) & (frequencies_hz < 2000)
    spectra = np.array([np.fft.rfft(read(start, start + _BLOCK) * taper)[:, midrange] for start in starts])
    return np.einsum("taf,tbf->fab", spectra, spectra.conj()).real
