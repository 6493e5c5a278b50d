"""Two talkers at once, 90° apart, in simulated FOA rooms: Whisper on each beam, and on the omni channel.

python benchmarks/beams.py SOUNDS/index.csv

Each talker is scored against the transcript that fits best, so the omni channel's one transcript serves both.
"""

from pathlib import Path

import numpy as np
import typer

from earwitness import Audio
from earwitness.transcribing import transcribe
from sci_phi.metrics import word_error_rate
from sci_phi.training.truth import narration_recipe
from soundscene.simulator import dsp
from soundscene.simulator.scenes import Simulator
from soundscene.simulator.sounds import read_bank
from soundscene.simulator.standard import standard_recipe
from soundscene.simulator.trajectories import draw_trajectory


def two_talkers(simulator: Simulator) -> tuple[Audio, list[str]]:
    """Equally loud, and starting together."""
    rng, stage = simulator.rng, simulator.draw_stage()
    mix, transcripts = stage.background * dsp.from_db(-rng.uniform(*simulator.recipe.snr_range_db)), []
    for azimuth_deg in rng.uniform(-180, 180) + np.array([0, 90]):
        sound, words = simulator.bank.utterance(rng.choice(["male speech", "female speech"]), simulator.samples, rng)
        spoken = np.trim_zeros(sound)
        trajectory_m = draw_trajectory("stand", stage.room, azimuth_deg, 0, simulator.recipe.frames, rng)
        stem, *_ = simulator.render_source(stage, np.pad(spoken, (0, len(sound) - len(spoken))), trajectory_m, "stand")
        mix = mix + stem / dsp.rms(stem[:, : len(spoken)])
        transcripts.append(words)
    return Audio(mix / np.abs(mix).max() / 2, "foa"), transcripts


def said_by_each(audio: Audio) -> list[str]:
    turns = transcribe(audio).turns
    return [" ".join(turn.text for turn in turns if turn.track == track) for track in {turn.track for turn in turns}]


def main(manifest: Path, clips: int = 40, split: str = "test") -> None:
    bank = read_bank(manifest, split)
    recipe = narration_recipe(standard_recipe(bank, ["foa"]), [2])
    simulator = Simulator(bank, [], recipe, list(f"beams {split}".encode()))
    errors, words = {"beams": 0.0, "omni": 0.0}, 0
    for audio, transcripts in (two_talkers(simulator) for _ in range(clips)):
        heard = {"beams": said_by_each(audio), "omni": said_by_each(audio.as_mono())}
        for true in transcripts:
            words += len(true.split())
            for name, texts in heard.items():
                errors[name] += len(true.split()) * min(word_error_rate(true, text or "") for text in texts or [""])
    print(", ".join(f"{name}: WER {count / words:.2f}" for name, count in errors.items()), f"on {words} words")


if __name__ == "__main__":
    typer.run(main)
