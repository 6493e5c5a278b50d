import subprocess
import sys
from importlib.util import find_spec

import pytest


@pytest.mark.skipif(not find_spec("triton"), reason="only torch's CUDA build brings Triton")
def test_a_command_that_loaded_triton_ends_in_silence():
    program = "import triton; from agent.cli import main; main()"
    assert subprocess.run([sys.executable, "-c", program, "cache"], check=True, capture_output=True).stderr == b""
