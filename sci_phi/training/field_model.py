"""Train Sci-Phi's `dsast` preset. Each scene is heard once; turning and retiming it then makes new ones for free."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from rich.console import Console
from rich.progress import track
from torch.utils.data import DataLoader

from audionn.training.corpus import Corpus
from audionn.training.fit import fit, process_rank, steps_done
from audionn.training.plan import Plan, pin_settings
from dsast.listener import Listener
from sci_phi.language.ears import Ears
from sci_phi.language.field_model import Config, Exchange, FieldModel
from sci_phi.language.fields import Vocabulary
from sci_phi.language.percepts import Percept
from sci_phi.language.questions import draw_questions
from sci_phi.training.language import SPEECH_SHARE, AdapterLearner
from sci_phi.training.truth import described, narration_recipe, true_percept
from soundscene.descriptions import STEADY_NOISE
from soundscene.simulator.microphones import Kind
from soundscene.simulator.scenes import Simulator

STEPS = 320
SCENES_PER_STEP = 0.8
PEAK_LR = 2e-3
BETAS = (0.9, 0.95)
"""In so short a run, Adam must soon forget the first steps' large gradients."""
SOURCE_COUNTS = {1: 2, 2: 2, 3: 2.5, 4: 3, 5: 0.7}
MICROPHONES: Mapping[Kind, float] = {"foa": 15, "binaural": 7, "spaced": 1, "coincident": 1}
READING_SHARE = 0.625
"""Of the steps, in which every clip is the truth itself. Tokens without errors teach reading them sooner."""
LATER_READING_SHARE = 0.3
"""Of the clips after that. These keep every label in practice, however rarely it was heard."""
DESCRIBED_SHARE = 0.45
"""Of the clips. Describing is learnt long before answering, which every clip teaches."""
QUESTIONS_OF_A_KIND = 2
FLAT_SHARE = 0.08
"""Of Ambisonic clips, which lose their heights."""
VALIDATION_SCENES = 16


class Example(NamedTuple):
    heard: Percept
    true: Percept


type Batch = list[tuple[Percept, list[Exchange]]]


def heard_scenes(corpus: Corpus, ears: Ears, seed: int) -> Iterator[Example]:
    """Half have the validation split's sounds, on which the tagger errs as it does in use."""
    simulators = []
    for number, bank in enumerate((corpus.validation, corpus.training)):
        recipe = narration_recipe(corpus.simulator(bank, [], SPEECH_SHARE).recipe, ())
        recipe = replace(recipe, source_counts=SOURCE_COUNTS, microphones=MICROPHONES, scenes_per_stage=2)
        simulators.append(iter(Simulator(bank, corpus.heads, recipe, [seed, 10, number])))
    for simulation in map(next, cycle(simulators)):
        if not simulation.audio.limits.faulty_s and (heard := ears.hear(simulation.audio)):
            yield Example(heard, true_percept(simulation))


def varied(example: Example, rng: np.random.Generator) -> Example:
    """The same scene as if it had been turned, mirrored, retimed and played at another level."""
    all_round = example.true.all_round
    turn_deg, side, gain_db = rng.uniform(0, 360) * all_round, rng.choice([-1, 1]), rng.normal(0, 5)
    whole_s, is_flat = example.true.duration_s, rng.random() < FLAT_SHARE
    duration_s = min(rng.uniform(0.2, 2.5), 1) * whole_s
    clock = [0, rng.uniform(0.15, 0.85) * duration_s, duration_s][:: rng.choice([-1, 1])]

    def moved(percept: Percept) -> Percept:
        sources = []
        for one in percept.sources:
            onset_s, offset_s = sorted(
                np.interp([one.onset_s, one.offset_s], [0, whole_s / 2, whole_s], clock).tolist()
            )
            onset_s = min(onset_s, duration_s - 0.2)
            sources.append(
                replace(
                    one,
                    onset_s=onset_s,
                    offset_s=max(offset_s, onset_s + 0.15),
                    azimuth_deg=side * one.azimuth_deg + turn_deg,
                    elevation_deg=None if is_flat else one.elevation_deg,
                    loudness_db=one.loudness_db + gain_db,
                )
            )
        return replace(percept, sources=sources, duration_s=duration_s, background_db=percept.background_db + gain_db)

    return Example(*map(moved, example))


def read_out(example: Example, labels: Sequence[str], rng: np.random.Generator) -> Example:
    """The truth, as if it had been heard without error, and with its sources' labels and heights drawn anew."""
    names = {name: str(rng.choice(labels)) for one in example.true.sources for name in one.labels}
    sources = [
        replace(
            one,
            labels={names[name]: chance for name, chance in one.labels.items()},
            elevation_deg=one.elevation_deg and float(np.clip(one.elevation_deg + rng.normal(0, 20), -85, 85)),
            cues=lender.cues,
        )
        for one, lender in zip(example.true.sources, cycle(example.heard.sources))
    ]
    return Example(*[replace(example.true, sources=sources)] * 2)


@dataclass
class Lessons:
    examples: Sequence[Example]
    vocabulary: Vocabulary
    labels: Sequence[str]
    rng: np.random.Generator

    def batch(self, size: int, progress: float) -> Batch:
        """`progress` runs from 0 to 1 over the training."""
        numbers = self.rng.choice(len(self.examples), size).tolist()
        return [self._lesson(self.examples[number], progress) for number in numbers]

    def _lesson(self, example: Example, progress: float) -> tuple[Percept, list[Exchange]]:
        if progress < READING_SHARE or self.rng.random() < LATER_READING_SHARE:
            example = read_out(example, self.labels, self.rng)
        heard, true = varied(example, self.rng)
        truth = described(true)
        exchanges = [Exchange(None, self.vocabulary.encode(truth))] * (self.rng.random() < DESCRIBED_SHARE)
        for _ in range(QUESTIONS_OF_A_KIND):
            questions = draw_questions(truth, self.labels, true.duration_s, self.rng)
            exchanges += [Exchange(each, self.vocabulary.encode_answer(each, truth)) for each in questions]
        return heard, exchanges


class FieldLearner(AdapterLearner):
    def losses(self, batch: Batch) -> dict[str, torch.Tensor]:
        return {"loss": self.model.loss(batch)}

    def transfer_batch_to_device(self, batch: Batch, device: torch.device, dataloader_idx: int) -> Batch:
        return batch  # It holds no tensors yet.


def fit_field_model(
    examples: Sequence[Example], labels: Sequence[str], config: Config, folder: Path, plan: Plan
) -> None:
    """`labels` are those that a source may have."""
    run, steps = folder / "sci-phi-run", plan.steps or STEPS
    torch.manual_seed(plan.seed)
    model, done = FieldModel(config), steps_done(run)
    held = min(VALIDATION_SCENES, len(examples) // 2)
    training, validation = (
        Lessons(own, model.vocabulary, labels, np.random.default_rng([plan.seed, done, process_rank()]))
        for own in (examples[held:], examples[:held])
    )
    batches = (training.batch(plan.batch_size, step / steps) for step in range(done, steps + 1))
    checks = [validation.batch(plan.batch_size, 1) for _ in range(0, held, plan.batch_size)]
    loader = DataLoader(checks, None, collate_fn=list)  # type: ignore[arg-type, var-annotated]
    fit(FieldLearner(model, PEAK_LR, BETAS), batches, loader, run, steps, plan.devices)
    if process_rank() == 0:
        model.save(folder)


def train_field_model(corpus: Corpus, folder: Path, plan: Plan, llm: str) -> None:
    backgrounds = [STEADY_NOISE, *corpus.training.background_labels, *corpus.validation.background_labels]
    config = Config(sorted({*corpus.labels, *backgrounds}), llm)
    pin_settings(folder / "sci-phi-run", asdict(config))
    count = max(round((plan.steps or STEPS) * SCENES_PER_STEP), 2)
    scenes = islice(heard_scenes(corpus, Ears(Listener(device="auto")), plan.seed), count)
    examples = list(track(scenes, "Hearing scenes", count, console=Console(stderr=True)))
    fit_field_model(examples, corpus.labels, config, folder, plan)
