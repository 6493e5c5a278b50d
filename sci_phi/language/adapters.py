"""The spatial LoRA on a frozen language model, and a state dict of the trained parts alone."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from peft import LoraConfig, inject_adapter_in_model
from peft.functional import set_adapter
from torch import nn

from audionn.weights import read_weights
from sci_phi import LANGUAGE_FILE_NAME
from soundscene.errors import ModelError

SPATIAL = "spatial"


def with_spatial_lora(llm: Any, rank: int, targets: str) -> Any:
    """An adapter that it already has, such as Phi-4's for speech, stays active and frozen."""
    inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=targets), llm, SPATIAL)
    set_adapter(llm, list(llm.peft_config))
    for name, weight in llm.named_parameters():
        if weight.requires_grad_(SPATIAL in name.split(".")).requires_grad:
            weight.data = weight.data.float()
    return llm


def drop_frozen(model: nn.Module, state: dict[str, Any], prefix: str, metadata: object) -> None:
    """A hook for `state_dict`."""
    trained = {name for name, weight in model.named_parameters(remove_duplicate=False) if weight.requires_grad}
    for key in list(state):
        name = key.removeprefix(prefix)
        if key.startswith(prefix) and name not in trained and name.startswith(("llm.", "encoder.", "spectral_")):
            del state[key]


def load_trained[Model: nn.Module](build: Callable[[dict[str, Any]], Model], folder: Path) -> Model:
    """`build` makes the model from the file's settings."""
    tensors, settings = read_weights(folder / LANGUAGE_FILE_NAME)
    del settings["format_version"]  # These models are the same in every format.
    try:
        model = build(settings)
        model.load_state_dict({name: tensors[name] for name in model.state_dict()}, strict=False)
    except (TypeError, KeyError, RuntimeError) as error:
        raise ModelError(f"{folder / LANGUAGE_FILE_NAME} does not fit the language model that it names.") from error
    return model.eval()
