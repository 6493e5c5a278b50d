"""A beam toward each talker, for Whisper. DSAST's masks guide it, so it needs no knowledge of the microphone."""

import torch
from torch.nn import functional as F

from audionn.mel import peak_normalised
from sci_phi.measured.window import Window

FFT_SIZE, HOP = 1024, 320
ECHO_DELAY, ECHO_TAPS = 2, 6
REFINEMENTS = 4
MIN_GAIN = 0.25
DIAGONAL_LOADING = 1e-4


def beamform(window: Window, sources: list[int]) -> torch.Tensor:
    """(source, sample): late reverberation is predicted away, the masks are refined, and then MVDR nulls the rest."""
    samples, taper = peak_normalised(window.samples), torch.hann_window(FFT_SIZE)
    spectra = torch.stft(samples, FFT_SIZE, HOP, window=taper, return_complex=True).permute(1, 0, 2)
    spectra = _dereverberated(spectra)
    masks = refined(spectra, mask_priors(window))[sources]
    wanted, unwanted = _covariance(spectra, masks), _covariance(spectra, 1 - masks)
    ratio = torch.linalg.solve(_loaded(unwanted), wanted)
    filters = ratio / (ratio.diagonal(0, -2, -1).sum(-1).real + 1e-9)[..., None, None]
    # The channel in which the source stands clearest is the one to keep undistorted.
    gain, leak = (torch.einsum("sfcr,sfcd,sfdr->sr", filters.conj(), part, filters).real for part in (wanted, unwanted))
    chosen = filters[torch.arange(len(sources)), :, :, (gain / (leak + 1e-12)).argmax(1)]
    beam = torch.einsum("sfc,fct->sft", chosen.conj(), spectra) * masks.clamp_min(MIN_GAIN)
    return torch.istft(beam, FFT_SIZE, HOP, window=taper, length=samples.shape[1])


def mask_priors(window: Window) -> torch.Tensor:
    """(source, bin, step), with what no source claims as a last one."""
    masks = F.pad(window.masks_on(FFT_SIZE, HOP).mT, (0, 1))
    return torch.cat([masks, 1 - masks.sum(0, keepdim=True)]).clamp_min(1e-3)


def _power(spectra: torch.Tensor) -> torch.Tensor:
    """(bin, channel, step) to (bin, step), summed over the channels."""
    return torch.view_as_real(spectra).square().sum((-3, -1)) + 1e-10


def _covariance(spectra: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    """(bin, channel, step) and (..., bin, step) to (..., bin, channel, channel)."""
    return (spectra * weight[..., None, :]) @ spectra.mH


def _loaded(matrix: torch.Tensor) -> torch.Tensor:
    """Diagonal loading of (..., channel, channel), so that it can be inverted."""
    size = matrix.diagonal(0, -2, -1).real.mean(-1)[..., None, None]
    return matrix + torch.eye(matrix.shape[-1]) * (size * DIAGONAL_LOADING + 1e-12)


def _dereverberated(spectra: torch.Tensor) -> torch.Tensor:
    """Weighted prediction error (Nakatani et al., 2010) on (bin, channel, step), in two passes."""
    steps = spectra.shape[-1]
    if steps < 4 * ECHO_TAPS * spectra.shape[1]:  # So few would be predicted away whole.
        return spectra
    past = torch.cat([F.pad(spectra, (ECHO_DELAY + tap, 0))[..., :steps] for tap in range(ECHO_TAPS)], 1)
    dry = spectra
    for _ in range(2):
        level = _power(dry)
        weighted = past / (level + level.mean(-1, keepdim=True) * 1e-3)[:, None]
        dry = spectra - torch.linalg.solve(_loaded(weighted @ past.mH), weighted @ spectra.mH).mH @ past
    return dry


def refined(spectra: torch.Tensor, priors: torch.Tensor) -> torch.Tensor:
    """From masks on mel bands to single bins, by a mixture of complex angular Gaussians (Ito et al., 2016)."""
    units, channels = spectra / _power(spectra).sqrt()[:, None], spectra.shape[1]
    masks, distance = priors, torch.ones(())
    for _ in range(REFINEMENTS):
        shapes = _loaded(_covariance(units, masks / distance) / masks.sum(-1)[..., None, None])
        distance = (units.conj() * (torch.linalg.inv(shapes) @ units)).real.sum(-2).clamp_min(1e-6)
        masks = (priors.log() - channels * distance.log() - torch.linalg.slogdet(shapes)[1][..., None]).softmax(0)
    return masks
