from types import SimpleNamespace

import pytest
import torch

from audionn.devices import run_on_device
from audionn.training.corpus import read_corpus
from audionn.training.plan import Plan
from dsast.listener import Listener
from grounding.encoders import htsat
from grounding.encoders.whisper import mel_power
from grounding.recogniser import CLAP_WIDTH, FILE_NAME, Recogniser
from grounding.training import bridge, recognition
from grounding.training.teacher import Teacher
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
def scores(samples, texts):
    listener, mel = Listener(), mel_power(samples)
    labels = [*listener.grounding.labels, *texts]
    embeddings = listener.grounding.embed(labels)
    grounded = run_on_device(listener.grounding, mel[None], embeddings)[0].mean(0)
    return dict(
        zip(labels, run_on_device(listener.recogniser.identify, mel, embeddings, grounded).tolist(), strict=True)
    )


@torch.no_grad()
def test_our_layers_compute_what_clap_does(untrained_clap):
    teacher, level_db = Teacher(untrained_clap), torch.randn(1, 4 * htsat.STRIP_STEPS, htsat.BANDS)
    expected = untrained_clap.audio_projection(untrained_clap.audio_model(input_features=level_db[None]).pooler_output)
    torch.testing.assert_close(teacher(teacher.encoder.encode(level_db)), expected / expected.norm(), atol=1e-5, rtol=0)


def test_a_text_names_a_sound_that_has_no_label():
    tone = torch.sin(2 * torch.pi * 1000 * torch.arange(3 * SAMPLE_RATE) / SAMPLE_RATE)[None]
    heard = scores(tone, ["a steady sine tone", "a horse galloping"])
    assert heard["a steady sine tone"] > 0.3 > 10 * heard["a horse galloping"]


def test_asking_for_a_text_changes_no_other_score(examples):
    woman = torch.from_numpy(read_audio(examples / "sounds" / "woman.flac").samples)
    plain, asked = scores(woman, []), scores(woman, ["a lady is chatting"])
    assert asked.pop("a lady is chatting") > 0.5
    assert asked == pytest.approx(plain, abs=1e-5)
    assert max(plain, key=plain.get) == "female speech"


def test_training_learns_the_labels_of_a_manifest(untrained_clap, manifest, examples, tmp_path, monkeypatch):
    clap = SimpleNamespace(model=untrained_clap, embed=lambda texts: torch.randn(len(texts), CLAP_WIDTH))
    monkeypatch.setattr(recognition, "Clap", lambda: clap)
    monkeypatch.setattr(recognition, "CLIPS_PER_STEP", 1)
    monkeypatch.setattr(recognition, "SOURCE_COUNTS", {1: 1})
    monkeypatch.setattr(bridge, "sound_phrases", lambda: ["a man speaking", "a woman speaking"])
    monkeypatch.setattr(bridge, "STEPS", 20)
    plan = Plan(steps=60, batch_size=1)
    recognition.train_recogniser(read_corpus(manifest, None), tmp_path, plan, lambda scene: [torch.ones(())])
    model = Recogniser.load(tmp_path / FILE_NAME)
    embeddings = Listener().grounding.embed(model.config.labels)
    for voice, label in (("man", "male speech"), ("woman", "female speech")):
        mel = mel_power(torch.from_numpy(read_audio(examples / "sounds" / f"{voice}.flac").samples))
        assert model.config.labels[model.identify(mel, embeddings, torch.ones(2)).argmax()] == label
