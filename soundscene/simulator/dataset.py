"""Write simulated scenes in the layout of DCASE 2025."""

import io
from pathlib import Path

import numpy as np
import soundfile
import soxr

from soundscene.audio import SAMPLE_RATE
from soundscene.io.dcase import write_labels
from soundscene.io.files import write_scene
from soundscene.io.writing import write_file
from soundscene.simulator.scenes import Simulation

DCASE_RATE = 24_000


def clip_name(number: int, for_testing: bool) -> str:
    """Below each of the set's folders, without an ending."""
    part, fold = ("dev-test-synth", "fold4") if for_testing else ("dev-train-synth", "fold1")
    return f"{part}/{fold}_room{number}_mix001_deg000_start0000"


def write_clip(simulation: Simulation, folder: Path, number: int, for_testing: bool) -> None:
    """The audio, its DCASE labels, and the whole truth as a scene, which also holds elevation and exact labels."""
    name = clip_name(number, for_testing)
    samples = soxr.resample(simulation.audio.samples.T, SAMPLE_RATE, DCASE_RATE)
    soundfile.write(
        wav := io.BytesIO(), samples / max(np.abs(samples).max() / 0.999, 1), DCASE_RATE, "PCM_16", format="WAV"
    )
    write_file(folder / f"{simulation.audio.layout}_dev" / f"{name}.wav", wav.getvalue())
    truth = simulation.truth()
    write_labels(truth, folder / "metadata_dev" / f"{name}.csv")
    write_scene(truth, folder / "scenes_dev" / f"{name}.json")
