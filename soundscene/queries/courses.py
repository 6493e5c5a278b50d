"""Courses that a track may truly have taken. Only `Belief.likeliest` is ever shown, so these can be far wider."""

from dataclasses import replace
from functools import cached_property
from math import hypot

import numpy as np

from soundscene.geometry import FRAMES_PER_S
from soundscene.motion import Path
from soundscene.uncertainty import Belief, quantile, sign

UNSEEN_MOVE = (0.1, 0.5)
"""That a source in a murky scene moved though its track shows nothing: for a long track, and for the briefest."""
BRIEF_S = 3.0
UNSEEN_TURN = 0.2
"""That one which moved there also turned back unseen."""
MIN_SHRINKAGE = 0.3
# A track's standard errors are of a change. Its place as a whole is off by these many of them, and a floor.
AZIMUTH_OFFSET, LOG_DISTANCE_OFFSET, LOG_DISTANCE_OFFSET_FLOOR = 0.7, 0.6, 0.15
ROOM_OFFSET = 0.4
"""In ln(distance). A room makes all of its sources seem nearer or farther alike."""


class DrawnPath(Path):
    def __init__(self, heard: Path, dice: list[float], room_die: float, murk: float, is_all_round: bool) -> None:
        self.track, self.time_s, self.onsets = heard.track, heard.time_s, heard.onsets
        self.azimuth_belief = self.distance_belief = None
        self._heard, self._dice, self._room_die, self._murk = heard, dice, room_die, murk
        self._is_all_round = is_all_round

    @cached_property
    def azimuth_deg(self) -> np.ndarray | None:
        if not (belief := self._heard.azimuth_belief):
            return self._heard.azimuth_deg
        # Signed, so that a mirrored track gets mirrored draws.
        side = sign(belief.median)
        values = self._course(belief, self.track.azimuth_change_probability, self._dice[:2], side)
        values = values + quantile(self._dice[2]) * AZIMUTH_OFFSET * belief.noise * side
        return values if self._is_all_round else values.clip(-90, 90)

    @cached_property
    def log_distance(self) -> np.ndarray | None:
        if not (belief := self._heard.distance_belief):
            return self._heard.log_distance
        own = quantile(self._dice[5]) * hypot(LOG_DISTANCE_OFFSET_FLOOR, LOG_DISTANCE_OFFSET * belief.noise)
        values = self._course(belief, self.track.distance_change_probability, self._dice[3:5], 1)
        return values + own + quantile(self._room_die) * ROOM_OFFSET

    @cached_property
    def elevation_deg(self) -> np.ndarray | None:
        return self._heard.elevation_deg

    def _course(self, belief: Belief, changed: float | None, dice: list[float], side: int) -> np.ndarray:
        pick, change = dice
        still, _, turned = belief.chances
        brevity = max(1 - len(self.time_s) / FRAMES_PER_S / BRIEF_S, 0)
        surely_still = still * (1 - self._murk * float(np.interp(brevity, (0, 1), UNSEEN_MOVE)))
        if pick <= surely_still:
            return belief.draw(0, change)
        # A tracker that judged the change gives the mean over both cases, so a real change is larger than that.
        values = belief.median + (belief.values - belief.median) / max(1 if changed is None else changed, MIN_SHRINKAGE)
        share, seen_turn = (1 - pick) / (1 - surely_still), turned / max(1 - still, 1e-9)
        unseen_turn = (1 - seen_turn) * UNSEEN_TURN * self._murk
        if share < unseen_turn:
            bulge = 1 - np.linspace(-1, 1, len(values)) ** 2
            values = values + side * sign(share - unseen_turn / 2) * belief.spread * (bulge - bulge.mean())
        shape = (0, 0, 1) if share < unseen_turn + seen_turn else (0, 1, 0)
        return replace(belief, values=values, chances=shape).draw(0.5, change)
