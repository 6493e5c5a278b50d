"""The frozen audio encoder: the first two layers of Whisper-tiny, which hear events better than its last ones."""

import torch
from torch import nn
from torch.nn import functional as F

from audionn.mel import mel_band_power

FFT_SIZE = 400
STEPS_PER_FRAME = 10
BANDS = 80
WIDTH = 384
HEADS = 6
LAYERS = 2
ENCODED_WIDTH = BANDS + LAYERS * WIDTH
LEVEL_RANGE_DB = 60


def mel_power(samples: torch.Tensor) -> torch.Tensor:
    """(..., channel, sample) to (..., step, band), summed over the channels."""
    return mel_band_power(samples, FFT_SIZE, STEPS_PER_FRAME, BANDS)


class _Layer(nn.Module):
    """Named as in transformers, whose import alone would take longer than all of listening."""

    def __init__(self) -> None:
        super().__init__()
        self.self_attn_layer_norm, self.final_layer_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        names = ("q_proj", "k_proj", "v_proj", "out_proj")
        self.self_attn = nn.ModuleDict({name: nn.Linear(WIDTH, WIDTH, bias=name != "k_proj") for name in names})
        self.fc1, self.fc2 = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        """(clip, token, width) to the same."""
        normed = self.self_attn_layer_norm(tokens)
        query, key, value = (
            self.self_attn[f"{part}_proj"](normed).unflatten(-1, (HEADS, -1)).transpose(1, 2) for part in "qkv"
        )
        tokens = tokens + self.self_attn["out_proj"](
            F.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)
        )
        return tokens + self.fc2(F.gelu(self.fc1(self.final_layer_norm(tokens))))


class WhisperEncoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.conv2 = nn.Conv1d(BANDS, WIDTH, 3, padding=1), nn.Conv1d(WIDTH, WIDTH, 3, 2, 1)
        self.layers = nn.ModuleList(_Layer() for _ in range(LAYERS))
        self.requires_grad_(False)

    def forward(self, mel: torch.Tensor) -> torch.Tensor:
        """Mel power (clip, step, band) to (clip, frame, ENCODED_WIDTH). The clip's gain does not matter."""
        relative = mel / mel.amax((1, 2), keepdim=True).clamp_min(1e-30)
        level = (relative + 10 ** (-LEVEL_RANGE_DB / 10)).log10() / 4 + 1.2
        tokens = F.gelu(self.conv2(F.gelu(self.conv1(level.mT)))).mT
        with mel.device:
            phases = torch.arange(tokens.shape[1])[:, None] * torch.logspace(0, -4, WIDTH // 2)
        tokens = tokens + torch.cat([phases.sin(), phases.cos()], -1)
        outputs = [level]
        for layer in self.layers:
            outputs.append(tokens := layer(tokens))
        frames = mel.shape[1] // STEPS_PER_FRAME
        return torch.cat([output.unflatten(1, (frames, -1)).mean(2) for output in outputs], -1)
