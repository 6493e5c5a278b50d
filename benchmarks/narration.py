"""`describe` on test-split sounds in measured rooms, and the Sci-Phi language model beside itself with no audio.

python benchmarks/narration.py rooms SOUNDS/index.csv ROOMS/index.csv
python benchmarks/narration.py rt60 SOUNDS/index.csv ROOMS/index.csv
python benchmarks/narration.py language DATA [--model FOLDER]  # DATA from `simulate --descriptions`
"""

from itertools import batched
from operator import eq
from pathlib import Path

import numpy as np
import typer
from measured_rooms import low_noise, played, read_rooms, turned
from pyroomacoustics.experimental import measure_rt60
from scipy import signal

from agent.cli.description_scores import print_scores
from dsast.listener import Listener
from earwitness import Audio, describe
from sci_phi.language.field_model import FieldModel
from sci_phi.language.fields import CLIP_S
from sci_phi.language.narrator import SHIPPED, FieldNarrator
from sci_phi.language.percepts import Percept
from sci_phi.language.questions import Question, draw_questions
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
BATCH_SIZE = 32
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


def replies(model: FieldModel, asked: list[tuple[Percept | None, Question | None]], zeroed: bool) -> list[list[int]]:
    """Empty where no source was heard. Clips of one length go together, to spare padding."""
    heard = [(number, percept, question) for number, (percept, question) in enumerate(asked) if percept]
    written: list[list[int]] = [[] for _ in asked]
    for batch in batched(sorted(heard, key=lambda row: len(row[1].sources)), BATCH_SIZE, strict=False):
        for (number, *_), reply in zip(batch, model.reply([row[1:] for row in batch], zeroed), strict=True):
            written[number] = reply
    return written


def descriptions_by(model: FieldModel, percepts: list[Percept | None], zeroed: bool) -> list[Description]:
    written = replies(model, [(percept, None) for percept in percepts], zeroed)
    return [model.vocabulary.decode(reply) if reply else Description(sources=[]) for reply in written]


def print_answers(model: FieldModel, percepts: list[Percept | None], truths: list[Description], zeroed: bool) -> None:
    """One question of each kind a clip. An answer is right if it has every match and nothing else."""
    labels, rng = sorted({one.label for truth in truths for one in truth.sources}), np.random.default_rng(0)
    for questions in zip(*(draw_questions(truth, labels, CLIP_S, rng) for truth in truths), strict=True):
        written = replies(model, list(zip(percepts, questions, strict=True)), zeroed)
        said = [sorted(model.vocabulary.values[token] for token in reply[:-1]) for reply in written]
        true = [sorted(question.matches(truth)) for question, truth in zip(questions, truths, strict=True)]
        right, none = np.mean(list(map(eq, said, true, strict=True))), np.mean([not matches for matches in true])
        print(f"Given a {questions[0].kind}: {right:.1%} of {len(true)} right; always saying none gets {none:.1%}")


@app.command()
def language(data: Path, model: Path = SHIPPED) -> None:
    """The `dsast` preset. With its audio tokens zeroed it still sees how many there are."""
    narrator, paths = FieldNarrator(model, Listener(device="auto"), "auto"), sorted(data.rglob("*.wav"))
    truths = [read_description(path) for path in sorted((data / "descriptions_dev").rglob("*.json"))]
    percepts = [narrator.ears.hear(read_audio(path)) for path in paths]
    for zeroed in (False, True):
        print("\nWith its audio zeroed" if zeroed else "With its audio")
        said = descriptions_by(narrator.model, percepts, zeroed)
        print_scores(list(zip(truths, said, strict=True)), "clap", as_json=False)
        print_answers(narrator.model, percepts, truths, zeroed)


if __name__ == "__main__":
    app()
