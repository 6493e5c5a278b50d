import pytest
import torch
from safetensors.torch import save_file

from audionn.devices import run_on_device
from audionn.mel import mel_filterbank
from audionn.weights import read_weights, save_weights
from dsast.listener import Listener
from grounding.encoders.whisper import BANDS, FFT_SIZE, WIDTH, WhisperEncoder, mel_power
from soundscene.audio import read_audio
from soundscene.errors import ModelError


def test_the_encoder_computes_what_whisper_does():
    from transformers import WhisperConfig, WhisperFeatureExtractor
    from transformers.models.whisper.modeling_whisper import WhisperEncoder as Reference

    torch.manual_seed(0)
    reference = Reference(WhisperConfig(encoder_layers=3, max_source_positions=50)).eval()
    encoder = WhisperEncoder()
    encoder.load_state_dict({name: reference.state_dict()[name] for name in encoder.state_dict()})
    mel = torch.rand(1, 100, BANDS)
    level = (mel / mel.max() + 1e-6).log10() / 4 + 1.2
    expected = reference(level.mT, output_hidden_states=True).hidden_states[2].unflatten(1, (10, 5)).mean(2)
    torch.testing.assert_close(encoder(mel)[..., -WIDTH:], expected, atol=1e-4, rtol=0)
    torch.testing.assert_close(
        mel_filterbank(FFT_SIZE, BANDS), torch.tensor(WhisperFeatureExtractor().mel_filters).float()
    )


def test_new_words_find_their_sound(examples):
    grounding = Listener().tagger.grounding
    mel = mel_power(torch.from_numpy(read_audio(examples / "sounds" / "woman.flac").samples))
    with torch.inference_mode():
        lady, puppy = run_on_device(grounding, mel[None], grounding.embed(["a lady is chatting", "a puppy yapping"]))[
            0
        ].mean(0)
    assert lady > 0.5 > 10 * puppy


def test_eight_bit_weights_are_half_the_size_and_nearly_the_same(tmp_path):
    layer = torch.nn.Linear(400, 400)
    layer.weight.data[0] *= 1000
    save_weights(layer, {}, tmp_path / "file", int8=True)
    tensors, _ = read_weights(tmp_path / "file")
    assert (tmp_path / "file").stat().st_size < 1.05 * layer.weight.numel()
    assert tensors.keys() == {"weight", "bias"}
    assert ((tensors["weight"] - layer.weight).norm(dim=1) / layer.weight.norm(dim=1)).max() < 0.005


def test_foreign_and_pickled_files_are_refused(tmp_path):
    save_file({"weight": torch.zeros(1)}, tmp_path / "foreign")
    torch.save({"weight": torch.zeros(1)}, tmp_path / "pickled")
    for name in ("foreign", "pickled", "missing"):
        with pytest.raises(ModelError, match="not an Earwitness model"):
            read_weights(tmp_path / name)
