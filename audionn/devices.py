"""Where the models run, and in half precision where that is faster."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch import nn
from torch.utils._pytree import tree_map_only

from soundscene.errors import InputError

log = logging.getLogger(__name__)


def has_fast_bfloat16(device: torch.device | str) -> bool:
    """Only in hardware: emulated, it is slower than float32."""
    device = torch.device(device)
    if device.type == "cuda":
        with torch.cuda.device(device):
            return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def fastest_dtype(device: torch.device) -> torch.dtype:
    return torch.bfloat16 if has_fast_bfloat16(device) else torch.float32


def resolve_device(name: str) -> torch.device:
    """`auto` is `best_device`. Other names are torch's, such as cpu, cuda:1 or mps."""
    return best_device() if name == "auto" else _tried(name)


@cache
def best_device() -> torch.device:
    """CUDA if it works, else Apple's MPS if it works, else the CPU."""
    for name, is_present in (("cuda", torch.cuda.is_available), ("mps", torch.backends.mps.is_available)):
        if is_present():
            try:
                return _tried(name)
            except InputError as error:
                log.warning("Not using %s: %s", name, str(error.__cause__).partition("\n")[0])
    return torch.device("cpu")


def _tried(name: str) -> torch.device:
    """A GPU that is full, or too old for this build of torch, fails only once it has to compute."""
    try:
        device = torch.device(name)
        (torch.ones(1, device=device) + 1).cpu()
    except (RuntimeError, AssertionError, ImportError, torch.cuda.DeferredCudaCallError) as error:
        raise InputError(f"The device {name!r} cannot be used here; give auto or cpu.") from error
    return device


def device_of(model: nn.Module) -> torch.device:
    return next(model.parameters()).device


def cast_to_bf16(frozen: nn.Module) -> None:
    """Where that is fast, cast the weights once and not in each call. Afterwards only `run_on_device` can call it."""
    dtype = fastest_dtype(device_of(frozen))
    for layer in frozen.modules():
        if isinstance(layer, nn.Linear | nn.Conv1d | nn.Conv2d):
            layer.to(dtype)


def run_on_device[Result](call: Callable[..., Result], *inputs: Any, exact: bool = False) -> Result:
    """Call a model or one of its methods where it lives. Tensors come back on the CPU, as float32."""
    device = device_of(getattr(call, "__self__", call))  # type: ignore[arg-type]
    halves = has_fast_bfloat16(device) and not exact
    with torch.autocast(device.type if halves else "cpu", torch.bfloat16, enabled=halves):
        outputs = call(*tree_map_only(torch.Tensor, lambda tensor: tensor.to(device), inputs))
    return tree_map_only(torch.Tensor, lambda tensor: tensor.float().cpu(), outputs)
