"""Stereo scenes in which test-split sounds follow the times and directions of real label files, such as STARSS22's.

python benchmarks/real_paths.py SOUNDS/index.csv LABELS OUT --heads HEADS

OUT is laid out as by `simulate`. Where the labels have no distances, each source keeps a random one.
"""

from pathlib import Path

import numpy as np
import typer

from soundscene.audio import FRAME_SAMPLES, Audio
from soundscene.geometry import to_frames, unit_vectors
from soundscene.io.dcase import dcase_class, read_labels
from soundscene.records import Track
from soundscene.simulator import dsp
from soundscene.simulator.dataset import write_clip
from soundscene.simulator.microphones import read_heads
from soundscene.simulator.performers import excerpt
from soundscene.simulator.render import Stage
from soundscene.simulator.scenes import Simulation, Simulator, Source
from soundscene.simulator.sounds import activity
from soundscene.simulator.standard import read_test_bank, standard_recipe
from soundscene.simulator.trajectories import NEAREST_M


def follower(simulator: Simulator, stage: Stage, track: Track, clock: np.ndarray) -> Source:
    rng, frames = simulator.rng, to_frames(track.time_s)
    odds = {name: odd for name, odd in simulator.recipe.labels.items() if dcase_class(name) == dcase_class(track.label)}
    label = str(rng.choice(list(odds), p=list(odds.values())))
    span = np.isin(clock, frames)
    sound = excerpt(simulator.bank, label, simulator.samples, rng) * span.repeat(FRAME_SAMPLES)
    azimuth_deg = np.interp(clock, frames, np.unwrap(track.azimuth_deg, period=360))
    directions = unit_vectors(azimuth_deg, np.interp(clock, frames, track.elevation_deg or np.zeros(len(frames))))
    distance_m = np.interp(clock, frames, track.distance_m or np.full(len(frames), rng.uniform(1, 4)))
    distance_m *= min(1, (np.maximum(stage.room.reach_m(directions), NEAREST_M) / distance_m).min())
    trajectory_m, active = directions * distance_m[:, None], activity(sound) & span
    stem, *room = simulator.render_source(stage, sound, trajectory_m, "cross" if np.ptp(azimuth_deg) > 10 else "stand")
    level = dsp.rms(stem) / max(active.mean(), 0.1) ** 0.5 + 1e-12
    return Source(label, "stand", active, trajectory_m, stem / level * dsp.from_db(rng.uniform(-7.5, 7.5)), *room)


def main(manifest: Path, labels: Path, out: Path, heads: Path | None = None, clips: int = 200) -> None:
    bank = read_test_bank(manifest)
    recipe = standard_recipe(bank, ["coincident", "binaural", "spaced"])
    simulator = Simulator(bank, read_heads(heads), recipe, list(b"real paths"))
    rng, scenes, written = simulator.rng, [read_labels(path) for path in sorted(labels.rglob("*.csv"))], 0
    while written < clips:
        scene, stage = scenes[rng.integers(len(scenes))], simulator.draw_stage()
        clock = rng.integers(max(to_frames(scene.duration_s) - recipe.frames, 1)) + np.arange(recipe.frames)
        heard = [track for track in scene.tracks if np.isin(clock, to_frames(track.time_s)).any()]
        sources = [source for track in heard if (source := follower(simulator, stage, track, clock)).active.any()]
        if sources:
            background = stage.background * dsp.from_db(-rng.uniform(*recipe.snr_range_db))
            mix = sum((source.stem for source in sources), background)
            audio = Audio((mix / np.abs(mix).max() / 2).astype(np.float32), "stereo")
            write_clip(Simulation(audio, sources, background, stage), out, written, for_testing=True)
            written += 1


if __name__ == "__main__":
    typer.run(main)
