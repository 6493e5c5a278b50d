"""What a recording's channels mean, and their conversion to mono, left and right, or AmbiX."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from soundscene.errors import InputError
from soundscene.io.ambix_check import A_FORMAT_ADVICE
from soundscene.records import Layout

LayoutOption = Literal["auto", "mono", "stereo", "ms", "ambix", "fuma"]

USED_CHANNELS = 4
"""Higher Ambisonic orders are dropped while reading."""

_CHANNELS_NEEDED = {"mono": 1, "stereo": 2, "ms": 2, "ambix": 4, "fuma": 3}
_CHANNEL_NAMES = {"stereo": ("left", "right"), "ms": ("mid", "side"), "ambix": "WYZX", "fuma": "WXYZ"}
_DEAD_POWER_RATIO = 1e-4
_IDENTICAL_POWER_RATIO = 1e-6
_MULTIPLE_POWER_RATIO = 1e-4
_ROUNDING_POWER = 1e-20
_LABELS_ONLY = "so there are labels and times but no positions."


class Conversion(NamedTuple):
    matrix: np.ndarray
    """(converted channel, stored channel)"""
    layout: Layout
    warnings: list[str]


def choose_layout(option: LayoutOption, channel_count: int, channel_names: Sequence[str] = ()) -> LayoutOption:
    """Settle the layout from the user's option and the file's header. "auto" remains for presumed AmbiX."""
    if option != "auto":
        if option not in _CHANNELS_NEEDED:
            raise InputError(f"unknown layout {option!r}; use auto, {', '.join(_CHANNELS_NEEDED)}")
        if channel_count < _CHANNELS_NEEDED[option]:
            raise InputError(f"--layout {option} needs {_CHANNELS_NEEDED[option]} channels but it has {channel_count}")
        return option
    if channel_count <= 2:
        return "mono" if channel_count == 1 else "stereo"
    names = list(channel_names[:4])
    if names == list("WXYZ"):
        return "fuma"
    if names == list("WYZX") and channel_count >= 4:
        return "ambix"
    if "FLU" in names:
        raise InputError(f"its tracks are named as microphone capsules; {A_FORMAT_ADVICE}")
    if math.isqrt(channel_count) ** 2 != channel_count:
        raise InputError(
            f"{channel_count} channels are neither stereo nor AmbiX; use --layout stereo for the first two "
            "(the front pair of 5.1), or --layout ambix or fuma for the first four"
        )
    return "auto"


def choose_conversion(covariance: np.ndarray, option: LayoutOption) -> Conversion:
    """How to convert channels in a layout from `choose_layout`, given their covariance over the whole recording."""
    if option == "mono":
        return Conversion(np.full((1, len(covariance)), 1 / len(covariance)), "mono", [])
    names = list(_CHANNEL_NAMES["ambix" if option == "auto" else option])
    rows = np.eye(len(covariance))[: len(names)]
    covariance = rows @ covariance @ rows.T
    powers = np.diag(covariance)
    loudest = rows[[powers.argmax()]]
    dead = [name for name, power in zip(names, powers, strict=False) if power < _DEAD_POWER_RATIO * powers.max()]
    if powers.max() > _ROUNDING_POWER:
        difference_powers = powers + powers[0] - 2 * covariance[0]
        if difference_powers.max() <= _IDENTICAL_POWER_RATIO * powers[0]:
            return Conversion(rows[:1], "mono", [f"The channels are identical, {_LABELS_ONLY}"])
        if dead == ["Z"]:
            rows[names.index("Z")] = 0
        elif dead:
            subject = f"{dead[0]} channel is" if len(dead) == 1 else f"{' and '.join(dead)} channels are"
            return Conversion(loudest, "mono", [f"The {subject} silent, {_LABELS_ONLY}"])
        if option == "stereo" and 1 - covariance[0, 1] ** 2 / powers.prod() < _MULTIPLE_POWER_RATIO:
            return Conversion(loudest, "mono", [f"The channels differ only in gain, {_LABELS_ONLY}"])
    if option == "stereo":
        return Conversion(rows, "stereo", [])
    if option == "ms":
        mid, side = rows
        return Conversion(np.stack([mid + side, mid - side]), "stereo", [])
    if option == "fuma":
        w, x, y = rows[:3]
        rows = np.stack([w * math.sqrt(2), y, rows[3] if len(rows) > 3 else np.zeros_like(w), x])
    return Conversion(rows, "foa", [] if rows[2].any() else ["The Z channel is silent, so there is no elevation."])
