"""Restricting sounds in time."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from soundscene.motion import Motion
from soundscene.queries.quantities import Measurement, read
from soundscene.queries.schema import Moment, Quantity

INSTANT_S = 0.5

type Span = tuple[float, float]


@dataclass(frozen=True)
class Time:
    """Spans of the recording, or else a part of each sound's own course."""

    spans_s: tuple[Span, ...] | None = None
    moment: Moment = "overall"
    instant: Quantity | None = None
    occasion: int | None = None

    @classmethod
    def of(cls, spans_s: Iterable[Span]) -> Time:
        merged: list[Span] = []
        for start_s, end_s in sorted(spans_s):
            if merged and start_s <= merged[-1][1]:
                merged[-1] = merged[-1][0], max(merged[-1][1], end_s)
            else:
                merged.append((start_s, end_s))
        return cls(tuple(merged))

    @property
    def is_instant(self) -> bool:
        return bool(self.spans_s) and all(start_s == end_s for start_s, end_s in self.spans_s or ())

    @cached_property
    def array(self) -> np.ndarray:
        return np.reshape(self.spans_s or (), (-1, 2))


@dataclass(frozen=True, eq=False)
class Stretch:
    """A sound, or an occurrence of one, as far as a query looks at it."""

    motion: Motion
    moment: Moment = "overall"
    time: Time | None = None
    """The spans that it was cut to, to which whatever it is compared with is cut as well."""

    @cached_property
    def id(self) -> int:
        return self.motion.track.id

    def is_part_of(self, other: Stretch) -> bool:
        own, theirs = self.motion.frames, other.motion.frames
        return self.id == other.id and bool(own[0] <= theirs[-1] and theirs[0] <= own[-1])

    def read(self, quantity: Quantity) -> Measurement:
        if quantity not in self._readings:
            self._readings[quantity] = read(self.motion, quantity, self.moment)
        return self._readings[quantity]

    def events(self) -> list[Stretch]:
        return [replace(self, motion=event) for event in self.motion.events]

    def during(self, time: Time, takes_time: bool = False) -> Stretch | None:
        """None if it is silent then. What `takes_time`, as movement does, gets a second around an instant."""
        if time.occasion is not None:
            return nth(self.events(), time.occasion)
        if time.instant:
            time = Time.of([(at_s := read(self.motion, time.instant, "overall").value, at_s)])
        if time.spans_s is None:
            return replace(self, moment=time.moment)
        motion = None if time.is_instant and takes_time else self.motion.within(time.array)
        if time.is_instant and not motion and (takes_time or self._is_between_words(time.spans_s)):
            motion = self.motion.within(Time.of((at_s - INSTANT_S, at_s + INSTANT_S) for at_s, _ in time.spans_s).array)
        return Stretch(motion, self.moment, time) if motion else None

    def _is_between_words(self, instants: tuple[Span, ...]) -> bool:
        return any(event.start_s <= at_s < event.end_s for event in self.motion.events for at_s, _ in instants)

    @cached_property
    def _readings(self) -> dict[Quantity, Measurement]:
        return {}


def nth[T](items: list[T], place: int) -> T | None:
    """Counted from 1, or from the end where `place` is negative."""
    return items[place - (place > 0)] if 0 < abs(place) <= len(items) else None
