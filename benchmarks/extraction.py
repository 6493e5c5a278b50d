"""The SI-SDR that `extract` gains on two-source scenes of the standard test, for each microphone type.

python benchmarks/extraction.py SOUNDS/index.csv --heads HEADS

The reference is the source alone with its reverberation, in both channels of a pair or in W. A source's track is the
one that shares most frames with it within 30°. A source without a track gains nothing.
"""

from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import typer

from earwitness import Scene, Track, extract, listen
from soundscene.geometry import wrap_deg
from soundscene.simulator.microphones import read_heads
from soundscene.simulator.scenes import Simulation, Simulator
from soundscene.simulator.sounds import read_bank
from soundscene.simulator.standard import read_test_bank, standard_recipe

MICROPHONES = ("coincident", "binaural", "spaced", "foa")
NEAR_DEG = 30


def si_sdr_db(estimate: np.ndarray, reference: np.ndarray) -> float:
    target = reference * (estimate * reference).sum() / np.square(reference).sum()
    return float(10 * np.log10((np.square(target).sum() + 1e-20) / (np.square(estimate - target).sum() + 1e-20)))


def track_of(true: Track, scene: Scene) -> Track | None:
    def shared(track: Track) -> int:
        _, own, other = np.intersect1d(true.time_s, track.time_s, return_indices=True)
        return (abs(wrap_deg(np.take(true.azimuth_deg, own) - np.take(track.azimuth_deg, other))) <= NEAR_DEG).sum()

    return max(filter(shared, scene.tracks), key=shared, default=None)


def gains_db(simulation: Simulation) -> tuple[list[float], bool]:
    """And whether each source has a track of its own."""
    audio, scene, gains = simulation.audio, listen(simulation.audio), []
    tracks = [track_of(true, scene) for true in simulation.truth().tracks]
    for source, track in zip(simulation.sources, tracks, strict=True):
        mix = audio.samples[: 1 if audio.layout == "foa" else 2]
        sound, reference = extract(audio, track.id, scene=scene).samples if track else mix, source.stem[: len(mix)]
        gains.append(si_sdr_db(sound, reference) - si_sdr_db(mix, reference))
    return gains, len({track.id for track in tracks if track}) == len(tracks)


def main(manifest: Path, heads: Path | None = None, clips: int = 25, split: str = "test") -> None:
    bank, measured_heads = (
        read_test_bank(manifest) if split == "test" else read_bank(manifest, split),
        read_heads(heads),
    )
    for microphone in MICROPHONES:
        recipe = replace(standard_recipe(bank, [microphone]), source_counts={2: 1})
        simulator = Simulator(bank, measured_heads, recipe, list(f"extraction {microphone} {split}".encode()))
        scenes = [gains_db(simulation) for simulation in islice(simulator, clips)]
        every, parted = [np.mean(gains) for gains, _ in scenes], [np.mean(gains) for gains, own in scenes if own]
        print(
            f"{microphone}: {np.mean(every):.1f} ± {np.std(every) / clips**0.5:.1f} dB over {clips} scenes; "
            f"{np.mean(parted):.1f} dB over the {len(parted)} in which each source has a track of its own",
            flush=True,
        )


if __name__ == "__main__":
    typer.run(main)
