"""From a scene's talkers to their words: each one's beam, with the long pauses cut out, is heard by Whisper."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import torch

from dsast.windows import Progress, no_progress
from sci_phi.measured.beamforming import beamform
from sci_phi.measured.following import Follower, is_talker
from sci_phi.measured.speech import MAX_SAMPLES, HeardWord, Whisper
from sci_phi.measured.turns import Said, turns_of
from sci_phi.measured.window import Window
from soundscene.audio import FRAME_SAMPLES, SAMPLE_RATE
from soundscene.geometry import runs
from soundscene.transcripts import Turn, Word

MIN_SPEECH_FRAMES = 3
MARGIN_FRAMES = 3
MAX_SHARED = 0.2
DOUBTFUL_BELOW = 0.5
MAX_UNHEARD_SAMPLES = 3 * SAMPLE_RATE
"""Whisper may stop early, and what is left is then heard again."""
MAX_WAIT_FRAMES = 600
QUIET_AMPLITUDE, MAX_QUIET_SAMPLES = 0.1, SAMPLE_RATE // 5
"""Whisper's words abut, so each takes in the pause beside it: what stays below this share of its peak for so long."""


@dataclass
class Passage:
    """Frames of one talker's beam, end to end."""

    frames: list[int] = field(default_factory=list)
    samples: np.ndarray = field(default_factory=lambda: np.zeros(0, np.float32))

    def add(self, frames: np.ndarray, samples: np.ndarray) -> None:
        self.frames += frames.tolist()
        self.samples = np.concatenate([self.samples, samples])

    def timed(self, word: HeardWord) -> Word:
        """On the recording's clock. A word that seems to span a pause goes to the side with more of its energy."""
        first = min(word.start, len(self.samples) - 1)
        amplitude = np.abs(self.samples[first : max(word.stop, first + 1)])
        loud = np.flatnonzero(amplitude >= amplitude.max() * QUIET_AMPLITUDE)
        frames, within = np.divmod(first + loud, FRAME_SAMPLES)
        clock, energy = np.array(self.frames)[frames] * FRAME_SAMPLES + within, np.square(amplitude[loud], dtype=float)
        own = max(runs(clock, MAX_QUIET_SAMPLES), key=lambda run: energy[np.searchsorted(clock, run)].sum())
        onset, last = own[0], own[-1]
        return Word(
            text=word.text,
            onset_s=onset * 100 // SAMPLE_RATE / 100,
            offset_s=(last * 100 // SAMPLE_RATE + 1) / 100,
            probability=round(word.probability, 3),
            doubtful=word.probability < DOUBTFUL_BELOW,
        )


@torch.inference_mode()
def transcribe(
    follower: Follower, whisper: Whisper, language: str | None = None, progress: Progress = no_progress
) -> list[Turn]:
    said: dict[int, list[Said]] = defaultdict(list)
    for track_id, passage in passages(follower, progress):
        said[track_id] += _heard(passage, whisper, language)
    return turns_of([(track, said[track.id]) for track in follower.tracks if said[track.id]])


def passages(follower: Follower, progress: Progress = no_progress) -> Iterator[tuple[int, Passage]]:
    """With their tracks' ids. Each is as long as Whisper takes, which costs the same and gives it more context."""
    waiting: dict[int, Passage] = {}
    for clock in follower.clocks():
        progress(clock[0] / follower.audio.frames)
        for track_id in [key for key, passage in waiting.items() if clock[0] - passage.frames[-1] > MAX_WAIT_FRAMES]:
            yield track_id, waiting.pop(track_id)
        present = follower.present(clock)
        if talkers := [number for number, track in enumerate(present) if is_talker(track)]:
            for number, frames, samples in _voices(follower.window(clock), talkers):
                track_id = present[number].id
                if track_id in waiting and len(waiting[track_id].samples) + len(samples) > MAX_SAMPLES:
                    yield track_id, waiting.pop(track_id)
                waiting.setdefault(track_id, Passage()).add(frames + clock[0], samples)
    yield from waiting.items()


def _voices(window: Window, talkers: list[int]) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """Each talker's frames and samples while they sound, or Whisper would write down what leaks from others."""
    clock = np.arange(window.audio.frames)
    gaps = np.array([np.abs(clock[:, None] - window.frames[number]).min(1) for number in talkers])
    beams = beamform(window, talkers) if window.audio.channels > 1 else window.samples.expand(len(talkers), -1)
    for number, gap, beam in zip(talkers, gaps, beams, strict=True):
        kept = gap <= MARGIN_FRAMES
        if window.audio.channels == 1:
            # One channel cannot part voices, and one talker must not be given another's words.
            if ((gaps == 0).sum(0)[gap == 0] > 1).mean() > MAX_SHARED:
                continue
            kept &= gap == gaps.min(0)
        if len(window.frames[number]) >= MIN_SPEECH_FRAMES:
            yield number, clock[kept], beam.view(-1, FRAME_SAMPLES).numpy()[kept].ravel()


def _heard(passage: Passage, whisper: Whisper, language: str | None) -> Iterator[Said]:
    start = 0
    while True:
        words, spoken = whisper.hear(passage.samples[start:], language)
        for word in words:
            yield Said(passage.timed(word._replace(start=start + word.start, stop=start + word.stop)), spoken)
        if not words:
            return
        start += max(words[-1].stop, SAMPLE_RATE)
        if len(passage.samples) - start <= MAX_UNHEARD_SAMPLES:
            return
