"""The voice encoder: Resemblyzer's GE2E speaker embedding, frozen."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import nn
from torch.nn import functional as F

from audionn.devices import run_on_device
from audionn.layers import unit
from audionn.mel import mel_edges_hz, mel_filterbank
from audionn.stored import StoredModel
from grounding.encoders import whisper

FILE_NAME = "voice.safetensors"
BANDS = 40
WIDTH = 256
LAYERS = 3
PARTIAL_STEPS = 160
"""It hears 1.6 s at a time."""
PARTIALS_AT_ONCE = 64
STEP_POWER = 30
"""The summed spectrum of a step at -30 dBFS, the level that it was pretrained at."""
TYPES = ("male speech", "female speech", "child speech")


@dataclass(frozen=True)
class Config:
    pass


class VoiceEncoder(StoredModel):
    config_type = Config
    to_own_bands: torch.Tensor
    band_widths_hz: torch.Tensor
    centre: torch.Tensor
    centroids: torch.Tensor

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.lstm, self.linear = nn.LSTM(BANDS, WIDTH, LAYERS, batch_first=True), nn.Linear(WIDTH, WIDTH)
        theirs, ours = mel_filterbank(whisper.FFT_SIZE, BANDS), mel_filterbank(whisper.FFT_SIZE, whisper.BANDS)
        edges_hz = torch.from_numpy(mel_edges_hz(whisper.BANDS)).float()
        self.register_buffer("to_own_bands", torch.linalg.pinv(ours) @ theirs, persistent=False)
        self.register_buffer("band_widths_hz", (edges_hz[2:] - edges_hz[:-2]) / 2, persistent=False)
        self.register_buffer("centre", torch.zeros(WIDTH))
        """The mean voice, without which all voices would be alike."""
        self.register_buffer("centroids", torch.zeros(len(TYPES), WIDTH))
        """Of each of TYPES, as unit vectors."""

    def embed(self, utterances: Sequence[torch.Tensor]) -> torch.Tensor:
        """(utterance, WIDTH) on the CPU, from each one's mel power (step, band)."""
        pieces = [partials(mel) for mel in utterances]
        each = torch.cat([run_on_device(self, some, exact=True) for some in torch.cat(pieces).split(PARTIALS_AT_ONCE)])
        return torch.stack([own.mean(0) for own in each.split([len(own) for own in pieces])])

    def forward(self, mel: torch.Tensor) -> torch.Tensor:
        """Mel power (partial, step, band) of any gain, to (partial, WIDTH)."""
        with torch.autocast(mel.device.type, enabled=False):
            mel = mel.float() * STEP_POWER / (mel.float() @ self.band_widths_hz).mean(1).clamp_min(1e-30)[:, None, None]
            bands = (mel @ self.to_own_bands).clamp_min(0)
            return unit(F.relu(self.linear(self.lstm(bands)[0][:, -1]))) - self.centre


def partials(mel: torch.Tensor) -> torch.Tensor:
    """An utterance's (step, band) as pieces (partial, PARTIAL_STEPS, band) that cover it. A brief one loops."""
    first = torch.linspace(0, max(len(mel) - PARTIAL_STEPS, 0), -(-len(mel) // PARTIAL_STEPS)).long()
    return mel[(first[:, None] + torch.arange(PARTIAL_STEPS)) % len(mel)]
