import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("python_api.py", "To the right"),
        ("mcp_client.py", "male speech came from"),
        ("benchmark.sh", "category: direction"),
        ("train_your_own.sh", "male speech"),
    ],
)
def test_it_runs(examples, tmp_path, script, expected):
    command = [sys.executable if script.endswith(".py") else "bash", examples / script, tmp_path / "out"]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    assert expected in subprocess.check_output(command, cwd=tmp_path, env=os.environ | {"PATH": path}, text=True)
