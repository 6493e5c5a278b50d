"""Start the ViT from Audio-MAE, through timm."""

from collections.abc import Mapping
from typing import Any

import torch
from torch.nn import functional as F

from dsast.paper.vit import ViT
from soundscene.errors import ModelError

AUDIO_MAE = "hf_hub:gaunernst/vit_base_patch16_1024_128.audiomae_as2m"


def start_from_audio_mae(vit: ViT, name: str = AUDIO_MAE) -> None:
    try:
        import timm
    except (ImportError, RuntimeError) as error:  # A torchvision built for another torch raises the second.
        raise ModelError(
            "Starting from Audio-MAE needs timm, and a torchvision that matches torch: "
            "run pip install '.[paper]' in the project's folder, or pass --scratch."
        ) from error
    try:
        source: Any = timm.create_model(name, pretrained=True)
    except Exception as error:  # timm, the hub and its HTTP client share no narrower class.
        raise ModelError(
            f"Cannot load Audio-MAE from {name} ({type(error).__name__}); connect and try again, or pass --scratch."
        ) from error
    adopt_weights(vit, source.state_dict(), source.patch_embed.grid_size)


def adopt_weights(vit: ViT, weights: Mapping[str, torch.Tensor], grid: tuple[int, int]) -> None:
    """Load a timm ViT's weights whose position table covers `grid`. timm's own resizing assumes a square one."""
    # timm calls the last norm fc_norm in a model that pools by averaging.
    own = {name.replace("fc_norm.", "norm."): value for name, value in weights.items() if not name.startswith("head.")}
    summary, patches = own["pos_embed"][:, :1], own["pos_embed"][:, 1:]
    resized = F.interpolate(patches.mT.unflatten(2, grid), vit.grid, mode="bicubic", antialias=True)
    vit.load_state_dict(own | {"pos_embed": torch.cat([summary, resized.flatten(2).mT], 1)})
