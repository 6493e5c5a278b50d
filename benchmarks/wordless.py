"""How often `transcribe` finds words in real music, heard as recorded and in a simulated room with two channels.

python benchmarks/wordless.py SOUNDS/index.csv [--label music --label laughter]
"""

from pathlib import Path

import numpy as np
import typer

from earwitness import Audio, transcribe
from soundscene.simulator import dsp
from soundscene.simulator.scenes import Simulator
from soundscene.simulator.sounds import read_bank
from soundscene.simulator.standard import standard_recipe
from soundscene.simulator.trajectories import draw_trajectory


def in_a_room(clip: np.ndarray, simulator: Simulator) -> Audio:
    rng, stage = simulator.rng, simulator.draw_stage()
    trajectory_m = draw_trajectory("stand", stage.room, rng.uniform(-90, 90), 0, simulator.recipe.frames, rng)
    stem, *_ = simulator.render_source(stage, np.resize(clip, simulator.samples), trajectory_m, "stand")
    mix = stem / dsp.rms(stem) + stage.background * dsp.from_db(-rng.uniform(*simulator.recipe.snr_range_db))
    return Audio(mix / np.abs(mix).max() / 2, "stereo")


def main(manifest: Path, label: list[str] | None = None, split: str = "test") -> None:
    bank = read_bank(manifest, split)
    simulator = Simulator(bank, [], standard_recipe(bank, ["coincident", "spaced"]), list(b"wordless"))
    for name in label or ["music"]:
        clips = bank.events[name]
        for way, heard in (
            ("as recorded", (Audio(clip[None].astype(np.float32), "mono") for clip in clips)),
            ("in a room", (in_a_room(clip, simulator) for clip in clips)),
        ):
            texts = [" ".join(turn.text for turn in transcribe(audio).turns) for audio in heard]
            found = list(filter(None, texts))
            print(f"{name}, {way}: words in {len(found)} of {len(clips)} clips", *found, sep="\n  ", flush=True)


if __name__ == "__main__":
    typer.run(main)
