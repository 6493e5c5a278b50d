"""A record of finished work that survives an interruption."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from soundscene.io.writing import Output, first_bytes, naming_failure

# A crash may have cut even the first entry short.
_JOURNAL = Output("a record that Earwitness keeps", lambda path: b'\n["'.startswith(first_bytes(path, 3).lstrip(b"\r")))


class Journal:
    """Values by key, in a file that is only ever appended to. Opening it proves that its folder can be written."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.entries: dict[str, Any] = {}
        _JOURNAL.check(path)
        self._append("")
        for line in path.read_bytes().splitlines():
            with suppress(ValueError, TypeError):  # A line that a crash cut short is work to do again.
                key, value = json.loads(line)
                self.entries[key] = value

    def record(self, key: str, value: Any) -> None:
        self.entries[key] = value
        self._append("\n" + json.dumps([key, value]))

    def _append(self, text: str) -> None:
        with naming_failure(self.path):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("a", encoding="utf-8") as file:
                file.write(text)
