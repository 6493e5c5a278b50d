"""Short-time spectra and mel bands."""

from functools import cache

import numpy as np
import torch

from soundscene.audio import FRAME_SAMPLES, SAMPLE_RATE


def stft(samples: torch.Tensor, size: int, hop: int) -> torch.Tensor:
    """(..., sample) to complex (..., step, bin). Step n is centred on the middle of hop n."""
    margin = (size - hop) // 2
    padded = torch.nn.functional.pad(samples, (margin, margin + -samples.shape[-1] % FRAME_SAMPLES))
    return torch.fft.rfft(padded.unfold(-1, size, hop) * torch.hann_window(size, device=samples.device))


def peak_normalised(samples: torch.Tensor) -> torch.Tensor:
    return samples / samples.abs().max().clamp_min(1e-12)


def power(spectra: torch.Tensor) -> torch.Tensor:
    """Of complex spectra of any shape."""
    return spectra.real.square() + spectra.imag.square()


def mel_band_power(samples: torch.Tensor, size: int, steps_per_frame: int, bands: int) -> torch.Tensor:
    """(..., channel, sample) to (..., step, band), summed over the channels."""
    powers = power(stft(samples, size, FRAME_SAMPLES // steps_per_frame)).sum(-3)
    return powers @ mel_filterbank(size, bands).to(powers.device)


def mel_edges_hz(bands: int, rate: int = SAMPLE_RATE) -> np.ndarray:
    """Slaney's scale, linear to 1 kHz and logarithmic above; band n spans edges n to n + 2."""
    log_step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(rate / 2000) / log_step, bands + 2)
    return np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(log_step * (mels - 15)))


@cache
def mel_filterbank(size: int, bands: int, rate: int = SAMPLE_RATE) -> torch.Tensor:
    """(bin, band) triangles of equal area, as Whisper's. Torch has none, and librosa's adds 0.3 s to each start."""
    edges_hz = mel_edges_hz(bands, rate)
    bins_hz = np.fft.rfftfreq(size, 1 / rate)
    spans = [edges_hz[band : band + 3] for band in range(bands)]
    triangles = [np.interp(bins_hz, span, [0, 2 / (span[2] - span[0]), 0]) for span in spans]
    return torch.tensor(np.array(triangles).T, dtype=torch.float32)
