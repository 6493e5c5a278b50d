"""Notice clipping, in the samples as they were stored: resampling would round the flat tops off."""

import numpy as np

HEAVY_SHARE = 0.01
"""Of one channel's samples, within about a second."""
LOSSY_CEILING = 0.98
MIN_CEILING = 0.05
"""Lower flat tops are the steps of quantisation."""


def is_clipped(block: np.ndarray, lossy: bool) -> bool:
    """Whether (channels, samples) are heavily clipped: at any level, or after a lossy codec only at full scale."""
    return any(_clipped_count(channel, lossy) > HEAVY_SHARE * len(channel) for channel in block)


def clipping_warning(first_s: float, total_s: float) -> str:
    return (
        f"The recording is heavily clipped for about {max(total_s, 1):.0f} s, first at {first_s:.0f} s, "
        "so labels and positions there are less sure."
    )


def _clipped_count(channel: np.ndarray, lossy: bool) -> int:
    if lossy:
        return int(np.count_nonzero(np.abs(channel) > LOSSY_CEILING))
    low, high = channel.min(), channel.max()
    if min(high, -low) < MIN_CEILING:
        return 0
    # A steady tone also returns to its peak, but does not stay there for three samples.
    flat = (channel[2:] == channel[1:-1]) & (channel[2:] == channel[:-2])
    return int(np.count_nonzero(flat & ((channel[2:] == low) | (channel[2:] == high))))
