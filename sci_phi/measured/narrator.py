"""The measured narrator: our tracks, the acoustics estimator, and the words of a transcript."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch

from dsast.listener import Listener
from dsast.windows import Progress, no_progress
from sci_phi import ACOUSTICS_FILE_NAME
from sci_phi.levels import decibels
from sci_phi.measured.acoustics import MIN_FRAMES, SHIPPED, Acoustics
from sci_phi.measured.background import background_label
from sci_phi.measured.features import acoustic_features
from sci_phi.measured.following import Follower
from sci_phi.measured.window import Window
from sci_phi.prose import FOLDED, with_text
from soundscene.audio import Audio
from soundscene.descriptions import Background, Description, Room, Source, loudest_first, rounded_volume_m3
from soundscene.motion import Motion, warnings_for
from soundscene.records import Scene, Track
from soundscene.transcripts import Transcript, Turn
from soundscene.wording import movement
from soundscene.zones import zone_of

MAX_RT60_SPREAD = 0.45
"""Of ln(RT60). Sounds that never stop leave the estimator this unsure."""
MIN_MEAN_WORD_PROBABILITY = 0.3
"""A description marks no words, so a turn that is mostly guesswork is left out."""
SILENCE_DB = -120
BACKGROUND_WINDOWS = 5
MONO = "One channel gives labels, times, words and levels, but no places and nothing about the room."


@dataclass
class Measurements:
    """What the windows say of one source, or of the room."""

    numbers: dict[str, list[tuple[float, float]]] = field(default_factory=lambda: defaultdict(list))

    def add(self, weight: float, **values: float) -> None:
        for name, value in values.items():
            self.numbers[name].append((value, weight))

    def mean(self, name: str) -> np.ndarray | None:
        if not self.numbers[name]:
            return None
        values, weights = zip(*self.numbers[name], strict=True)
        return np.average(values, weights=weights)


class MeasuredNarrator:
    def __init__(self, listener: Listener, folder: Path | None = None) -> None:
        own = folder and folder / ACOUSTICS_FILE_NAME
        self.listener = listener
        self.acoustics = Acoustics.load(own if own and own.exists() else SHIPPED)

    @torch.inference_mode()
    def describe(
        self, audio: Audio, scene: Scene, transcript: Transcript, progress: Progress = no_progress
    ) -> Description:
        """`scene` is what `listen` made of this audio, and `transcript` holds its words, if they are wanted."""
        tracks = scene.tracks
        room, notes, backgrounds = Measurements(), {track.id: Measurements() for track in tracks}, Counter[str]()
        layout_notes = {"stereo": [FOLDED], "mono": [MONO]}.get(audio.layout, [])
        has_room, follower = audio.channels > 1 and audio.limits.has_room, Follower(audio, tracks, self.listener)
        for clock in follower.clocks():
            progress(clock[0] / audio.frames)
            window = follower.window(clock)
            self._measure(window, room, [notes[track.id] for track in follower.present(clock)], has_room)
            if backgrounds.total() < BACKGROUND_WINDOWS:
                backgrounds[background_label(window, self.listener.tagger)] += 1
        sources = [_source(track, notes[track.id], transcript) for track in tracks]
        level_db, background = room.mean("background_db"), Background()
        if level_db is not None and level_db > SILENCE_DB:
            background = Background(label=backgrounds.most_common(1)[0][0], loudness_db=np.round(level_db))
        description = Description(
            room=_room(room) if any(track.distance_m for track in tracks) else Room(),
            background=background,
            sources=sorted(sources, key=loudest_first),
            layout=audio.layout,
            warnings=list(dict.fromkeys([*warnings_for(scene), *layout_notes, *transcript.warnings])),
        )
        return with_text(description)

    def _measure(self, window: Window, room: Measurements, sources: list[Measurements], has_room: bool) -> None:
        if not (has_room and sources and window.audio.frames >= MIN_FRAMES):
            if (unclaimed := window.unclaimed_power) is not None:
                room.add(window.audio.frames, background_db=decibels(unclaimed))
            for number, notes in enumerate(sources):
                notes.add(len(window.frames[number]), power=window.masked_power(number))
            return
        features, guesses = acoustic_features(window)
        estimate = self.acoustics.estimate(features)
        log_rt60, log_volume, background_shift_db, spread = map(float, estimate[:4])
        room.add(window.audio.frames, background_db=decibels(window.background_power) + background_shift_db)
        room.add(spread**-2, log_rt60=log_rt60, log_volume=log_volume, spread=spread)
        each = zip(sources, guesses, window.frames, torch.cat(estimate[4:]).T.tolist(), strict=True)
        for notes, guess, frames, (c50_db, _, louder_db, _, higher_deg) in each:
            notes.add(
                len(frames),
                c50_db=c50_db,
                power=10 ** ((guess.loudness_db + louder_db) / 10),
                elevation_deg=guess.elevation_deg + higher_deg,
            )


def _room(notes: Measurements) -> Room:
    log_rt60, log_volume, spread = map(notes.mean, ("log_rt60", "log_volume", "spread"))
    if log_rt60 is None or log_volume is None or spread is None or spread > MAX_RT60_SPREAD:
        return Room()
    return Room(rt60_s=max(np.exp(log_rt60).round(1), 0.1), volume_m3=rounded_volume_m3(float(np.exp(log_volume))))


def _source(track: Track, notes: Measurements, transcript: Transcript) -> Source:
    motion = Motion.of(track)
    azimuth, distance = motion.azimuth, motion.log_distance
    moves = any(course.changes for course in (azimuth, distance) if course)
    c50_db, power, height_deg = map(notes.mean, ("c50_db", "power", "elevation_deg"))
    elevation_deg = None
    if motion.elevation:
        # DSAST's heights lean toward the horizon, and the estimator's less so.
        elevation_deg = motion.elevation.typical if height_deg is None else float(np.clip(height_deg, -90, 90))
    turns = [turn for turn in transcript.turns if turn.track == track.id]
    languages = Counter(turn.language for turn in turns if turn.language)
    return Source(
        label=track.label,
        transcript=_words(turns),
        language=languages.most_common(1)[0][0] if languages else None,
        onset_s=motion.start_s,
        offset_s=motion.end_s,
        direction=zone_of(azimuth.typical, elevation_deg) if azimuth else None,
        distance_m=max(np.exp(distance.typical).round(1), 0.1) if distance else None,
        loudness_db=None if power is None else round(decibels(float(power))),
        c50_db=np.round(c50_db) if distance and c50_db is not None else None,
        movement=movement(motion) if moves else None,
        track_id=track.id,
    )


def _words(turns: list[Turn]) -> str | None:
    sure = [np.mean([word.probability for word in turn.words]) >= MIN_MEAN_WORD_PROBABILITY for turn in turns]
    return " ".join(turn.text if kept else "[…]" for turn, kept in zip(turns, sure, strict=True)) if any(sure) else None
