"""The Lightning wrapper that trains a CompactDSAST."""

from collections.abc import Sequence

import torch

from audionn.training.fit import Learner
from dsast.model import CompactDSAST
from dsast.training.data import Batch
from dsast.training.loss import WEIGHTS, losses
from dsast.training.teacher import corrupted_probabilities, detected_paths
from soundscene.vocabulary import related


class DSASTLearner(Learner):
    embeddings: torch.Tensor
    rivals: torch.Tensor

    def __init__(self, model: CompactDSAST, labels: Sequence[str], embeddings: torch.Tensor, peak_rate: float) -> None:
        super().__init__(peak_rate, weight_decay=0.03)
        self.model = model
        self.register_buffer("embeddings", embeddings)
        self.register_buffer("rivals", torch.tensor([[a == b or not related(a, b) for b in labels] for a in labels]))

    def losses(self, batch: Batch) -> dict[str, torch.Tensor]:
        device = self.device.type
        found = self.model.find(
            batch.features.cast(
                torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else torch.float32
            )
        )
        followed = self.model.follow(found, batch.slots.clip, *detected_paths(found.direction_logits, batch.slots))
        probabilities = corrupted_probabilities(batch.presence, self.embeddings)[batch.slots.clip]
        parts = losses(
            found, followed, self.model.gate(followed.tokens, probabilities, self.embeddings), batch, self.rivals
        )
        return {"loss": torch.stack([WEIGHTS[name] * part for name, part in parts.items()]).sum(), **parts}
