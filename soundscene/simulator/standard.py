"""The standard simulated test, on which every simulated figure in the docs is measured."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from soundscene.errors import InputError
from soundscene.geometry import fold_deg, to_polar
from soundscene.io.dcase import DCASE_CLASSES, dcase_class
from soundscene.simulator.microphones import Kind
from soundscene.simulator.recipe import Recipe
from soundscene.simulator.sounds import SoundBank, read_bank
from soundscene.simulator.trajectories import STANDING, Move

SCARCE_LABELS = ("knock", "laughter", "bell")
"""These have a clip or two in the test split, so the validation split's join them."""


def read_test_bank(manifest: Path) -> SoundBank:
    return read_bank(manifest, "test", also=[("valid", label) for label in SCARCE_LABELS])


def standard_recipe(bank: SoundBank, microphones: Sequence[Kind]) -> Recipe:
    """Each DCASE class, source count and microphone is equally likely, and half of the sources move."""
    clips = {label: len(own) for label, own in bank.events.items() if dcase_class(label) is not None}
    if not clips:
        raise InputError(f"None of these sounds has the label of a DCASE class: {', '.join(DCASE_CLASSES)}.")
    in_class = Counter(dcase_class(label) for label, count in clips.items() for _ in range(count))
    return Recipe(
        labels={label: count / in_class[dcase_class(label)] for label, count in clips.items()},
        microphones=dict.fromkeys(microphones, 1),
        source_counts=dict.fromkeys((1, 2, 3), 1),
        moves={"stand": 3, "louder": 2, "approach": 1, "retreat": 1, "cross": 1, "pass by": 1, "out and back": 1},
        rt60_range_s=(0.2, 1),
        snr_range_db=(6, 30),
        outdoor_share=0,
        device_share=0,
        turn_taking_share=0,
        same_label_share=0,
        ramped_share=0.15,
        levelled_share=0.4,
        balances_groups=False,
        scenes_per_stage=1,
        accept_trajectory=_in_range_and_clearly_moving,
    )


def _in_range_and_clearly_moving(move: Move, trajectory_m: np.ndarray) -> bool:
    azimuth_deg, _, distance_m = to_polar(trajectory_m)
    moves = np.ptp(fold_deg(azimuth_deg)) >= 25 or np.ptp(distance_m) >= 0.35 * distance_m.max()
    return bool(distance_m.min() >= 0.5 and distance_m.max() <= 6 and (moves or move in STANDING))
