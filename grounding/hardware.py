"""Where the models run, and in half precision where that is faster."""

from collections.abc import Callable
from typing import Any, TypeVar

import torch
from torch import nn
from torch.utils._pytree import tree_map_only

from soundscene.errors import InputError

Result = TypeVar("Result")


def has_fast_bfloat16(device: str) -> bool:
    if device == "cuda":
        return torch.cuda.is_bf16_supported()
    return device == "cpu" and torch.cpu._is_avx512_bf16_supported()


def fastest_dtype(device: torch.device) -> torch.dtype:
    return torch.bfloat16 if has_fast_bfloat16(device.type) else torch.float32


def device_named(name: str) -> torch.device:
    """`auto` is a CUDA GPU if there is one. Other names are torch's, such as cpu, cuda:1 or mps."""
    try:
        device = torch.device(("cuda" if torch.cuda.is_available() else "cpu") if name == "auto" else name)
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"The device {name!r} cannot be used here; give auto or cpu.") from error
    return device


def device_of(model: nn.Module) -> torch.device:
    return next(model.parameters()).device


def narrow(frozen: nn.Module) -> None:
    """Convert the weights once, which `run` would otherwise do in every call. Only `run` can call it afterwards."""
    dtype = fastest_dtype(device_of(frozen))
    for layer in frozen.modules():
        if isinstance(layer, nn.Linear | nn.Conv1d | nn.Conv2d):
            layer.to(dtype)


def run(call: Callable[..., Result], *inputs: Any, exact: bool = False) -> Result:
    """Call a model or one of its methods where it lives. Tensors come back on the CPU, as float32."""
    device = device_of(getattr(call, "__self__", call))  # type: ignore[arg-type]
    halves = has_fast_bfloat16(device.type) and not exact
    with torch.autocast(device.type if halves else "cpu", torch.bfloat16, enabled=halves):
        outputs = call(*tree_map_only(torch.Tensor, lambda tensor: tensor.to(device), inputs))
    return tree_map_only(torch.Tensor, lambda tensor: tensor.float().cpu(), outputs)
