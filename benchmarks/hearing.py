"""False alarms and movement on simulated scenes from the test split; prints a line for each figure.

python benchmarks/hearing.py SOUNDS/index.csv --heads HEADS
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice
from pathlib import Path

import numpy as np
import typer

from earwitness import Audio, Scene, listen
from soundscene.geometry import unit_vectors
from soundscene.motion import Motion
from soundscene.simulator import dsp
from soundscene.simulator.backgrounds import render_wind
from soundscene.simulator.microphones import read_heads
from soundscene.simulator.performers import excerpt
from soundscene.simulator.recipe import Recipe
from soundscene.simulator.scenes import Simulator
from soundscene.simulator.standard import read_test_bank
from soundscene.vocabulary import is_a

TALKER = Recipe(
    {"male speech": 1, "female speech": 1},
    source_counts={1: 1},
    rt60_range_s=(0.2, 1),
    snr_range_db=(6, 30),
    outdoor_share=0,
    device_share=0,
    same_label_share=0,
    scenes_per_stage=1,
)
STANDING = replace(TALKER, moves={"stand": 1, "louder": 1})
STEREO = {"coincident": 1, "binaural": 1, "spaced": 1}
ABSENT = ("a puppy barking", "a police siren", "somebody playing the trumpet", "a lawn mower", "a kettle whistling")


def claims_movement(scene: Scene) -> bool:
    courses = [course for motion in map(Motion.of, scene.tracks) for course in (motion.azimuth, motion.log_distance)]
    return any(course.changes for course in courses if course)


def false_movement(simulator: Simulator) -> Iterator[bool]:
    return (claims_movement(listen(scene.audio)) for scene in simulator)


def walks_heard(simulator: Simulator) -> Iterator[bool]:
    for scene in simulator:
        distance_m = scene.truth().tracks[0].distance_m
        change = np.log(distance_m[-1] / distance_m[0])
        if abs(change) >= np.log(1.5):
            track = max(listen(scene.audio).tracks, key=lambda track: len(track.time_s), default=None)
            course = track and Motion.of(track).log_distance
            yield bool(course and course.trend == np.sign(change))


def turn_takers_called_moving(simulator: Simulator) -> Iterator[bool]:
    rng, half = simulator.rng, simulator.samples // 2
    for _ in count():
        stage = simulator.draw_stage()
        directions = unit_vectors(rng.uniform(-45, 45) + rng.uniform(-15, 15, 2), 0)
        if stage.room.reach_m(directions).min() < 4:
            continue
        mix = stage.background * dsp.from_db(-rng.uniform(15, 30))
        for turn, (direction, distance_m) in enumerate(zip(directions, rng.permutation([1, 4]), strict=True)):
            speech = excerpt(simulator.bank, rng.choice(list(TALKER.labels)), half - 3200, rng)
            sound = np.pad(speech, (turn * half + 1600, (1 - turn) * half + 1600))
            stem, *_ = simulator.render_source(stage, sound, np.tile(direction * distance_m, (50, 1)), "stand")
            mix = mix + stem / dsp.rms(stem)
        yield claims_movement(listen(Audio(mix / np.abs(mix).max(), "foa" if len(mix) == 4 else "stereo")))


def phantoms(simulator: Simulator) -> Iterator[bool]:
    for scene in (listen(simulation.audio) for simulation in simulator):
        yield claims_movement(scene) or any(is_a(track.label, "speech") for track in scene.tracks)


def wind_called_moving(simulator: Simulator) -> Iterator[bool]:
    for scene in simulator:
        samples = scene.audio.samples / dsp.rms(scene.audio.samples)
        samples = samples + render_wind(*samples.shape, simulator.rng) * dsp.from_db(simulator.rng.uniform(0, 25))
        yield claims_movement(listen(Audio(samples / np.abs(samples).max(), scene.audio.layout)))


def absent_labels_found(simulator: Simulator) -> Iterator[bool]:
    for number, scene in enumerate(simulator):
        label = ABSENT[number % len(ABSENT)]
        yield any(track.label == label for track in listen(scene.audio, labels=[label]).tracks)


def main(manifest: Path, heads: Path | None = None, clips: int = 100) -> None:
    bank, measured_heads = read_test_bank(manifest), read_heads(heads)
    indoor = dict.fromkeys(("male speech", "female speech", "footsteps", "door", "water flowing", "ringtone"), 1)
    trials = {
        "standing talker called moving": (false_movement, STANDING),
        "the same under phone processing": (false_movement, replace(STANDING, device_share=1, microphones=STEREO)),
        "the same in 30 s clips": (false_movement, replace(STANDING, frames=300)),
        "talkers taking turns at 1 m and 4 m called moving": (turn_takers_called_moving, TALKER),
        "approach or retreat by 1.5 times or more heard": (
            walks_heard,
            replace(TALKER, moves={"approach": 1, "retreat": 1}),
        ),
        "background alone claims speech or movement": (phantoms, replace(TALKER, source_counts={0: 1})),
        "wind on the microphone is called moving": (
            wind_called_moving,
            replace(TALKER, source_counts={0: 1}, outdoor_share=1),
        ),
        "absent label gets a track": (absent_labels_found, replace(TALKER, labels=indoor, source_counts={1: 1, 2: 1})),
    }
    for seed, (name, (trial, recipe)) in enumerate(trials.items()):
        results = list(islice(trial(Simulator(bank, measured_heads, recipe, [seed, *b"hearing"])), clips))
        print(f"{name}: {sum(results)} of {len(results)}", flush=True)


if __name__ == "__main__":
    typer.run(main)
