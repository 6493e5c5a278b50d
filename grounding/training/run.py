"""Train grounding on simulated scenes and write it to a model folder."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional as F
from torch.utils.data import DataLoader, TensorDataset

from audionn.training.corpus import Corpus
from audionn.training.fit import Learner, fit
from audionn.training.plan import Plan
from grounding.encoders.text import embed_labels
from grounding.model import FILE_NAME, Config, Grounding
from grounding.training.data import Masker, encode_scenes, mixed_masks
from grounding.training.wordings import ParaphraseEmbeddings
from soundscene.vocabulary import implied

STEPS = 4_000
DSAST_MASK_SHARE = 0.4
SPEECH_SHARE = 0.25
PEAK_LR = 2e-3
BATCH_SIZE = 64
PASSES = 5
"""How often each encoded clip is seen."""


class GroundingLearner(Learner):
    implies: torch.Tensor

    def __init__(self, model: Grounding) -> None:
        super().__init__(PEAK_LR, weight_decay=0.3)
        self.matcher = model.matcher
        self.wordings = ParaphraseEmbeddings(model.labels)
        self.register_buffer("implies", torch.tensor(implied(model.labels)).float())

    def losses(self, batch: Sequence[torch.Tensor]) -> dict[str, torch.Tensor]:
        encoded, sounding = batch
        logits = self.matcher(encoded.float(), self.wordings())
        # A cello is also music, so a parent label is a positive and never a negative.
        targets = (sounding.float() @ self.implies).float().clamp(max=1)
        alone = sounding.sum(-1) == 1
        best_is_right = targets.gather(-1, logits.argmax(-1, keepdim=True))[..., 0]
        return {
            "loss": F.binary_cross_entropy_with_logits(logits, targets) * targets.shape[-1],
            "top_label_right": (best_is_right * alone).sum() / alone.sum().clamp_min(1),
        }


def untrained(labels: Sequence[str]) -> Grounding:
    model = Grounding(Config(list(labels)))
    model.encoder.load_pretrained()
    model.label_embeddings.copy_(embed_labels(labels))
    return model


def fit_grounding(
    model: Grounding, training: TensorDataset, validation: TensorDataset, folder: Path, steps: int
) -> None:
    sample = training.tensors[0][:2000].flatten(0, 1).float()
    model.matcher.mean.copy_(sample.mean(0))
    model.matcher.spread.copy_(sample.std(0) + 1e-3)
    loaders = DataLoader(training, BATCH_SIZE, shuffle=True), DataLoader(validation, BATCH_SIZE)
    fit(GroundingLearner(model), *loaders, folder / "grounding-run", steps)
    model.save(folder / FILE_NAME)


def train_grounding(corpus: Corpus, folder: Path, plan: Plan, dsast_masks: Masker) -> None:
    steps, seed = plan.steps or STEPS, plan.seed
    torch.manual_seed(seed)
    model = untrained(corpus.labels)
    masks = mixed_masks(dsast_masks, DSAST_MASK_SHARE, np.random.default_rng(seed))
    clips = steps * BATCH_SIZE // PASSES
    training, validation = (
        encode_scenes(corpus.simulator(bank, [seed, stream], SPEECH_SHARE), model.labels, model.encoder, count, masks)
        for bank, stream, count in ((corpus.training, 2, clips), (corpus.validation, 3, clips // 24 + 1))
    )
    fit_grounding(model, training, validation, folder, steps)
