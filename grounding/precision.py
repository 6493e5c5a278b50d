"""Half precision, where the hardware makes it faster."""

import torch


def has_fast_bfloat16(device: str) -> bool:
    return torch.cuda.is_bf16_supported() if device == "cuda" else torch.cpu._is_avx512_bf16_supported()


def fastest_dtype(device: torch.device) -> torch.dtype:
    return torch.bfloat16 if device.type in ("cpu", "cuda") and has_fast_bfloat16(device.type) else torch.float32
