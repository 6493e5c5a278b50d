"""The paper's input: two log-mel spectra and the phase between them, on DCASE's 40 ms window, 20 ms hop and 64 mels."""

import torch
from torch.nn import functional as F

from audionn.mel import mel_filterbank, power, stft
from soundscene.audio import FRAME_SAMPLES

CLIP_FRAMES = 50
CLIP_SAMPLES = CLIP_FRAMES * FRAME_SAMPLES
STEPS_PER_FRAME = 5
HOP = FRAME_SAMPLES // STEPS_PER_FRAME
WINDOW = 2 * HOP
BANDS = 64
MAPS = 4
LEVEL_RANGE_DB = 80


def whole_clip(samples: torch.Tensor) -> torch.Tensor:
    """(channel, sample), cut or padded with silence to the one length that the model takes."""
    return F.pad(samples, (0, CLIP_SAMPLES - samples.shape[-1]))


def stereo_features(samples: torch.Tensor) -> torch.Tensor:
    """(2, sample) to (MAPS, step, band): left and right in dB, then cosine and sine of right's phase less left's."""
    spectra, bank = stft(samples, WINDOW, HOP), mel_filterbank(WINDOW, BANDS)
    level_db = 10 * (power(spectra) @ bank).clamp_min(1e-10).log10()
    phase = (spectra[1] * spectra[0].conj()).angle()
    # Each band takes its bins' mean, so that the phase maps are about as large as the normalised levels.
    phase_maps = torch.stack([phase.cos(), phase.sin()]) @ (bank / bank.sum(0))
    return torch.cat([level_db.clamp_min(level_db.max() - LEVEL_RANGE_DB), phase_maps])
