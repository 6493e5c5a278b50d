"""The Lightning wrapper that trains a PaperDSAST on the paper's schedule."""

import math

import torch

from audionn.training.fit import Learner
from dsast.paper.model import PaperDSAST
from dsast.paper.training.data import Example
from dsast.paper.training.loss import adpit_loss
from grounding.paper.grounders import Grounder

EPOCHS = 100
WARM_UP_EPOCHS = 5
PEAK_LR = 1e-3
WEIGHT_DECAY = 5e-4


class PaperLearner(Learner):
    embeddings: torch.Tensor | None

    def __init__(self, model: PaperDSAST, grounder: Grounder | None) -> None:
        super().__init__(PEAK_LR, WEIGHT_DECAY)
        self.model, self.grounder = model.train(), grounder
        self.register_buffer("embeddings", grounder.embed(model.config.labels) if grounder else None)

    def losses(self, batch: Example) -> dict[str, torch.Tensor]:
        probabilities = self.grounder(batch["prepared"], self.embeddings) if self.grounder else None
        return {"loss": adpit_loss(self.model(batch["features"], probabilities, self.embeddings), batch["targets"])}

    def lr_scale(self, step: int, last: int) -> float:
        warm_up = last * WARM_UP_EPOCHS / EPOCHS
        if step < warm_up:
            return min((step + 1) / warm_up, 1)
        return (1 + math.cos(math.pi * (step - warm_up) / (last - warm_up))) / 2

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.AdamW(self.model.parameters(), self.peak_lr, weight_decay=self.weight_decay)
