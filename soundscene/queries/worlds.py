"""Ways that a scene may truly have been, drawn from the tracks' uncertainty."""

from collections.abc import Collection
from functools import cached_property, lru_cache
from zlib import crc32

import numpy as np

from soundscene.geometry import FRAMES_PER_S, fold_deg, to_frames
from soundscene.motion import Motion
from soundscene.queries.courses import DrawnPath
from soundscene.queries.naming import ANY_SOUND, Fit, fit, kinds_named, normalise, why_not_ruled_out
from soundscene.queries.schema import Unknowable
from soundscene.records import UNKNOWN_LABEL, Scene, Track
from soundscene.uncertainty import AZIMUTH_SPREAD_DEG, LOG_DISTANCE_SPREAD, quantile
from soundscene.vocabulary import LABELS, is_a

DRAWS = 48

RUNNER_UP_SHARES = (0.4, 0.15, 0.08)
"""Of the chance that a label is wrong. The rest is spread over all other labels."""
VOICE_TYPE_SHARE = 0.85
"""Of the doubt about a voice whose runners-up are other voices."""
HALF_MURKY = 0.12
"""The doubt about labels, summed over the tracks that sound at once, at which a scene is midway from clean to murky."""
MASKING = 0.15
"""What it adds to that doubt when the whole recording lies under sounds other than speech, whose pauses hide less."""
# Each pair is for a clean scene and for a murky one.
MISSED_ODDS = (0.03, 0.15)
"""That a sound which is asked after is there without a track."""
PREMISE_ODDS = (20.0, 200.0)
"""Whoever asks what "the dog" did has reason to think that there is one. This is how far that raises the odds."""
MISSED_PREMISE_ODDS = 3.0
"""The odds that such a sound has no track, in a murky scene. Only a clean scene can show that it was not there."""
MAY_BE = 0.5
_TRACKS_PER_TEST = 6  # Listing this many is as much work as one test.
_ROOM_SEED = crc32(b"room")


class Heard:
    """A scene as it was heard. What no draw changes is worked out here, once."""

    def __init__(self, scene: Scene, expected: Collection[str] = ()) -> None:
        """`expected` are the names whose sounds the question takes for granted."""
        self.scene, self.expected = scene, expected
        self.motions = [Motion.of(track) for track in scene.tracks]
        self.is_exact = all(
            track.confidence == 1 and not track.azimuth_noise_deg and not track.distance_noise for track in scene.tracks
        )
        self.in_doubt = not self.is_exact
        self._chances: dict[str, np.ndarray] = {}
        self._best_fits: dict[str, Fit] = {}
        self._near: dict[tuple[int, float], set[int]] = {}

    @cached_property
    def murk(self) -> float:
        """From 0 to 1. Where labels are in doubt, tracks also merge, miss sources and miss movements."""
        return self._murk_of([1 - _sureness(track) for track in self.scene.tracks])

    @cached_property
    def motion_murk(self) -> float:
        """Whether a voice is a woman's or a child's can be in doubt however well its movements are heard."""
        return self._murk_of([_doubt_of_kind(track) for track in self.scene.tracks])

    def _murk_of(self, doubts: list[float]) -> float:
        doubt = float(np.dot(doubts, [len(track.time_s) for track in self.scene.tracks]))
        if self.is_exact:
            return 0
        masking = [motion for motion in self.motions if not is_a(motion.track.label, "speech")]
        masked_share = _frames_in(masking) / max(self.scene.duration_s * FRAMES_PER_S, 1)
        doubt = doubt / _frames_in(self.motions) + MASKING * masked_share
        return doubt**4 / (doubt**4 + HALF_MURKY**4)

    def by_murk(self, if_clean: float, if_murky: float) -> float:
        return if_clean + self.murk * (if_murky - if_clean)

    def best_fit(self, name: str) -> Fit:
        if name not in self._best_fits:
            self._best_fits[name] = max((fit(track.label, name) for track in self.scene.tracks), default=Fit.NO)
        return self._best_fits[name]

    def chances(self, name: str) -> np.ndarray:
        """For each track, that it is the sound of that name."""
        if name not in self._chances:
            each = (_labels(track, name, self.best_fit(name)) for track in self.scene.tracks)
            self._chances[name] = np.array([sum(share * worth for share, worth in labels) for labels in each])
            self.in_doubt |= bool((self._chances[name] % 1).any())
        return self._chances[name]

    def near_in_time(self, motion: Motion, reach_s: float) -> set[int]:
        """The ids of the tracks that sound with this one, or within `reach_s` of it."""
        if (key := (motion.track.id, reach_s)) not in self._near or motion.track.id < 0:
            starts, ends, ids = self._events
            own = Motion(motion.path, np.arange(len(motion.path.time_s))).events
            own_starts, own_ends = np.array([(event.start_s - reach_s, event.end_s + reach_s) for event in own]).T
            near = np.searchsorted(own_starts, ends) > np.searchsorted(own_ends, starts, "right")
            self._near[key] = set(ids[near].tolist())
        return self._near[key]

    @cached_property
    def _events(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        rows = [(event.start_s, event.end_s, event.track.id) for motion in self.motions for event in motion.events]
        starts, ends, ids = np.reshape(rows, (-1, 3)).T
        return starts, ends, ids.astype(int)


class World:
    """One way that the scene may truly have been. Without a `draw`, the likeliest."""

    def __init__(self, heard: Heard, draw: int | None = None, names_in_doubt: bool = True) -> None:
        self.heard, self.scene, self.draw = heard, heard.scene, draw
        self.work = 0
        self.notes: dict[str, str] = {}
        """For each name that has no track of its own label, what became of it."""
        self._names_in_doubt = names_in_doubt and draw is not None
        self._named: dict[str, list[Motion]] = {}
        self._drawn: dict[int, Motion] = {}

    def sources(self) -> list[Motion]:
        self.work += len(self.heard.motions) // _TRACKS_PER_TEST
        return [self._motion(at) for at in range(len(self.heard.motions))]

    def named(self, name: str) -> list[Motion]:
        """Raises Unknowable for a sound that has no track and yet cannot be ruled out."""
        if normalise(name) in ANY_SOUND:
            return self.sources()
        if name not in self._named:
            self._named[name] = self._find(name)
        return self._named[name]

    def _find(self, name: str) -> list[Motion]:
        tracks, chances = self.scene.tracks, self.heard.chances(name)
        if self._names_in_doubt:
            found = [at for at in np.flatnonzero(chances).tolist() if self._is_called(tracks[at], name)]
        else:
            best = self.heard.best_fit(name)
            found = [at for at, track in enumerate(tracks) if fit(track.label, name) == best > Fit.MAY_BE]
        if found:
            return [self._motion(at) for at in found]
        is_expected = name in self.heard.expected
        # A track that another name of the question has for its own cannot be this sound too.
        others = [other for other in self.heard.expected if not set(kinds_named(other)) & set(kinds_named(name))]
        taken = {motion.track.id for other in others for motion in self._named.get(other, ())}
        odds = [
            self.heard.by_murk(*PREMISE_ODDS) * chance * (is_expected and track.id not in taken)
            for track, chance in zip(tracks, chances, strict=True)
        ]
        if is_expected:
            odds += [MISSED_PREMISE_ODDS * self.heard.murk**2, 1 - self.heard.murk]
        else:
            odds += [0 if self.heard.is_exact else self.heard.by_murk(*MISSED_ODDS), 1]
        dice = self._dice(crc32(name.encode())) if self._names_in_doubt else None
        at = int(np.argmax(odds) if dice is None else np.searchsorted(np.cumsum(odds), dice[0] * sum(odds)))
        if at < len(tracks):
            self.notes[name] = "taken"
            return [self._motion(at)]
        if reason := why_not_ruled_out(self.scene, name):
            raise Unknowable(reason)
        if dice is None and chances.max(initial=0) >= MAY_BE / 2:
            raise Unknowable(f'what was heard may or may not be "{name}"')
        if at == len(tracks) and dice is not None:
            if is_expected:
                raise Unknowable("")
            return [_unknown_source(self.scene, name, dice)]
        self.notes[name] = "absent"
        return []

    def _is_called(self, track: Track, name: str) -> bool:
        """A track has one label in a world, so it is never both the man and the woman."""
        left = self._dice(track.id)[0]
        for share, worth in _labels(track, name, self.heard.best_fit(name)):
            if (left := left - share) < 0:
                return worth == 1 or (worth > 0 and self._dice(track.id + crc32(name.encode()))[8] < worth)
        return False

    def _motion(self, at: int) -> Motion:
        heard = self.heard.motions[at]
        if self.draw is None or not (heard.track.azimuth_noise_deg or heard.track.distance_noise):
            return heard
        if at not in self._drawn:
            dice, room_die = self._dice(heard.track.id)[1:], self._dice(_ROOM_SEED)[0]
            path = DrawnPath(heard.path, dice, room_die, self.heard.motion_murk, self.scene.layout == "foa")
            self._drawn[at] = Motion(path, heard.frames)
        return self._drawn[at]

    def _dice(self, seed: int) -> list[float]:
        return _latin_hypercube(seed)[self.draw or 0]


class BlindWorld(World):
    """Nothing is known of its sources. It serves for a question about one track, and raises Unknowable otherwise."""

    def sources(self) -> list[Motion]:
        return self._unknown("", len(self.scene.tracks))

    def _find(self, name: str) -> list[Motion]:
        return self._unknown(name, sum(fit(track.label, name) > Fit.MAY_BE for track in self.scene.tracks))

    def _unknown(self, name: str, tracks: int) -> list[Motion]:
        if tracks > 1:
            raise Unknowable("")
        return [_unknown_source(self.scene, name, self._dice(0))]


def _frames_in(motions: Collection[Motion]) -> int:
    return len(np.unique(to_frames(np.concatenate([[], *(motion.time_s for motion in motions)]))))


def _sureness(track: Track) -> float:
    """That its likeliest label is right. The confidence of an unknown sound is that this label is wrong."""
    return 1 - track.confidence if track.label == UNKNOWN_LABEL else track.confidence


def _doubt_of_kind(track: Track) -> float:
    is_voice = bool(track.other_labels) and all(is_a(label, "speech") for label in (track.label, *track.other_labels))
    return (1 - _sureness(track)) * (1 - VOICE_TYPE_SHARE * is_voice)


def _labels(track: Track, name: str, best: Fit) -> list[tuple[float, float]]:
    """For its own label, each runner-up and the rest: the chance that it is true, and that it then fits the name."""
    own = fit(track.label, name)
    if Fit.MAY_BE < own < best:  # Beside "music", the cello is not what "the music" means.
        return []
    worth = {Fit.NO: 0.0, Fit.MAY_BE: MAY_BE if best <= Fit.MAY_BE else 0.0, Fit.KIND: 1.0, Fit.EXACT: 1.0}
    sure, others = track.confidence, track.other_labels
    if track.label == UNKNOWN_LABEL and not own:
        sure, own, others = (_sureness(track), fit(others[0], name), others[1:]) if others else (0, own, others)
    runners_up = zip(others, RUNNER_UP_SHARES, strict=False)
    named = [(sure, worth[own]), *(((1 - sure) * share, worth[fit(label, name)]) for label, share in runners_up)]
    return [*named, (1 - sum(share for share, _ in named), _share_of_labels(name))]


@lru_cache(4096)
def _share_of_labels(name: str) -> float:
    return sum(fit(label, name) > Fit.MAY_BE for label in LABELS) / len(LABELS)


@lru_cache(2048)
def _latin_hypercube(seed: int) -> list[list[float]]:
    """(draws, dice), between 0 and 1. The seed is fixed, so the same question gets the same answer."""
    strata = np.tile((np.arange(DRAWS)[:, None] + 0.5) / DRAWS, 9)
    return np.random.default_rng(abs(seed)).permuted(strata, axis=0).tolist()


def _unknown_source(scene: Scene, name: str, dice: list[float]) -> Motion:
    """A source of which nothing is known: anywhere, at any time, and as likely to move as not."""
    frames = max(round(scene.duration_s * FRAMES_PER_S), 1)
    count = min(frames, 3 * FRAMES_PER_S)
    time_s = (int(dice[7] * (frames - count)) + np.arange(count)) / FRAMES_PER_S
    along = np.linspace(-0.5, 0.5, count)
    azimuth_deg = 360 * dice[3] - 180 + (dice[1] < 0.5) * quantile(dice[2]) * AZIMUTH_SPREAD_DEG * along
    log_distance = 2 * dice[6] - 0.3 + (dice[4] < 0.5) * quantile(dice[5]) * LOG_DISTANCE_SPREAD * along
    has_places = scene.layout != "mono"
    track = Track.model_construct(
        id=-1 - crc32(name.encode()),
        label=name,
        confidence=1.0,
        time_s=time_s.tolist(),
        azimuth_deg=(azimuth_deg if scene.layout == "foa" else fold_deg(azimuth_deg)).tolist() if has_places else None,
        distance_m=np.exp(log_distance).tolist() if has_places else None,
    )
    return Motion.of(track)
