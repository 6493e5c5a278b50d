"""The training loop."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from random import Random

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from agent.builtin.meanings import FORMS, JOINERS, ROLES, TOPICS
from agent.builtin.network import UNKNOWN
from agent.builtin.training.examples import Example, roughen
from agent.builtin.training.model import Parser
from agent.builtin.training.texts import TextWriter
from agent.builtin.words import name_flags, token_of
from audionn.devices import has_fast_bfloat16

log = logging.getLogger(__name__)

type Batch = tuple[tuple[Tensor, ...], dict[str, Tensor]]

_BATCH_SIZE = 96
_PEAK_LR = 5e-3
# A common word gets a vector of its own only if the paraphrases use it, not for turning up at random.
_MIN_SHARE = 1 / 10_000
_LOSS_WEIGHTS = {"predicate": 1.0, "when": 0.7, "negated": 1.0, "form": 0.5, "role": 2.0, "joiner": 4.0}


def fit(
    common_words: Sequence[str], vectors_for: Callable[[list[str]], Tensor], texts: int, epochs: int, seed: int
) -> tuple[Parser, list[str]]:
    """Draw `texts` paraphrases and train on them. Returns the parser and its words."""
    torch.manual_seed(seed)
    rng = Random(seed)
    writer = TextWriter(seed, common_words)
    examples = [roughen(writer.write(), writer) for _ in range(texts)]

    counts = Counter(token_of(word) for example in examples for word in example.words)
    odd = set(common_words)
    trained = [word for word, count in counts.most_common() if count >= _MIN_SHARE * texts or word not in odd]
    words = list(dict.fromkeys([*trained, UNKNOWN, *common_words]))
    predicates = sorted({part.predicate for example in examples for part in example.text.parts})
    model = Parser(vectors_for(words), len(trained), predicates, ["whole", *writer.grammar.whens])
    _optimise(model, _batches(examples, words, model), epochs, rng)
    return model, words


def _optimise(model: Parser, batches: list[Batch], epochs: int, rng: Random) -> None:
    optimiser = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, _PEAK_LR, total_steps=epochs * len(batches), pct_start=0.08, cycle_momentum=False
    )
    has_bfloat16 = has_fast_bfloat16("cpu")  # Twice as fast where it is native.
    for epoch in range(epochs):
        rng.shuffle(batches)
        right, total = 0, 0
        for inputs, targets in batches:
            with torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16):
                logits = model(*inputs)
            losses = [
                weight * cross_entropy(logits[head].float(), targets[head]) for head, weight in _LOSS_WEIGHTS.items()
            ]
            optimiser.zero_grad()
            (torch.stack(losses).sum() * len(inputs[0]) / _BATCH_SIZE).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 2.0, foreach=True)
            optimiser.step()
            schedule.step()
            right += int((logits["predicate"].argmax(dim=1) == targets["predicate"]).sum())
            total += len(targets["predicate"])
        log.info("epoch %d: %.1f %% of training clauses get their predicate", epoch + 1, 100 * right / total)


def _batches(examples: list[Example], words: list[str], model: Parser) -> list[Batch]:
    """Texts are grouped by length, so that nothing is padded."""
    index = {word: at for at, word in enumerate(words)}
    by_length = defaultdict(list)
    for example in examples:
        by_length[len(example.words)].append(example)
    return [
        _batch(group[first : first + _BATCH_SIZE], index, model)
        for group in by_length.values()
        for first in range(0, len(group), _BATCH_SIZE)
    ]


def _batch(examples: list[Example], index: dict[str, int], model: Parser) -> Batch:
    clause_ids, clauses_so_far = [], 0
    for example in examples:
        clause_ids.append([clauses_so_far + clause for clause in example.clause_of_word])
        clauses_so_far += len(example.text.parts)
    inputs = (
        [[index[token_of(word)] for word in example.words] for example in examples],
        [name_flags(example.words) for example in examples],
        [TOPICS.index(example.text.topic) for example in examples],
        clause_ids,
    )
    parts = [part for example in examples for part in example.text.parts]
    targets = {
        "role": [ROLES.index(role) for example in examples for role in example.roles],
        "joiner": [JOINERS.index(joiner) for example in examples for joiner in example.joiners],
        "predicate": [model.predicates.index(part.predicate) for part in parts],
        "when": [model.whens.index(part.when) for part in parts],
        "negated": [int(part.negated) for part in parts],
        "form": [FORMS.index(example.text.form) for example in examples for _ in example.text.parts],
    }
    return tuple(map(torch.tensor, inputs)), {head: torch.tensor(values) for head, values in targets.items()}
