"""Weights in eight bits, with a scale for each row. Needs no torch, since the question parser runs without it."""

import numpy as np


def quantise(name: str, weight: np.ndarray, scale_suffix: str) -> dict[str, np.ndarray]:
    """(row, ...) to the two arrays to store: int8 values under `name`, and (row, 1, ...) scales beside them."""
    scale = np.abs(weight).max(tuple(range(1, weight.ndim)), keepdims=True).clip(min=1e-12) / 127
    return {name: (weight / scale).round().astype(np.int8), name + scale_suffix: scale}


def dequantise(stored: dict[str, np.ndarray], scale_suffix: str) -> dict[str, np.ndarray]:
    """Every weight as float32, whether it was quantised or not."""
    weights = {name: values.astype(np.float32) for name, values in stored.items()}
    for name in [name for name in weights if name.endswith(scale_suffix)]:
        weights[name.removesuffix(scale_suffix)] *= weights.pop(name)
    return weights
