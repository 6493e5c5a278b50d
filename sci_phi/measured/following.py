"""Follows a scene's tracks through their recording, one window at a time."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dsast.linking import Trajectory
from dsast.listener import Listener
from dsast.windows import WINDOW_FRAMES
from sci_phi.measured.window import Window
from soundscene.audio import Audio
from soundscene.geometry import to_frames
from soundscene.records import Track
from soundscene.vocabulary import is_a

MIN_SPEECH_CONFIDENCE = 0.4
MIN_LAST_FRAMES = 30


def is_talker(track: Track) -> bool:
    return is_a(track.label, "speech") and track.confidence >= MIN_SPEECH_CONFIDENCE


class Follower:
    def __init__(self, audio: Audio, tracks: list[Track], listener: Listener) -> None:
        """DSAST runs again only where `listener` did not just make these tracks of this very `Audio`."""
        self.audio, self.tracks, self._dsast = audio, tracks, listener.dsast
        self.frames = {track.id: to_frames(track.time_s) for track in tracks}
        self._heard = {track.id: listener.tracklet_of(audio, track) for track in tracks if audio.channels > 1}

    def clocks(self) -> Iterator[np.ndarray]:
        """The frames of each window. It ends where the talkers are quietest, so that no word is cut."""
        end, speaking = self.audio.frames, np.zeros(self.audio.frames)
        for track in filter(is_talker, self.tracks):
            speaking[self.frames[track.id]] += 10 ** (np.array(track.level_db or 0) / 10)
        start = 0
        while end - start > WINDOW_FRAMES:
            earliest, latest = start + WINDOW_FRAMES // 2, min(start + WINDOW_FRAMES, end - MIN_LAST_FRAMES)
            stop = latest - int(np.convolve(speaking[earliest:latest], np.ones(3), "valid")[::-1].argmin()) - 2
            yield np.arange(start, stop)
            start = stop
        if end:
            yield np.arange(start, end)

    def present(self, clock: np.ndarray) -> list[Track]:
        return [track for track in self.tracks if len(self.frames[track.id][self._rows(track, clock)])]

    def window(self, clock: np.ndarray) -> Window:
        """Its sources are the tracks that are `present`, in that order."""
        present, excerpt, trajectories = self.present(clock), self.audio.excerpt(clock), []
        for track in present:
            rows = self._rows(track, clock)
            frames = self.frames[track.id][rows] - clock[0]
            trajectories.append(Trajectory(frames.tolist(), (track.azimuth_deg or [])[rows]))
        known = [own.between(clock[0], clock[-1] + 1) for track in present if (own := self._heard.get(track.id))]
        if len(known) < len(present):
            return Window.along(excerpt, self._dsast, trajectories)
        tracklets = [replace(own, frames=own.frames - clock[0]) for own in known]
        return Window.of(excerpt, [np.array(each.frames) for each in trajectories], tracklets)

    def _rows(self, track: Track, clock: np.ndarray) -> slice:
        return slice(*np.searchsorted(self.frames[track.id], [clock[0], clock[-1] + 1]))
