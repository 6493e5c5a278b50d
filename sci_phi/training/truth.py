"""Sci-Phi's data: the simulator's scenes with their true descriptions."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

import numpy as np

from sci_phi.language.percepts import Percept, SourcePercept
from sci_phi.language.questions import DESCRIBE, question_pairs
from sci_phi.language.strings import to_string
from sci_phi.levels import c50_db, loudness_db
from sci_phi.prose import with_text
from soundscene.descriptions import Background, Description, Room, Source, loudest_first
from soundscene.geometry import FRAMES_PER_S
from soundscene.io.writing import write_file
from soundscene.simulator import scenes
from soundscene.simulator.dataset import clip_name
from soundscene.simulator.recipe import Recipe
from soundscene.simulator.scenes import Simulation
from soundscene.zones import zone_of

CLIP_FRAMES = 10 * FRAMES_PER_S
TRAINING_COUNTS = (1, 2, 3, 4, 5)
TEST_COUNTS = (1, 2, 3, 4)


def narration_recipe(recipe: Recipe, counts: Sequence[int]) -> Recipe:
    """Ten seconds of standing sources in a room, whose talkers each say one whole sentence."""
    return replace(
        recipe,
        frames=CLIP_FRAMES,
        source_counts=dict.fromkeys(counts, 1),
        moves={"stand": 1},
        outdoor_share=0,
        device_share=0,
        turn_taking_share=0,
        whole_utterances=True,
    )


def true_percept(simulation: Simulation) -> Percept:
    room = simulation.stage.room
    return Percept(
        volume_m3=room.size_m.prod(),
        rt60_s=room.rt60_s,
        background={simulation.stage.background_label: 1},
        background_db=loudness_db(simulation.background * simulation.gain),
        sources=[_source(simulation, source) for source in simulation.sources],
        duration_s=simulation.audio.duration_s,
        all_round=simulation.audio.layout == "foa",
    )


def described(truth: Percept, transcripts: Iterable[str | None] = ()) -> Description:
    sources = [
        Source(
            label=next(iter(one.labels)),
            transcript=transcript and transcript.lower(),
            onset_s=one.onset_s,
            offset_s=one.offset_s,
            direction=zone_of(one.azimuth_deg, one.elevation_deg),
            distance_m=one.distance_m,
            loudness_db=one.loudness_db,
            c50_db=one.c50_db,
        )
        for one, transcript in zip_longest(truth.sources, transcripts)
    ]
    return Description(
        room=Room(rt60_s=truth.rt60_s, volume_m3=truth.volume_m3),
        background=Background(label=next(iter(truth.background)), loudness_db=truth.background_db),
        sources=sorted(sources, key=loudest_first),
        layout="foa" if truth.all_round else "stereo",
        snr_db=np.mean([one.loudness_db for one in truth.sources]) - truth.background_db if sources else None,
    )


def true_description(simulation: Simulation) -> Description:
    return described(true_percept(simulation), [source.transcript for source in simulation.sources])


def write_truth(simulation: Simulation, folder: Path, number: int, labels: Sequence[str], for_testing: bool) -> None:
    """Beside `write_clip`'s files: the description, and as text the string and the questions to train on."""
    name, description = clip_name(number, for_testing), true_description(simulation)
    write_file(folder / "descriptions_dev" / f"{name}.json", with_text(description).model_dump_json() + "\n")
    pairs = question_pairs(description, labels, simulation.audio.duration_s, np.random.default_rng(number))
    rows = (
        {"question": question, "answer": answer} for question, answer in [(DESCRIBE, to_string(description)), *pairs]
    )
    write_file(folder / "questions_dev" / f"{name}.jsonl", "".join(json.dumps(row) + "\n" for row in rows))


def _source(simulation: Simulation, source: scenes.Source) -> SourcePercept:
    frames = np.flatnonzero(source.active)
    azimuth_deg, elevation_deg, distance_m = (
        values[frames[len(frames) // 2]] for values in simulation.positions(source)
    )
    return SourcePercept(
        labels={source.label: 1},
        onset_s=frames[0] / FRAMES_PER_S,
        offset_s=(frames[-1] + 1) / FRAMES_PER_S,
        azimuth_deg=azimuth_deg,
        elevation_deg=elevation_deg if simulation.audio.layout == "foa" else None,
        distance_m=distance_m,
        loudness_db=loudness_db(source.stem * simulation.gain, frames),
        c50_db=c50_db(source.response),
    )
