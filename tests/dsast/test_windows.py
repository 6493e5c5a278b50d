import numpy as np
import pytest

from dsast.windows import whole_mixture
from soundscene.audio import FRAME_SAMPLES, Audio


@pytest.mark.parametrize(("frames", "spare"), [(99, 1008), (100, 7), (3, 0)])
def test_mono_that_ends_within_a_frame_is_heard_up_to_that_frame(frames, spare):
    noise = np.random.default_rng(0).normal(0, 0.1, (1, frames * FRAME_SAMPLES + spare)).astype(np.float32)
    assert whole_mixture(Audio(noise, "mono")).power == pytest.approx([0.01] * frames, rel=0.2)
