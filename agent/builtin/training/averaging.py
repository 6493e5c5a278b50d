"""The mean of the weights of several stages, which misreads less than the last stage does.

python -m agent.builtin.training.averaging FIRST.safetensors ... LAST.safetensors --out PARSER.safetensors
"""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from safetensors import safe_open

from agent.builtin.network import SCALES, WEIGHTS
from agent.builtin.training.model import write_parser
from audionn.int8 import dequantise


def average(stages: list[Path], out: Annotated[Path, typer.Option(help="Where to write the mean.")] = WEIGHTS) -> None:
    """Each stage must have gone on from the one before. The words are those of the last."""
    read = [_read(path) for path in stages]
    last, words, trained_words = read[-1]
    for weights, own_words, _ in read[:-1]:
        known = dict(zip(own_words, weights["word_vectors"], strict=True))
        pairs = zip(words, last["word_vectors"], strict=True)
        weights["word_vectors"] = np.stack([known.get(word, vector) for word, vector in pairs])
    mean = {name: np.mean([weights[name] for weights, _, _ in read], axis=0) for name in last}
    write_parser(mean, words, trained_words, out)


def _read(path: Path) -> tuple[dict[str, np.ndarray], list[str], int]:
    with safe_open(path, "numpy") as file:
        tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        return dequantise(tensors, SCALES), file.metadata()["words"].split(), int(file.metadata()["trained_words"])


if __name__ == "__main__":
    typer.run(average)
