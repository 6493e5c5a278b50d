"""Where each decoded frame belongs on the container's clock, and what was missing between them."""

from dataclasses import dataclass, field
from typing import NamedTuple

CUT_OFF_WARNING = (
    "The file is cut off or damaged, and was analysed as far as it goes. "
    "If it has no timestamps, as with WAV, a loss before its end makes later times early."
)
UNDERSTATED_WARNING = (
    "Its header gives too short a length, as when a recorder loses power. All that it holds was heard."
)

_JITTER_S = 0.05
_JITTER_SAMPLES = 1024
_MAX_OVERLAP_S = 0.5
"""A clock that goes back further has started again."""
_NAMED = 3


class Anchor(NamedTuple):
    """The time of the first packet from this byte on."""

    byte: int
    time_s: float
    is_guess: bool


@dataclass
class Timeline:
    """One stream's progress through a file."""

    now_s: float = 0
    holes: list[tuple[float, float]] = field(default_factory=list)
    restarts_s: list[float] = field(default_factory=list)
    guesses_s: list[float] = field(default_factory=list)
    """Where a hole starts whose length the file does not give."""
    missing_s: float = 0
    is_cut_off: bool = False
    is_understated: bool = False

    def shift_s(self, stamped_s: float, rate: int, longest_gap_s: float, exact: bool) -> float | None:
        """How much later than now a frame with this time belongs, or None if the clock cannot be believed.

        Timestamps wobble, so a small shift counts only where `exact`: at the start, and after a loss.
        """
        shift_s = stamped_s - self.now_s
        if not -_MAX_OVERLAP_S <= shift_s <= longest_gap_s:
            return None
        return shift_s if (exact and shift_s > 0) or abs(shift_s) > max(_JITTER_S, _JITTER_SAMPLES / rate) else 0

    def skip(self, seconds: float) -> None:
        start_s, self.now_s = self.now_s, self.now_s + seconds
        if self.holes and start_s - self.holes[-1][1] < _JITTER_S:
            start_s = self.holes.pop()[0]
        self.holes.append((start_s, self.now_s))

    def take_warnings(self) -> list[str]:
        """Of all since the last call. It is then forgotten, so that an endless stream does not fill the memory."""
        # Some writers keep the first frame at 0, and put a late start after it.
        late_s = max((stop for start, stop in self.holes if start < _JITTER_S), default=0)
        holes = [f"{start:.2f} to {stop:.2f} s" for start, stop in self.holes if start >= _JITTER_S]
        restarts = [f"{at_s:.1f} s" for at_s in self.restarts_s]
        guesses = list(dict.fromkeys(f"{at_s:.1f} s" for at_s in self.guesses_s))
        said = {
            f"The sound starts {late_s:.1f} s into the file, and times count from the file's start.": late_s > 0.1,
            f"Sound is missing or unreadable from {_some(holes)}; silence stands in for it.": holes,
            f"The file does not say how long the gap at {_some(guesses)} was, so later times are estimates.": guesses,
            f"The clock starts again at {_some(restarts)}, as in joined files; times run straight on.": restarts,
            UNDERSTATED_WARNING: self.is_understated,
            CUT_OFF_WARNING: self.is_cut_off,
            f"It lost {self.missing_s:.2f} s at an unknown place, so times after that are early.": self.missing_s,
        }
        self.holes, self.restarts_s, self.guesses_s = [], [], []
        self.missing_s, self.is_cut_off, self.is_understated = 0, False, False
        return [warning for warning, applies in said.items() if applies]


def _some(places: list[str]) -> str:
    return ", ".join(places[:_NAMED]) + (f" and {len(places) - _NAMED} more places" if len(places) > _NAMED else "")
