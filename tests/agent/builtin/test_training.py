import numpy as np
import pytest
import torch

from agent.builtin.network import Network, softmax
from agent.builtin.parser import parse
from agent.builtin.symbols import SYMBOLS
from agent.builtin.training.examples import draw_example
from agent.builtin.training.fit import fit
from agent.builtin.training.model import Parser
from agent.builtin.training.texts import TextWriter
from agent.builtin.training.verbs import inflect_marked

WORDS = ["gadget", "widget", "gizmo"]


def test_every_template_expands():
    grammar = TextWriter(0, WORDS).grammar
    assert [line for line in grammar.lines if set(grammar.draw(line.template)) & set("$|()")] == []


def test_the_shipped_parser_reads_texts_that_it_was_not_trained_on():
    writer = TextWriter(99, WORDS)
    examples = [draw_example(writer) for _ in range(100)]
    read = [[one.tree for one in parse(" ".join(example.tokens), example.topic)[:1]] for example in examples]
    assert sum(trees == [example.tree] for trees, example in zip(read, examples, strict=True)) >= 80


def test_the_same_seed_writes_the_same_texts():
    one, other = TextWriter(3, WORDS), TextWriter(3, WORDS)
    assert [one.write() for _ in range(50)] == [other.write() for _ in range(50)]


@pytest.mark.parametrize(
    ("tense", "expected"),
    [("present", "comes and stops"), ("past", "came and stopped"), ("gerund", "coming and stopping")],
)
def test_inflection(tense, expected):
    assert inflect_marked("~come and ~stop", tense) == expected


def vectors(words):
    return torch.stack([torch.randn(16, generator=torch.Generator().manual_seed(len(word))) for word in words])


def test_numpy_runs_the_saved_parser_as_torch_trained_it(tmp_path):
    model, words = fit(WORDS, vectors, texts=200, epochs=1, seed=0)
    model.save(words, tmp_path / "parser.safetensors")
    question, flags = words[:4], [0, 0, 1, 0]
    inputs = ([[words.index(word) for word in question]], [flags], [0], [[len(SYMBOLS)]], [[[0.0] * 4]], [[0]])
    symbols, copies, ties = (logits[0].detach().numpy() for logits in model(*map(torch.tensor, inputs)))

    network = Network(tmp_path / "parser.safetensors")
    states = network.read(question, flags, "question")
    written = network.write(states, [len(SYMBOLS)], np.zeros((1, 4)), [0], np.zeros((2, 1, states.shape[1])))
    allowed = symbols > -1e3
    np.testing.assert_allclose(written[0][allowed], symbols[allowed], atol=0.03)
    np.testing.assert_allclose(written[1], copies, atol=0.03)
    np.testing.assert_allclose(network.ties(states), softmax(ties), rtol=0.05)


def test_a_short_stage_keeps_the_words_of_the_stage_before(tmp_path):
    checkpoint = tmp_path / "checkpoint"
    Parser(vectors(["zeugma"]), 1).save_checkpoint(["zeugma"], checkpoint)
    model, words = fit(WORDS, vectors, texts=20, epochs=1, seed=0, checkpoint=checkpoint)
    assert "zeugma" in words[: model.trained_words]


def test_a_checkpoint_keeps_each_words_vector_when_the_words_change(tmp_path):
    first, second = (Parser(vectors(words), len(words)) for words in (["dog", "near"], ["far", "near", "dog"]))
    first.save_checkpoint(["dog", "near"], tmp_path / "checkpoint")
    second.resume(["far", "near", "dog"], tmp_path / "checkpoint")
    assert torch.equal(second.eval().embed(torch.tensor([2, 1])), first.eval().embed(torch.tensor([0, 1])))
