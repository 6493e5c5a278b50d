"""Model files: safetensors in half precision or eight bits, with the model's settings as JSON in the header."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from audionn.int8 import dequantise, quantise
from soundscene.errors import ModelError
from soundscene.io.writing import Output

FORMAT_VERSION = 3
SCALE = ".scale"
"""Ends the name of the tensor that holds the scale of each row of an eight-bit one."""
MIN_QUANTISED = 50_000


def has_header_field(path: Path, name: str) -> bool:
    try:
        with safe_open(path, "pt") as stored:
            return name in (stored.metadata() or {})
    except SafetensorError:
        return False


WEIGHTS = Output("an Earwitness model", lambda path: has_header_field(path, "earwitness"))


def save_weights(model: torch.nn.Module, settings: dict[str, Any], path: Path, int8: bool = False) -> None:
    tensors: dict[str, np.ndarray] = {}
    for name, tensor in model.state_dict().items():
        tensor = tensor.detach().cpu().contiguous()
        if int8 and tensor.ndim > 1 and tensor.numel() >= MIN_QUANTISED:
            tensors |= quantise(name, tensor.float().numpy(), SCALE)
        else:
            tensors[name] = tensor.half().numpy()
    WEIGHTS.write(path, save(tensors, {"earwitness": json.dumps({"format_version": FORMAT_VERSION, **settings})}))


def read_weights(path: Path) -> tuple[dict[str, torch.Tensor], dict[str, Any]]:
    try:
        with safe_open(path, "numpy") as stored:
            settings = json.loads((stored.metadata() or {})["earwitness"])
            tensors = {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118
    except (OSError, SafetensorError, KeyError) as error:
        raise ModelError(
            f"{path} is missing or is not an Earwitness model; name a folder that `train` wrote."
        ) from error
    if settings["format_version"] > FORMAT_VERSION:
        raise ModelError(f"{path} was written by a newer Earwitness; upgrade to use it.")
    return {name: torch.from_numpy(weight) for name, weight in dequantise(tensors, SCALE).items()}, settings
