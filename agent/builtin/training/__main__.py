"""Retrain the parser and write its weights."""

import logging
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from agent.builtin.network import WEIGHTS
from agent.builtin.training.fit import PEAK_LR, fit
from agent.builtin.training.model import CHECKPOINT, PARSER
from agent.builtin.training.word_vectors import common_words, word_vectors
from soundscene.errors import EarwitnessError


def main(
    out: Annotated[Path, typer.Option(help="Where to write the weights.")] = WEIGHTS,
    cache: Annotated[Path, typer.Option(help="An .npz file that keeps MiniLM's word vectors.")] = Path(
        "runs/words.npz"
    ),
    texts: Annotated[int, typer.Option(min=100, help="How many paraphrases to draw.")] = 240_000,
    epochs: Annotated[int, typer.Option(min=1)] = 1,
    seed: int = 0,
    lr: Annotated[float, typer.Option(min=0, help="The peak learning rate.")] = PEAK_LR,
    checkpoint: Annotated[
        Path | None, typer.Option(help="Keep the unrounded weights in this file, and go on from it if it exists.")
    ] = None,
) -> None:
    """Train the built-in reasoner's parser on the paraphrases in this package."""
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
    logging.getLogger("agent").setLevel(logging.INFO)
    PARSER.check(out)
    if checkpoint:
        CHECKPOINT.check(checkpoint)
    model, words = fit(common_words(), partial(word_vectors, cache=cache), texts, epochs, seed, checkpoint, lr)
    model.save(words, out)


if __name__ == "__main__":
    try:
        typer.run(main)
    except EarwitnessError as error:
        raise SystemExit(f"Error: {error}") from error
