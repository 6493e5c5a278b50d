from types import SimpleNamespace

import pytest
import torch

from audionn.layers import unit
from audionn.training.corpus import read_corpus
from audionn.training.plan import Plan
from dsast.listener import Listener, load_tagger
from dsast.training import tagger
from grounding.encoders import htsat
from grounding.encoders.whisper import mel_power
from grounding.recogniser import CLAP_WIDTH, Config, Recogniser
from grounding.training import bridge, pretrained
from soundscene.audio import SAMPLE_RATE, read_audio


@pytest.fixture(scope="module")
def untrained_clap():
    from transformers import ClapConfig, ClapModel

    torch.manual_seed(0)
    text = {"vocab_size": 8, "hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    model = ClapModel(ClapConfig(text_config=text)).eval()
    for name, parameter in model.named_parameters():
        if "bias" in name:
            parameter.data.normal_(0, 1 if "table" in name else 0.1)
    return model


@torch.no_grad()
def tags_of(model, samples):
    mel = mel_power(samples)[None]
    return [each[0].mean(0) for each in model.tag(mel, torch.ones_like(mel), torch.ones(1, mel.shape[1] // 10))]


@torch.no_grad()
def text_scores(samples, texts):
    model = Listener().tagger
    _, sound, grounded, *_ = tags_of(model, samples)
    return model.text_scores(sound[None].numpy(), grounded[None].numpy(), texts)[0]


def voice_of(examples, name):
    return torch.from_numpy(read_audio(examples / "sounds" / f"{name}.flac").samples)


@torch.no_grad()
def test_our_layers_compute_what_clap_does(untrained_clap, monkeypatch):
    monkeypatch.setattr(pretrained, "RELU_GAIN", 1e4)
    model, level_db = Recogniser(Config([])).eval(), torch.randn(1, 4 * htsat.STRIP_STEPS, htsat.BANDS)
    pretrained.copy_clap(untrained_clap, model)
    expected = untrained_clap.audio_projection(untrained_clap.audio_model(input_features=level_db[None]).pooler_output)
    ours = model.projection(model.summary_norm(model.encoder(level_db, 4)[-1]).mean((1, 2)))
    torch.testing.assert_close(ours / ours.norm(), expected / expected.norm(), atol=1e-5, rtol=0)


def test_a_text_names_a_sound_that_has_no_label():
    tone = torch.sin(2 * torch.pi * 1000 * torch.arange(3 * SAMPLE_RATE) / SAMPLE_RATE)[None]
    fitting, other = text_scores(tone, ["a steady sine tone", "a horse galloping"])
    assert fitting > 0.3 > 10 * other


def test_asking_for_a_text_changes_no_other_score(examples):
    woman = voice_of(examples, "woman")
    (alone,), (beside, _) = (
        text_scores(woman, ["a lady is chatting"]),
        text_scores(woman, ["a lady is chatting", "a voice"]),
    )
    assert alone > 0.5
    assert beside == pytest.approx(alone, abs=1e-5)


@torch.no_grad()
def test_halves_of_one_voice_are_more_alike_than_two_voices(examples):
    halves = [mel_power(half) for name in ("man", "woman") for half in voice_of(examples, name).chunk(2, 1)]
    voices = unit(Listener().tagger.voice.embed(halves))
    assert min(voices[0] @ voices[1], voices[2] @ voices[3]) > 0.3 + (voices[:2] @ voices[2:].T).max()


def test_training_learns_the_labels_of_a_manifest(untrained_clap, manifest, examples, tmp_path, monkeypatch):
    clap = SimpleNamespace(model=untrained_clap, embed=lambda texts: torch.randn(len(texts), CLAP_WIDTH))
    monkeypatch.setattr(pretrained, "Clap", lambda: clap)
    monkeypatch.setattr(bridge, "sound_phrases", lambda: ["a man speaking", "a woman speaking"])
    monkeypatch.setattr(bridge, "STEPS", 20)
    monkeypatch.setattr("audionn.training.fit.WARM_UP_STEPS", 2)
    monkeypatch.setattr(tagger, "SCRIPTS", {"mixture": 1})
    tagger.train_tagger(read_corpus(manifest, None), tmp_path, Plan(30, 8), Listener().dsast, None)
    model = load_tagger(tmp_path, torch.device("cpu"))
    assert model.labels == ["female speech", "male speech"]
    assert model.recogniser.frames.labels.weight.any()
    for voice, label in (("man", "male speech"), ("woman", "female speech")):
        assert model.labels[tags_of(model, voice_of(examples, voice))[0].argmax()] == label
