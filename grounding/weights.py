"""Model files: safetensors in half precision, with the model's settings as JSON in the header."""

import json
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from soundscene.errors import ModelError

FORMAT_VERSION = 2


def save_weights(model: torch.nn.Module, settings: dict[str, Any], path: Path) -> None:
    tensors = {name: tensor.detach().cpu().half().contiguous() for name, tensor in model.state_dict().items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".part")
    save_file(tensors, unfinished, {"earwitness": json.dumps({"format_version": FORMAT_VERSION, **settings})})
    unfinished.replace(path)


def read_weights(path: Path) -> tuple[dict[str, torch.Tensor], dict[str, Any]]:
    try:
        with safe_open(path, "pt") as stored:
            settings = json.loads((stored.metadata() or {})["earwitness"])
            tensors = {name: stored.get_tensor(name).float() for name in stored.keys()}  # noqa: SIM118
    except (OSError, SafetensorError, KeyError) as error:
        raise ModelError(
            f"{path} is missing or is not an Earwitness model; name a folder that `train` wrote."
        ) from error
    if settings["format_version"] > FORMAT_VERSION:
        raise ModelError(f"{path} was written by a newer Earwitness; upgrade to use it.")
    return tensors, settings
