"""Which sounds a question may be about, what its answer is, and whether that answer is clear-cut."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from agent.benchmark.templates import Template
from soundscene.geometry import FRAMES_PER_S, wrap_deg
from soundscene.queries import naming, parse
from soundscene.queries.engine import holds
from soundscene.records import UNKNOWN_LABEL, Scene, Track
from soundscene.vocabulary import related

MIN_HEARD_S = 1.0

# A clear-cut answer survives each movement being this many times larger or smaller, and each source being shifted.
MOVEMENT_FACTOR = 1.6
SHIFT_DEG = 8.0
SHIFT_FACTOR = 1.15

_parsed = cache(parse)


@dataclass(frozen=True)
class Case:
    """One or two sounds of a clip."""

    clip_id: str
    scene: Scene
    tracks: Sequence[Track]

    def answer(self, template: Template) -> str | None:
        return next((answer for answer in template.answers if self._meets(template, answer, self.tracks)), None)

    def is_clear_cut(self, template: Template, answer: str) -> bool:
        return all(self._meets(template, answer, tracks) for tracks in self._disturbed())

    def _meets(self, template: Template, answer: str, tracks: Sequence[Track]) -> bool:
        numbered = [track.model_copy(update={"id": number}) for number, track in enumerate(tracks)]
        scene = self.scene.model_copy(update={"tracks": numbered})
        return all(holds(scene, _parsed(query)) for query in template.answers[answer])

    def _disturbed(self) -> Iterator[list[Track]]:
        """The second sound always gets the opposite of the first, which is the worst case for a comparison."""
        for turn, reach, shift in [*product((1, -1), (1, -1), (0,)), (0, 0, 1), (0, 0, -1)]:
            pairs = zip(self.tracks, (1, -1), strict=False)
            yield [self._moved(track, sign * turn, sign * reach, sign * shift) for track, sign in pairs]

    def _moved(self, track: Track, turn: int, reach: int, shift: int) -> Track:
        changes = {}
        if track.azimuth_deg is not None:
            azimuth_deg = _stretched(np.unwrap(track.azimuth_deg, period=360), turn) + shift * SHIFT_DEG
            all_round = self.scene.layout == "foa"
            changes["azimuth_deg"] = (wrap_deg(azimuth_deg) if all_round else azimuth_deg.clip(-90, 90)).tolist()
        if track.distance_m is not None:
            changes["distance_m"] = (np.exp(_stretched(np.log(track.distance_m), reach)) * SHIFT_FACTOR**shift).tolist()
        return track.model_copy(update=changes)


def nameable_tracks(scene: Scene) -> list[Track]:
    """Those heard for long enough to follow, and whose label can mean no other track."""
    return [
        track
        for track in scene.tracks
        if track.label != UNKNOWN_LABEL
        and len(track.time_s) >= MIN_HEARD_S * FRAMES_PER_S
        and sum(related(track.label, other.label) for other in scene.tracks) == 1
        and len(naming.match(scene, track.label).tracks) == 1
    ]


def _stretched(values: np.ndarray, sign: int) -> np.ndarray:
    return values.mean() + (values - values.mean()) * MOVEMENT_FACTOR**sign
