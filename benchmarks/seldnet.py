"""The DCASE 2024 baseline for FOA, with its own features and decoding, as the peer to compare with."""

from itertools import combinations
from pathlib import Path

import librosa
import numpy as np
import torch
from torch import nn

from sci_phi.language.seldnet import BANDS, FFT_SIZE, HOP, RATE, WIDTH, WINDOW, SpatialEncoder
from soundscene.geometry import to_polar
from soundscene.io.dcase import DCASE_CLASSES

TRACKS = 3
SAME_DEG = 15


class Network(SpatialEncoder):
    def __init__(self) -> None:
        super().__init__()
        self.fnn_list = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, TRACKS * 4 * len(DCASE_CLASSES)))

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        """(clip, map, step, band) to (clip, frame, class, track, x y z distance)."""
        return self.fnn_list(super().forward(maps)).unflatten(-1, (TRACKS, 4, -1)).movedim(-1, 2)


class SELDnet:
    def __init__(self, folder: Path) -> None:
        """`folder` holds seldnet_dcase2024_foa.pt, and seldnet_scaler.npz with the features' `mean` and `scale`."""
        self.network = Network().eval()
        self.network.load_state_dict(torch.load(folder / "seldnet_dcase2024_foa.pt", "cpu", weights_only=True))
        self.scaler = dict(np.load(folder / "seldnet_scaler.npz"))
        self.mel = librosa.filters.mel(sr=RATE, n_fft=FFT_SIZE, n_mels=BANDS).T

    @torch.inference_mode()
    def rows(self, samples: np.ndarray) -> list[dict[str, float]]:
        """Detections in AmbiX (channel, sample) at RATE."""
        outputs = self.network(self._features(samples)[None])[0].numpy()
        active = np.linalg.norm(outputs[..., :3], axis=-1) > 0.5
        rows = []
        for frame, label in np.argwhere(active.any(-1)):
            for vector in _merged(outputs[frame, label, active[frame, label]]):
                azimuth, elevation, _ = to_polar(vector[:3])
                place = {"azimuth": azimuth, "elevation": elevation, "distance": 100 * max(vector[3], 0)}
                rows.append({"frame": frame, "class": label, **place})
        return rows

    def _features(self, samples: np.ndarray) -> torch.Tensor:
        spectra = librosa.stft(samples, n_fft=FFT_SIZE, hop_length=HOP, win_length=WINDOW)[..., :-1].transpose(0, 2, 1)
        power = np.abs(spectra) ** 2
        intensity = (spectra[0].conj() * spectra[1:]).real / (1e-8 + power[0] + power[1:].sum(0) / 3)
        maps = np.array([*(librosa.power_to_db(channel @ self.mel) for channel in power), *intensity @ self.mel])
        mean, scale = (self.scaler[name].reshape(7, 1, BANDS) for name in ("mean", "scale"))
        return torch.from_numpy((maps - mean) / scale).float()


def _merged(vectors: np.ndarray) -> list[np.ndarray]:
    units = vectors[:, :3] / np.linalg.norm(vectors[:, :3], axis=1, keepdims=True)
    pairs = combinations(range(len(units)), 2)
    alike = [[a, b] for a, b in pairs if units[a] @ units[b] > np.cos(np.radians(SAME_DEG))]
    if len(alike) == 1:
        return [vectors[alike[0]].mean(0), *np.delete(vectors, alike[0], 0)]
    return [vectors.mean(0)] if alike else list(vectors)
