"""Train the paper's DSAST on a DCASE 2025 folder or on simulated scenes, and write it to a model folder."""

import math
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from typing import cast

import torch
from torch.utils.data import DataLoader, Dataset

from audionn.training.corpus import read_corpus
from audionn.training.fit import fit, process_rank, steps_done
from audionn.training.plan import Plan, pin_settings
from dsast.paper.audio_mae import start_from_audio_mae
from dsast.paper.model import FILE_NAME, GROUNDING_FILE_NAME, Config, PaperDSAST
from dsast.paper.training.data import Example, Examples, RecordedClips, SimulatedClips
from dsast.paper.training.dcase_folder import read_dcase_folder
from dsast.paper.training.module import EPOCHS, PaperLearner
from dsast.training.run import SPEECH_SHARE, VALIDATION_BATCHES
from grounding.paper.grounders import Grounder
from soundscene.io.dcase import DCASE_CLASSES

SCENES_IN_EPOCH = 16_000
"""The simulator never runs out, so an epoch is about half of the 30,000 clips of DCASE's development set."""


def train_paper(
    data: Path,
    folder: Path,
    plan: Plan,
    grounder: Grounder | None,
    heads: Path | None = None,
    start: Path | None = None,
    scratch: bool = False,
) -> None:
    """`data` is a DCASE folder or a manifest. The ViT starts from Audio-MAE, unless from `start` or from `scratch`."""
    run, prepare = folder / "paper-run", grounder.prepare if grounder else None
    done = steps_done(run)
    training: Dataset[Example]
    validation: Dataset[Example]
    if data.is_dir():
        examples = Examples(DCASE_CLASSES, prepare)
        own, held_out = read_dcase_folder(data)
        training, validation, epoch_clips = RecordedClips(own, examples), RecordedClips(held_out, examples), len(own)
    else:
        corpus = read_corpus(data, heads)
        examples, epoch_clips = Examples(corpus.labels, prepare), SCENES_IN_EPOCH
        stream = corpus.simulator(corpus.training, [plan.seed, 0, done, process_rank()], SPEECH_SHARE)
        training = SimulatedClips(stream, examples)
        unseen = SimulatedClips(corpus.simulator(corpus.validation, [plan.seed, 1], SPEECH_SHARE), examples)
        count = plan.batch_size * min(plan.steps or VALIDATION_BATCHES, VALIDATION_BATCHES)
        validation = cast(Dataset[Example], list(islice(unseen, count)))

    torch.manual_seed(plan.seed + done)  # A resumed run must not shuffle as the first did.
    model = _first_model(list(examples.labels), grounder, start)
    if not (start or scratch or done):
        start_from_audio_mae(model.vit)
    pin_settings(run, asdict(model.config) | {"grounding weights": grounder.fingerprint() if grounder else None})
    fit(
        PaperLearner(model, grounder),
        DataLoader(training, plan.batch_size, shuffle=data.is_dir(), num_workers=plan.workers),
        DataLoader(validation, plan.batch_size, num_workers=plan.workers),
        run,
        plan.steps or EPOCHS * math.ceil(epoch_clips / (plan.batch_size * plan.devices)),
        plan.devices,
    )
    if process_rank() == 0:
        model.save(folder / FILE_NAME)
        if grounder:
            grounder.keep_copy(folder / GROUNDING_FILE_NAME)


def _first_model(labels: list[str], grounder: Grounder | None, start: Path | None) -> PaperDSAST:
    kind, text_width = (grounder.kind, grounder.embed(labels).shape[1]) if grounder else (None, 0)
    if not start:
        return PaperDSAST(Config(labels, kind, text_width))
    earlier = PaperDSAST.load(start / FILE_NAME)
    config = replace(earlier.config, labels=labels, grounding=kind, text_width=text_width)
    if config == earlier.config:
        return earlier
    # Other labels or another gate need new heads, but the encoder still serves.
    model = PaperDSAST(config)
    for name in ("level_norm", "to_one_channel", "vit", "to_frames"):
        setattr(model, name, getattr(earlier, name))
    return model
