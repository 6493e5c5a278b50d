"""`describe` on test-split sounds in measured rooms, and the Sci-Phi language model beside itself with no audio.

python benchmarks/narration.py rooms SOUNDS/index.csv ROOMS/index.csv
python benchmarks/narration.py rt60 SOUNDS/index.csv ROOMS/index.csv
python benchmarks/narration.py language MODEL DATA      # DATA from `simulate --descriptions`
"""

from pathlib import Path

import numpy as np
import typer
from measured_rooms import low_noise, played, read_rooms, turned
from pyroomacoustics.experimental import measure_rt60
from scipy import signal

from agent.cli.description_scores import print_scores
from earwitness import Audio, describe
from sci_phi.language.narrator import LanguageNarrator
from sci_phi.language.strings import parse
from sci_phi.levels import c50_db, loudness_db
from sci_phi.training.truth import CLIP_FRAMES, TEST_COUNTS
from soundscene.audio import FRAME_SAMPLES, SAMPLE_RATE, read_audio
from soundscene.descriptions import STEADY_NOISE, Background, Description, Room, Source
from soundscene.geometry import FRAMES_PER_S
from soundscene.io.files import read_description
from soundscene.simulator import dsp
from soundscene.simulator.performers import excerpt
from soundscene.simulator.sounds import SoundBank, activity
from soundscene.simulator.standard import read_test_bank, standard_recipe
from soundscene.zones import zone_of

SAMPLES = CLIP_FRAMES * FRAME_SAMPLES
app = typer.Typer()


def rt60_s(response: np.ndarray) -> float:
    """pyroomacoustics' T20 of the first channel, in the octaves of 500 Hz and 1 kHz."""
    band = signal.sosfilt(signal.butter(4, (354, 1414), "band", fs=SAMPLE_RATE, output="sos"), response[0])
    return float(measure_rt60(band, SAMPLE_RATE, decay_db=20))


def scene_in(room: list[dict], bank: SoundBank, rng: np.random.Generator) -> tuple[Audio, Description]:
    """One to four standing sources. The measured sources all stand in front, so the whole room is turned at random."""
    labels, odds = zip(*standard_recipe(bank, ["foa"]).labels.items(), strict=True)
    noise, turn_deg = low_noise(4, SAMPLES, rng) * dsp.from_db(-rng.uniform(6, 30)) / 100, rng.uniform(-180, 180)
    mix, sources = noise.copy(), []
    for place in rng.choice(room, rng.choice(TEST_COUNTS), replace=False):
        label = str(rng.choice(labels, p=np.divide(odds, sum(odds))))
        sound, _ = bank.utterance(label, SAMPLES, rng) or (excerpt(bank, label, SAMPLES, rng), None)
        frames = np.flatnonzero(active := activity(sound))
        mix += (stem := played(sound, place, active, rng) / 100)
        source = Source(
            label=label,
            onset_s=frames[0] / FRAMES_PER_S,
            offset_s=(frames[-1] + 1) / FRAMES_PER_S,
            direction=zone_of(float(place["azimuth_deg"]) + turn_deg, float(place["elevation_deg"])),
            distance_m=place["distance_m"],
            loudness_db=loudness_db(stem, active),
            c50_db=c50_db(place["response"]),
        )
        sources.append(source)
    room_truth = Room(rt60_s=np.median([rt60_s(place["response"]) for place in room]))
    background = Background(label=STEADY_NOISE, loudness_db=loudness_db(noise))
    return Audio(turned(mix, turn_deg), "foa"), Description(room=room_truth, background=background, sources=sources)


@app.command()
def rooms(manifest: Path, index: Path, clips: int = 150) -> None:
    bank, measured, rng = read_test_bank(manifest), read_rooms(index, ["foa"], SAMPLE_RATE), np.random.default_rng(0)
    scenes = (scene_in(measured[number % len(measured)], bank, rng) for number in range(clips))
    print_scores([(truth, describe(audio, transcribe=False)) for audio, truth in scenes], "clap", as_json=False)


@app.command()
def rt60(manifest: Path, index: Path, clips: int = 8) -> None:
    """One talker a clip, and so many clips for each two-channel room and microphone."""
    bank, rng, errors = read_test_bank(manifest), np.random.default_rng(0), []
    for room in read_rooms(index, ["binaural", "spaced"], SAMPLE_RATE):
        pairs = []
        for place in rng.choice(room, clips):
            sound = excerpt(bank, rng.choice(["male speech", "female speech"]), SAMPLES, rng)
            mix = played(sound, place, activity(sound), rng) + low_noise(2, SAMPLES, rng) * dsp.from_db(
                -rng.uniform(20, 40)
            )
            said = describe(Audio((mix / 100).astype(np.float32), "stereo"), transcribe=False).room.rt60_s
            pairs.append((rt60_s(place["response"]), said or np.nan))
        true, said = np.transpose(pairs)
        errors += np.abs(said - true).tolist()
        print(f"{room[0]['room']}, {room[0]['layout']}: {true.mean():.2f} s, heard as {np.nanmean(said):.2f} s")
    print(f"mean error {np.nanmean(errors):.3f} s on {len(errors)} clips; {np.isnan(errors).sum()} gave none")


@app.command()
def language(model: Path, data: Path, batch_size: int = 20) -> None:
    narrator, paths = LanguageNarrator(model, "auto"), sorted((data / "foa_dev").rglob("*.wav"))
    truths = [read_description(path) for path in sorted((data / "descriptions_dev").rglob("*.json"))]
    replies = []
    for first in range(0, len(paths), batch_size):
        replies += narrator.replies([read_audio(path, "ambix") for path in paths[first : first + batch_size]])
    deaf = narrator.replies([Audio(np.zeros((4, SAMPLES), np.float32), "foa")])
    for name, texts in (("With its audio", replies), ("With its audio zeroed", deaf * len(paths))):
        print(f"\n{name}: {len(set(texts))} different replies, such as\n{texts[0]}")
        print_scores([(true, parse(text)[0]) for true, text in zip(truths, texts, strict=True)], "clap", as_json=False)


if __name__ == "__main__":
    app()
