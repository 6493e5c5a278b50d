"""Train the tagger's nets on DSAST's streams of simulated scenes, and write them to a model folder."""

from collections.abc import Iterator
from pathlib import Path

import torch
from rich.console import Console
from rich.progress import Progress
from torch.utils.data import DataLoader, TensorDataset

from audionn.devices import best_device
from audionn.training.corpus import Corpus
from audionn.training.fit import fit
from audionn.training.plan import Plan
from dsast.listener import model_file
from dsast.model import CompactDSAST
from dsast.training.streams import separate
from grounding import model, recogniser, voice
from grounding.training.pretrained import pretrained_grounding, pretrained_recogniser
from grounding.training.recognition import RecognitionLearner, encode, fit_discriminant
from grounding.training.streams import Streams, coloured, excerpts
from grounding.training.targets import dry_targets
from grounding.training.wordings import ParaphraseEmbeddings
from soundscene.simulator.recipe import Script
from soundscene.simulator.scenes import Simulator
from soundscene.vocabulary import is_a

FILE_NAMES = (recogniser.FILE_NAME, model.FILE_NAME, voice.FILE_NAME)
STEPS = 2_500
PASSES = 4
"""How often each encoded stream is seen."""
VALIDATION_SHARE = 0.03
SPEECH_SHARE = 0.2
SCRIPTS: dict[Script, float] = {"mixture": 0.42, "one place": 0.2, "under speech": 0.28, "meeting": 0.04, "road": 0.06}


def train_tagger(corpus: Corpus, folder: Path, plan: Plan, dsast: CompactDSAST, start: Path | None) -> None:
    """The recogniser starts from CLAP. Grounding and the voice encoder are `start`'s, or the shipped ones."""
    steps, labels, device = plan.steps or STEPS, corpus.labels, best_device()
    torch.manual_seed(plan.seed)
    clap, dsast = pretrained_recogniser(labels).to(device).eval(), dsast.to(device)
    gate = pretrained_grounding(labels, model.Grounding.load(model_file(start, model.FILE_NAME))).to(device)
    voices = voice.VoiceEncoder.load(model_file(start, voice.FILE_NAME)).to(device)
    seen, unseen = (dry_targets(bank, labels, clap, voices) for bank in (corpus.training, corpus.validation))
    count, loaders = -(-steps * plan.batch_size // PASSES), []
    for bank, share in ((corpus.training, 1), (corpus.validation, VALIDATION_SHARE)):
        training = bank is corpus.training
        simulator = corpus.simulator(bank, [plan.seed, 4, training], SPEECH_SHARE, SCRIPTS)
        batches = (encode(streams, clap, gate) for streams in _streams(simulator, dsast, labels, training))
        loaders.append(DataLoader(_gathered(batches, int(count * share) + 1), plan.batch_size, shuffle=training))
    learner = RecognitionLearner(clap.train(), gate, ParaphraseEmbeddings(labels), seen, unseen)
    fit(learner, loaders[0], loaders[1], folder / "tagger-run", steps)
    fit_discriminant(clap, loaders[0])
    for net, name in zip((clap, gate, voices), FILE_NAMES, strict=True):
        net.save(folder / name)


def _streams(simulator: Simulator, dsast: CompactDSAST, labels: list[str], varies: bool) -> Iterator[Streams]:
    is_speech = torch.tensor([is_a(label, "speech") for label in labels])
    for simulation in simulator:
        streams = excerpts(separate(dsast, simulation, labels, simulator.rng), is_speech)
        if len(streams.mel):
            yield coloured(streams, is_speech) if varies else streams


def _gathered(batches: Iterator[list[torch.Tensor]], count: int) -> TensorDataset:
    columns: list[torch.Tensor] = []
    done = 0
    with Progress(console=Console(stderr=True)) as progress:
        task = progress.add_task("Encoding streams", total=count)
        while done < count:
            batch = next(batches)
            columns = columns or [each.new_empty(count, *each.shape[1:]) for each in batch]
            for column, each in zip(columns, batch, strict=True):
                column[done : done + len(each)] = each[: count - done]
            progress.update(task, completed=(done := done + len(batch[0])))
    return TensorDataset(*columns)
