from contextlib import nullcontext
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from agent.cli import main
from audionn.devices import best_device, fastest_dtype, resolve_device, run_on_device
from audionn.training.fit import fit
from dsast.features import Features, spatial_features
from dsast.listener import Listener
from soundscene.audio import read_audio
from soundscene.errors import InputError


@pytest.fixture
def machine(monkeypatch):
    """Pretends to have GPUs, each of which "works", is "broken" or is "absent"."""
    ones = torch.ones

    def have(cuda="absent", mps="absent", generations=(8,)):
        states, current = {"cuda": cuda, "mps": mps, "cpu": "works"}, [0]

        def ones_on(size, device):
            if states[device.type] != "works":
                raise RuntimeError("no kernel image is available\nand a page of advice")
            return ones(size)

        def select(device):
            current[0] = device.index or 0
            return nullcontext()

        monkeypatch.setattr(torch, "ones", ones_on)
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps != "absent")
        fakes = {
            "is_available": lambda: cuda != "absent",
            "device_count": lambda: len(generations) * (cuda != "absent"),
            "device": select,
            "current_device": lambda: current[0],
            "get_device_properties": lambda index: SimpleNamespace(major=generations[index]),
            "_check_bf16_tensor_supported": lambda _: True,
        }
        for name, fake in fakes.items():
            monkeypatch.setattr(torch.cuda, name, fake)
        monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
        best_device.cache_clear()

    yield have
    best_device.cache_clear()


@pytest.mark.parametrize(
    ("gpus", "device", "precision"),
    [
        ({"cuda": "works", "mps": "works"}, "cuda", "bf16-mixed"),
        ({"cuda": "works", "generations": [7]}, "cuda", "32-true"),
        ({"cuda": "broken", "mps": "works"}, "mps", "32-true"),
        ({"mps": "works"}, "mps", "32-true"),
        ({"cuda": "broken"}, "cpu", "32-true"),
        ({"mps": "broken"}, "cpu", "32-true"),
        ({}, "cpu", "32-true"),
    ],
)
def test_listening_and_training_take_the_first_device_that_works(
    machine, monkeypatch, tmp_path, gpus, device, precision
):
    machine(**gpus)
    trainer = Mock()
    monkeypatch.setattr("lightning.Trainer", trainer)
    fit(Mock(), [], [], tmp_path, steps=1)
    assert resolve_device("auto").type == trainer.call_args.kwargs["accelerator"] == device
    assert trainer.call_args.kwargs["precision"] == precision


def test_a_broken_gpu_is_one_warning_or_if_named_an_error(machine, caplog):
    machine(cuda="broken")
    assert resolve_device("auto") == resolve_device("auto") == torch.device("cpu")
    assert caplog.messages == ["Not using cuda: no kernel image is available"]
    with pytest.raises(InputError, match="give auto or cpu"):
        resolve_device("cuda")


def test_each_gpu_gets_the_precision_that_it_has_in_hardware(machine):
    machine(cuda="works", generations=[8, 7])
    assert [fastest_dtype(resolve_device(name)) for name in ("cuda:0", "cuda:1")] == [torch.bfloat16, torch.float32]


@pytest.mark.parametrize("gpu", ["cuda", "mps"])
def test_training_refuses_more_gpus_than_there_are(machine, tmp_path, gpu):
    machine(**{gpu: "works"})
    with pytest.raises(InputError, match=r"has 1 GPU\."):
        fit(Mock(), [], [], tmp_path, steps=1, devices=2)


def test_the_models_need_no_float64_which_mps_lacks(monkeypatch, examples):
    dtypes = set()

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
            result = operation(*args, **kwargs or {})
            dtypes.update(leaf.dtype for leaf in tree_leaves((args, result)) if isinstance(leaf, torch.Tensor))
            return result

    # `run_on_device` does everything on the device within autocast. Without it the weights must be float32, as on MPS.
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: Watch())
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    assert Listener().listen(read_audio(examples / "walk_up.flac")).tracks
    assert torch.float32 in dtypes
    assert not dtypes & {torch.float64, torch.complex128}


def test_the_models_keep_every_tensor_on_their_device(monkeypatch):
    """The meta device refuses tensors from the CPU as a GPU does, and needs no GPU."""
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())
    listener = Listener()
    tagger, dsast = listener.tagger, listener.dsast.to("meta")
    grounding, recogniser, voice = (
        net.float().to("meta") for net in (tagger.grounding, tagger.recogniser, tagger.voice)
    )
    mel, path = torch.ones(1, 100, 80, device="meta"), torch.zeros(1, 10, device="meta")
    localization = dsast.localize(Features(*(x[None].to("meta") for x in spatial_features(torch.rand(2, 16_000)))))
    assert dsast.estimate(localization, path[:, 0].long(), path, path.bool()).mask_logits.is_meta
    assert grounding(mel, grounding.label_embeddings).is_meta
    assert recogniser(mel, mel, path, grounding.label_embeddings).logits.is_meta
    assert voice(mel).is_meta


def test_half_precision_stays_inside_the_call():
    layer, inputs = torch.nn.Linear(8, 8).requires_grad_(False), torch.rand(3, 8)
    assert run_on_device(layer, inputs).dtype == torch.float32
    assert run_on_device(layer, inputs).numpy() == pytest.approx(layer(inputs).numpy(), abs=0.02)


def test_the_command_line_shows_a_passed_over_gpu_as_a_notice(machine, capsys, monkeypatch):
    machine(cuda="broken")
    monkeypatch.setattr("agent.cli.app", lambda *_, **__: best_device())
    with pytest.raises(SystemExit):
        main(["listen"])
    assert capsys.readouterr().err == "Not using cuda: no kernel image is available\n"
