"""Muon (Jordan et al., 2024) for weight matrices and AdamW for the rest, as one optimiser."""

from typing import Any

import torch
from torch.optim.optimizer import ParamsT

from audionn.devices import fastest_dtype


class Muon(torch.optim.Optimizer):
    """torch.optim.Muon takes neither stacks of matrices, convolutions nor biases, and Lightning wants one optimiser."""

    def __init__(self, parameters: ParamsT, lr: float, weight_decay: float) -> None:
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        with torch.enable_grad():
            loss = closure() if closure else None
        for group in self.param_groups:
            for parameter in group["params"]:
                if parameter.grad is None:
                    continue
                matrices = parameter.grad.flatten(1) if parameter.ndim == 4 else parameter.grad
                if matrices.ndim > 1 and min(matrices.shape[-2:]) >= 24:
                    parameter.mul_(1 - group["lr"] * group["weight_decay"])
                    update = _orthogonal_update(matrices, self.state[parameter]).reshape_as(parameter)
                else:
                    update = _adam_update(parameter.grad, self.state[parameter])
                parameter.add_(update, alpha=-group["lr"])
        return loss


def _orthogonal_update(gradient: torch.Tensor, state: dict[str, Any]) -> torch.Tensor:
    momentum = state.setdefault("momentum", torch.zeros_like(gradient)).lerp_(gradient, 0.05)
    tall = gradient.shape[-2] > gradient.shape[-1]
    update = gradient.lerp(momentum, 0.95)
    update = update.mT if tall else update
    update = (update / (update.norm(dim=(-2, -1), keepdim=True) + 1e-9)).to(fastest_dtype(update.device)).contiguous()
    for _ in range(5):
        gram = update @ update.mT
        update = 3.4445 * update + (-4.775 * gram + 2.0315 * gram @ gram) @ update
    # Scaled to the size of Adam's steps, so that one rate serves both.
    return (update.mT if tall else update).float() * 0.2 * max(gradient.shape[-2:]) ** 0.5


def _adam_update(gradient: torch.Tensor, state: dict[str, Any]) -> torch.Tensor:
    state["steps"] = steps = state.get("steps", 0) + 1
    mean = state.setdefault("mean", torch.zeros_like(gradient)).lerp_(gradient, 0.1)
    square = state.setdefault("square", torch.zeros_like(gradient)).lerp_(gradient.square(), 0.02)
    return mean / (1 - 0.9**steps) / ((square / (1 - 0.98**steps)).sqrt() + 1e-8)
