"""The training loop."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import batched
from random import Random

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from agent.builtin.network import UNKNOWN
from agent.builtin.symbols import SYMBOLS, TIES, TOPICS
from agent.builtin.training.examples import Example, draw_example
from agent.builtin.training.model import Parser
from agent.builtin.training.texts import TextWriter
from agent.builtin.words import form_of, is_name
from audionn.devices import has_fast_bfloat16

log = logging.getLogger(__name__)

type Batch = tuple[tuple[Tensor, ...], tuple[Tensor, Tensor, Tensor]]
"""The network's inputs, then the symbols, the words to copy and the ties that it should give."""

_BATCH_SIZE = 64
_PEAK_LR = 3e-3
_PADDING = -100
# A common word gets a vector of its own only if the paraphrases use it, not for turning up at random.
_MIN_SHARE = 1 / 10_000
_TIE_INDEX = {tie: at for at, tie in enumerate(TIES)}


def fit(
    common_words: Sequence[str], vectors_for: Callable[[list[str]], Tensor], texts: int, epochs: int, seed: int
) -> tuple[Parser, list[str]]:
    """Draw `texts` paraphrases and train on them. Returns the parser and its words."""
    torch.manual_seed(seed)
    writer = TextWriter(seed, common_words)
    examples = [draw_example(writer) for _ in range(texts)]
    log.info("Drew %d texts.", texts)

    counts = Counter(form_of(token) for example in examples for token in example.tokens if token != UNKNOWN)
    odd = set(writer.odd_words)
    trained = [word for word, count in counts.most_common() if count >= _MIN_SHARE * texts or word not in odd]
    words = list(dict.fromkeys([*trained, UNKNOWN, *common_words]))
    model = Parser(vectors_for(words), len(trained))
    _optimise(model, batches_of(examples, words), epochs, Random(seed))
    return model, words


def _optimise(model: Parser, batches: list[Batch], epochs: int, rng: Random) -> None:
    optimiser = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.98), weight_decay=0.03, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, _PEAK_LR, total_steps=epochs * len(batches), pct_start=0.05, anneal_strategy="linear", cycle_momentum=False
    )
    has_bfloat16 = has_fast_bfloat16("cpu")  # Twice as fast where it is native.
    for epoch in range(epochs):
        rng.shuffle(batches)
        right, total = 0, 0
        for inputs, (symbols, copies, ties) in batches:
            with torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16):
                symbol_logits, copy_logits, tie_logits = model(*inputs)
            loss = cross_entropy(symbol_logits.flatten(0, 1), symbols.flatten(), reduction="sum")
            copying = copies.any(dim=-1)
            loss -= copy_logits[copying].log_softmax(-1).masked_fill(~copies[copying], -1e4).logsumexp(-1).sum()
            loss += 0.3 * cross_entropy(tie_logits.flatten(0, 1), ties.flatten(), reduction="sum")
            optimiser.zero_grad()
            (loss / _BATCH_SIZE).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 5.0, foreach=True)
            optimiser.step()
            schedule.step()
            right += int(((symbol_logits.argmax(dim=-1) == symbols) | (symbols == _PADDING)).all(dim=1).sum())
            total += len(symbols)
        log.info("epoch %d: %.1f %% of training texts get every operator right", epoch + 1, 100 * right / total)


def batches_of(examples: list[Example], words: list[str]) -> list[Batch]:
    """Texts are grouped by length, so that only trees are padded."""
    index = {word: at for at, word in enumerate(words)}
    by_length = defaultdict(list)
    for example in sorted(examples, key=lambda example: len(example.steps) // 6):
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
