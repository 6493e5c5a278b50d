import subprocess
import sys

import numpy as np
import pytest

from soundscene.errors import InputError
from soundscene.simulator.microphones import read_heads


def head_with(folder, onsets, delays):
    """A click in each ear from the left and from the right. Onsets and delays are in samples."""
    h5py = pytest.importorskip("h5py")
    with h5py.File(folder / "head.sofa", "w") as sofa:
        sofa["SourcePosition"] = [[90.0, 0, 1], [270, 0, 1]]
        sofa["SourcePosition"].attrs["Type"] = "spherical"
        sofa["Data.SamplingRate"] = [48_000.0]
        sofa["Data.IR"] = np.eye(128)[np.broadcast_to(onsets, (2, 2))]
        if delays is not None:
            sofa["Data.Delay"] = np.array(delays, float)
    return read_heads(folder)[0]


@pytest.mark.parametrize(
    ("onsets", "delays"),
    [
        (5, [[0, 30], [30, 0]]),
        (5, [[400, 430], [430, 400]]),
        ([[10, 30], [40, 0]], [[0, 10]]),
    ],
)
def test_a_head_is_the_same_wherever_it_stores_its_delays(tmp_path, onsets, delays):
    plain = head_with(tmp_path, [[10, 40], [40, 10]], None)
    assert np.allclose(head_with(tmp_path, onsets, delays).spectra, plain.spectra, atol=1e-4)


def test_delays_that_fit_no_direction_are_an_error(tmp_path):
    with pytest.raises(InputError, match="not a SOFA file"):
        head_with(tmp_path, 5, np.zeros((3, 2)))


def test_only_measured_heads_need_h5py(manifest, tmp_path):
    def simulate(*words):
        code = "import sys; sys.modules['h5py'] = None; from agent.cli import main; main()"
        command = [sys.executable, "-c", code, "simulate", manifest, "--clips", "1", "--out", tmp_path / "data", *words]
        return subprocess.run(command, capture_output=True, text=True)

    (tmp_path / "head.sofa").touch()
    refused = simulate("--heads", tmp_path)
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert "'.[simulate]'" in refused.stderr
    assert simulate("--microphone", "binaural").returncode == 0
