"""Sci-Phi's data: the simulator's scenes with their true descriptions."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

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


def true_description(simulation: Simulation) -> Description:
    room = simulation.stage.room
    sources = sorted((_source(simulation, source) for source in simulation.sources), key=loudest_first)
    background_db = loudness_db(simulation.background * simulation.gain)
    return Description(
        room=Room(rt60_s=room.rt60_s, volume_m3=room.size_m.prod()),
        background=Background(label=simulation.stage.background_label, loudness_db=background_db),
        sources=sources,
        layout=simulation.audio.layout,
        snr_db=-np.mean([loudest_first(source) for source in sources]) - background_db if sources else None,
    )


def write_truth(simulation: Simulation, folder: Path, number: int, labels: Sequence[str], for_testing: bool) -> None:
    """Beside `write_clip`'s files: the description, and as text the string and the questions to train on."""
    name, description = clip_name(number, for_testing), true_description(simulation)
    write_file(folder / "descriptions_dev" / f"{name}.json", with_text(description).model_dump_json() + "\n")
    pairs = question_pairs(description, labels, simulation.audio.duration_s, np.random.default_rng(number))
    rows = (
        {"question": question, "answer": answer} for question, answer in [(DESCRIBE, to_string(description)), *pairs]
    )
    write_file(folder / "questions_dev" / f"{name}.jsonl", "".join(json.dumps(row) + "\n" for row in rows))


def _source(simulation: Simulation, source: scenes.Source) -> Source:
    frames = np.flatnonzero(source.active)
    azimuth_deg, elevation_deg, distance_m = (
        values[frames[len(frames) // 2]] for values in simulation.positions(source)
    )
    return Source(
        label=source.label,
        transcript=source.transcript and source.transcript.lower(),
        onset_s=frames[0] / FRAMES_PER_S,
        offset_s=(frames[-1] + 1) / FRAMES_PER_S,
        direction=zone_of(azimuth_deg, elevation_deg if simulation.audio.layout == "foa" else None),
        distance_m=distance_m,
        loudness_db=loudness_db(source.stem * simulation.gain, frames),
        c50_db=c50_db(source.response),
    )
