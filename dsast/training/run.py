"""Train the compact DSAST on simulated scenes and write it to a model folder."""

from functools import partial
from pathlib import Path

import torch

from audionn.training.corpus import Corpus
from audionn.training.fit import fit, process_rank, steps_done
from audionn.training.plan import Plan
from dsast.model import FILE_NAME, CompactDSAST, Config
from dsast.training.data import batches
from dsast.training.module import DSASTLearner
from dsast.training.pool import SimulatedBatches
from soundscene.simulator.recipe import Script

STEPS = 19_000
SPEECH_SHARE = 0.42
SCRIPTS: dict[Script, float] = {
    "mixture": 0.66, "one place": 0.05, "under speech": 0.13, "meeting": 0.04, "wanderer": 0.04, "road": 0.08,
}  # fmt: skip
PEAK_LR = 2e-3
REUSE = 4
"""How often each simulated scene is learnt from."""
VALIDATION_BATCHES = 10


def train_dsast(corpus: Corpus, folder: Path, plan: Plan, start: Path | None) -> None:
    steps, run = plan.steps or STEPS, folder / "dsast-run"
    torch.manual_seed(plan.seed + process_rank())
    model = CompactDSAST.load(start / FILE_NAME).train() if start else CompactDSAST(Config())
    # The step count and the rank join the seed, so that no resumed run or second device replays the same scenes.
    seen = corpus.simulator(corpus.training, [plan.seed, 0, steps_done(run), process_rank()], SPEECH_SHARE, SCRIPTS)
    unseen = corpus.simulator(corpus.validation, [plan.seed, 1], SPEECH_SHARE, SCRIPTS)
    training, held_out = (
        SimulatedBatches(simulator, partial(batches, batch_size=plan.batch_size, reuse=reuse))
        for simulator, reuse in ((seen, REUSE), (unseen, 1))
    )
    validation = held_out.first(min(steps, VALIDATION_BATCHES), plan.workers)
    learner = DSASTLearner(model, PEAK_LR / 2 if start else PEAK_LR)
    fit(learner, training.loader(plan.workers), validation, run, steps, plan.devices)
    if process_rank() == 0:
        model.save(folder / FILE_NAME)
