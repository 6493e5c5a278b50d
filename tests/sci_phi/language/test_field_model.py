"""The `dsast` preset: the shipped adapter on real clips, and its training on a tiny language model."""

from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers

import earwitness
from agent.cli.commands.train import train
from earwitness.narrating import _language_narrator
from earwitness.tools import make_tools
from sci_phi.language.ears import CUES
from sci_phi.language.field_model import Config, Exchange, FieldModel
from sci_phi.language.percepts import Percept, SourcePercept
from sci_phi.language.questions import Question
from sci_phi.training.field_model import Example, varied
from sci_phi.training.truth import described
from soundscene.audio import read_audio
from soundscene.errors import InputError

DOG = SourcePercept({"dog": 1}, 1, 4, 90, 0, 2, -30, 10, np.zeros(CUES))
CAT = SourcePercept({"cat": 1}, 5, 9, -135, 45, 1, -40, 15, np.zeros(CUES))
ALONE = Percept(200, 0.5, {"rain": 1}, -60, [DOG], 10, all_round=True)
PAIR = replace(ALONE, sources=[DOG, CAT])


@pytest.fixture(scope="module")
def tiny_llm(tmp_path_factory):
    folder, tokenizer = tmp_path_factory.mktemp("llm"), transformers.ByT5Tokenizer()
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    torch.manual_seed(0)
    llm = transformers.LlamaForCausalLM(
        transformers.LlamaConfig(**sizes, vocab_size=len(tokenizer), initializer_range=0.3)
    )
    for part in (llm, tokenizer):
        part.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def shipped():
    return _language_narrator(None, "auto").model


def test_the_tool_offers_both_narrators(examples):
    (tool,) = (tool for tool in make_tools(examples) if tool.name == "describe_scene")
    (source,) = tool.invoke({"file": "behind.flac", "narrator": "language"})["sources"]
    assert (source["id"], "back" in source["direction"]) == (None, True)


def test_it_answers_by_direction_and_label_only_with_its_audio(shipped):
    asked = [(PAIR, Question("direction", "upper back-right")), (PAIR, Question("label", "dog"))]
    asked += [(ALONE, Question("label", "cat"))]

    def answers(zeroed):
        return [[shipped.vocabulary.values[token] for token in reply] for reply in shipped.reply(asked, zeroed)]

    expected = [["cat", "none"], ["horizontal left", "none"], ["none"]]
    assert answers(zeroed=False) == expected != answers(zeroed=True)


def test_it_invents_no_source_in_silence_and_no_room_for_panned_sound(examples):
    silence = earwitness.describe(np.zeros((4, 32_000)), 16_000, narrator="language")
    assert silence.text == "No source was heard."
    voices = [read_audio(examples / "sounds" / f"{name}.flac").samples[0, :48_000] for name in ("man", "woman")]
    panned = earwitness.describe(np.array([[1, 0.3], [0.3, 1]]) @ voices, 16_000, narrator="language")
    assert (panned.room.rt60_s, panned.sources[0].distance_m) == (None, None)


@pytest.mark.parametrize(("channels", "seconds"), [(1, 5), (2, 11), (4, 0.5)])
def test_what_it_cannot_take_is_refused(channels, seconds):
    noise = np.random.default_rng(0).normal(0, 0.01, (channels, int(seconds * 16_000)))
    with pytest.raises(InputError, match="1 to 10 s of stereo or Ambisonics"):
        earwitness.describe(noise, 16_000, narrator="language")


def test_an_unknown_narrator_is_refused(examples):
    with pytest.raises(InputError, match="measured or language"):
        earwitness.describe(examples / "walk_up.flac", narrator="poet")


def test_clips_and_exchanges_that_share_a_batch_do_not_see_each_other(tiny_llm):
    model, question = FieldModel(Config(["cat", "dog", "rain"], tiny_llm)), Question("label", "dog")
    asked = [(PAIR, None), (PAIR, question), (ALONE, None)]
    replies = model.reply(asked)
    assert replies == [model.reply([one])[0] for one in asked]
    exchanges = [Exchange(one, reply) for (_, one), reply in zip(asked, replies, strict=True)]
    apart = [model.loss([(percept, [own])]).item() for (percept, _), own in zip(asked, exchanges, strict=True)]
    packed = model.loss([(PAIR, exchanges[:2]), (ALONE, exchanges[2:])]).item()
    assert packed == pytest.approx(np.average(apart, weights=list(map(len, replies))), rel=1e-4)


def test_a_scene_and_its_truth_vary_together():
    rng = np.random.default_rng(0)
    pairs = [varied(Example(PAIR, PAIR), rng) for _ in range(50)]
    assert all(described(heard) == described(true) for heard, true in pairs)
    assert all(one.offset_s <= true.duration_s for _, true in pairs for one in true.sources)
    assert len({described(true).sources[0].direction for _, true in pairs}) >= 8
    stereo = replace(ALONE, all_round=False)
    assert {varied(Example(stereo, stereo), rng).true.sources[0].azimuth_deg for _ in range(20)} == {-90, 90}


def test_training_writes_a_folder_that_narrates(manifest, examples, tiny_llm, tmp_path):
    train("sci-phi", manifest, tmp_path, steps=3, preset="dsast", llm=tiny_llm)
    stored = FieldModel.load(tmp_path).state_dict()
    assert any(weight.any() for name, weight in stored.items() if "lora_B" in name)
    assert all("lora" in name for name in stored if name.startswith("llm"))
    assert earwitness.describe(examples / "walk_up.flac", model=tmp_path).sources[0].track_id is None
