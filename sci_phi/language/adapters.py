"""The spatial LoRA on a frozen language model, and a state dict of the trained parts alone."""

from typing import Any

from peft import LoraConfig, inject_adapter_in_model
from peft.functional import set_adapter
from torch import nn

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
