"""Teach the recogniser to read MiniLM's embedding of a text as CLAP's, whose own text model is too large to fetch."""

from pathlib import Path

import torch
from torch import nn
from torch.nn import functional as F

from audionn.training.muon import Muon
from grounding.encoders.clap import Clap
from grounding.encoders.text import embed_sentences, wordings
from soundscene.vocabulary import LABELS

FRAMES = ("{}", "the sound of {}", "{} nearby", "there is {}", "loud {}")
STEPS = 400
BATCH_SIZE = 256
NOISE = 0.02


def sound_phrases() -> list[str]:
    lines = Path(__file__).with_name("sound_phrases.txt").read_text(encoding="utf-8").splitlines()
    phrases = [phrase for line in lines if not line.startswith("#") for phrase in line.split(", ")]
    phrases += [text for label in LABELS.values() for text in (*wordings(label.name), *label.names, *label.examples)]
    return sorted(
        {*phrases, *(word for phrase in phrases for word in phrase.split() if len(word) > 3)},
        key=lambda text: (len(text), text),
    )


def text_pairs(clap: Clap) -> tuple[torch.Tensor, torch.Tensor]:
    """MiniLM's embeddings of each phrase in each frame (phrase, frame, width), and CLAP's of the phrase."""
    phrases = sound_phrases()
    batches = [phrases[start : start + 64] for start in range(0, len(phrases), 64)]
    ours = [
        torch.cat([embed_sentences([frame.format(text) for text in batch]) for batch in batches]) for frame in FRAMES
    ]
    theirs = torch.cat([clap.embed([f"the sound of {text}" for text in batch]) for batch in batches])
    return torch.stack(ours, 1), theirs


def fit_bridge(bridge: nn.Module, ours: torch.Tensor, theirs: torch.Tensor) -> None:
    optimiser = Muon(list(bridge.parameters()), 0, weight_decay=0.3)
    for step in range(STEPS):
        optimiser.param_groups[0]["lr"] = 4e-3 * (1 - step / STEPS)
        phrase, frame = torch.randint(len(ours), (BATCH_SIZE,)), torch.randint(len(FRAMES), (BATCH_SIZE,))
        given = ours[phrase, frame]
        loss = -F.cosine_similarity(bridge(given + NOISE * torch.randn_like(given)), theirs[phrase]).mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
