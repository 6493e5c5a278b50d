"""Amounts that are said in words: factors ("twice as far") and shares of the recording ("a third of the clip")."""

import re
from collections.abc import Sequence

from agent.builtin.words import value_of

_FACTORS = {"twice": 2.0, "double": 2.0, "triple": 3.0, "half": 0.5, "halve": 0.5}
_FACTOR = re.compile(
    r"\b(?:(twice|half|double)|(\S+) times) (?:as (\w+)|the (?:distance|speed|length))\b"
    r"|\b(double|triple|halve)[sd]?(?: (?:the|its|his|her|their|in)\b|$)"
)
_SHARES = {"half": 1 / 2, "third": 1 / 3, "quarter": 1 / 4, "fifth": 1 / 5, "tenth": 1 / 10}
_SHARE = re.compile(rf"(?:(\S+) )?\b({'|'.join(_SHARES)}|percent)s?\b")


def factor_in(words: Sequence[str]) -> float | None:
    found = _FACTOR.search(" ".join(words))
    if not found or not (factor := value_of(found[2]) if found[2] else _FACTORS[found[1] or found[4]]):
        return None
    return 1 / factor if found[3] in ("close", "near", "short", "slow") else factor


def share_in(words: Sequence[str]) -> float | None:
    found = _SHARE.search(" ".join(words))
    if not found or found[1] in ("first", "second", "last", "final"):
        return None
    return ((found[1] and value_of(found[1])) or 1) * _SHARES.get(found[2], 0.01)
