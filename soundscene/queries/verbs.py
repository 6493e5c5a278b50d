"""The verbs that say no more than that a sound was made, as "whirr" does of a blender."""

import tomllib
from pathlib import Path

_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))

DOES: dict[str, list[str]] = _DATA["does"]
IS_DONE: dict[str, list[str]] = _DATA["is_done"]
