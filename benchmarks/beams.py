"""Two talkers at once, 90° apart, in simulated FOA rooms: the word error rate of `transcribe`, and its word times.

python benchmarks/beams.py SOUNDS/index.csv [--whisper small] [--heard beams --heard omni --heard dry] [--times]

`omni` is the W channel alone, and `dry` each talker's own clip, with no room, noise or other talker. Each talker is
scored against the track whose words fit best, so the omni channel's one transcript serves both.
`--times` sets the beams' word times against those that wav2vec 2.0 finds in the dry clip, if both heard a word.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cache, partial
from pathlib import Path
from string import punctuation

import numpy as np
import typer

from earwitness import Audio, transcribe
from sci_phi.metrics import word_error_rate
from sci_phi.training.truth import narration_recipe
from soundscene.geometry import FRAMES_PER_S
from soundscene.simulator import dsp
from soundscene.simulator.scenes import Simulator
from soundscene.simulator.sounds import read_bank
from soundscene.simulator.standard import standard_recipe
from soundscene.simulator.trajectories import draw_trajectory
from soundscene.transcripts import Word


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


def words_for(truths: list[str], audio: Audio, whisper: str) -> list[list[Word]]:
    """For each true text, the words of the track that fits it best."""
    by_track = defaultdict[int, list[Word]](list)
    for turn in transcribe(audio, whisper=whisper).turns:
        by_track[turn.track] += turn.words
    return [min(by_track.values(), key=partial(word_errors, true), default=[]) for true in truths]


def word_errors(true: str, words: list[Word]) -> float:
    return len(true.split()) * word_error_rate(true, " ".join(word.text for word in words))


@cache
def aligner() -> Callable[..., dict]:
    from transformers import pipeline

    return pipeline("automatic-speech-recognition", "facebook/wav2vec2-base-960h")


def time_errors_s(dry: Audio, words: list[Word]) -> list[np.ndarray]:
    """Of each word's onset and offset."""
    chunks = aligner()(dry.samples[0], return_timestamps="word")["chunks"]
    texts = [chunk["text"] for chunk in chunks], [word.text.strip(punctuation).upper() for word in words]
    return [
        np.subtract((words[b + at].onset_s, words[b + at].offset_s), chunks[a + at]["timestamp"])
        for a, b, length in SequenceMatcher(None, *texts).get_matching_blocks()
        for at in range(length)
    ]


def main(
    manifest: Path,
    clips: int = 40,
    split: str = "test",
    whisper: str = "base",
    heard: list[str] | None = None,
    times: bool = False,
    seconds: int = 10,
) -> None:
    bank = read_bank(manifest, split)
    recipe = replace(narration_recipe(standard_recipe(bank, ["foa"]), [2]), frames=seconds * FRAMES_PER_S)
    simulator = Simulator(bank, [], recipe, list(f"beams {split}".encode()))
    errors, words, lags_s = Counter[str](), 0, []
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
            said = [own for clip, texts in trials[name] for own in words_for(texts, clip, whisper)]
            errors[name] += sum(map(word_errors, truths, said, strict=True))
            if times and name == "beams":
                lags_s += [
                    error for (dry, _), own in zip(talkers, said, strict=True) for error in time_errors_s(dry, own)
                ]
        rates = ", ".join(f"{name} {count / words:.2f}" for name, count in errors.items())
        print(f"WER after {number} clips, {words} words: {rates}", flush=True)
    for edge, signed_s in zip(("Onsets", "Offsets"), np.transpose(lags_s), strict=False):
        print(
            f"{edge} of {len(signed_s)} words: off by {np.median(abs(signed_s)):.2f} s in the median "
            f"({np.median(signed_s):+.2f} s with the sign), and {np.mean(abs(signed_s) <= 0.2):.0%} within 0.2 s"
        )


if __name__ == "__main__":
    typer.run(main)
