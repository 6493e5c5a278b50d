"""Cut a run of one sound where its source may have changed. Association joins the pieces that belong together."""

import numpy as np

MIN_FRAMES = 5
MAX_FRAMES = 30
"""Two sources in turn are never one piece for longer, however alike they are."""
CUT_COST = 2.5
"""In squared distances between unit vectors."""
COST_PER_DB = 0.05
DEEPEST_DB = 20


def pieces(embeddings: np.ndarray, power: np.ndarray) -> list[np.ndarray]:
    """The rows of each piece, in the partition with the least scatter of (frame, width). A cut costs less in a dip."""
    frames = len(power)
    if frames < 2 * MIN_FRAMES:
        return [np.arange(frames)]
    level_db = 10 * np.log10(np.minimum(power, np.roll(power, 1)) + 1e-12)
    cost = CUT_COST + COST_PER_DB * (level_db - level_db.mean()).clip(-DEEPEST_DB)
    sums = np.pad(embeddings, ((1, 0), (0, 0))).cumsum(0, dtype=float)
    best, origins = np.r_[0, np.full(frames, -np.inf)], np.zeros(frames + 1, int)
    for stop in range(MIN_FRAMES, frames + 1):
        starts = np.arange(max(stop - MAX_FRAMES, 0), stop - MIN_FRAMES + 1)
        explained = np.square(sums[stop] - sums[starts]).sum(1) / (stop - starts)
        scores = best[starts] + explained - cost[starts]
        best[stop], origins[stop] = scores.max(), starts[scores.argmax()]
    cuts = [origins[frames]]
    while cuts[-1]:
        cuts.append(origins[cuts[-1]])
    return np.split(np.arange(frames), cuts[-2::-1])
