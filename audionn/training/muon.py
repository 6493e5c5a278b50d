"""Muon (Jordan et al., 2024) for weight matrices and AdamW for the rest, as one optimiser."""

from collections import defaultdict
from typing import Any

import torch
from torch import nn
from torch.optim.adam import adam
from torch.optim.optimizer import ParamsT

from audionn.devices import fastest_dtype

MIN_MATRIX_SIDE = 24


class Muon(torch.optim.Optimizer):
    """torch.optim.Muon takes neither stacks of matrices, convolutions nor biases, and Lightning wants one optimiser."""

    def __init__(self, parameters: ParamsT, lr: float, weight_decay: float) -> None:
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        with torch.enable_grad():
            loss = closure() if closure else None
        for group in self.param_groups:
            # Matrices of one shape go together: on a GPU, launching a kernel costs more than running it.
            by_shape: dict[torch.Size | None, list[nn.Parameter]] = defaultdict(list)
            for parameter in (parameter for parameter in group["params"] if parameter.grad is not None):
                sides = _as_matrices(parameter).shape[-2:]
                is_matrix = len(sides) == 2 and min(sides) >= MIN_MATRIX_SIDE
                by_shape[parameter.shape if is_matrix else None].append(parameter)
            for shape, parameters in by_shape.items():
                (self._orthogonal_step if shape else self._adam_step)(parameters, group)
        return loss

    def _orthogonal_step(self, parameters: list[Any], group: dict[str, Any]) -> None:
        gradient = torch.stack([_as_matrices(parameter.grad) for parameter in parameters]).flatten(0, -3)
        momentum = self.state[parameters[0]].setdefault("momentum", torch.zeros_like(gradient)).lerp_(gradient, 0.05)
        updates = _orthogonalised(gradient.lerp(momentum, 0.95)).reshape(len(parameters), *parameters[0].shape)
        # Scaled to the size of Adam's steps, so that one rate serves both.
        size = group["lr"] * 0.2 * max(gradient.shape[-2:]) ** 0.5
        torch._foreach_mul_(parameters, 1 - group["lr"] * group["weight_decay"])
        torch._foreach_add_(parameters, updates.unbind(), alpha=-size)

    def _adam_step(self, parameters: list[Any], group: dict[str, Any]) -> None:
        for parameter in parameters:
            if not self.state[parameter]:
                moments = {name: torch.zeros_like(parameter) for name in ("mean", "square")}
                self.state[parameter].update(moments, step=torch.zeros(()))
        means, squares, steps = ([self.state[each][name] for each in parameters] for name in ("mean", "square", "step"))
        adam(
            parameters, [parameter.grad for parameter in parameters], means, squares, [], steps, foreach=True,
            amsgrad=False, beta1=0.9, beta2=0.98, lr=group["lr"], weight_decay=0, eps=1e-8, maximize=False,
        )  # fmt: skip


def _as_matrices(weights: torch.Tensor) -> torch.Tensor:
    return weights.flatten(1) if weights.ndim == 4 else weights


def _orthogonalised(matrices: torch.Tensor) -> torch.Tensor:
    """(matrix, row, column), by five Newton-Schulz steps."""
    tall = matrices.shape[1] > matrices.shape[2]
    wide = matrices.mT if tall else matrices
    wide = (wide / (wide.norm(dim=(1, 2), keepdim=True) + 1e-9)).to(fastest_dtype(wide.device)).contiguous()
    for _ in range(5):
        gram = wide @ wide.mT
        wide = wide.baddbmm(gram.baddbmm(gram, gram, beta=-4.775, alpha=2.0315), wide, beta=3.4445)
    return (wide.mT if tall else wide).float().contiguous()
