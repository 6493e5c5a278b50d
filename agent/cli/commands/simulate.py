"""`simulate`: a labelled data set from dry sounds."""

from itertools import islice
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from agent.cli import options
from agent.cli.terminal import progress
from soundscene.errors import InputError


def simulate(
    manifest: Annotated[Path, Argument(help="A CSV of dry sounds: path, kind, label, split.")],
    out: Annotated[Path, Option(help="A new or empty folder.")],
    clips: Annotated[int, Option(min=1, help="How many clips.")] = 500,
    split: Annotated[Literal["train", "valid", "test"], Option(help="Which of the sounds to use.")] = "train",
    microphone: Annotated[
        Literal["coincident", "binaural", "spaced", "stereo", "foa"] | None,
        Option(help="coincident is DCASE's; stereo, the default, mixes the three kinds with two channels."),
    ] = None,
    descriptions: Annotated[
        bool, Option("--descriptions", help="Sci-Phi's data: 10 s of standing sources, by default in FOA.")
    ] = False,
    heads: options.Heads = None,
    seed: options.Seed = 0,
) -> None:
    """Write simulated scenes and their exact labels in DCASE's layout. `--split test` is the standard test."""
    from sci_phi.training import truth
    from soundscene.simulator.dataset import write_clip
    from soundscene.simulator.microphones import KINDS, read_heads
    from soundscene.simulator.scenes import Simulator
    from soundscene.simulator.sounds import read_bank
    from soundscene.simulator.standard import read_test_bank, standard_recipe

    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} is not an empty folder; name a new one.")
    measured_heads = read_heads(heads)
    bank = read_test_bank(manifest) if split == "test" else read_bank(manifest, split)
    microphone = microphone or ("foa" if descriptions else "stereo")
    kinds = [kind for kind in KINDS if kind == microphone or (microphone == "stereo" and kind != "foa")]
    recipe = standard_recipe(bank, kinds)
    if descriptions:
        recipe = truth.narration_recipe(recipe, truth.TRAINING_COUNTS if split == "train" else truth.TEST_COUNTS)
    # The split joins the seed, so that training and test sets never share a room.
    simulator = Simulator(bank, measured_heads, recipe, [seed, *split.encode()])
    with progress("Simulating", clips) as advance:
        for number, simulation in enumerate(islice(simulator, clips)):
            write_clip(simulation, out, number, for_testing=split != "train")
            if descriptions:
                truth.write_truth(simulation, out, number, list(recipe.labels), for_testing=split != "train")
            advance()
