"""The measured narrator: our tracks, the acoustics estimator, and Whisper on a beam toward each talker."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import torch

from dsast import linking
from dsast.listener import Listener
from dsast.tracklets import Tracklet
from dsast.windows import WINDOW_FRAMES, Progress, no_progress
from sci_phi import ACOUSTICS_FILE_NAME
from sci_phi.levels import decibels
from sci_phi.measured import speech
from sci_phi.measured.acoustics import Acoustics
from sci_phi.measured.background import background_label
from sci_phi.measured.beamforming import beamform
from sci_phi.measured.features import AcousticFeatures, acoustic_features
from sci_phi.measured.window import Window
from sci_phi.prose import with_text
from soundscene.audio import FRAME_SAMPLES, Audio
from soundscene.descriptions import Background, Description, Room, Source, loudest_first, rounded_volume_m3
from soundscene.errors import ModelError
from soundscene.geometry import to_frames
from soundscene.motion import Motion, warnings_for
from soundscene.queries.naming import without_fragments
from soundscene.records import Scene, Track
from soundscene.vocabulary import is_a
from soundscene.wording import movement
from soundscene.zones import zone_of

SHIPPED = Path(__file__).parents[1] / ACOUSTICS_FILE_NAME
MIN_FRAMES = 10
"""A briefer recording shows no decay."""
MAX_RT60_SPREAD = 0.45
"""Of ln(RT60). Sounds that never stop leave the estimator this unsure."""
MIN_SPEECH_FRAMES = 4
MIN_SPEECH_CONFIDENCE = 0.4
SPEECH_MARGIN_FRAMES = 3
MAX_SHARED = 0.2
SILENCE_DB = -120
BACKGROUND_WINDOWS = 5
FOLDED = "Two channels show neither front against back nor height, so a direction in front may as well be behind."
MONO = "One channel gives labels, times, words and levels, but no places and nothing about the room."


@dataclass
class Measurements:
    """What the windows say of one source, or of the room."""

    numbers: dict[str, list[tuple[complex, float]]] = field(default_factory=lambda: defaultdict(list))
    said: list[speech.Transcription | None] = field(default_factory=list)

    def add(self, weight: float, **values: complex) -> None:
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
    def describe(self, audio: Audio, scene: Scene, words: bool = True, progress: Progress = no_progress) -> Description:
        """`scene` is what `listen` made of this audio. Without `words`, Whisper is left out."""
        tracks = without_fragments(scene.tracks)
        room, notes, backgrounds = Measurements(), {track.id: Measurements() for track in tracks}, Counter[str]()
        warnings = [*warnings_for(scene), *{"stereo": [FOLDED], "mono": [MONO]}.get(audio.layout, [])]
        has_room = audio.channels > 1 and audio.limits.has_room
        heard = {track.id: self.listener.tracklet_of(audio, track) for track in tracks if audio.channels > 1}
        for clock in _windows(audio, tracks):
            progress(clock[0] / audio.frames)
            present, window = self._window(audio, tracks, heard, clock)
            own = [notes[track.id] for track in present]
            self._measure(window, room, own, has_room)
            if backgrounds.total() < BACKGROUND_WINDOWS:
                backgrounds[background_label(window, self.listener.tagger)] += 1
            try:
                if words:
                    _note_words(window, present, own, self.listener.device)
            except ModelError as error:
                words = False
                warnings.append(str(error))
        sources = [_source(track, notes[track.id], audio) for track in tracks]
        level_db, background = room.mean("background_db"), Background()
        if level_db is not None and level_db > SILENCE_DB:
            background = Background(label=backgrounds.most_common(1)[0][0], loudness_db=np.round(level_db))
        description = Description(
            room=_room(room) if any(track.distance_m for track in tracks) else Room(),
            background=background,
            sources=sorted(sources, key=loudest_first),
            layout=audio.layout,
            warnings=warnings,
        )
        return with_text(description)

    def _window(
        self, audio: Audio, tracks: list[Track], heard: dict[int, Tracklet | None], clock: np.ndarray
    ) -> tuple[list[Track], Window]:
        present, trajectories = [], []
        for track in tracks:
            frames = to_frames(track.time_s)
            inside = slice(*np.searchsorted(frames, [clock[0], clock[-1] + 1]))
            if inside.stop > inside.start:
                present.append(track)
                trajectories.append(
                    linking.Trajectory((frames[inside] - clock[0]).tolist(), (track.azimuth_deg or [])[inside])
                )
        known = [own.between(clock[0], clock[-1] + 1) for track in present if (own := heard.get(track.id))]
        if len(known) < len(present):
            return present, Window.along(audio.excerpt(clock), self.listener.dsast, trajectories)
        tracklets = [replace(own, frames=own.frames - clock[0]) for own in known]
        return present, Window.of(audio.excerpt(clock), [np.array(each.frames) for each in trajectories], tracklets)

    def _measure(self, window: Window, room: Measurements, sources: list[Measurements], has_room: bool) -> None:
        if not (has_room and sources and window.audio.frames >= MIN_FRAMES):
            if (unclaimed := window.unclaimed_power) is not None:
                room.add(window.audio.frames, background_db=decibels(unclaimed))
            for number, notes in enumerate(sources):
                notes.add(len(window.frames[number]), power=window.masked_power(number))
            return
        features, guesses = acoustic_features(window)
        estimate = self.acoustics(
            AcousticFeatures(*(part[None] for part in features)), torch.ones(1, len(guesses), dtype=torch.bool)
        )
        log_rt60, log_volume, background_shift_db, spread = map(float, estimate[:4])
        room.add(window.audio.frames, background_db=decibels(window.background_power) + background_shift_db)
        room.add(spread**-2, log_rt60=log_rt60, log_volume=log_volume, spread=spread)
        each = zip(sources, guesses, window.frames, torch.cat(estimate[4:]).T.tolist(), strict=True)
        for notes, guess, frames, (c50_db, farther, louder_db, left_deg, higher_deg) in each:
            notes.add(
                len(frames),
                c50_db=c50_db,
                log_distance=guess.log_distance + farther,
                power=10 ** ((guess.loudness_db + louder_db) / 10),
                bearing=np.exp(1j * np.radians(guess.azimuth_deg + left_deg)),
                elevation_deg=guess.elevation_deg + higher_deg,
            )


def _windows(audio: Audio, tracks: list[Track]) -> Iterator[np.ndarray]:
    """The frames of each window. It ends where the talkers are quietest, so that no word is cut."""
    speaking = np.zeros(audio.frames)
    for track in filter(_is_speech, tracks):
        speaking[to_frames(track.time_s)] += 10 ** (np.array(track.level_db or 0) / 10)
    start = 0
    while audio.frames - start > WINDOW_FRAMES:
        earliest, latest = start + WINDOW_FRAMES // 2, min(start + WINDOW_FRAMES, audio.frames - 3 * MIN_FRAMES)
        stop = latest - int(np.convolve(speaking[earliest:latest], np.ones(3), "valid")[::-1].argmin()) - 2
        yield np.arange(start, stop)
        start = stop
    if audio.frames:
        yield np.arange(start, audio.frames)


def _is_speech(track: Track) -> bool:
    return is_a(track.label, "speech") and track.confidence >= MIN_SPEECH_CONFIDENCE


def _note_words(window: Window, tracks: list[Track], notes: list[Measurements], device: torch.device) -> None:
    talkers = [n for n, track in enumerate(tracks) if _is_speech(track) and len(window.frames[n]) >= MIN_SPEECH_FRAMES]
    if window.audio.channels == 1:
        talkers = _heard_alone(window, talkers)
    if not talkers:
        return
    voices = beamform(window, talkers) if window.audio.channels > 1 else window.samples.expand(len(talkers), -1)
    for number, voice in zip(talkers, voices, strict=True):
        # Only while this talker sounds, or Whisper would write down what leaks from the others.
        near = window.frames[number][:, None] + np.arange(-SPEECH_MARGIN_FRAMES, SPEECH_MARGIN_FRAMES + 1)
        kept = voice.view(-1, FRAME_SAMPLES)[np.unique(near.clip(0, window.audio.frames - 1))]
        notes[number].said.append(speech.transcribe(kept.flatten().numpy(), device))


def _heard_alone(window: Window, talkers: list[int]) -> list[int]:
    """One channel cannot part voices, and one talker must not be given another's words."""
    voices = np.bincount(np.concatenate([np.zeros(0, int), *(window.frames[number] for number in talkers)]))
    return [number for number in talkers if (voices[window.frames[number]] > 1).mean() <= MAX_SHARED]


def _room(notes: Measurements) -> Room:
    log_rt60, log_volume, spread = map(notes.mean, ("log_rt60", "log_volume", "spread"))
    if log_rt60 is None or log_volume is None or spread is None or spread > MAX_RT60_SPREAD:
        return Room()
    return Room(rt60_s=max(np.exp(log_rt60).round(1), 0.1), volume_m3=rounded_volume_m3(float(np.exp(log_volume))))


def _source(track: Track, notes: Measurements, audio: Audio) -> Source:
    motion = Motion.of(track)
    azimuth, distance = motion.azimuth, motion.log_distance
    moves = any(course.changes for course in (azimuth, distance) if course)
    bearing, log_distance, c50_db, power = map(notes.mean, ("bearing", "log_distance", "c50_db", "power"))
    direction = distance_m = None
    if azimuth and bearing is not None and audio.layout == "foa":
        elevation_deg = float(np.clip(notes.mean("elevation_deg") or 0, -90, 90)) if audio.has_elevation else None
        direction = zone_of(float(np.angle(bearing, deg=True)), elevation_deg)
    elif azimuth:
        direction = zone_of(azimuth.typical, motion.elevation.typical if motion.elevation else None)
    if distance:
        # A walk is told in the track's own metres, and the one figure must not contradict those.
        distance_m = max(np.exp(distance.typical if moves or log_distance is None else log_distance).round(1), 0.1)
    heard = [said for said in notes.said if said]
    languages = Counter(said.language for said in heard if said.language)
    return Source(
        label=track.label,
        transcript=" ".join(said.words if said else "[…]" for said in notes.said) if heard else None,
        language=languages.most_common(1)[0][0] if languages else None,
        onset_s=motion.start_s,
        offset_s=motion.end_s,
        direction=direction,
        distance_m=distance_m,
        loudness_db=None if power is None else round(decibels(float(power))),
        c50_db=np.round(c50_db) if distance and c50_db is not None else None,
        movement=movement(motion) if moves else None,
        track_id=track.id,
    )
