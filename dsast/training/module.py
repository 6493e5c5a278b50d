"""The Lightning wrapper that trains a CompactDSAST."""

from collections.abc import Sequence

import torch

from audionn.training.fit import Learner
from dsast.model import CompactDSAST
from dsast.training.data import Batch
from dsast.training.loss import WEIGHTS, losses
from dsast.training.teacher import corrupted_probabilities, detected_trajectories
from soundscene.vocabulary import related


class DSASTLearner(Learner):
    embeddings: torch.Tensor
    rivals: torch.Tensor

    def __init__(self, model: CompactDSAST, labels: Sequence[str], embeddings: torch.Tensor, peak_lr: float) -> None:
        super().__init__(peak_lr, weight_decay=0.03)
        self.model = model
        self.register_buffer("embeddings", embeddings)
        self.register_buffer("rivals", torch.tensor([[a == b or not related(a, b) for b in labels] for a in labels]))

    def losses(self, batch: Batch) -> dict[str, torch.Tensor]:
        device = self.device.type
        localization = self.model.localize(
            batch.features.cast(
                torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else torch.float32
            )
        )
        estimates = self.model.estimate(
            localization, batch.slots.clip, *detected_trajectories(localization.direction_logits, batch.slots)
        )
        probabilities = corrupted_probabilities(batch.presence, self.embeddings)[batch.slots.clip]
        parts = losses(
            localization,
            estimates,
            self.model.gate(estimates.tokens, probabilities, self.embeddings),
            batch,
            self.rivals,
        )
        return {"loss": torch.stack([WEIGHTS[name] * part for name, part in parts.items()]).sum(), **parts}
