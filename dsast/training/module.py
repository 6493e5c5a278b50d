"""The Lightning wrapper that trains a CompactDSAST."""

import torch

from audionn.training.fit import Learner
from dsast.model import CompactDSAST
from dsast.training.data import Batch
from dsast.training.loss import WEIGHTS, losses
from dsast.training.teacher import detected_trajectories


class DSASTLearner(Learner):
    def __init__(self, model: CompactDSAST, peak_lr: float) -> None:
        super().__init__(peak_lr, weight_decay=0.03)
        self.model = model

    def losses(self, batch: Batch) -> dict[str, torch.Tensor]:
        localization = self.model.localize(batch.features.cast_for(self.device))
        estimates = self.model.estimate(
            localization, batch.slots.clip, *detected_trajectories(localization.direction_logits, batch.slots)
        )
        parts = losses(localization, estimates, batch)
        return {"loss": torch.stack([WEIGHTS[name] * part for name, part in parts.items()]).sum(), **parts}
