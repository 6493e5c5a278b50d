"""Both presets, on tiny language models of their own transformers classes."""

import shutil
from dataclasses import replace

import numpy as np
import peft
import pytest
import torch
import transformers
from safetensors.torch import save_file

import earwitness
from sci_phi.language.model import PRESETS, AudioInputs, SciPhi
from sci_phi.language.questions import DESCRIBE
from sci_phi.training.language import train_sci_phi
from soundscene.errors import InputError, ModelError

SIZES = {"hidden_size": 96, "intermediate_size": 96, "num_hidden_layers": 1, "num_attention_heads": 2}
LINE = '"{}" 1.0-2.0 s, above, ? m, ? dB, c50 ?'


@pytest.fixture(scope="module")
def configs(tmp_path_factory):
    tokenizer, found = transformers.ByT5Tokenizer(), {}
    text = SIZES | {"vocab_size": len(tokenizer), "num_key_value_heads": 2, "initializer_range": 0.2}
    text |= {"pad_token_id": 0, "bos_token_id": None, "eos_token_id": 1}
    audio = {"hidden_size": 16, "intermediate_size": 16, "num_blocks": 1, "num_attention_heads": 2}
    audio |= dict.fromkeys(("ext_pw_out_channel", "depthwise_separable_out_channel", "nemo_conv_channels"), 16)
    torch.manual_seed(0)
    models = {
        "compact": transformers.LlamaForCausalLM(transformers.LlamaConfig(**text)),
        "paper": transformers.Phi4MultimodalForCausalLM(
            transformers.Phi4MultimodalConfig(
                **text, audio_config=audio, vision_config=SIZES | {"num_hidden_layers": 2}
            )
        ),
    }
    for preset, model in models.items():
        folder = tmp_path_factory.mktemp(preset)
        for part in (model, tokenizer, transformers.Phi4MultimodalFeatureExtractor()):
            part.save_pretrained(folder)
        found[preset] = replace(PRESETS[preset], llm=str(folder), lora_rank=16)
    return found


def from_side(side):
    noise = np.random.default_rng(0).normal(0, 0.1, 32_000).astype("f")
    return np.stack([noise, side * noise, 0 * noise, 0 * noise])


def heard_by(model):
    return AudioInputs.stack([AudioInputs.of(from_side(side), model.backbone.features) for side in (1, -1)])


def test_it_learns_what_only_the_spatial_stream_shows_and_then_narrates(configs, tmp_path):
    torch.manual_seed(0)
    model = SciPhi(replace(configs["compact"], streams="spatial"))
    heard = heard_by(model)
    spread, mean = torch.std_mean(heard.maps, (0, 2))
    model.mean, model.spread = mean[:, None], spread[:, None] + 1e-3
    optimiser = torch.optim.Adam([weight for weight in model.parameters() if weight.requires_grad], 2e-3)
    for _ in range(110):
        optimiser.zero_grad()
        model.loss(heard, [DESCRIBE] * 2, [LINE.format("dog"), LINE.format("cat")]).backward()
        optimiser.step()
    model.save(tmp_path)
    for side, label in ((1, "dog"), (-1, "cat")):
        description = earwitness.describe(earwitness.Audio(from_side(side), "foa"), model=tmp_path)
        assert [source.label for source in description.sources] == [label]
        assert "language model" in description.warnings[0]
    with pytest.raises(InputError, match="Ambisonics"):
        earwitness.describe(earwitness.Audio(from_side(1)[:2], "stereo"), model=tmp_path)


@pytest.mark.parametrize("preset", ["compact", "paper"])
def test_only_the_spatial_parts_train_and_are_stored(configs, preset):
    model = SciPhi(configs[preset])
    model.loss(heard_by(model), ["a", "bb"], ["left", "right"]).backward()
    trained = {name for name, weight in model.named_parameters() if weight.grad is not None}
    parts = {"llm", "spatial_encoder", "spatial_projector"} | ({"spectral_projector"} if preset == "compact" else set())
    assert {name.split(".")[0] for name in trained} == parts
    assert trained <= model.state_dict().keys()
    assert all("lora" in name for name in model.state_dict() if name.startswith(("llm", "encoder")))


def test_phi_4_speaks_with_its_speech_adapter_which_stays_frozen(configs, tmp_path):
    config = replace(configs["paper"], llm=str(shutil.copytree(configs["paper"].llm, tmp_path / "phi")))
    plain, ids = SciPhi(config).eval(), torch.arange(8)[None]
    # As the published one is stored: under the model's own names, with no prefix and no adapter's name.
    adapter, layer = tmp_path / "phi" / "speech-lora", "model.layers.0.self_attn.o_proj"
    peft.LoraConfig(r=2, lora_alpha=4, target_modules=layer).save_pretrained(adapter)
    a, b = torch.randn(2, 96), torch.randn(96, 2)
    save_file({f"{layer}.lora_A.weight": a, f"{layer}.lora_B.weight": b}, adapter / "adapter_model.safetensors")
    model = SciPhi(config).eval()
    assert not torch.allclose(model.llm(ids).logits, plain.llm(ids).logits, atol=0.1)
    plain.llm.get_submodule(layer).weight.data += 2 * b @ a
    assert torch.allclose(model.llm(ids).logits, plain.llm(ids).logits, atol=1e-3)
    assert model.state_dict().keys() == plain.state_dict().keys()

    save_file({f"other.{layer}.lora_A.weight": a}, adapter / "adapter_model.safetensors")
    with pytest.raises(ModelError, match="speech adapter"):
        SciPhi(config)


def test_the_spectral_stream_alone_cannot_tell_sides(configs):
    model = SciPhi(replace(configs["paper"], streams="spectral")).eval()
    left, right = (model.loss(AudioInputs(*(x[n : n + 1] for x in heard_by(model))), ["a"], ["left"]) for n in (0, 1))
    assert left == right


def test_training_resumes_and_writes_a_folder_that_loads(configs, manifest, tmp_path):
    from audionn.training.corpus import read_corpus
    from audionn.training.fit import steps_done
    from audionn.training.plan import Plan

    for steps in (1, 3):
        train_sci_phi(read_corpus(manifest, None), tmp_path, Plan(steps, 1), configs["paper"], None)
    assert steps_done(tmp_path / "sci-phi-run") == 3
    assert any(weight.any() for name, weight in SciPhi.load(tmp_path).state_dict().items() if "lora_B" in name)
