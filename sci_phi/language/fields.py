"""The tokens that the `dsast` preset adds to its language model, one for each value of a field, and their grammar.

A description is ROOM's five fields and then SOURCE's seven for each source, loudest first.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, batched
from typing import Any

import numpy as np
from scipy.linalg import block_diag

from sci_phi.language.questions import Kind, Question
from soundscene.descriptions import Background, Description, Room, Source, loudest_first, rounded_volume_m3
from soundscene.zones import BEARINGS, CENTRES_DEG

CLIP_S = 10
MAX_SOURCES = 5
ROOM = ("volume", "rt60", "label", "level", "count")
SOURCE = ("label", "time", "time", "zone", "distance", "level", "c50")
SUBJECTS: dict[Kind, str] = {"direction": "zone", "label": "label", "time": "time"}
END = 0
"""The token that ends an answer."""

type Grammar = Callable[[Sequence[int]], Sequence[int]]
"""The tokens that may follow those written so far. None may when the reply is whole."""


@dataclass(frozen=True)
class Field:
    values: Sequence[Any]
    harmonics: int = 0
    """Of a number's basis. More tell finer steps apart. Words have none."""
    scale: Callable[[Any], Any] = np.asarray

    def place(self, number: float) -> float:
        """Among the values, as a fractional index."""
        return float(np.interp(self.scale(number), self.scale(self.values), range(len(self.values))))

    def basis(self) -> np.ndarray:
        """(value, component), in unit rows. Near numbers share most of theirs, so what one learns serves the others."""
        if not self.harmonics:
            return np.eye(len(self.values))
        places, orders = self.scale(self.values), np.arange(1, self.harmonics + 1)
        angles = np.pi * np.outer((places - places[0]) / np.ptp(places), orders)
        rows = np.c_[np.ones(len(places)), np.cos(angles) / orders**0.4, np.sin(angles) / orders**0.4]
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def zones_of(all_round: bool, has_elevation: bool) -> list[str]:
    if has_elevation:
        return [zone for zone in CENTRES_DEG if zone not in BEARINGS]
    return [bearing for bearing in BEARINGS if all_round or "back" not in bearing]


class Vocabulary:
    def __init__(self, labels: Sequence[str]) -> None:
        self.fields = {
            "end": Field(["none"]),
            "label": Field(list(labels)),
            "zone": Field(list(CENTRES_DEG)),
            "count": Field([str(count) for count in range(1, MAX_SOURCES + 1)]),
            "time": Field((np.arange(CLIP_S * 10 + 1) / 10).tolist(), 24),
            "distance": Field((np.arange(2, 101) / 10).tolist(), 10, np.log),
            "level": Field(range(-100, 1), 24),
            "c50": Field(range(-10, 41), 12),
            "rt60": Field((np.arange(1, 26) / 10).tolist(), 10, np.log),
            "volume": Field(sorted({rounded_volume_m3(volume) for volume in range(10, 4001, 10)}), 6, np.log),
        }
        self.values = [value for field in self.fields.values() for value in field.values]
        starts = accumulate((len(field.values) for field in self.fields.values()), initial=0)
        self.tokens = {
            name: range(start, start + len(field.values))
            for (name, field), start in zip(self.fields.items(), starts, strict=False)
        }

    def basis(self) -> np.ndarray:
        """(token, component)"""
        return block_diag(*(field.basis() for field in self.fields.values()))

    def words(self) -> list[str | None]:
        """For each component of the basis, the words that it stands for, or None for a number's."""
        return [
            word
            for field in self.fields.values()
            for word in ([None] * field.basis().shape[1] if field.harmonics else field.values)
        ]

    def token(self, name: str, value: Any) -> int:
        """A number gets the nearest."""
        field = self.fields[name]
        return self.tokens[name][round(field.place(value)) if field.harmonics else field.values.index(value)]

    def spread(self, name: str, value: Any) -> np.ndarray:
        """(token,): a number between its two neighbours, or words by their chances."""
        field, weights = self.fields[name], np.zeros(len(self.values), np.float32)
        if isinstance(value, Mapping):
            weights[self.tokens[name]] = [value.get(word, 0) for word in field.values]
        else:
            weights[self.tokens[name]] = (1 - np.abs(np.arange(len(field.values)) - field.place(value))).clip(0)
        return weights

    def encode(self, description: Description) -> list[int]:
        """Of one with no nulls."""
        room, background, sources = description.room, description.background, description.sources
        values = [room.volume_m3, room.rt60_s, background.label, background.loudness_db, str(len(sources))]
        for one in sorted(sources, key=loudest_first):
            values += [one.label, one.onset_s, one.offset_s, one.direction, one.distance_m, one.loudness_db, one.c50_db]
        return [self.token(*pair) for pair in zip(ROOM + SOURCE * len(sources), values, strict=True)]

    def decode(self, tokens: Sequence[int]) -> Description:
        volume_m3, rt60_s, label, loudness_db, _, *rest = (self.values[token] for token in tokens)
        names = ("label", "onset_s", "offset_s", "direction", "distance_m", "loudness_db", "c50_db")
        sources = (Source(**dict(zip(names, row, strict=True))) for row in batched(rest, len(SOURCE), strict=True))
        return Description(
            room=Room(rt60_s=rt60_s, volume_m3=volume_m3),
            background=Background(label=label, loudness_db=loudness_db),
            sources=sorted(sources, key=loudest_first),
        )

    def encode_answer(self, question: Question, description: Description) -> list[int]:
        return [*(self.token(_answered_in(question), match) for match in question.matches(description)), END]

    def description_grammar(self, duration_s: float, zones: Sequence[str]) -> Grammar:
        """As many sources as it has counted, each ending after it starts and before the clip does."""
        directions, last = [self.token("zone", zone) for zone in zones], self.token("time", duration_s)

        def allowed(written: Sequence[int]) -> Sequence[int]:
            if len(written) < len(ROOM):
                return self.tokens[ROOM[len(written)]]
            number, slot = divmod(len(written) - len(ROOM), len(SOURCE))
            if number == int(self.values[written[len(ROOM) - 1]]):
                return ()
            narrowed = {1: range(self.tokens["time"][0], last), 2: range(written[-1] + 1, last + 1), 3: directions}
            return narrowed.get(slot, self.tokens[SOURCE[slot]])

        return allowed

    def answer_grammar(self, question: Question, zones: Sequence[str]) -> Grammar:
        name = _answered_in(question)
        matches = [self.token(name, zone) for zone in zones] if name == "zone" else self.tokens[name]
        return lambda written: () if END in written else [END, *(matches if len(written) < MAX_SOURCES else ())]


def _answered_in(question: Question) -> str:
    return "zone" if question.kind == "label" else "label"
