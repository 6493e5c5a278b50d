"""Train the tracker's judges on what the nets make of validation scenes, whose sounds they have never met."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from rich.console import Console
from rich.progress import track
from torch.nn import functional as F

from audionn.training.corpus import Corpus
from audionn.training.plan import Plan
from dsast.association import Source, associate, same_source_evidence
from dsast.courses import Courses, weighed
from dsast.judges import FILE_NAME, MOTION_OUTPUTS, Config, Evidence, Judge, Judges
from dsast.model import CompactDSAST
from dsast.naming import Namer, label_evidence
from dsast.presence import presence_evidence
from dsast.tracker import find_sources, hear_events, likely_events
from dsast.training.matching import Matched, match
from grounding.tagger import Tagger
from soundscene.audio import Audio
from soundscene.errors import InputError
from soundscene.geometry import FRAMES_PER_S
from soundscene.simulator.trajectories import FARTHEST_M
from soundscene.thresholds import AZIMUTH_FLOOR_DEG, LOG_DISTANCE_FLOOR
from soundscene.vocabulary import related


class Kind(NamedTuple):
    """Of scene."""

    share: float
    seconds: int
    speech_share: float
    mono_share: float
    changes: dict[str, Any]
    """To the recipe."""


SCENES = 4_900
KINDS = [
    Kind(0.42, 5, 0.75, 0.05, {"source_counts": {1: 1}}),  # Lone sources teach motion cheaply.
    Kind(0.22, 5, 0.5, 0.1, {}),
    Kind(0.08, 5, 0.9, 0.05, {"source_counts": {2: 1}, "turn_taking_share": 1}),
    Kind(0.05, 5, 0.5, 0.7, {"source_counts": {0: 1}}),
    Kind(0.09, 10, 0.2, 0.3, {"scripts": {"one place": 0.5, "under speech": 0.5}}),
    Kind(0.05, 10, 0.2, 0.05, {"scripts": {"road": 1}}),
    Kind(0.09, 20, 0.4, 0.1, {"scripts": {"meeting": 0.6, "wanderer": 0.4}}),
]
STEPS = 2_000
BATCH_SIZE = 256
PEAK_LR = 6e-3
WEIGHT_DECAY = 0.2
MOTION_WEIGHT_DECAY = 1.0
"""That judge has the most evidence and the fewest cases."""
MOVED = (AZIMUTH_FLOOR_DEG, LOG_DISTANCE_FLOOR)


def heard_scenes(corpus: Corpus, dsast: CompactDSAST, tagger: Tagger, seed: int) -> Iterator[Matched]:
    rng, streams = np.random.default_rng(seed), []
    for number, kind in enumerate(KINDS):
        simulator = corpus.simulator(corpus.validation, [seed, 6, number], kind.speech_share)
        frames = kind.seconds * FRAMES_PER_S
        simulator.recipe = replace(simulator.recipe, frames=frames, scenes_per_stage=2, **kind.changes)
        streams.append(iter(simulator))
    while True:
        number = rng.choice(len(KINDS), p=[kind.share for kind in KINDS])
        simulation, is_mono = next(streams[number]), rng.random() < KINDS[number].mono_share
        audio = Audio(simulation.audio.samples[:1], "mono") if is_mono else simulation.audio
        with torch.inference_mode():
            events = hear_events(audio, dsast, tagger)
        yield match(events, simulation, audio.layout, tagger.labels)


def train_tracker(corpus: Corpus, folder: Path, plan: Plan, dsast: CompactDSAST, tagger: Tagger) -> None:
    """A step of the plan is one scene."""
    count = plan.steps or SCENES
    scenes = islice(heard_scenes(corpus, dsast, tagger, plan.seed), count)
    torch.manual_seed(plan.seed)
    judges = fit_judges(list(track(scenes, "Hearing scenes", count, console=Console(stderr=True))), tagger.labels)
    judges.save(folder / FILE_NAME)


def fit_judges(scenes: Sequence[Matched], labels: Sequence[str]) -> Judges:
    """In the order of use, each on what the ones before it let through."""
    judges = Judges(Config([], [], [], []))
    judges.presence = _classifier(
        [
            (evidence, event in scene.owners)
            for scene in scenes
            for event, evidence in zip(scene.events, presence_evidence(scene.events), strict=True)
        ]
    )
    judges.same_source = _classifier([pair for scene in scenes for pair in _pairs(scene, judges)])
    heard = [(scene, source) for scene in scenes for source in find_sources(scene.events, judges)]
    namer = Namer(labels, [])
    names = [namer.name(namer.shares(source.sums["scores"])) for _, source in heard]
    judges.label = _classifier(
        [
            (label_evidence(source, name), bool((truth := scene.truth_of(source)) and related(truth.label, name.label)))
            for (scene, source), name in zip(heard, names, strict=True)
        ]
    )
    judges.motion = _motion_judge([(scene, source) for scene, source in heard if scene.layout != "mono"], labels)
    judges.config = Config(
        *(judge.names for judge in (judges.presence, judges.same_source, judges.label, judges.motion))
    )
    return judges


def _pairs(scene: Matched, judges: Judges) -> list[tuple[Evidence, bool]]:
    """Every comparison that association makes when it is told the truth."""
    pairs: list[tuple[Evidence, bool]] = []

    def truthfully(candidates: Sequence[Source], later: Source) -> list[float]:
        same = [scene.are_one(earlier, later) for earlier in candidates]
        # Where a false event goes is no fault of association's.
        pairs.extend(
            (same_source_evidence(earlier, later), is_same)
            for earlier, is_same in zip(candidates, same, strict=True)
            if scene.truth_of(earlier) and scene.truth_of(later)
        )
        return list(map(float, same))

    associate(likely_events(scene.events, judges), truthfully)
    return pairs


def _classifier(cases: Sequence[tuple[Evidence, bool]]) -> Judge:
    if not cases:
        raise InputError("Too little was heard to train the tracker on; give more --steps, or train the tagger longer.")
    evidence, truths = zip(*cases, strict=True)
    targets = torch.tensor(truths)
    return _fitted(evidence, 1, lambda outputs, rows: _surprise(outputs[..., 0], targets[rows]).mean())


def _surprise(logits: torch.Tensor, truths: torch.Tensor) -> torch.Tensor:
    """`logits` have a first axis of members, which `truths` lack."""
    return F.binary_cross_entropy_with_logits(logits, truths.float().expand_as(logits), reduction="none")


def _motion_judge(heard: Sequence[tuple[Matched, Source]], labels: Sequence[str]) -> Judge:
    """A false source counts as one that stands, so that noise is never said to move."""
    evidence, witnesses, truths = [], [], []
    for scene, source in heard:
        courses = Courses.of(source)
        marks = np.linspace(0, len(courses.tracklet.frames) - 1, 3).round().astype(int)
        truth = scene.truth_of(source)
        evidence.append(courses.evidence(source, labels, scene.layout))
        witnesses.append(courses.witnesses[:, marks])
        truths.append(truth.course(courses.tracklet.frames)[:, marks] if truth else np.zeros((2, 3)))
    seen, true = torch.from_numpy(np.stack(witnesses)), torch.from_numpy(np.stack(truths)).float()
    in_range = true[:, 1].amax(1) < np.log(FARTHEST_M * 1.1)
    moved = (true.amax(-1) - true.amin(-1)) > torch.tensor(MOVED)
    known = torch.stack([torch.ones(len(true)), in_range], 1)

    def loss(outputs: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        motion = weighed(outputs, seen[rows])
        error = motion.courses - true[rows]
        squared = 0.6 * (error[..., 2] - error[..., 0]).square() + 0.4 * error.diff().square().mean(-1)
        # Student's t with 15 degrees of freedom, since now and then a track follows the wrong source.
        surprise = 9 * (squared / motion.errors.square() / 17).log1p() + motion.errors.log()
        changed = _surprise(motion.changed_logits, moved[rows])
        ranged = _surprise(motion.in_range_logit, in_range[rows])
        return ((changed + surprise * moved[rows]) * known[rows]).mean() + ranged.mean() / 2

    return _fitted(evidence, MOTION_OUTPUTS, loss, MOTION_WEIGHT_DECAY)


def _fitted(
    evidence: Sequence[Evidence],
    outputs: int,
    loss: Callable[[torch.Tensor, torch.Tensor], torch.Tensor],
    weight_decay: float = WEIGHT_DECAY,
) -> Judge:
    """`loss` takes the outputs (member, case, output) and the cases' numbers."""
    judge = Judge(list(evidence[0]), outputs)
    table = judge.table(evidence)
    judge.low, judge.high = table.quantile(torch.tensor([0.002, 0.998]), 0).half().float()
    steps = min(STEPS, 40 * len(table) // BATCH_SIZE + 50)
    optimiser = torch.optim.AdamW(judge.parameters(), weight_decay=weight_decay)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, PEAK_LR, steps)
    for rows in torch.randint(len(table), (steps, BATCH_SIZE)):
        optimiser.zero_grad()
        loss(judge(table[rows] + 0.02 * (judge.high - judge.low) * torch.randn_like(table[rows])), rows).backward()
        optimiser.step()
        schedule.step()
    return judge
