"""Whether a recording's channels are a microphone pair or a sound field: one check, with one verdict.

The limits were set on simulated validation scenes. `benchmarks/channels.py` measures what they catch and cost.
"""

import math
from typing import NamedTuple

import numpy as np

from soundscene.io.channels import Reading
from soundscene.io.coherence import PlaneWaves, Spectra
from soundscene.io.limits import HEAVY_CODING_DEG, Limits
from soundscene.io.spill import Spill
from soundscene.records import Layout

PANNED_WARNING = "The sounds seem panned in a studio, with no room around them, so there are no distances."
NO_ELEVATION_WARNING = "The Z channel is silent, so there is no elevation."

_TO_STANDARD = {
    "mono": np.eye(1),
    "stereo": np.eye(2),
    "ms": np.array([[1.0, 1], [1, -1]]),
    "ambix": np.eye(4),
    "fuma": np.diag([math.sqrt(2), 1, 1, 1])[[0, 2, 3, 1]],
    "n3d": np.diag([1, *[3**-0.5] * 3]),
}
_WITHOUT_Z = np.array([[1], [1], [0], [1]])
_CHANNEL_NAMES = {"stereo": ("left", "right"), "ms": ("mid", "side"), "ambix": "WYZX", "fuma": "WXYZ", "n3d": "WYZX"}

_ROUNDING_POWER = 1e-20
_SILENT_RATIO = 1e-4
_IDENTICAL_RATIO = 1e-6
_MULTIPLE_RATIO = 1e-4
_DEAD_DB = 25
_FIGURE_OF_EIGHT_NULL_DB = 35
_WEAK_DB = 10
_WEAK_AXIS_RATIO = 0.25
_RELATED_SCORE = 6.5
_LATE_RATIO = 1.7
_LATE_CHANNEL_RATIO = 3.5
_REFLECTION_SHARE = 0.2
_INVERTED_RATIO = 2.5
_INVERTED_BASS = -0.3
_PURE_SHARE = 0.08
_EXCESS_DB, _DEFICIT_DB, _MISFIT_DEFICIT_DB = 2.5, -2.2, -3.5
_CONVENTIONS_DB = np.array([0, 3.01, -3.01, 4.77, -4.77])
"""By how much W is off if the levels follow another convention than the track names do."""
_ON_AXIS_DB, _STEADY_SPREAD_DB = 0.7, 4
_IN_PHASE, _ALIKE, _A_FORMAT_LEAD_DB = 0.1, 0.65, -0.8
_EXCERPTS, _EXCERPT_S = 16, 2
_CODING_NOISE_DEG = ((0, 16, 24, 32, 48, 64), (30, 20, 12, 10, 4, 0))
"""By kbit/s for each channel: how far MP3, AAC and Opus move a coincident pair's directions (RMS), which fare worst."""


class Verdict(NamedTuple):
    matrix: np.ndarray
    """(converted channel, stored channel): to mono, left and right, or AmbiX."""
    layout: Layout
    warnings: tuple[str, ...] = ()
    limits: Limits = Limits()


class _NoDirection(Exception):
    def __init__(self, cause: str, mix: np.ndarray, advice: str = "") -> None:
        """`mix` weighs the stored channels into the one that is still worth hearing."""
        self.verdict = Verdict(
            mix[None], "mono", (f"{cause}, so there are labels and times but no positions. {advice}".strip(),)
        )


def check_channels(
    spill: Spill, rate: int, reading: Reading, lossy_bits_per_s: float | None = None, start_s: float = 0
) -> Verdict:
    """A layout that the user gave is spared all that is inferred, but not what is plain, such as a silent channel."""
    # FuMa may lack its Z.
    matrix = _TO_STANDARD[reading.layout][:, : spill.channels]
    layout: Layout = "mono" if len(matrix) == 1 else "stereo" if len(matrix) == 2 else "foa"
    edges, covariances = spill.covariances()
    covariance = np.average(covariances, 0, np.diff(edges))
    if layout == "mono" or covariance.max() <= _ROUNDING_POWER:
        return Verdict(matrix, layout)

    warnings: list[str] = []
    try:
        if reading.grounds == "count" and layout == "foa" and _repeats_a_pair(covariance):
            matrix, layout, reading = np.eye(2, 4), "stereo", reading._replace(layout="stereo")
            warnings.append("Its second pair of channels repeats the first, as a safety track does. Heard the first.")
        matrix = _check_levels(covariance, matrix, reading)
        faulty = _faulty_pieces(matrix @ covariances @ matrix.T)
        spans = _excerpts(edges, np.trace(covariances, 0, 1, 2), faulty, rate)
        spectra = Spectra([spill.mixed(matrix, *span) for span in spans], rate)
        has_room = True
        if layout == "stereo":
            if reading.grounds != "option":
                _check_pair(spectra, matrix, reading)
            has_room = spectra.pure_share() <= _PURE_SHARE
        elif reading.grounds != "option":
            matrix = _check_field(spectra, matrix, reading)
            if gain_db := _check_convention(spectra, reading, np.eye(spill.channels)[0]):
                matrix = matrix * [[10 ** (gain_db / 20)], [1], [1], [1]]
                warnings.append(f"W was changed by {gain_db:+.0f} dB, to fit the other channels.")
    except _NoDirection as fault:
        return fault.verdict
    if layout == "foa" and not matrix[2].any():
        warnings.append(NO_ELEVATION_WARNING)

    noise_deg = (
        0.0 if lossy_bits_per_s is None else round(float(np.interp(lossy_bits_per_s / 1000, *_CODING_NOISE_DEG)))
    )
    if noise_deg >= HEAVY_CODING_DEG:
        loss = "" if has_room else " It has also taken the room away, so there are no distances."
        warnings.append(f"Heavy lossy coding may have moved the directions by about {noise_deg:.0f}°.{loss}")
    elif not has_room:
        warnings.append(PANNED_WARNING)
    if faulty_s := tuple((start_s + start / rate, start_s + stop / rate) for start, stop in _runs(edges, faulty)):
        first, more = faulty_s[0], f" and in {len(faulty_s) - 1} more places" * (len(faulty_s) > 1)
        warnings.append(
            f"A channel is dead, or a copy of another, from about {first[0]:.0f} to {first[1]:.0f} s{more}. "
            "Tracks that sound there have no positions."
        )
    return Verdict(matrix, layout, tuple(warnings), Limits(has_room, noise_deg, faulty_s))


def _runs(edges: np.ndarray, chosen: np.ndarray) -> list[tuple[int, int]]:
    """The start and stop of each run of chosen pieces."""
    changes = edges[np.flatnonzero(np.diff(chosen, prepend=False, append=False))].tolist()
    return list(zip(changes[::2], changes[1::2], strict=True))


def _excerpts(edges: np.ndarray, powers: np.ndarray, faulty: np.ndarray, rate: int) -> list[tuple[int, int]]:
    """What is not known to be faulty. If that is long, the loudest moment in each stretch: events may be rare."""
    length, each = int(edges[-1]), _EXCERPT_S * rate
    runs = [(start, stop) for start, stop in _runs(edges, ~faulty) if stop - start >= each]
    usable = np.flatnonzero(~faulty) if runs else np.arange(len(faulty))
    if len(usable) <= _EXCERPTS * _EXCERPT_S:
        return runs or [(0, length)]
    loudest = (pieces[powers[pieces].argmax()] for pieces in np.array_split(usable, _EXCERPTS))
    return [(start := min(int(edges[piece]), length - each), start + each) for piece in loudest]


def _correlation(covariance: np.ndarray) -> np.ndarray:
    deviations = np.sqrt(np.diagonal(covariance, 0, -2, -1)) + _ROUNDING_POWER
    return covariance / deviations[..., None] / deviations[..., None, :]


def _repeats_a_pair(covariance: np.ndarray) -> bool:
    correlation = _correlation(covariance)
    return bool(min(correlation[0, 2], correlation[1, 3]) > 0.999 and abs(correlation[0, 1]) < 0.99)


def _are_identical(covariance: np.ndarray) -> np.ndarray:
    powers = np.diagonal(covariance, 0, -2, -1)
    return (powers + powers[..., :1] - 2 * covariance[..., 0, :]).max(-1) <= _IDENTICAL_RATIO * powers[..., 0]


def _check_levels(covariance: np.ndarray, matrix: np.ndarray, reading: Reading) -> np.ndarray:
    """What is plain from the stored channels' powers. A silent Z costs only the elevation."""
    names = _CHANNEL_NAMES[reading.layout][: len(covariance)]
    used = covariance[: len(names), : len(names)]
    powers = np.diag(used)
    loudest = np.eye(len(covariance))[powers.argmax()]
    if _are_identical(used):
        raise _NoDirection("The channels are identical", loudest)
    silent = [name for name, power in zip(names, powers, strict=True) if power < _SILENT_RATIO * powers.max()]
    if silent == ["Z"]:
        return matrix * _WITHOUT_Z
    if silent:
        subject = f"{silent[0]} channel is" if len(silent) == 1 else f"{' and '.join(silent)} channels are"
        advice = "If two of them are a pair, name those with --channels." * (
            len(names) > 2 and reading.grounds == "count"
        )
        raise _NoDirection(f"The {subject} silent", loudest, advice)
    if reading.layout == "stereo" and 1 - _correlation(used)[0, 1] ** 2 < _MULTIPLE_RATIO:
        raise _NoDirection("The channels differ only in gain", loudest)
    return matrix


def _check_pair(spectra: Spectra, matrix: np.ndarray, reading: Reading) -> None:
    """Nothing is put right: a delay or an inversion cannot be told from the part of it that gave the direction."""
    powers = spectra.midrange_powers()
    gap_db, weak, louder = (
        10 * math.log10(powers.max() / powers.min()),
        ("left", "right")[powers.argmin()],
        matrix[powers.argmax()],
    )
    sure = f"Use --layout {reading.layout} if you are sure of them."
    peaks = spectra.peaks(1)
    unrelated = max(peaks.near, peaks.far) < _RELATED_SCORE
    if gap_db > (_WEAK_DB if unrelated else _DEAD_DB):
        raise _NoDirection(f"The {weak} channel is dead or holds only noise, {gap_db:.0f} dB below the other", louder)
    if unrelated:
        raise _NoDirection(
            "The channels are unrelated, as separate microphones or noise are, and not a pair", matrix.mean(0), sure
        )
    if peaks.far > _LATE_RATIO * peaks.near:
        side, late_ms = "right" if peaks.delay_s > 0 else "left", abs(peaks.delay_s) * 1000
        cause = f"The {side} channel is {late_ms:.1f} ms late, as with a radio link or separate microphones"
        raise _NoDirection(cause, louder, sure)
    bass = spectra.bass_correlation()
    if bass < _INVERTED_BASS or peaks.inverted > peaks.in_phase * (1 if bass < 0 else _INVERTED_RATIO):
        cause = "The channels are out of phase, as when one's polarity is inverted"
        raise _NoDirection(
            cause, louder, f"{sure} Raw mid-side needs --layout ms." if reading.grounds == "count" else sure
        )


def _check_field(spectra: Spectra, matrix: np.ndarray, reading: Reading) -> np.ndarray:
    """Whether the four channels hear one sound at one point. A dead Z costs only the elevation."""
    presumed = reading.grounds == "count"
    sure = f"Use --layout {reading.layout} if you are sure of them{', or --channels to name a pair' * presumed}."
    mix = np.full(matrix.shape[1], 1 / matrix.shape[1])
    peaks = {name: spectra.peaks(at) for at, name in enumerate("WYZX") if at and matrix[at].any()}
    unrelated = {name for name, own in peaks.items() if max(own.near, own.far) < _RELATED_SCORE}
    # A diffuse field, or a source in the open on one axis, leaves channels unrelated too, but no power is missing.
    is_balanced = abs(spectra.excess_db()) < _ON_AXIS_DB and spectra.excess_spread_db() < _STEADY_SPREAD_DB
    # Loud noise can hide one channel's relation, but does not leave that channel weak.
    powers = spectra.midrange_powers()
    weak = {name for name, power in zip("WYZX", powers, strict=True) if power < powers[0] * _WEAK_AXIS_RATIO}
    is_suspect = len(unrelated) > 1 or (unrelated & weak) - {"Z"}
    if is_suspect and not is_balanced:
        cause = "Some channels are dead, hold only noise or are separate microphones, and not a sound field"
        raise _NoDirection(cause, mix, sure)
    near = max(own.near for own in peaks.values())
    for name, own in sorted(peaks.items(), key=lambda item: -item[1].far):
        # A channel that faces away from the source has only reflections: late but weak, and never early.
        is_late = name != "Z" and own.late > max(_LATE_CHANNEL_RATIO * own.near, _REFLECTION_SHARE * near)
        is_early = own.early > _LATE_RATIO * max(own.near, own.late)
        if own.far > 2 * _RELATED_SCORE and (is_late or is_early or own.far > _LATE_RATIO * near):
            cause = f"The channels are out of step by {abs(own.delay_s) * 1000:.1f} ms, as separate microphones are"
            raise _NoDirection(cause, mix, sure)
    return matrix * _WITHOUT_Z if "Z" in unrelated and powers[2] < powers[0] * 10 ** (-_DEAD_DB / 10) else matrix


def _check_convention(spectra: Spectra, reading: Reading, first: np.ndarray) -> float:
    """By how many dB W must be raised, which is known only where names give the order.

    In AmbiX, Y, Z and X together carry the power of W. FuMa gives them twice that, and N3D or raw capsules thrice.
    """
    presumed, waves = reading.grounds == "count", spectra.plane_waves()
    excess_db = (spectra.excess_db() + waves.excess_db) / 2
    advice = "Use --layout fuma, --layout n3d or --layout ambix if you know which, or --channels to name a pair."
    if presumed and _are_raw_capsules(spectra):
        cause = "The channels are as alike as the raw microphones of an array or of A-format"
        raise _NoDirection(cause, first, f"The maker's software converts A-format to AmbiX. {advice}")
    fits = excess_db > _MISFIT_DEFICIT_DB and _weighed_excess_db(waves) < _EXCESS_DB
    needs_gain = excess_db < _DEFICIT_DB or (not fits and waves.steepness < 0)
    if not presumed and needs_gain and abs(excess_db) < _CONVENTIONS_DB.max() + 2:
        return _CONVENTIONS_DB[np.abs(_CONVENTIONS_DB - excess_db).argmin()]
    if not fits:
        cause = "The channels' levels do not fit AmbiX, as with FuMa, N3D, an array or separate microphones"
        raise _NoDirection(cause, first, advice)
    return 0


def _are_raw_capsules(spectra: Spectra) -> bool:
    """Capsules a few centimetres apart hear every sound in phase.

    So does AmbiX for a sound from up front-left, but its levels then fit better as they are than as A-format.
    """
    correlation = _correlation(spectra.whitened_covariance())[np.triu_indices(4, 1)]
    are_alike = correlation.min() > _IN_PHASE and correlation.min() + correlation.mean() > _ALIKE
    return bool(are_alike and spectra.a_format_lead_db() > _A_FORMAT_LEAD_DB)


def _weighed_excess_db(waves: PlaneWaves) -> float:
    """The weights are from a logistic regression of FuMa against AmbiX.

    Most sound comes from near the horizon, whereas FuMa's order turns left and right into up and down.
    """
    steady_db = 0.6 * waves.excess_db - 0.2 * waves.treble_excess_db + 0.19 * waves.denoised_excess_db
    return steady_db + 0.41 * waves.event_excess_db + 0.99 * waves.steepness


def _faulty_pieces(covariances: np.ndarray) -> np.ndarray:
    """Where a cable came loose, or the programme went mono. `covariances` are of the converted channels."""
    powers = np.diagonal(covariances, 0, 1, 2)
    horizontal = powers[:, [0, 1, 3]] if powers.shape[1] == 4 else powers
    # A coincident pair has a null too, but what little it hears there is the same sound.
    unrelated = np.abs(_correlation(covariances)[:, 0, [1, 3] if powers.shape[1] == 4 else [1]]).min(1) < 0.2
    ratios = horizontal.min(1) / (horizontal.max(1) + _ROUNDING_POWER)
    sounding = powers.max(1) > 1e-6 * powers.max()
    dead_db = _FIGURE_OF_EIGHT_NULL_DB if powers.shape[1] == 4 else _DEAD_DB
    weak = sounding & unrelated & (ratios < 10 ** (-dead_db / 10))
    faulty = sounding & ((ratios < _IDENTICAL_RATIO) | _are_identical(covariances))
    faulty |= weak & (np.convolve(weak, [1, 1, 1])[1:-1] > 1)
    # The fault begins and ends somewhere within the neighbouring pieces.
    return np.convolve(faulty, [1, 1, 1])[1:-1] > 0
