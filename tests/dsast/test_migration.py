"""Model files as the release with format 2 wrote them."""

import json

import pytest
import torch
from safetensors.torch import save_file
from torch import nn

from audionn.layers import unit
from dsast.model import CompactDSAST, Config
from grounding.encoders.htsat import HTSAT
from grounding.recogniser import Recogniser


def write_format_2(path, tensors, **settings):
    save_file(tensors, path, {"earwitness": json.dumps({"format_version": 2, **settings})})
    return path


def test_a_dsast_keeps_its_weights_and_loses_its_gate(tmp_path):
    widths = {"cell_width": 24, "scene_width": 48, "scene_layers": 1, "slot_width": 48, "slot_layers": 1}
    tensors = CompactDSAST(Config(**widths)).state_dict()
    stored = write_format_2(tmp_path / "dsast.safetensors", tensors | {"gate.query.weight": torch.ones(2)}, **widths)
    torch.testing.assert_close(CompactDSAST.load(stored).state_dict(), tensors)


@torch.no_grad()
def test_a_recogniser_ranks_the_labels_as_it_did(tmp_path):
    torch.manual_seed(0)
    old = nn.Module()
    old.encoder, old.head = HTSAT(3), nn.Module()
    old.head.audio = nn.Sequential(nn.Identity(), nn.Linear(768, 512), nn.GELU(), nn.Identity(), nn.Linear(512, 512))
    old.head.bridge = nn.Sequential(nn.Linear(384, 512), nn.GELU(), nn.Linear(512, 512))
    old.head.mean, old.head.spread = nn.Buffer(torch.randn(768)), nn.Buffer(torch.rand(768) + 0.5)
    model = Recogniser.load(write_format_2(tmp_path / "recogniser.safetensors", old.state_dict(), labels=list("abc")))
    torch.testing.assert_close(model.encoder.stages.state_dict(), old.encoder.stages.state_dict())

    steady, texts = torch.randn(1, 4, 1, 384).expand(-1, -1, 32, -1), torch.randn(3, 384)
    model.encoder.register_forward_hook(lambda _, __, pictures: [*pictures[:-1], steady])
    encoded = model.encode(torch.rand(1, 500, 80), torch.ones(1, 500, 80))
    summary = torch.cat([steady.mean((1, 2)), steady.std((1, 2), correction=0)], -1)
    cosines = unit(old.head.audio((summary - old.head.mean) / old.head.spread)) @ unit(old.head.bridge(texts)).T
    logits = model.decode(encoded, torch.ones(1, 50), texts).logits[0, 25] * (1 - model.config.gate_weight)
    assert logits.tolist() == pytest.approx((15 * (cosines[0] - cosines.max())).tolist(), abs=1e-2)
