"""Train the Sci-Phi language model on descriptions and then on questions, and write it to a model folder."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import count, islice
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from audionn.devices import best_device, has_fast_bfloat16
from audionn.training.corpus import Corpus
from audionn.training.fit import Learner, fit, process_rank, steps_done
from audionn.training.plan import Plan, pin_settings
from sci_phi.language.backbones import AudioFeatures
from sci_phi.language.model import CLIP_S, AudioInputs, Config, SciPhi
from sci_phi.language.questions import DESCRIBE, question_pairs
from sci_phi.language.strings import Order, to_string
from sci_phi.training.truth import TRAINING_COUNTS, narration_recipe, true_description
from soundscene.simulator.scenes import Simulator
from soundscene.simulator.sounds import SoundBank

PEAK_LRS = {"paper": 1e-4, "compact": 1e-3}
STEPS = {"paper": 400_000, "compact": 2_000}
"""The paper's are five epochs of descriptions and one of questions, over 1.6 million scenes in batches of 24."""
DESCRIBING_SHARE = 5 / 6
WARM_UP_SHARE = 0.05
SPEECH_SHARE = 0.25
VALIDATION_BATCHES = 4


class Batch(NamedTuple):
    audio_inputs: AudioInputs
    questions: Sequence[str]
    answers: Sequence[str]


@dataclass(eq=False)
class SciPhiDataset(IterableDataset[Batch]):
    """Endless batches. After `describing` of them, every other one is of questions, so that describing is not lost."""

    simulator: Simulator
    features: AudioFeatures
    order: Order
    batch_size: int
    describing: int

    def __iter__(self) -> Iterator[Batch]:
        simulator, stride = self.simulator, 1
        if worker := get_worker_info():
            simulator.rng, stride = simulator.rng.spawn(worker.num_workers)[worker.id], worker.num_workers
        scenes, labels = iter(simulator), list(simulator.recipe.labels)
        for number in count():
            audio_inputs, pairs = [], []
            for scene in islice(scenes, self.batch_size):
                truth = true_description(scene)
                audio_inputs.append(AudioInputs.of(scene.audio.samples, self.features))
                if number * stride >= self.describing and number % 2:
                    pairs.append(question_pairs(truth, labels, CLIP_S, simulator.rng)[simulator.rng.integers(3)])
                else:
                    pairs.append((DESCRIBE, to_string(truth, self.order)))
            yield Batch(AudioInputs.stack(audio_inputs), *zip(*pairs, strict=True))


class AdapterLearner(Learner):
    """The paper's optimiser and schedule."""

    def __init__(self, model: Any, peak_lr: float, betas: tuple[float, float] = (0.9, 0.999)) -> None:
        super().__init__(peak_lr, weight_decay=0.01)
        self.model, self.betas, self.strict_loading = model, betas, False

    def lr_scale(self, step: int, last: int) -> float:
        return min((step + 1) / (last * WARM_UP_SHARE), (last - step) / (last * (1 - WARM_UP_SHARE)), 1)

    def configure_optimizers(self) -> torch.optim.Optimizer:
        trained = [weight for weight in self.parameters() if weight.requires_grad]
        return torch.optim.AdamW(trained, self.peak_lr, self.betas, weight_decay=self.weight_decay, foreach=True)


class SciPhiLearner(AdapterLearner):
    def losses(self, batch: Batch) -> dict[str, torch.Tensor]:
        return {"loss": self.model.loss(*batch)}


def train_sci_phi(corpus: Corpus, folder: Path, plan: Plan, config: Config, seldnet: Path | None) -> None:
    run, steps = folder / "sci-phi-run", plan.steps or STEPS[config.preset]
    pin_settings(run, asdict(config))
    torch.manual_seed(plan.seed)
    model, done = SciPhi(config), steps_done(run)
    if seldnet:
        model.spatial_encoder.start_from(seldnet)
    if has_fast_bfloat16(best_device()):
        # Autocast would convert each frozen weight again at every step.
        for weight in (weight for weight in model.parameters() if not weight.requires_grad):
            weight.data = weight.data.bfloat16()

    def dataset(bank: SoundBank, seed: list[int], describing: int) -> SciPhiDataset:
        simulator = corpus.simulator(bank, [plan.seed, *seed], SPEECH_SHARE)
        simulator.recipe = replace(
            narration_recipe(simulator.recipe, TRAINING_COUNTS), microphones={"foa": 1}, scenes_per_stage=1
        )
        return SciPhiDataset(simulator, model.backbone.features, config.order, plan.batch_size, describing)

    validation = list(islice(dataset(corpus.validation, [6], VALIDATION_BATCHES), VALIDATION_BATCHES))
    # SELDnet's own scaler was never published.
    spread, mean = torch.std_mean(torch.cat([batch.audio_inputs.maps for batch in validation]), (0, 2))
    model.mean.copy_(mean[:, None])
    model.spread.copy_(spread[:, None].clamp_min(1e-3))
    training = dataset(corpus.training, [7, done, process_rank()], int(steps * DESCRIBING_SHARE) - done)
    loaders = DataLoader(training, None, num_workers=plan.workers), DataLoader(validation, None)  # type: ignore[arg-type, var-annotated]
    fit(SciPhiLearner(model, PEAK_LRS[config.preset]), *loaders, run, steps, plan.devices)
    if process_rank() == 0:
        model.save(folder)
