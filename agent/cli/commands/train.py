"""`train`: new weights from dry sounds, captioned clips or a DCASE folder."""

from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from agent.cli import options
from sci_phi.language.strings import Order
from soundscene.errors import InputError

Part = Literal["dsast", "tagger", "tracker", "wstag", "acoustics", "sci-phi"]

DEFAULT_BATCH_SIZE = 32
BATCH_SIZES = {
    ("tagger", "compact"): 64, ("dsast", "paper"): 64,
    ("sci-phi", "paper"): 24, ("sci-phi", "compact"): 4, ("sci-phi", "dsast"): 4,
}  # fmt: skip
_SCI_PHI = "sci-phi"
_PAPER = "The paper's preset"


def train(
    part: Annotated[Part, Argument(help="The model to train.")],
    manifest: Annotated[
        Path,
        Argument(
            metavar="DATA",
            help="A CSV of dry sounds: path, kind, label, split. "
            "wstag also takes one of path, caption, split, and the paper's preset a DCASE 2025 folder.",
        ),
    ],
    out: Annotated[Path, Option(help="The model folder. A run that stopped there goes on.")],
    steps: Annotated[int | None, Option(min=1, help="Default: as for the shipped weights, or the paper's.")] = None,
    batch_size: Annotated[
        int | None,
        Option(min=1, help="Clips a step on each device, for dsast, tagger, wstag and sci-phi. Default: the preset's."),
    ] = None,
    workers: Annotated[
        int, Option(min=0, help="Processes that prepare clips for each device, for dsast, wstag and sci-phi.")
    ] = 1,
    start: Annotated[Path | None, Option(help="A model folder whose weights to start from.")] = None,
    heads: options.Heads = None,
    seed: options.Seed = 0,
    devices: Annotated[int, Option(min=1, help="GPUs, or without any CPU processes, that share the work.")] = 1,
    preset: Annotated[
        Literal["compact", "paper", "dsast"],
        Option(help="For dsast and sci-phi: the small one, or as published. dsast is the shipped sci-phi's."),
    ] = "compact",
    grounding: Annotated[
        str | None,
        Option(
            help="What feeds the gate: default, clap, clap:NAME, or a folder with a trained wstag or grounding.",
            rich_help_panel=_PAPER,
        ),
    ] = None,
    no_gate: Annotated[bool, Option("--no-gate", help="Leave the gate out.", rich_help_panel=_PAPER)] = False,
    scratch: Annotated[
        bool, Option("--scratch", help="Start from random weights, not from Audio-MAE.", rich_help_panel=_PAPER)
    ] = False,
    seldnet: Annotated[
        Path | None,
        Option(
            help="The DCASE 2024 FOA baseline's checkpoint, to start the spatial encoder.", rich_help_panel=_SCI_PHI
        ),
    ] = None,
    llm: Annotated[
        str | None, Option(help="Another language model for the preset: a name or a folder.", rich_help_panel=_SCI_PHI)
    ] = None,
    order: Annotated[
        Order, Option(help="The order in which it lists the sources.", rich_help_panel=_SCI_PHI)
    ] = "loudness",
    streams: Annotated[
        Literal["both", "spatial", "spectral"], Option(help="Which encoders it hears with.", rich_help_panel=_SCI_PHI)
    ] = "both",
) -> None:
    """Train a model, and write weights that `--model` can use."""
    paper = preset == "paper" and part == "dsast"
    mistakes = {
        "--preset applies only to `train dsast` and `train sci-phi`.": preset == "paper"
        and not paper
        and part != "sci-phi",
        "--seldnet, --llm, --order and --streams apply only to `train sci-phi`.": part != "sci-phi"
        and (seldnet or llm or order != "loudness" or streams != "both"),
        "--preset dsast applies only to `train sci-phi`.": preset == "dsast" and part != "sci-phi",
        "--seldnet, --order and --streams do not apply to --preset dsast.": preset == "dsast"
        and (seldnet or order != "loudness" or streams != "both"),
        "--grounding, --no-gate and --scratch need --preset paper.": (grounding or no_gate or scratch) and not paper,
        "--grounding feeds the gate, so it cannot go with --no-gate.": grounding and no_gate,
        "Give either --start or --scratch.": start and scratch,
        "--start applies only to `train dsast` and `train tagger`.": start and part not in ("dsast", "tagger"),
        f"`train {part}` runs on one device; leave --devices out.": devices > 1
        and part in ("tagger", "tracker", "acoustics"),
        f"{manifest} is a folder, which only `train dsast --preset paper` reads.": manifest.is_dir() and not paper,
        "Training needs more packages: run pip install '.[train]' in the project's folder.": not find_spec("lightning"),
    }
    for message, made in mistakes.items():
        if made:
            raise InputError(message)
    from audionn.devices import best_device
    from audionn.training.corpus import read_corpus
    from audionn.training.plan import Plan
    from audionn.weights import WEIGHTS
    from dsast.listener import load_tagger, model_file
    from dsast.model import FILE_NAME, CompactDSAST
    from dsast.paper import model as paper_model
    from dsast.paper.training.run import train_paper
    from dsast.training.run import train_dsast
    from dsast.training.tagger import FILE_NAMES as TAGGER_FILES
    from dsast.training.tagger import train_tagger
    from dsast.training.tracker import train_tracker
    from grounding.paper.grounders import choose_grounder
    from grounding.paper.training.run import train_wstag

    own_file = paper_model.FILE_NAME if paper else f"{part.replace('-', '_')}.safetensors"
    own_files = [own_file, paper_model.GROUNDING_FILE_NAME] if paper and not no_gate else [own_file]
    for name in TAGGER_FILES if part == "tagger" else own_files:
        WEIGHTS.check(out / name)
    batch_size = batch_size or BATCH_SIZES.get((part, preset), DEFAULT_BATCH_SIZE)
    plan = Plan(steps, batch_size, workers, devices, seed)
    llm = str(Path(llm).resolve()) if llm and Path(llm).is_dir() else llm
    if paper:
        grounder = None if no_gate else choose_grounder(grounding or "default")
        train_paper(manifest, out, plan, grounder, heads, start, scratch)
    elif preset == "dsast":
        from sci_phi.language.backbones import SMOL_LM
        from sci_phi.training.field_model import train_field_model

        train_field_model(read_corpus(manifest, heads), out, plan, llm or SMOL_LM)
    elif part == "sci-phi":
        from sci_phi.language.model import PRESETS
        from sci_phi.training.language import train_sci_phi

        config = replace(PRESETS[preset], llm=llm or PRESETS[preset].llm, order=order, streams=streams)
        train_sci_phi(read_corpus(manifest, heads), out, plan, config, seldnet)
    elif part == "acoustics":
        from sci_phi.training.acoustics import train_acoustics

        train_acoustics(read_corpus(manifest, heads), out, plan)
    elif part == "wstag":
        train_wstag(manifest, out, plan)
    elif part == "dsast":
        train_dsast(read_corpus(manifest, heads), out, plan, start)
    else:
        corpus, dsast = read_corpus(manifest, heads), CompactDSAST.load(model_file(out, FILE_NAME))
        if part == "tagger":
            train_tagger(corpus, out, plan, dsast, start)
        else:
            train_tracker(corpus, out, plan, dsast.to(best_device()), load_tagger(out, best_device()))
