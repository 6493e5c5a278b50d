"""Whole scenes: who sounds when, where and how loud."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from soundscene.audio import FRAME_SAMPLES, SAMPLE_RATE, Audio
from soundscene.geometry import FRAMES_PER_S, fold_deg, to_polar
from soundscene.records import Layout, Scene, Track
from soundscene.simulator import devices, dsp, render, rooms
from soundscene.simulator.backgrounds import render_background
from soundscene.simulator.microphones import FREQUENCIES_HZ, Head, Kind, draw_microphone
from soundscene.simulator.render import Stage
from soundscene.simulator.sounds import VEHICLE, SoundBank, activity
from soundscene.simulator.trajectories import STANDING, Move, draw_trajectory

TRAJECTORY_TRIES = 200
MOVES: dict[Move, float] = {
    "stand": 0.24, "louder": 0.16, "approach": 0.18, "retreat": 0.18,
    "cross": 0.17, "pass by": 0.08, "out and back": 0.06,
}  # fmt: skip


@dataclass(frozen=True)
class Recipe:
    """What to simulate. Mappings give relative odds."""

    labels: Mapping[str, float]
    microphones: Mapping[Kind, float] = field(
        default_factory=lambda: {"coincident": 0.25, "binaural": 0.33, "spaced": 0.22, "foa": 0.2}
    )
    source_counts: Mapping[int, float] = field(default_factory=lambda: {0: 0.03, 1: 0.37, 2: 0.38, 3: 0.22})
    moves: Mapping[Move, float] = field(default_factory=lambda: MOVES)
    frames: int = 5 * FRAMES_PER_S
    rt60_range_s: tuple[float, float] = (0.08, 2.0)
    snr_range_db: tuple[float, float] = (6, 42)
    outdoor_share: float = 0.09
    device_share: float = 0.2
    turn_taking_share: float = 0.36
    same_label_share: float = 0.15
    """How often the second source is made of the first one's kind; four times as often when they take turns."""
    scenes_per_stage: int = 6
    whole_utterances: bool = False
    """Whether a talker says one clip from start to end, so that its transcript holds."""
    accept_trajectory: Callable[[Move, np.ndarray], bool] | None = None
    """Given the positions at which a source sounds, whether to keep them or draw again."""


@dataclass(frozen=True)
class Source:
    label: str
    move: Move
    active: np.ndarray
    """(frame,)"""
    trajectory_m: np.ndarray
    """(frame, 3)"""
    stem: np.ndarray
    """The source alone at the microphone, before any device processing: (channel, sample)."""
    drr_db: np.ndarray
    """Direct over reflected sound in each frame, above 500 Hz."""
    response: np.ndarray
    """The impulse response halfway along the path: (channel, sample)."""
    transcript: str | None = None


@dataclass(frozen=True)
class Simulation:
    audio: Audio
    sources: list[Source]
    background: np.ndarray
    stage: Stage
    gain: float = 1
    """From the stems and the background to their level in the audio."""

    def positions(self, source: Source) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Azimuth, elevation and distance as this microphone's labels give them."""
        azimuth_deg, elevation_deg, distance_m = to_polar(source.trajectory_m)
        return azimuth_deg if self.audio.layout == "foa" else fold_deg(azimuth_deg), elevation_deg, distance_m

    def truth(self) -> Scene:
        tracks = []
        for number, source in enumerate(self.sources):
            azimuth_deg, elevation_deg, distance_m = (
                values[source.active].tolist() for values in self.positions(source)
            )
            tracks.append(
                Track(
                    id=number,
                    label=source.label,
                    confidence=1,
                    time_s=(np.flatnonzero(source.active) / FRAMES_PER_S).tolist(),
                    azimuth_deg=azimuth_deg,
                    elevation_deg=elevation_deg if self.audio.layout == "foa" else None,
                    distance_m=distance_m,
                )
            )
        return Scene(duration_s=self.audio.samples.shape[1] / SAMPLE_RATE, layout=self.audio.layout, tracks=tracks)


class Simulator:
    """An endless stream of scenes. The same sounds, recipe and seed give the same stream."""

    def __init__(self, bank: SoundBank, heads: Sequence[Head], recipe: Recipe, seed: int | Sequence[int]) -> None:
        self.bank, self.heads, self.recipe = bank, heads, recipe
        self.rng = np.random.default_rng(seed)

    @property
    def samples(self) -> int:
        return self.recipe.frames * FRAME_SAMPLES

    def __iter__(self) -> Iterator[Simulation]:
        while True:
            stage = self.draw_stage()
            for _ in range(self.recipe.scenes_per_stage):
                yield self.draw_scene(stage)

    def draw_stage(self) -> Stage:
        rng = self.rng
        room = rooms.draw_room(rng, rng.random() < self.recipe.outdoor_share, self.recipe.rt60_range_s)
        microphone = draw_microphone(self._pick(self.recipe.microphones), self.heads, rng)
        mixer = microphone.diffuse_mixer(rng)
        background, label = render_background(self.bank, mixer, self.samples, room.outdoors, rng)
        return Stage(room, microphone, rooms.render_tails(room, mixer, rng), background, label)

    def draw_scene(self, stage: Stage) -> Simulation:
        rng = self.rng
        count = self._pick(self.recipe.source_counts)
        taking_turns = count > 1 and rng.random() < self.recipe.turn_taking_share
        spans = self._turns(count) if taking_turns else [self._span() for _ in range(count)]
        azimuths_deg = [self._azimuth(stage) for _ in range(count)]
        if taking_turns and rng.random() < 0.65:
            azimuths_deg[1] = azimuths_deg[0] + rng.normal(0, 10)
        drawn: list[Source] = []
        for span, azimuth_deg in zip(spans, azimuths_deg, strict=True):
            label = self._second_label(drawn[0].label, taking_turns) if len(drawn) == 1 else None
            drawn.append(self._source(stage, span, azimuth_deg, label or self._pick(self.recipe.labels)))
        sources = [source for source in drawn if source.active.any()]
        noise_gain = dsp.from_db(-rng.uniform(*self.recipe.snr_range_db))
        background = np.roll(stage.background, rng.integers(self.samples), axis=1) * noise_gain
        mix = sum((source.stem for source in sources), background)
        if rng.random() < self.recipe.device_share:
            mix = devices.process(mix, rng)
        layout: Layout = "foa" if stage.microphone.kind == "foa" else "stereo"
        gain = dsp.from_db(-rng.uniform(1, 20)) / np.abs(mix).max()
        return Simulation(Audio(mix * gain, layout), sources, background, stage, float(gain))

    def _pick[Choice](self, odds: Mapping[Choice, float]) -> Choice:
        weights = np.cumsum(list(odds.values()))
        return list(odds)[np.searchsorted(weights, self.rng.random() * weights[-1], side="right")]

    def _second_label(self, first: str, taking_turns: bool) -> str | None:
        share = self.recipe.same_label_share * (4 if taking_turns else 1)
        return first if share and first in self.recipe.labels and self.rng.random() < share else None

    def _azimuth(self, stage: Stage) -> float:
        microphone, variant = stage.microphone, self.rng.random()
        if microphone.faces_front:
            return self.rng.uniform(-65, 65)
        if variant < 0.15:
            return self.rng.normal(0, 4)
        return self.rng.uniform(-180, 180) if microphone.kind == "foa" or variant > 0.85 else self.rng.uniform(-85, 85)

    def _span(self) -> np.ndarray:
        """The frames in which a source may sound: all, one stretch, or all but one pause."""
        frames, variant = self.recipe.frames, self.rng.random()
        length = self.rng.integers(frames // 8, frames * 3 // 4 if variant > 0.75 else frames // 2)
        start = self.rng.integers(frames - length + 1)
        stretch = (np.arange(frames) >= start) & (np.arange(frames) < start + length)
        return stretch if variant > 0.75 else ~stretch if variant > 0.6 else np.ones(frames, bool)

    def _turns(self, count: int) -> list[np.ndarray]:
        """The first two sources alternate; a third sounds as it likes."""
        clock = np.linspace(0, 1, self.recipe.frames)
        changes = self.rng.uniform([0.2, 0.72], [0.52, 1.5])
        second = np.searchsorted(changes, clock) == 1
        spoken = np.abs(clock[:, None] - changes).min(1) > self.rng.uniform(0, 0.07)
        return [~second & spoken, second & spoken] + [self._span() for _ in range(count - 2)]

    def _source(self, stage: Stage, span: np.ndarray, azimuth_deg: float, label: str) -> Source:
        rng = self.rng
        move = self._pick(self.recipe.moves)
        if stage.room.outdoors and "engine" in self.recipe.labels and rng.random() < 0.5:
            label, move = (VEHICLE, "drive by") if rng.random() < 0.85 else ("engine", "louder")
            span = np.ones_like(span)
        spoken = self.bank.utterance(label, self.samples, rng) if self.recipe.whole_utterances else None
        sound, transcript = spoken or (self._excerpt(label, span), None)
        active = activity(sound) & (span | bool(spoken))
        trajectory_m = self._trajectory(stage, move, azimuth_deg, active)
        if move == "drive by":
            sound = render.with_doppler(sound, trajectory_m)
        stem, drr_db, response = self.render_source(stage, sound, trajectory_m, move)
        level = dsp.rms(stem) / max(float(active.mean()), 0.1) ** 0.5
        stem *= dsp.from_db(rng.triangular(-7.5, 0, 7.5)) / level
        return Source(label, move, active, trajectory_m, stem, drr_db, response, transcript)

    def _excerpt(self, label: str, span: np.ndarray) -> np.ndarray:
        sound = np.zeros((len(span), FRAME_SAMPLES), np.float32)
        sound[span] = self.bank.excerpt(label, span.sum() * FRAME_SAMPLES, self.rng).reshape(-1, FRAME_SAMPLES)
        return sound.ravel()

    def _trajectory(self, stage: Stage, move: Move, azimuth_deg: float, active: np.ndarray) -> np.ndarray:
        """A small room or a brief sound may leave no acceptable path; the last one drawn then stands."""
        rng, accept = self.rng, self.recipe.accept_trajectory
        for _ in range(TRAJECTORY_TRIES):
            steep = rng.random() < (0.35 if stage.microphone.kind == "foa" else 0.08)
            tilt_deg = rng.uniform(-50, 70) if steep else rng.normal(0, 7)
            trajectory_m = draw_trajectory(move, stage.room, azimuth_deg, tilt_deg, len(active), rng)
            if accept is None or not active.any() or accept(move, trajectory_m[active]):
                break
        return trajectory_m

    def render_source(
        self, stage: Stage, sound: np.ndarray, trajectory_m: np.ndarray, move: Move
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The stem, its direct-to-reverberant ratio in each frame, and its impulse response halfway."""
        rng = self.rng
        colour = dsp.from_db(dsp.over_octaves(rng.normal(0, rng.uniform(0, 4), 8), FREQUENCIES_HZ))
        # Talkers and loudspeakers beam their treble ahead, so less of it excites the room.
        directivity_db = np.array([0, 0.5, 1.2, 2.4, 3.6, 4.6, 5.4, 6]) * rng.uniform(0.5, 2.2) + rng.normal(0, 0.8, 8)
        if rng.random() < 0.08:
            directivity_db *= rng.uniform(-0.6, 0.3)
        scattered = colour * dsp.from_db(dsp.over_octaves(-directivity_db, FREQUENCIES_HZ))
        sound = sound * render.per_sample(self._effort(stage, trajectory_m, move), len(sound))
        stops = int(
            rng.choice([1, 2], p=[0.8, 0.2]) if move in STANDING else rng.choice([1, 2, 3, 4], p=[0.08, 0.2, 0.5, 0.22])
        )
        direct = render.render_direct(stage, sound, trajectory_m, colour)
        reflected, room_gain, reflections = render.render_reverberation(
            stage, sound, trajectory_m, scattered, stops, rng
        )
        drr_db = directivity_db[3:].mean() - 10 * np.log10(room_gain * np.square(trajectory_m).sum(1))
        return (
            direct + reflected,
            drr_db,
            render.whole_response(stage, reflections, trajectory_m[len(trajectory_m) // 2], colour),
        )

    def _effort(self, stage: Stage, trajectory_m: np.ndarray, move: Move) -> np.ndarray:
        """The source's own gain in each frame. It varies so that loudness alone never gives the distance away."""
        rng, frames = self.rng, len(trajectory_m)
        variant = rng.random()
        if move == "louder" or (move not in ("stand", "drive by") and variant < 0.15):
            change_db = rng.choice([-1, 1]) * rng.uniform(4, 14)
            return dsp.from_db(
                np.interp(np.linspace(0, 1, frames), rng.uniform([-0.2, 0.6], [0.4, 1.2]), [0, change_db])
            )
        if move != "drive by" and variant < 0.55:
            return 1 / np.sqrt(1 / np.square(trajectory_m).sum(1) + np.square(stage.tails[0]).sum(1).mean())
        return np.ones(frames)
