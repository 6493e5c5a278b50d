"""The tagger's nets as they are before training on a corpus."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import nn

from grounding import model as gate
from grounding.encoders import htsat
from grounding.encoders.clap import Clap
from grounding.encoders.text import embed_labels
from grounding.recogniser import Config, Recogniser
from grounding.training.bridge import fit_bridge, text_pairs

RELU_GAIN = 4
"""GELU of a value so much larger, scaled back, is nearly CLAP's ReLU."""


def pretrained_recogniser(labels: Sequence[str]) -> Recogniser:
    clap, model = Clap(), Recogniser(Config(list(labels)))
    copy_clap(clap.model, model)
    fit_bridge(model.bridge, *text_pairs(clap))
    return model


def pretrained_grounding(labels: Sequence[str], earlier: gate.Grounding) -> gate.Grounding:
    """It scores texts, so what it learnt carries over to other labels."""
    model = gate.Grounding(gate.Config(list(labels)))
    model.load_state_dict(earlier.state_dict() | {"label_embeddings": embed_labels(labels)})
    return model


@torch.no_grad()
def copy_clap(clap_model: Any, model: Recogniser) -> None:
    """From transformers' ClapModel."""
    source, encoder, projection = clap_model.audio_model.audio_encoder, model.encoder, clap_model.audio_projection
    norm = source.batch_norm
    encoder.band_gain.copy_(norm.weight / (norm.running_var + norm.eps).sqrt())
    encoder.band_offset.copy_(norm.bias - norm.running_mean * encoder.band_gain)
    _copy((encoder.patches, source.patch_embed.proj), (encoder.patch_norm, source.patch_embed.norm))
    merges = (module for module in encoder.modules() if isinstance(module, htsat.Merge))
    _copy(*zip(merges, (stage.downsample for stage in source.layers[:-1]), strict=True))
    blocks = (module for module in encoder.modules() if isinstance(module, htsat.Block))
    for own, theirs in zip(blocks, (block for stage in source.layers for block in stage.blocks), strict=True):
        _copy_block(own, theirs)
    first, _, second = model.projection
    _copy((model.summary_norm, source.norm), (first, projection.linear1), (second, projection.linear2))
    for parameter in first.parameters():
        parameter.mul_(RELU_GAIN)
    second.get_parameter("weight").div_(RELU_GAIN)


def _copy(*pairs: tuple[nn.Module, nn.Module]) -> None:
    for own, theirs in pairs:
        own.load_state_dict(theirs.state_dict())


def _copy_block(own: htsat.Block, theirs: Any) -> None:
    attention = theirs.attention.self
    own.offset_bias.copy_(attention.relative_position_bias_table.data)
    for name, joined in own.qkv.named_parameters():
        joined.copy_(
            torch.cat([getattr(part, name).data for part in (attention.query, attention.key, attention.value)])
        )
    _copy(
        (own.before, theirs.layernorm_before),
        (own.attended, theirs.attention.output.dense),
        (own.after, theirs.layernorm_after),
        (own.widen, theirs.intermediate.dense),
        (own.narrow, theirs.output.dense),
    )
