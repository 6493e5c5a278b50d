"""Train WSTAG from clip-level captions or labels, and write it to a model folder."""

import math
from dataclasses import asdict
from pathlib import Path

import torch
from torch.utils.data import DataLoader

from audionn.training.fit import Learner, fit, process_rank, steps_done
from audionn.training.plan import Plan, pin_settings
from grounding.paper.training.captions import CaptionedClips, PhraseBatch, collate, read_clip_texts
from grounding.paper.wstag import FILE_NAME, STEPS_PER_OUTPUT, WSTAG, Config

PEAK_LR = 1e-3
EPOCHS = 50


def linear_softmax(probabilities: torch.Tensor) -> torch.Tensor:
    """(clip, time, phrase) to (clip, phrase). It pushes each moment toward 0 or 1, which is how times are learnt."""
    return probabilities.square().sum(1) / probabilities.sum(1).clamp_min(1e-7)


class WSTAGLearner(Learner):
    def __init__(self, model: WSTAG) -> None:
        super().__init__(PEAK_LR, weight_decay=0)
        self.model = model

    def losses(self, batch: PhraseBatch) -> dict[str, torch.Tensor]:
        probabilities = self.model.logits(batch.mel_db, self.model.embed(batch.phrases)).sigmoid()
        inside = torch.arange(probabilities.shape[1], device=self.device) < batch.steps[:, None] // STEPS_PER_OUTPUT
        drawn = ~batch.targets.isnan()
        said, true = linear_softmax(probabilities * inside[..., None])[drawn], batch.targets[drawn]
        # Cross-entropy by hand, because torch's refuses probabilities under a GPU's autocast.
        return {"loss": -(torch.where(true > 0, said, 1 - said) + 1e-7).log().mean()}

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), self.peak_lr)


def train_wstag(manifest: Path, folder: Path, plan: Plan, width: int = Config.width) -> None:
    run = folder / "wstag-run"
    own, held_out = read_clip_texts(manifest, "train"), read_clip_texts(manifest, "valid")
    phrases = {phrase: label for description in own.values() for phrase, label in description.phrases().items()}
    training, validation = CaptionedClips(own, phrases), CaptionedClips(held_out, phrases, fixed=True)
    torch.manual_seed(plan.seed + steps_done(run) + process_rank())
    model = WSTAG(Config(sorted(training.known_words), width))
    pin_settings(run, asdict(model.config))
    fit(
        WSTAGLearner(model),
        DataLoader(training, plan.batch_size, shuffle=True, num_workers=plan.workers, collate_fn=collate),
        DataLoader(validation, plan.batch_size, num_workers=plan.workers, collate_fn=collate),
        run,
        plan.steps or EPOCHS * math.ceil(len(own) / (plan.batch_size * plan.devices)),
        plan.devices,
    )
    if process_rank() == 0:
        model.save(folder / FILE_NAME)
