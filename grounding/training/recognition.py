"""Train the recogniser on simulated sources as DSAST's masks leave them, and write it to a model folder."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from rich.console import Console
from rich.progress import track
from torch.nn import functional as F
from torch.utils.data import DataLoader, TensorDataset

from audionn.devices import has_fast_bfloat16
from audionn.training.corpus import Corpus
from audionn.training.fit import Learner, fit
from audionn.training.plan import Plan
from grounding.encoders.clap import Clap
from grounding.encoders.htsat import summary
from grounding.encoders.whisper import mel_power
from grounding.model import Config
from grounding.recogniser import FILE_NAME, Recogniser
from grounding.training.bridge import fit_bridge, text_pairs
from grounding.training.data import Masker, mixed_masks
from grounding.training.teacher import Teacher
from grounding.training.wordings import ParaphraseEmbeddings
from soundscene.simulator.scenes import Simulator

STEPS = 1_000
BATCH_SIZE = 256
CLIPS_PER_STEP = 12
DSAST_MASK_SHARE = 0.7
SPEECH_SHARE = 0.15
SOURCE_COUNTS = {1: 0.2, 2: 0.45, 3: 0.35}
PEAK_LR = 3e-3
TEACHER_WEIGHT = 5
"""Staying near CLAP's own vector is what lets a text name a sound that training never had."""


class RecogniserLearner(Learner):
    def __init__(self, model: Recogniser) -> None:
        super().__init__(PEAK_LR, weight_decay=0.5)
        self.head, self.wordings = model.head, ParaphraseEmbeddings(model.config.labels)
        self.head.bridge.requires_grad_(False)

    def losses(self, batch: Sequence[torch.Tensor]) -> dict[str, torch.Tensor]:
        summaries, taught, labels = batch
        logits, sounds = self.head(summaries, self.wordings())
        return {
            "loss": F.cross_entropy(logits, labels) + TEACHER_WEIGHT * (1 - (sounds * taught).sum(-1)).mean(),
            "top_label_right": (logits.argmax(-1) == labels).float().mean(),
        }


def _sources(simulator: Simulator, masker: Masker) -> Iterator[tuple[torch.Tensor, str]]:
    """Each source's mel power (step, band) in the frames where it sounds."""
    simulator.recipe = replace(simulator.recipe, source_counts=SOURCE_COUNTS, same_label_share=0)
    for scene in (scene for scene in simulator if scene.sources):
        mixture = mel_power(torch.from_numpy(scene.audio.samples))
        for source, mask in zip(scene.sources, masker(scene), strict=True):
            by_frame = (mixture * mask).unflatten(0, (len(source.active), -1))
            yield by_frame[torch.from_numpy(source.active)].flatten(0, 1), source.label


@torch.no_grad()
def _encode(
    sources: Iterator[tuple[torch.Tensor, str]], count: int, teacher: Teacher, labels: list[str]
) -> TensorDataset:
    rows = []
    for mel, label in track(islice(sources, count), "Encoding sources", count, console=Console(stderr=True)):
        with torch.autocast("cpu", enabled=has_fast_bfloat16("cpu")):
            picture = teacher.encoder(mel[None])
            rows.append((summary(picture), teacher(picture), torch.tensor([labels.index(label)])))
    return TensorDataset(*map(torch.cat, zip(*rows, strict=True)))


def fit_recogniser(
    model: Recogniser, training: TensorDataset, validation: TensorDataset, folder: Path, steps: int
) -> None:
    model.head.mean.copy_(training.tensors[0].mean(0))
    model.head.spread.copy_(training.tensors[0].std(0) + 1e-3)
    loaders = DataLoader(training, BATCH_SIZE, shuffle=True), DataLoader(validation, BATCH_SIZE)
    fit(RecogniserLearner(model), *loaders, folder / "recogniser-run", steps)
    model.save(folder / FILE_NAME)


def train_recogniser(corpus: Corpus, folder: Path, plan: Plan, dsast_masks: Masker) -> None:
    steps, seed = plan.steps or STEPS, plan.seed
    torch.manual_seed(seed)
    clap, model = Clap(), Recogniser(Config(corpus.labels))
    teacher = Teacher(clap.model)
    model.encoder = teacher.encoder
    fit_bridge(model.head.bridge, *text_pairs(clap))
    masks, clips = mixed_masks(dsast_masks, DSAST_MASK_SHARE, np.random.default_rng(seed)), steps * CLIPS_PER_STEP
    training, validation = (
        _encode(_sources(corpus.simulator(bank, [seed, stream], SPEECH_SHARE), masks), count, teacher, corpus.labels)
        for bank, stream, count in ((corpus.training, 4, clips), (corpus.validation, 5, clips // 12))
    )
    fit_recogniser(model, training, validation, folder, steps)
