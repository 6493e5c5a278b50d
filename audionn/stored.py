"""Models that are saved and loaded together with their settings."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, ClassVar, Self

import torch
from torch import nn

from audionn.weights import read_weights, save_weights
from soundscene.errors import ModelError


class StoredModel(nn.Module):
    """Subclasses are built from one dataclass, of `config_type`, and keep it as `config`."""

    config_type: ClassVar[type]
    config: Any
    int8: ClassVar[bool] = False
    skips_initial_weights: ClassVar[bool] = False
    """For a large model whose file holds every tensor: drawing random ones first would take longer than listening."""
    added_in_format_2: ClassVar[tuple[str, ...]] = ()
    """Layers that older files lack. Untrained, they must add nothing, so that those files work as they did."""

    @classmethod
    def load(cls, path: Path) -> Self:
        tensors, settings = read_weights(path)
        added = cls.added_in_format_2 if settings.pop("format_version") < 2 else ()
        try:
            with torch.device("meta" if cls.skips_initial_weights else "cpu"):
                model = cls(cls.config_type(**settings))
            untrained = {name: value for name, value in model.state_dict().items() if name.split(".")[0] in added}
            model.load_state_dict(untrained | tensors, assign=True)
        except (TypeError, RuntimeError) as error:
            raise ModelError(f"{path} holds another kind of model; keep the names that `train` gave.") from error
        return model.eval()

    def save(self, path: Path) -> None:
        save_weights(self, asdict(self.config), path, self.int8)
