"""Train the compact DSAST on simulated scenes and write it to a model folder."""

from itertools import islice
from pathlib import Path
from typing import cast

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

from audionn.training.corpus import Corpus
from audionn.training.fit import fit, process_rank, steps_done
from audionn.training.plan import Plan
from dsast.model import FILE_NAME, CompactDSAST, Config
from dsast.training.data import Batch, SceneStream, collate, to_example
from dsast.training.module import DSASTLearner
from grounding.encoders.text import embed_labels

STEPS = 19_000
SPEECH_SHARE = 0.5
PEAK_LR = 2e-3
BATCHES_IN_POOL = 80
VALIDATION_BATCHES = 10


def train_dsast(corpus: Corpus, folder: Path, plan: Plan, start: Path | None) -> None:
    steps, batch_size, seed = plan.steps or STEPS, plan.batch_size, plan.seed
    run, labels = folder / "dsast-run", corpus.labels
    torch.manual_seed(seed + process_rank())
    model = CompactDSAST.load(start / FILE_NAME).train() if start else CompactDSAST(Config())
    # The step count and the rank join the seed, so that no resumed run or second device replays the same scenes.
    simulator = corpus.simulator(corpus.training, [seed, 0, steps_done(run), process_rank()], SPEECH_SHARE)
    stream = SceneStream(simulator, labels, batch_size, batch_size * min(steps, BATCHES_IN_POOL))
    held_out = (to_example(scene, labels) for scene in corpus.simulator(corpus.validation, [seed, 1], SPEECH_SHARE))
    rng = np.random.default_rng(seed)
    validation = [
        collate(list(islice(held_out, batch_size)), len(labels), rng) for _ in range(min(steps, VALIDATION_BATCHES))
    ]
    learner = DSASTLearner(model, labels, embed_labels(labels), PEAK_LR)
    fit(
        learner,
        DataLoader(stream, None, num_workers=plan.workers),
        DataLoader(cast(Dataset[Batch], validation), None),
        run,
        steps,
        plan.devices,
    )
    if process_rank() == 0:
        model.save(folder / FILE_NAME)
