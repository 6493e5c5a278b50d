from contextlib import nullcontext

import pytest
import torch

from dsast.features import Features, spatial_features
from dsast.listener import Listener
from grounding.hardware import run


def test_the_models_keep_every_tensor_on_their_device(monkeypatch):
    """The meta device refuses tensors from the CPU as a GPU does, and needs no GPU."""
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())
    listener = Listener()
    embeddings = listener.grounding.embed(listener.grounding.labels).to("meta")
    grounding, recogniser, dsast = (
        m.float().to("meta") for m in (listener.grounding, listener.recogniser, listener.dsast)
    )
    mel, path = torch.ones(100, 80, device="meta"), torch.zeros(1, 10, device="meta")
    probabilities = grounding(mel[None], embeddings)
    found = dsast.find(Features(*(x[None].to("meta") for x in spatial_features(torch.rand(2, 16_000)))))
    followed = dsast.follow(found, path[:, 0].long(), path, path.bool())
    assert dsast.gate(followed.tokens, probabilities, embeddings).is_meta
    assert recogniser.identify(mel, embeddings, probabilities[0, 0]).is_meta


def test_half_precision_stays_inside_the_call():
    layer, inputs = torch.nn.Linear(8, 8).requires_grad_(False), torch.rand(3, 8)
    assert run(layer, inputs).dtype == torch.float32
    assert run(layer, inputs).numpy() == pytest.approx(layer(inputs).numpy(), abs=0.02)
