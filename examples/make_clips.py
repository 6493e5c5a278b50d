"""Make the example clips: Piper's public-domain voices, placed in rooms by our simulator.

pip install piper-tts && python examples/make_clips.py
"""

from pathlib import Path

import numpy as np
import soundfile
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperVoice

from soundscene.audio import FRAME_SAMPLES, SAMPLE_RATE
from soundscene.geometry import unit_vectors
from soundscene.simulator import dsp
from soundscene.simulator.microphones import Kind
from soundscene.simulator.recipe import Recipe
from soundscene.simulator.scenes import Simulator
from soundscene.simulator.sounds import SoundBank
from soundscene.simulator.trajectories import Move

HERE = Path(__file__).parent
FRAMES = 50
SAMPLES = FRAMES * FRAME_SAMPLES
SPEECH = {
    "man": (
        "john",
        "I left the keys on the kitchen table this morning, and now I am coming over to look for them again.",
    ),
    "woman": (
        "ljspeech",
        "The last train leaves at a quarter past nine, so we should start walking to the station quite soon.",
    ),
}


def speak(name: str) -> np.ndarray:
    speaker, text = SPEECH[name]
    model = f"en/en_US/{speaker}/medium/en_US-{speaker}-medium.onnx"
    voice = PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", file) for file in (model, f"{model}.json")))
    speech = np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(text)])
    speech = np.resize(soxr.resample(speech, voice.config.sample_rate, SAMPLE_RATE), SAMPLES) * 0.8
    soundfile.write(HERE / "sounds" / f"{name}.flac", speech, SAMPLE_RATE)
    return speech


def line(azimuth_deg: tuple[float, float], distance_m: tuple[float, float]) -> np.ndarray:
    return unit_vectors(np.linspace(*azimuth_deg, FRAMES), 0) * np.linspace(*distance_m, FRAMES)[:, None]


def record(name: str, microphone: Kind, *sources: tuple[np.ndarray, np.ndarray, Move]) -> None:
    recipe = Recipe({}, {microphone: 1}, rt60_range_s=(0.4, 0.6), outdoor_share=0)
    simulator = Simulator(SoundBank({}, []), [], recipe, list(name.encode()))
    stage = simulator.draw_stage()
    places_m = np.concatenate([trajectory_m for _, trajectory_m, _ in sources])
    distances_m = np.linalg.norm(places_m, axis=1)
    while (stage.room.reach_m(places_m / distances_m[:, None]) < distances_m).any():
        stage = simulator.draw_stage()
    stems = [simulator.render_source(stage, *source)[0] for source in sources]
    mix = sum((stem / dsp.rms(stem) for stem in stems), stage.background * dsp.from_db(-30))
    soundfile.write(HERE / f"{name}.flac", mix.T / np.abs(mix).max() * 0.7, SAMPLE_RATE)


if __name__ == "__main__":
    man, woman = speak("man"), speak("woman")
    record("walk_up", "binaural", (man, line((25, 25), (3.4, 1.0)), "approach"))
    record("speak_up", "spaced", (man * dsp.from_db(np.linspace(-10, 0, SAMPLES)), line((0, 0), (2, 2)), "stand"))
    record(
        "two_talkers",
        "coincident",
        (man, line((50, 50), (1.5, 1.5)), "stand"),
        (woman, line((0, -60), (2, 2)), "cross"),
    )
    record("behind", "foa", (woman, line((120, 240), (1.5, 1.5)), "cross"))
