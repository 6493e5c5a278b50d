import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers

from grounding.encoders.clap import NEUTRAL_TEXTS
from grounding.paper.grounders import choose_grounder, load_grounder
from soundscene.errors import ModelError


@pytest.fixture
def tiny_clap(tmp_path):
    """Untrained, but saved and loaded as the real one is."""
    from transformers import ClapConfig, ClapFeatureExtractor, ClapModel, PreTrainedTokenizerFast

    words = ["<s>", "<pad>", "<unk>", "dog", "bell", "background", "noise"]
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="<pad>", model_max_length=16).save_pretrained(
        tmp_path
    )
    text = {"vocab_size": len(words), "hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    audio = {"patch_embeds_hidden_size": 8, "hidden_size": 64, "depths": [1] * 4, "num_attention_heads": [1] * 4}
    torch.manual_seed(0)
    config = ClapConfig(text_config=text, audio_config=audio | {"enable_fusion": True}, projection_dim=16)
    ClapModel(config).save_pretrained(tmp_path)
    ClapFeatureExtractor().save_pretrained(tmp_path)
    return tmp_path


def test_clap_gives_each_label_its_own_repeatable_frame_probabilities(tiny_clap):
    grounder = choose_grounder(f"clap:{tiny_clap}")
    samples = torch.randn(2, 32_000) * torch.linspace(0, 1, 32_000) ** 4
    both = grounder(grounder.prepare(samples)[None], grounder.embed(["dog", *NEUTRAL_TEXTS]))[0]
    assert both.shape == (20, 4)
    assert both[0, 0] != both[-1, 0]
    assert (both[:, 1:] < 0.5).all()

    again = load_grounder(grounder.kind, tiny_clap / "unused")
    assert torch.allclose(again(again.prepare(samples)[None], again.embed(["dog"]))[0, :, 0], both[:, 0], atol=1e-4)


def test_a_folder_without_clap_is_an_error(tmp_path):
    with pytest.raises(ModelError, match="Cannot load CLAP"):
        choose_grounder(f"clap:{tmp_path}")
