"""Own tracks, roads, calibration and steadiness on simulated scenes from the test split; prints a line for each figure.

python benchmarks/tracking.py SOUNDS/index.csv --heads HEADS
"""

import io
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice
from pathlib import Path

import numpy as np
import soundfile
import typer
from scipy.optimize import linear_sum_assignment

from earwitness import Audio, Scene, listen
from soundscene.audio import SAMPLE_RATE
from soundscene.geometry import FRAMES_PER_S, to_frames, wrap_deg
from soundscene.motion import Motion
from soundscene.records import UNKNOWN_LABEL, Track
from soundscene.simulator.microphones import read_heads
from soundscene.simulator.scenes import Simulation, Simulator
from soundscene.simulator.standard import read_test_bank, standard_recipe
from soundscene.simulator.trajectories import STANDING
from soundscene.vocabulary import is_a, related

SAME_PLACE_DEG = 20
MIN_OVERLAP = 0.3
VEHICLES = 6
SHIFT_SAMPLES = 587

type Figures = Iterator[tuple[str, float]]


def overlap(track: Track, truth: Track, within_deg: float) -> float:
    """Frames in which both sound from one place, over the frames of the longer."""
    _, own, theirs = np.intersect1d(to_frames(track.time_s), to_frames(truth.time_s), return_indices=True)
    near = np.abs(wrap_deg(np.take(track.azimuth_deg, own) - np.take(truth.azimuth_deg, theirs))) <= within_deg
    return near.sum() / max(len(track.time_s), len(truth.time_s))


def paired(truths: list[Track], tracks: list[Track], within_deg: float = SAME_PLACE_DEG) -> dict[int, Track]:
    """Each true source's own track, whatever its label. No track serves two."""
    overlaps = np.array([[overlap(track, truth, within_deg) for track in tracks] for truth in truths])
    pairs = zip(*linear_sum_assignment(overlaps.reshape(len(truths), len(tracks)), maximize=True), strict=True)
    return {source: tracks[track] for source, track in pairs if overlaps[source, track] >= MIN_OVERLAP}


def standard(simulation: Simulation) -> Figures:
    scene, truths = listen(simulation.audio), simulation.truth().tracks
    own = paired(truths, scene.tracks)
    for number, source in enumerate(simulation.sources):
        yield f"own track, in scenes of {len(truths)}", number in own
        if track := own.get(number):
            azimuth_deg, _, distance_m = (values[to_frames(track.time_s)] for values in simulation.positions(source))
            kind = "standing" if source.move in STANDING else "moving"
            changes = (
                ("azimuth", Motion.of(track).azimuth, azimuth_deg, track.azimuth_noise_deg),
                ("distance", Motion.of(track).log_distance, np.log(distance_m), track.distance_noise),
            )
            for name, course, true, error in (change for change in changes if change[1]):
                covered = abs(course.end - course.start - true[-1] + true[0]) <= 2 * error
                yield f"two standard errors cover a change of {name}, {kind} sources", covered
    for track in (track for track in scene.tracks if track.label != UNKNOWN_LABEL):
        kin = [truth for truth in truths if related(truth.label, track.label)]
        right = any(overlap(track, truth, 25) * max(len(truth.time_s) / len(track.time_s), 1) >= 0.4 for truth in kin)
        low = min(int(track.confidence * 4), 3) / 4
        yield f"confidence {low} to {low + 0.25}: said", track.confidence
        yield f"confidence {low} to {low + 0.25}: label right", right


def steadiness(simulation: Simulation) -> Figures:
    samples, coded = simulation.audio.samples, io.BytesIO()
    soundfile.write(coded, samples.T, SAMPLE_RATE, format="OGG", compression_level=0.3)
    coded.seek(0)
    copies = {"re-encoded": soundfile.read(coded, dtype="float32")[0].T, "shifted": np.roll(samples, SHIFT_SAMPLES, 1)}
    first = listen(simulation.audio)
    for name, copy in copies.items():
        again = listen(Audio(np.ascontiguousarray(copy), "stereo"))
        twins = paired(first.tracks, again.tracks)
        for number, track in enumerate(first.tracks):
            yield (
                f"{name} copy: same place and label",
                number in twins and twins[number].label == track.label,
            )
        yield f"{name} copy: as many tracks", len(first.tracks) == len(again.tracks)


def vehicles_in(scene: Scene) -> list[Track]:
    return [track for track in scene.tracks if is_a(track.label, "vehicle")]


def one_pass(simulation: Simulation) -> Figures:
    """The longest track of any name is taken for the vehicle."""
    (vehicle,) = simulation.sources
    track = max(listen(simulation.audio).tracks, key=lambda track: len(track.time_s), default=None)
    travel = np.sign(vehicle.trajectory_m[-1, 1] - vehicle.trajectory_m[0, 1])
    yield "one passing vehicle: direction right", track is not None and Motion.of(track).lateral.trend == travel
    yield "one passing vehicle: named a vehicle", track is not None and is_a(track.label, "vehicle")


def six_passes(simulation: Simulation) -> Figures:
    yield "six passing vehicles: count within one", abs(len(vehicles_in(listen(simulation.audio))) - VEHICLES) <= 1


def roads(simulator: Simulator, seconds: int, vehicles: int) -> Iterator[Simulation]:
    recipe = replace(simulator.recipe, frames=seconds * FRAMES_PER_S, scripts={"road": 1}, microphones={"spaced": 1})
    road = Simulator(simulator.bank, simulator.heads, recipe, [vehicles, *b"roads"])
    return (scene for scene in road if len(scene.sources) == vehicles)


def main(manifest: Path, heads: Path | None = None, clips: int = 300) -> None:
    bank, seeds = read_test_bank(manifest), count()

    def simulator() -> Simulator:
        recipe = standard_recipe(bank, ["coincident", "binaural", "spaced"])
        return Simulator(bank, read_heads(heads), recipe, [next(seeds), *b"tracking"])

    trials = (
        (standard, islice(simulator(), clips)),
        (steadiness, islice(simulator(), clips // 4)),
        (one_pass, islice(roads(simulator(), 6, 1), clips // 3)),
        (six_passes, islice(roads(simulator(), 28, VEHICLES), clips // 10)),
    )
    for trial, scenes in trials:
        figures = defaultdict(list)
        for name, value in (figure for scene in scenes for figure in trial(scene)):
            figures[name].append(value)
        for name, values in sorted(figures.items()):
            print(f"{name}: {np.mean(values):.1%} of {len(values)}", flush=True)


if __name__ == "__main__":
    typer.run(main)
