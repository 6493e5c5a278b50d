"""What to simulate, and how often."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from soundscene.geometry import FRAMES_PER_S
from soundscene.simulator.microphones import Kind
from soundscene.simulator.trajectories import Move

type Script = Literal["mixture", "one place", "under speech", "meeting", "wanderer", "road"]

MOVES: dict[Move, float] = {
    "stand": 0.27, "louder": 0.13, "approach": 0.18, "retreat": 0.18,
    "cross": 0.17, "pass by": 0.08, "out and back": 0.06,
}  # fmt: skip


@dataclass(frozen=True)
class Recipe:
    """Mappings give relative odds."""

    labels: Mapping[str, float]
    scripts: Mapping[Script, float] = field(default_factory=lambda: {"mixture": 1})
    microphones: Mapping[Kind, float] = field(
        default_factory=lambda: {"coincident": 0.25, "binaural": 0.33, "spaced": 0.22, "foa": 0.2}
    )
    source_counts: Mapping[int, float] = field(default_factory=lambda: {0: 0.04, 1: 0.36, 2: 0.33, 3: 0.27})
    """Of a mixture."""
    moves: Mapping[Move, float] = field(default_factory=lambda: MOVES)
    frames: int = 5 * FRAMES_PER_S
    rt60_range_s: tuple[float, float] = (0.08, 2.0)
    snr_range_db: tuple[float, float] = (6, 42)
    outdoor_share: float = 0.07
    """Of the scenes other than roads."""
    device_share: float = 0.2
    turn_taking_share: float = 0.2
    same_label_share: float = 0.15
    """How often the second source is made of the first one's kind; four times as often when they take turns."""
    ramped_share: float = 0.1
    """How often a moving source gets louder or quieter of its own accord."""
    levelled_share: float = 0.22
    """How often it keeps its level at the recorder, wherever it goes. The rest obey physics."""
    turning_share: float = 0
    """How often a source turns toward the recorder or away from it."""
    balances_groups: bool = True
    """Whether to draw less often from a talker or recordist who made many of a label's clips."""
    scenes_per_stage: int = 6
    whole_utterances: bool = False
    """Whether a talker in a mixture says one clip from start to end, so that its transcript holds."""
    accept_trajectory: Callable[[Move, np.ndarray], bool] | None = None
    """Given the positions at which a source sounds, whether to keep them or draw again."""


def pick[Choice](odds: Mapping[Choice, float], rng: np.random.Generator) -> Choice:
    weights = np.cumsum(list(odds.values()))
    return list(odds)[np.searchsorted(weights, rng.random() * weights[-1], side="right")]
