"""When each of Whisper's tokens was said, from where its decoder looked."""

import numpy as np
import torch
from scipy.ndimage import median_filter

STEP_SAMPLES = 320
"""Of Whisper's encoder."""
SMOOTHING_STEPS = 7


def first_steps(attention: torch.Tensor) -> np.ndarray:
    """(head, token, step) to the step at which each token begins, by dynamic time warping."""
    shares = attention / attention.sum(-1, keepdim=True).clamp_min(1e-12)
    standard = (shares - shares.mean(1, keepdim=True)) / shares.std(1, correction=0, keepdim=True).clamp_min(1e-12)
    affinity = median_filter(standard.numpy(), (1, 1, SMOOTHING_STEPS)).mean(0)
    before = np.pad(affinity.cumsum(1), ((0, 0), (1, 0)))
    # A row of `entering` is what the best path has gained if that token begins at each step.
    entering, best = [], before[0]
    for own in before[1:]:
        entering.append(best - own)
        best = own + np.maximum.accumulate(entering[-1])
    steps = [affinity.shape[1]]
    for gains in reversed(entering):
        steps.append(int(gains[: steps[-1] + 1].argmax()))
    return np.array([0, *steps[:0:-1]])
