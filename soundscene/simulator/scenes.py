"""Whole scenes: a script's parts, performed on a stage and recorded."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from soundscene.audio import FRAME_SAMPLES, SAMPLE_RATE, Audio
from soundscene.geometry import FRAMES_PER_S, fold_deg, runs, to_polar
from soundscene.records import Layout, Scene, Track
from soundscene.simulator import devices, dsp, render, rooms
from soundscene.simulator.backgrounds import render_background, render_wind
from soundscene.simulator.microphones import FREQUENCIES_HZ, Head, draw_microphone
from soundscene.simulator.performers import Performer, tyre_noise
from soundscene.simulator.recipe import Recipe, Script, pick
from soundscene.simulator.render import Stage
from soundscene.simulator.scripts import Director, Part
from soundscene.simulator.sounds import SoundBank, activity
from soundscene.simulator.trajectories import STANDING, Move, draw_trajectory, drive_by

TRAJECTORY_TRIES = 200
WINDY_SHARE = 0.45
PHYSICAL_LEVEL_SHARE = 0.6
"""How often the nearer of a scene's sources are the louder. In a mixture, level says nothing of distance."""
VEHICLE_REACH = 4
"""A vehicle counts as sounding within this many times its least distance, which is within 12 dB."""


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
    """The impulse response halfway along the trajectory: (channel, sample)."""
    transcript: str | None = None
    clip_number: int | None = None
    """Which of the label's clips it plays."""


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
            scripts = self.recipe.scripts
            indoor = {script: odds for script, odds in scripts.items() if script != "road"}
            road = "road" in scripts and pick(scripts, self.rng) == "road"
            stage = self.draw_stage(road)
            for _ in range(self.recipe.scenes_per_stage):
                script = "road" if road else pick(indoor, self.rng) if len(indoor) > 1 else next(iter(indoor))
                yield self.draw_scene(stage, script)

    def draw_stage(self, road: bool = False) -> Stage:
        rng = self.rng
        room = rooms.draw_room(rng, road or rng.random() < self.recipe.outdoor_share, self.recipe.rt60_range_s)
        # Roads are mostly recorded on phones.
        odds = {kind: odds * (5 if road and kind == "spaced" else 1) for kind, odds in self.recipe.microphones.items()}
        microphone = draw_microphone(pick(odds, rng), self.heads, rng)
        mixer = microphone.diffuse_mixer(rng)
        background, label = render_background(self.bank, mixer, self.samples, rng)
        return Stage(room, microphone, rooms.render_tails(room, mixer, rng), background, label)

    def draw_scene(self, stage: Stage, script: Script = "mixture") -> Simulation:
        rng, director = self.rng, Director(self.recipe, stage.microphone, self.rng)
        sources: list[Source] = []
        if script == "road":
            lane_m = dsp.log_uniform(rng, 2, 18)
            sources = [self._vehicle(stage, part, lane_m) for part in director.parts(script)]
        else:
            physical = script != "mixture" and rng.random() < PHYSICAL_LEVEL_SHARE
            for part in director.parts(script):
                sources.append(self._source(stage, director, part, sources[-1] if sources else None, physical))
        sources = [source for source in sources if source.active.any()]
        noise_gain = dsp.from_db(-rng.uniform(*self.recipe.snr_range_db))
        background = np.roll(stage.background, rng.integers(self.samples), axis=1) * noise_gain
        if stage.room.outdoors and rng.random() < WINDY_SHARE:
            background += render_wind(len(background), self.samples, rng) * dsp.from_db(rng.uniform(-25, 8))
        mix = sum((source.stem for source in sources), background)
        if rng.random() < self.recipe.device_share:
            mix = devices.process(mix, rng)
        layout: Layout = "foa" if stage.microphone.kind == "foa" else "stereo"
        gain = dsp.from_db(-rng.uniform(1, 20)) / np.abs(mix).max()
        return Simulation(Audio(mix * gain, layout), sources, background, stage, float(gain))

    def _source(self, stage: Stage, director: Director, part: Part, previous: Source | None, physical: bool) -> Source:
        rng = self.rng
        spoken = self.bank.utterance(part.label, self.samples, rng) if self.recipe.whole_utterances else None
        sound, transcript, clip_number = (*spoken, None) if spoken else self._perform(part)
        active = activity(sound) & (part.span | bool(spoken))
        if part.move == "relocate":
            trajectory_m = np.empty((len(active), 3))
            for turn in runs(np.flatnonzero(part.span))[::-1]:
                place_m = self._trajectory(stage, "stand", director.azimuth_deg(), active)[0]
                trajectory_m[: turn[-1] + 1 if part.span[turn[-1] + 1 :].any() else None] = place_m
        elif part.shares_place and previous:
            trajectory_m = np.tile(previous.trajectory_m[part.span.argmax()], (len(active), 1))
        else:
            trajectory_m = self._trajectory(stage, part.move, part.azimuth_deg, active)
        if part.in_bouts and part.move in ("stand", "relocate"):
            turns = runs(np.flatnonzero(part.span)) if part.move == "relocate" else [np.flatnonzero(part.span)]
            stem, drr_db, response = self._render_turns(stage, sound, trajectory_m, turns, physical)
        else:
            stem, drr_db, response = self.render_source(stage, sound, trajectory_m, part.move)
        level = dsp.rms(stem) / max(float(active.mean()), 5 / len(active)) ** 0.5
        gain_db = rng.triangular(-7.5, 0, 7.5)
        if physical:
            gain_db = gain_db / 2 + np.clip(10 * np.log10(_arriving_power(stage, trajectory_m).mean()) + 3, -6, 6)
        stem *= dsp.from_db(gain_db + part.gain_db) / level
        return Source(part.label, part.move, active, trajectory_m, stem, drr_db, response, transcript, clip_number)

    def _perform(self, part: Part) -> tuple[np.ndarray, None, int]:
        performer = Performer.draw(self.bank, part.label, self.rng, self.recipe.balances_groups)
        sound, frames = np.zeros((len(part.span), FRAME_SAMPLES), np.float32), np.flatnonzero(part.span)
        for run in runs(frames) if part.in_bouts else [frames]:
            play = performer.bout if part.in_bouts else performer.loop
            sound[run] = play(len(run) * FRAME_SAMPLES, self.rng).reshape(-1, FRAME_SAMPLES)
        return sound.ravel(), None, performer.number

    def _render_turns(
        self, stage: Stage, sound: np.ndarray, trajectory_m: np.ndarray, turns: list[np.ndarray], physical: bool
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """As `render_source`, for one that stands during each turn. The silence between them costs nothing."""
        stem, drr_db = np.zeros((stage.microphone.channels, len(sound)), np.float32), np.zeros(len(trajectory_m))
        for turn in turns:
            start, stop = turn[0], min(turn[-1] + 1 + FRAMES_PER_S, len(trajectory_m))
            own = np.zeros((stop - start) * FRAME_SAMPLES, np.float32)
            own[: (turn[-1] + 1 - start) * FRAME_SAMPLES] = sound[
                start * FRAME_SAMPLES : (turn[-1] + 1) * FRAME_SAMPLES
            ]
            place_m = np.tile(trajectory_m[start], (stop - start, 1))
            wet, ratio_db, response = self.render_source(stage, own, place_m, "stand")
            gain = 1 if physical else float(_arriving_power(stage, place_m)[0]) ** -0.5
            stem[:, start * FRAME_SAMPLES : stop * FRAME_SAMPLES] += wet * gain
            drr_db[start:] = ratio_db.mean()
        return stem, drr_db, response

    def _vehicle(self, stage: Stage, part: Part, lane_m: float) -> Source:
        rng = self.rng
        trajectory_m = drive_by(self.recipe.frames, int(part.span.argmax()), lane_m, rng)
        distance_m = np.linalg.norm(trajectory_m, axis=1)
        label, clip_number, sound = "car", None, tyre_noise(self.samples, rng)
        if part.label in self.bank.events:
            performer = Performer.draw(self.bank, part.label, rng, self.recipe.balances_groups)
            label, clip_number = part.label, performer.number
            sound = sound * dsp.from_db(rng.uniform(-30, 3)) + performer.drone(self.samples, rng)
        # Far off, buildings and the ground take more of it than distance alone would.
        sound = sound * render.per_sample(1 / (1 + (trajectory_m[:, 1] / 60) ** 2), self.samples)
        stem, *room = self.render_source(stage, render.with_doppler(sound, trajectory_m), trajectory_m, part.move)
        peak = np.sqrt(np.square(stem).reshape(len(stem), -1, FRAME_SAMPLES).mean((0, 2)).max())
        stem *= dsp.from_db(rng.triangular(-2, 4, 10)) / peak
        active = distance_m < VEHICLE_REACH * distance_m.min()
        return Source(label, part.move, active, trajectory_m, stem, room[0], room[1], None, clip_number)

    def _trajectory(self, stage: Stage, move: Move, azimuth_deg: float, active: np.ndarray) -> np.ndarray:
        """A small room or a brief sound may leave no acceptable trajectory; the last one drawn then stands."""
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
        facing_db = self._facing_db(len(trajectory_m), move)
        ahead = sound * render.per_sample(dsp.from_db(facing_db), len(sound))
        direct = render.render_direct(stage, ahead, trajectory_m, colour)
        reflected, room_gain, reflections = render.render_reverberation(
            stage, sound, trajectory_m, scattered, stops, rng
        )
        drr_db = facing_db + directivity_db[3:].mean() - 10 * np.log10(room_gain * np.square(trajectory_m).sum(1))
        return (
            direct + reflected,
            drr_db,
            render.whole_response(stage, reflections, trajectory_m[len(trajectory_m) // 2], colour),
        )

    def _facing_db(self, frames: int, move: Move) -> np.ndarray:
        """The direct sound's gain in each frame. Turning away lowers it, and leaves the reverberation."""
        rng = self.rng
        if move == "drive by" or not self.recipe.turning_share or rng.random() > self.recipe.turning_share:
            return np.zeros(frames)
        ends_db = rng.permutation([1, -rng.uniform(1, 7)])
        return np.interp(np.linspace(0, 1, frames), rng.uniform([0, 0.55], [0.45, 1]), ends_db)

    def _effort(self, stage: Stage, trajectory_m: np.ndarray, move: Move) -> np.ndarray:
        """The source's own gain in each frame. Where it varies, loudness misleads about distance."""
        rng, recipe, frames = self.rng, self.recipe, len(trajectory_m)
        variant = rng.random()
        if move == "louder" or (move not in ("stand", "drive by") and variant < recipe.ramped_share):
            change_db = rng.choice([-1, 1]) * rng.uniform(4, 14)
            return dsp.from_db(
                np.interp(np.linspace(0, 1, frames), rng.uniform([-0.2, 0.6], [0.4, 1.2]), [0, change_db])
            )
        if move != "drive by" and variant < recipe.ramped_share + recipe.levelled_share:
            return _arriving_power(stage, trajectory_m) ** -0.5
        return np.ones(frames)


def _arriving_power(stage: Stage, trajectory_m: np.ndarray) -> np.ndarray:
    """(frame,): direct and reverberant, where the direct sound from 1 m is 1."""
    return 1 / np.square(trajectory_m).sum(1) + np.square(stage.tails[0]).sum(1).mean()
