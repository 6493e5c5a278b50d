import io
import sys

import pytest

from earwitness.progress import bar


@pytest.mark.parametrize(("terminal", "wanted"), [(True, True), (True, False), (False, True)])
def test_bars_show_on_a_terminal_only_and_give_stderr_back(monkeypatch, terminal, wanted):
    stderr = io.StringIO()
    stderr.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stderr)
    monkeypatch.setenv("TERM", "xterm")
    with bar("Files", wanted=wanted) as report:
        report(0.5)
        with bar("Listening", wanted=wanted):
            pass
    shown = stderr.getvalue()
    assert all(text in shown for text in ("Files", "50%", "Listening")) if terminal and wanted else not shown
    assert sys.stderr is stderr
