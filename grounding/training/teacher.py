"""CLAP's audio side in our own layers: the recogniser keeps its first stages, and learns from the whole."""

from typing import Any

import torch
from torch import nn
from torch.nn import functional as F

from grounding.encoders import htsat


class Teacher(nn.Module):
    def __init__(self, clap_model: Any) -> None:
        """From transformers' ClapModel."""
        super().__init__()
        source = clap_model.audio_model.audio_encoder
        self.encoder, self.last_stage = htsat.HTSAT(), htsat.stage(len(htsat.DEPTHS) - 1)
        self.norm, self.projection = source.norm, clap_model.audio_projection
        self.requires_grad_(False)
        norm = source.batch_norm
        self.encoder.band_gain.copy_(norm.weight.data / (norm.running_var + norm.eps).sqrt())
        self.encoder.band_offset.copy_(norm.bias.data - norm.running_mean * self.encoder.band_gain)
        _copy((self.encoder.patches, source.patch_embed.proj), (self.encoder.patch_norm, source.patch_embed.norm))
        merges = (module for module in self.modules() if isinstance(module, htsat.Merge))
        _copy(*zip(merges, (stage.downsample for stage in source.layers[:-1]), strict=True))
        blocks = (module for module in self.modules() if isinstance(module, htsat.Block))
        for own, theirs in zip(blocks, (block for stage in source.layers for block in stage.blocks), strict=True):
            _copy_block(own, theirs)

    def forward(self, picture: torch.Tensor) -> torch.Tensor:
        """From the encoder's output to CLAP's unit vectors (clip, width)."""
        return F.normalize(self.projection(self.norm(self.last_stage(picture).float()).mean((1, 2))).float(), dim=-1)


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
