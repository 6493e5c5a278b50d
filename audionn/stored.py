"""Models that are saved and loaded together with their settings."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, ClassVar, Self

import torch
from torch import nn

from audionn.weights import FORMAT_VERSION, read_weights, save_weights
from soundscene.errors import ModelError

type Tensors = dict[str, torch.Tensor]
type Settings = dict[str, Any]


class StoredModel(nn.Module):
    """Subclasses are built from one dataclass, of `config_type`, and keep it as `config`."""

    config_type: ClassVar[type]
    config: Any
    int8: ClassVar[bool] = False
    skips_initial_weights: ClassVar[bool] = False
    """For a large model whose file holds every tensor: drawing random ones first would take longer than listening."""

    @classmethod
    def migrated(cls, tensors: Tensors, settings: Settings) -> tuple[Tensors, Settings]:
        """A file of format 2, as today's model would have stored it."""
        return tensors, settings

    @classmethod
    def load(cls, path: Path) -> Self:
        tensors, settings = read_weights(path)
        try:
            if settings.pop("format_version") < FORMAT_VERSION:
                tensors, settings = cls.migrated(tensors, settings)
            with torch.device("meta" if cls.skips_initial_weights else "cpu"):
                model = cls(cls.config_type(**settings))
            model.load_state_dict(tensors, assign=True)
        except (TypeError, KeyError, RuntimeError) as error:
            raise ModelError(f"{path} holds another kind of model; keep the names that `train` gave.") from error
        return model.eval()

    def save(self, path: Path) -> None:
        save_weights(self, asdict(self.config), path, self.int8)
