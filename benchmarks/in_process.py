"""The part of `speed.py` that needs no process of its own."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

import soxr
import torch

from audionn.devices import has_fast_bfloat16
from dsast.model import CompactDSAST, Config
from dsast.paper import model as paper
from dsast.training.data import batches
from dsast.training.module import DSASTLearner
from earwitness import Audio, listen
from grounding.paper import wstag
from soundscene.audio import SAMPLE_RATE
from soundscene.io.dcase import DCASE_CLASSES
from soundscene.simulator.scenes import Simulator
from soundscene.simulator.sounds import SoundBank
from soundscene.simulator.standard import standard_recipe

CLIPS = 30
STEREO = ["coincident", "binaural", "spaced"]


def each_s(work: Callable[[Any], object], inputs: Sequence[Any]) -> float:
    """The mean, after one call that warms up."""
    work(inputs[0])
    start = time.perf_counter()
    for one in inputs:
        work(one)
    return (time.perf_counter() - start) / len(inputs)


def listen_afresh(audio: Audio, model: Path | None = None) -> None:
    """The listener remembers an `Audio` that it has heard."""
    listen(Audio(audio.samples, audio.layout), model=model)


def simulator_of(bank: SoundBank, microphones: list[Any]) -> Simulator:
    return Simulator(bank, [], standard_recipe(bank, microphones), list(b"speed"))


def against_peers(bank: SoundBank, peer: Path | None, folder: Path) -> None:
    """Audio to tracks. The paper's models have untrained weights, which cost the same as trained ones."""
    labels, folder = list(DCASE_CLASSES), folder / "paper"
    words = sorted({word for label in labels for word in wstag.words_of(label)})
    wstag.WSTAG(grounding := wstag.Config(words)).save(folder / paper.GROUNDING_FILE_NAME)
    model = paper.PaperDSAST(paper.Config(labels, "wstag", grounding.width))
    for name, weight in model.named_parameters():
        if not name.startswith("vit"):
            torch.nn.init.zeros_(weight)  # It then hears nothing, and spends no time on tracks of noise.
    model.save(folder / paper.FILE_NAME)
    clips = [scene.audio for scene in islice(simulator_of(bank, STEREO), CLIPS)]
    ours, theirs = each_s(listen_afresh, clips), each_s(partial(listen_afresh, model=folder), clips)
    print(f"peers, 5 s of stereo: ours {ours:.3f} s, the paper's preset {theirs:.3f} s; {theirs / ours:.2f} times")
    if peer:
        from seldnet import RATE, SELDnet

        clips = [scene.audio for scene in islice(simulator_of(bank, ["foa"]), CLIPS)]
        faster = [soxr.resample(audio.samples.T, SAMPLE_RATE, RATE).T for audio in clips]
        ours, theirs = each_s(listen_afresh, clips), each_s(SELDnet(peer).rows, faster)
        print(f"peers, 5 s of FOA: ours {ours:.3f} s, SELDnet {theirs:.3f} s; {theirs / ours:.2f} times", flush=True)


def simulation(bank: SoundBank) -> None:
    simulator = simulator_of(bank, STEREO)
    stages = [simulator.draw_stage() for _ in range(CLIPS)]
    print(
        f"simulate: {1 / each_s(simulator.draw_scene, stages * 10):.0f} clips a second from prepared rooms", flush=True
    )


def training_step(bank: SoundBank) -> None:
    learner = DSASTLearner(CompactDSAST(Config()), 1e-3)
    optimiser, seconds = learner.configure_optimizers(), []
    for batch in islice(batches(simulator_of(bank, STEREO), 32, 1), 9):
        start = time.perf_counter()
        with torch.autocast("cpu", enabled=has_fast_bfloat16("cpu")):
            loss = learner.losses(batch)["loss"]
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        seconds.append(time.perf_counter() - start)
    print(f"train: {median(seconds):.2f} s a step of 32 clips, without simulating them", flush=True)
