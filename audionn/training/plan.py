"""How long and on what hardware to train, and what a resumed run must keep the same."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from audionn.training.fit import CHECKPOINT, process_rank
from soundscene.errors import InputError
from soundscene.io.writing import write_file


@dataclass(frozen=True)
class Plan:
    steps: int | None
    """None is the model's own schedule."""
    batch_size: int
    """On each device."""
    workers: int = 0
    devices: int = 1
    seed: int = 0


def pin_settings(run: Path, settings: dict[str, Any]) -> None:
    """Note a new run's settings, and refuse to resume one that had others."""
    note = run / "settings.json"
    if (run / CHECKPOINT).exists() and note.exists():
        earlier = json.loads(note.read_text(encoding="utf-8"))
        if changed := [name for name, value in settings.items() if earlier.get(name) != value]:
            raise InputError(f"The run in {run} had other {changed[0]}; repeat its options, or name a new --out.")
    elif process_rank() == 0:
        write_file(note, json.dumps(settings))
