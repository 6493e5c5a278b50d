"""The training loop."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import batched
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from agent.builtin.network import UNKNOWN
from agent.builtin.symbols import SYMBOLS, TIES, TOPICS
from agent.builtin.training.examples import Example, draw_example
from agent.builtin.training.model import Parser, words_of
from agent.builtin.training.texts import TextWriter
from agent.builtin.words import form_of, is_name
from audionn.training.muon import Muon

log = logging.getLogger(__name__)

type Batch = tuple[tuple[Tensor, ...], tuple[Tensor, Tensor, Tensor]]
"""The network's inputs, then the symbols, the words to copy and the ties that it should give."""

_BATCH_SIZE = 64
# A batch holds texts of one length, so a step takes several.
_BATCHES_A_STEP = 3
PEAK_LR = 6e-3
_WARM_UP_STEPS, _DECAY_SHARE = 30, 0.8
_HIDDEN_LAYERS = ("readers", "writer", "looks", "mixers", "gist", "lift")
_PADDING = -100
# A common word gets a vector of its own only if the paraphrases use it, not for turning up at random.
_MIN_SHARE = 1 / 10_000
_TIE_INDEX = {tie: at for at, tie in enumerate(TIES)}


def fit(
    common_words: Sequence[str],
    vectors_for: Callable[[list[str]], Tensor],
    texts: int,
    epochs: int,
    seed: int,
    checkpoint: Path | None = None,
    peak_lr: float = PEAK_LR,
) -> tuple[Parser, list[str]]:
    """Draw `texts` paraphrases and train on them, from `checkpoint` if it exists. Returns the parser and its words."""
    torch.manual_seed(seed)
    writer = TextWriter(seed, common_words)
    examples = [draw_example(writer) for _ in range(texts)]
    log.info("Drew %d texts.", texts)

    counts = Counter(form_of(token) for example in examples for token in example.tokens if token != UNKNOWN)
    odd = set(writer.odd_words)
    trained = [word for word, count in counts.most_common() if count >= _MIN_SHARE * texts or word not in odd]
    resumed = checkpoint if checkpoint and checkpoint.exists() else None
    if resumed:  # A short stage draws few of the rare words, and must not forget the others.
        trained += [word for word in words_of(resumed) if word not in counts and word not in odd]
    words = list(dict.fromkeys([*trained, UNKNOWN, *common_words]))
    model = Parser(vectors_for(words), len(trained))
    if resumed:
        model.resume(words, resumed)
    _optimise(model, batches_of(examples, words), epochs, peak_lr, Random(seed))
    if checkpoint:
        model.save_checkpoint(words, checkpoint)
    return model, words


def _optimise(model: Parser, batches: list[Batch], epochs: int, peak_lr: float, rng: Random) -> None:
    hidden = [weight for name, weight in model.named_parameters() if name.startswith(_HIDDEN_LAYERS)]
    outer = [weight for name, weight in model.named_parameters() if not name.startswith(_HIDDEN_LAYERS)]
    groups: list[dict[str, Any]] = [{"params": hidden}, {"params": outer, "orthogonal": False}]
    optimiser = Muon(groups, peak_lr, weight_decay=0.03)
    steps = [
        some
        for _ in range(epochs)
        for some in batched(rng.sample(batches, len(batches)), _BATCHES_A_STEP, strict=False)
    ]
    right, total = 0, 0
    for step, some in enumerate(steps):
        for group in optimiser.param_groups:
            group["lr"] = peak_lr * min((step + 1) / _WARM_UP_STEPS, 1, (1 - step / len(steps)) / _DECAY_SHARE)
        optimiser.zero_grad()
        for batch in some:
            loss, is_right = _loss(model, batch)
            (loss / _BATCH_SIZE / _BATCHES_A_STEP).backward()
            right, total = right + int(is_right.sum()), total + len(is_right)
        torch.nn.utils.clip_grad_norm_(model.parameters(), 5.0, foreach=True)
        optimiser.step()
        if (step + 1) % 100 == 0:
            log.info(
                "step %d of %d: %.1f %% of texts get every operator right", step + 1, len(steps), 100 * right / total
            )
            right, total = 0, 0


def _loss(model: Parser, batch: Batch) -> tuple[Tensor, Tensor]:
    """Summed over the texts; and for each, whether all its operators were right."""
    inputs, (symbols, copies, ties) = batch
    symbol_logits, copy_logits, tie_logits = model(*inputs)
    loss = cross_entropy(symbol_logits.flatten(0, 1), symbols.flatten(), reduction="sum")
    copying = copies.any(dim=-1)
    loss -= copy_logits[copying].log_softmax(-1).masked_fill(~copies[copying], -1e4).logsumexp(-1).sum()
    loss += 0.3 * cross_entropy(tie_logits.flatten(0, 1), ties.flatten(), reduction="sum")
    return loss, ((symbol_logits.argmax(dim=-1) == symbols) | (symbols == _PADDING)).all(dim=1)


def batches_of(examples: list[Example], words: list[str]) -> list[Batch]:
    """Texts are grouped by length, so that only trees are padded."""
    index = {word: at for at, word in enumerate(words)}
    by_length = defaultdict(list)
    for example in sorted(examples, key=lambda example: len(example.steps) // 3):
        by_length[len(example.tokens)].append(example)
    return [_batch(some, index) for group in by_length.values() for some in batched(group, _BATCH_SIZE, strict=False)]


def _batch(examples: Sequence[Example], index: dict[str, int]) -> Batch:
    shape = len(examples), max(len(example.steps) for example in examples)
    symbols, slots = np.full(shape, _PADDING), np.zeros(shape, int)
    copies = np.zeros((*shape, len(examples[0].tokens)), bool)
    for row, example in enumerate(examples):
        for at, step in enumerate(example.steps):
            symbols[row, at], slots[row, at] = step.symbol, step.slot
            if step.copies:
                copies[row, at, list(step.copies)] = True
    previous = np.pad(symbols[:, :-1].clip(min=0), ((0, 0), (1, 0)), constant_values=len(SYMBOLS))
    copied = np.pad(copies[:, :-1], ((0, 0), (1, 0), (0, 0))).astype(np.float32)
    inputs = (
        [[index.get(form_of(token), index[UNKNOWN]) for token in example.tokens] for example in examples],
        [[int(is_name(token)) for token in example.tokens] for example in examples],
        [TOPICS.index(example.topic) for example in examples],
        previous,
        copied / copied.sum(-1, keepdims=True).clip(min=1),
        slots,
    )
    ties = [[_TIE_INDEX[tie] for tie in example.ties] for example in examples]
    return tuple(map(torch.tensor, inputs)), (torch.tensor(symbols), torch.tensor(copies), torch.tensor(ties))
