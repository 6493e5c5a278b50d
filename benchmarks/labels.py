"""Scores on stereo scenes like the standard simulated test: for labels named only by text, and without the gate.

python benchmarks/labels.py unseen SOUNDS/index.csv --heads HEADS --model FOLDER
python benchmarks/labels.py gate SOUNDS/index.csv --heads HEADS
"""

from dataclasses import replace
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import typer
from scoring import rows_of, show

from earwitness import Audio, listen
from earwitness.hearing import listener_in
from soundscene.io.dcase import dcase_class
from soundscene.metrics import score_clips
from soundscene.simulator.microphones import read_heads
from soundscene.simulator.scenes import Simulation, Simulator
from soundscene.simulator.standard import read_test_bank, standard_recipe

UNSEEN = {
    "chainsaw": "a chainsaw cutting wood",
    "clock tick": "a clock is ticking",
    "coughing": "somebody coughs",
    "cow": "a cow that moos",
    "crying baby": "an infant is crying",
    "dog": "a dog that barks",
    "rooster": "a rooster that crows",
    "siren": "a siren wails",
    "snoring": "somebody snores",
}
app = typer.Typer()


def simulate(manifest: Path, heads: Path | None, clips: int, labels: dict[str, float] | None) -> list[Simulation]:
    bank = read_test_bank(manifest)
    recipe = standard_recipe(bank, ["coincident", "binaural", "spaced"])
    recipe = replace(recipe, labels=labels or recipe.labels)
    return list(islice(Simulator(bank, read_heads(heads), recipe, list(b"labels")), clips))


@app.command()
def unseen(manifest: Path, heads: Path | None = None, model: Path | None = None, clips: int = 120) -> None:
    """Train `model` on a manifest without the labels in UNSEEN. Only a track that gets the text counts."""
    true_class, said_class = ({name: at for at, name in enumerate(names)}.get for names in (UNSEEN, UNSEEN.values()))
    pairs = [
        (
            rows_of(scene.truth(), true_class),
            rows_of(listen(scene.audio, labels=[*UNSEEN.values()], model=model), said_class),
        )
        for scene in simulate(manifest, heads, clips, dict.fromkeys(UNSEEN, 1))
    ]
    show("named by text", score_clips(pairs, classes=list(UNSEEN)))


@app.command()
def gate(manifest: Path, heads: Path | None = None, model: Path | None = None, clips: int = 150) -> None:
    scenes = simulate(manifest, heads, clips, None)

    def measure(name: str) -> None:
        both = ((scene.truth(), listen(Audio(scene.audio.samples, "stereo"), model=model)) for scene in scenes)
        show(name, score_clips((rows_of(true, dcase_class), rows_of(said, dcase_class)) for true, said in both))

    measure("with the gate")
    recogniser = listener_in(model and model.resolve(), "auto").tagger.recogniser
    with patch.object(recogniser, "config", replace(recogniser.config, gate_weight=0)):
        measure("without it")


if __name__ == "__main__":
    app()
