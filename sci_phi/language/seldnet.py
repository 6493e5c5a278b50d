"""Sci-Phi's spatial encoder: the DCASE 2024 baseline for FOA without its last layers, and its features."""

from pathlib import Path
from pickle import UnpicklingError

import numpy as np
import soxr
import torch
from torch import nn

from audionn.mel import mel_filterbank, power
from soundscene.audio import SAMPLE_RATE
from soundscene.errors import ModelError

RATE = 24_000
FFT_SIZE, WINDOW, HOP, BANDS = 1024, 960, 480, 64
MAPS, WIDTH = 7, 128
LEVEL_RANGE_DB = 80


def foa_maps(samples: np.ndarray) -> torch.Tensor:
    """AmbiX (channel, sample) to (map, step, band): four log-mel spectra, then the intensity in Y, Z and X."""
    faster = torch.from_numpy(soxr.resample(samples.T, SAMPLE_RATE, RATE).T.copy())
    spectra = torch.stft(faster, FFT_SIZE, HOP, WINDOW, torch.hann_window(WINDOW), return_complex=True)[..., :-1].mT
    powers, bank = power(spectra), mel_filterbank(FFT_SIZE, BANDS, RATE)
    level_db = 10 * (powers @ bank).clamp_min(1e-10).log10()
    intensity = (spectra[0].conj() * spectra[1:]).real / (1e-8 + powers[0] + powers[1:].sum(0) / 3)
    return torch.cat([level_db.maximum(level_db.amax((1, 2), keepdim=True) - LEVEL_RANGE_DB), intensity @ bank])


class SpatialEncoder(nn.Module):
    """Named as in the published checkpoint."""

    def __init__(self) -> None:
        super().__init__()
        self.conv_block_list = nn.ModuleList()
        for inputs, pool in ((MAPS, (5, 4)), (64, (1, 4)), (64, (1, 2))):
            block = nn.Sequential()
            block.conv, block.bn, block.relu = nn.Conv2d(inputs, 64, 3, padding=1), nn.BatchNorm2d(64), nn.ReLU()
            self.conv_block_list.extend([block, nn.MaxPool2d(pool), nn.Dropout2d(0.05)])
        self.gru = nn.GRU(WIDTH, WIDTH, 2, batch_first=True, bidirectional=True)
        self.mhsa_block_list = nn.ModuleList(nn.MultiheadAttention(WIDTH, 8, batch_first=True) for _ in range(2))
        self.layer_norm_list = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in range(2))

    def start_from(self, checkpoint: Path) -> None:
        try:
            weights = torch.load(checkpoint, "cpu", weights_only=True)
            self.load_state_dict({name: weights[name] for name in self.state_dict()})
        except (OSError, EOFError, KeyError, TypeError, RuntimeError, UnpicklingError) as error:
            raise ModelError(f"{checkpoint} is not the state dict of the DCASE 2024 FOA baseline.") from error

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        """(clip, map, step, band) to (clip, frame, WIDTH)."""
        for layer in self.conv_block_list:
            maps = layer(maps)
        forwards, backwards = self.gru(maps.transpose(1, 2).flatten(2))[0].tanh().chunk(2, -1)
        tokens = forwards * backwards
        for attention, norm in zip(self.mhsa_block_list, self.layer_norm_list, strict=True):
            tokens = norm(tokens + attention(tokens, tokens, tokens, need_weights=False)[0])
        return tokens
