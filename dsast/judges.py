"""The tracker's four small learned models. Each turns named pieces of evidence into calibrated numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import nn

from audionn.stored import StoredModel

FILE_NAME = "tracker.safetensors"
WIDTH = 64
MEMBERS = 4
MOTION_OUTPUTS = 9

type Evidence = Mapping[str, float]


@dataclass(frozen=True)
class Config:
    """The names of each judge's evidence, in order."""

    presence: list[str]
    same_source: list[str]
    label: list[str]
    motion: list[str]


class Judge(nn.Module):
    """A few small perceptrons, whose mean is steadier than any one of them."""

    low: torch.Tensor
    high: torch.Tensor

    def __init__(self, names: list[str], outputs: int = 1) -> None:
        super().__init__()
        self.names, widths = names, (len(names), WIDTH, WIDTH, outputs)
        self.register_buffer("low", torch.zeros(len(names)))
        self.register_buffer("high", torch.ones(len(names)))
        self.weights = nn.ParameterList(
            torch.randn(MEMBERS, inputs, width) / max(inputs, 1) ** 0.5 for inputs, width in pairwise(widths)
        )
        self.biases = nn.ParameterList(torch.zeros(MEMBERS, 1, width) for width in widths[1:])

    def table(self, cases: Sequence[Evidence]) -> torch.Tensor:
        return torch.from_numpy(np.array([[case[name] for name in self.names] for case in cases], np.float32))

    def forward(self, table: torch.Tensor) -> torch.Tensor:
        """(case, evidence) to (member, case, output). Evidence beyond what training met counts as its limit."""
        values = ((table - self.low) / (self.high - self.low + 1e-3)).clamp(0, 1).expand(MEMBERS, -1, -1) * 4 - 2
        for number, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            values = torch.baddbmm(bias, nn.functional.gelu(values) if number else values, weight)
        return values

    def outputs(self, cases: Sequence[Evidence]) -> torch.Tensor:
        """(case, output)"""
        return self(self.table(cases).view(-1, len(self.names))).detach().mean(0)

    def probabilities(self, cases: Sequence[Evidence]) -> list[float]:
        return self.outputs(cases)[:, 0].sigmoid().tolist()


class Judges(StoredModel):
    config_type = Config

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.presence, self.same_source = Judge(config.presence), Judge(config.same_source)
        self.label, self.motion = Judge(config.label), Judge(config.motion, MOTION_OUTPUTS)
