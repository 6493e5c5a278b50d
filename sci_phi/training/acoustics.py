"""Train the acoustics estimator on simulated scenes as DSAST's masks leave them, and write it to a model folder."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from rich.console import Console
from rich.progress import track
from torch.nn import functional as F
from torch.utils.data import DataLoader, TensorDataset

from audionn.training.corpus import Corpus
from audionn.training.fit import Learner, fit
from audionn.training.plan import Plan
from dsast import linking
from dsast.listener import SHIPPED
from dsast.model import FILE_NAME as DSAST_FILE_NAME
from dsast.model import CompactDSAST
from sci_phi import ACOUSTICS_FILE_NAME
from sci_phi.levels import c50_db, decibels, loudness_db
from sci_phi.measured.acoustics import Acoustics, Config
from sci_phi.measured.features import AcousticFeatures, acoustic_features
from sci_phi.measured.window import Window
from soundscene.geometry import wrap_deg
from soundscene.simulator.scenes import Simulation, Simulator
from soundscene.simulator.sounds import SoundBank

STEPS = 2_500
BATCH_SIZE = 64
SCENES_PER_STEP = 5
FRAMES = 60
SOURCE_COUNTS = {1: 0.3, 2: 0.3, 3: 0.25, 4: 0.15}
SPEECH_SHARE = 0.3
PEAK_LR = 3e-3
TRAJECTORY_ERROR_DEG = 3
ROOM_WEIGHTS = (5, 1, 0.15)
SOURCE_WEIGHTS = (0.3, 3, 0.4, 0.1, 0.1)


class AcousticsLearner(Learner):
    def __init__(self, model: Acoustics) -> None:
        super().__init__(PEAK_LR, weight_decay=0.3)
        self.model = model

    def losses(self, batch: Sequence[torch.Tensor]) -> dict[str, torch.Tensor]:
        decay, echoes, summaries, present, room, sources = batch
        estimate = self.model(AcousticFeatures(decay.float(), echoes.float(), summaries.float()), present)
        room_errors = torch.stack(estimate[:3], -1) - room
        source_errors = (torch.stack(estimate[4:], -1) - sources)[present]
        # Distance is scored as a ratio to the truth, which punishes too far more than too near.
        source_errors = torch.cat([source_errors[:, :1], source_errors[:, 1:2].expm1(), source_errors[:, 2:]], 1)
        errors = torch.cat([room_errors.abs().mean(0), source_errors.abs().mean(0)])
        spread = estimate.log_rt60_spread
        surprise = (room_errors[:, 0].abs().detach() / spread + spread.log()).mean()
        names = (*estimate._fields[:3], *estimate._fields[4:])
        loss = (errors * errors.new_tensor(ROOM_WEIGHTS + SOURCE_WEIGHTS)).sum() + 0.1 * surprise
        return {"loss": loss, **dict(zip(names, errors, strict=True))}


@torch.no_grad()
def example(scene: Simulation, dsast: CompactDSAST, rng: np.random.Generator) -> tuple[torch.Tensor, ...]:
    """Features, which sources are present, and the truth of the room and of each source, in `Estimate`'s order."""
    places = [[values[source.active] for values in scene.positions(source)] for source in scene.sources]
    trajectories = [
        linking.Trajectory(
            np.flatnonzero(source.active).tolist(), (place[0] + rng.normal(0, TRAJECTORY_ERROR_DEG)).tolist()
        )
        for source, place in zip(scene.sources, places, strict=True)
    ]
    window = Window.along(scene.audio, dsast, trajectories)
    features, guesses = acoustic_features(window)
    room, foa = scene.stage.room, scene.audio.layout == "foa"
    background_shift_db = loudness_db(scene.background * scene.gain) - decibels(window.background_power)
    sources = [
        (
            np.clip(c50_db(source.response), -10, 40),
            np.log(distance_m).mean() - guess.log_distance,
            loudness_db(source.stem * scene.gain, source.active) - guess.loudness_db,
            wrap_deg(azimuth_deg - guess.azimuth_deg).mean() * foa,
            (elevation_deg.mean() - guess.elevation_deg) * foa,
        )
        for source, guess, (azimuth_deg, elevation_deg, distance_m) in zip(scene.sources, guesses, places, strict=True)
    ]

    def padded(values: torch.Tensor) -> torch.Tensor:
        return F.pad(values, (0, 0) * (values.ndim - 1) + (0, max(SOURCE_COUNTS) - len(values)))

    return (
        features.decay.half(),
        padded(features.echoes.half()),
        padded(features.summaries.half()),
        padded(torch.ones(len(trajectories), dtype=torch.bool)),
        torch.tensor([np.log(room.rt60_s), np.log(room.size_m.prod()), background_shift_db], dtype=torch.float32),
        padded(torch.tensor(np.array(sources), dtype=torch.float32)),
    )


def simulator_for(corpus: Corpus, bank: SoundBank, seed: list[int]) -> Simulator:
    simulator = corpus.simulator(bank, seed, SPEECH_SHARE)
    simulator.recipe = replace(
        simulator.recipe,
        frames=FRAMES,
        source_counts=SOURCE_COUNTS,
        microphones={"foa": 0.55, "binaural": 0.2, "spaced": 0.15, "coincident": 0.1},
        moves={"stand": 0.85, "louder": 0.05, "approach": 0.03, "retreat": 0.03, "cross": 0.04},
        outdoor_share=0,
        device_share=0.06,
        turn_taking_share=0.1,
        scenes_per_stage=1,
    )
    return simulator


def _examples(simulator: Simulator, dsast: CompactDSAST, count: int) -> TensorDataset:
    scenes: Iterable[Simulation] = islice((scene for scene in simulator if scene.sources), count)
    scenes = track(scenes, "Simulating", count, console=Console(stderr=True))
    rows = [example(scene, dsast, simulator.rng) for scene in scenes]
    return TensorDataset(*map(torch.stack, zip(*rows, strict=True)))


def fit_acoustics(training: TensorDataset, validation: TensorDataset, folder: Path, steps: int) -> None:
    model = Acoustics(Config())
    loaders = DataLoader(training, BATCH_SIZE, shuffle=True), DataLoader(validation, BATCH_SIZE)
    fit(AcousticsLearner(model), *loaders, folder / "acoustics-run", steps)
    model.save(folder / ACOUSTICS_FILE_NAME)


def train_acoustics(corpus: Corpus, folder: Path, plan: Plan) -> None:
    steps, own = plan.steps or STEPS, folder / DSAST_FILE_NAME
    torch.manual_seed(plan.seed)
    dsast = CompactDSAST.load(own if own.exists() else SHIPPED[DSAST_FILE_NAME])
    training, validation = (
        _examples(simulator_for(corpus, bank, [plan.seed, stream]), dsast, count)
        for bank, stream, count in (
            (corpus.training, 8, steps * SCENES_PER_STEP),
            (corpus.validation, 9, steps // 8 + 1),
        )
    )
    fit_acoustics(training, validation, folder, steps)
