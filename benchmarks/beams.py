"""Two talkers at once, 90° apart, in simulated FOA rooms: the word error rate of `transcribe`.

python benchmarks/beams.py SOUNDS/index.csv [--whisper small] [--heard beams --heard omni --heard dry]

`omni` is the W channel alone, and `dry` each talker's own clip, with no room, noise or other talker. Each talker is
scored against the track whose words fit best, so the omni channel's one transcript serves both.
"""

from collections import Counter
from pathlib import Path

import numpy as np
import typer

from earwitness import Audio, transcribe
from sci_phi.metrics import word_error_rate
from sci_phi.training.truth import narration_recipe
from soundscene.simulator import dsp
from soundscene.simulator.scenes import Simulator
from soundscene.simulator.sounds import read_bank
from soundscene.simulator.standard import standard_recipe
from soundscene.simulator.trajectories import draw_trajectory


def two_talkers(simulator: Simulator) -> tuple[Audio, list[tuple[Audio, str]]]:
    """Equally loud, and starting together. With each one's dry clip and words."""
    rng, stage = simulator.rng, simulator.draw_stage()
    mix, transcripts = stage.background * dsp.from_db(-rng.uniform(*simulator.recipe.snr_range_db)), []
    for azimuth_deg in rng.uniform(-180, 180) + np.array([0, 90]):
        sound, words = simulator.bank.utterance(rng.choice(["male speech", "female speech"]), simulator.samples, rng)
        spoken = np.trim_zeros(sound)
        trajectory_m = draw_trajectory("stand", stage.room, azimuth_deg, 0, simulator.recipe.frames, rng)
        stem, *_ = simulator.render_source(stage, np.pad(spoken, (0, len(sound) - len(spoken))), trajectory_m, "stand")
        mix = mix + stem / dsp.rms(stem[:, : len(spoken)])
        transcripts.append((Audio(spoken[None] / 2, "mono"), words))
    return Audio(mix / np.abs(mix).max() / 2, "foa"), transcripts


def word_errors(audio: Audio, truths: list[str], whisper: str) -> float:
    turns = transcribe(audio, whisper=whisper).turns
    texts = [" ".join(turn.text for turn in turns if turn.track == track) for track in {turn.track for turn in turns}]
    return sum(len(true.split()) * min(word_error_rate(true, text) for text in texts or [""]) for true in truths)


def main(
    manifest: Path, clips: int = 40, split: str = "test", whisper: str = "base", heard: list[str] | None = None
) -> None:
    bank = read_bank(manifest, split)
    recipe = narration_recipe(standard_recipe(bank, ["foa"]), [2])
    simulator = Simulator(bank, [], recipe, list(f"beams {split}".encode()))
    errors, words = Counter[str](), 0
    for number in range(1, clips + 1):
        audio, talkers = two_talkers(simulator)
        truths = [true for _, true in talkers]
        words += len(" ".join(truths).split())
        trials = {
            "beams": [(audio, truths)],
            "omni": [(audio.as_mono(), truths)],
            "dry": [(dry, [true]) for dry, true in talkers],
        }
        for name in heard or ["beams"]:
            errors[name] += sum(word_errors(*trial, whisper) for trial in trials[name])
        rates = ", ".join(f"{name} {count / words:.2f}" for name, count in errors.items())
        print(f"WER after {number} clips, {words} words: {rates}", flush=True)


if __name__ == "__main__":
    typer.run(main)
