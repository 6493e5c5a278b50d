import pytest
import torch

from dsast.features import INTENSITY, spatial_features
from dsast.srp import BIN_DEG
from soundscene.audio import SAMPLE_RATE


def noise(channels):
    return torch.randn(channels, 8000, generator=torch.Generator().manual_seed(0))


def assert_alike(a, b):
    torch.testing.assert_close(a.band_features, b.band_features, atol=1e-3, rtol=0)
    # Rounding moves the odd vote to the next azimuth bin.
    assert (a.srp - b.srp).abs().mean() < 1e-3 * b.srp.abs().mean()


def plane_wave(sound, azimuth_deg):
    angle = torch.tensor(azimuth_deg).deg2rad()
    return sound * torch.tensor([[1], [angle.sin()], [0], [angle.cos()]])


def peaks_deg(srp, count=1):
    return sorted((srp.mean(0).topk(count).indices * BIN_DEG - 180).tolist())


def test_mirroring_equals_swapping_the_channels_or_negating_y():
    stereo, foa = noise(2), noise(4)
    assert_alike(spatial_features(stereo).mirrored(), spatial_features(stereo.flip(0)))
    assert_alike(spatial_features(foa).mirrored(), spatial_features(foa * torch.tensor([[1], [-1], [1], [1]])))


def test_turning_equals_hearing_the_source_elsewhere():
    turned, moved = (
        spatial_features(plane_wave(noise(1), 20.0)).turned(30),
        spatial_features(plane_wave(noise(1), 170.0)),
    )
    torch.testing.assert_close(
        turned.band_features[..., INTENSITY], moved.band_features[..., INTENSITY], atol=1e-3, rtol=0
    )
    assert peaks_deg(turned.srp[..., 0]) == peaks_deg(moved.srp[..., 0]) == [170]


def test_gain_changes_nothing():
    assert_alike(spatial_features(noise(2)), spatial_features(noise(2) / 1000))


def test_two_notes_in_one_mel_band_keep_their_own_directions():
    low, high = (torch.sin(2 * torch.pi * hz * torch.arange(8000) / SAMPLE_RATE) for hz in (3000, 3060))
    srp = spatial_features(plane_wave(low, -100.0) + plane_wave(high, 30.0)).srp
    assert peaks_deg(srp[1:-1, :, 4], 2) == [-100, 30]


def test_two_channels_are_steered_by_level_and_by_delay():
    sound = noise(1)[0]
    assert peaks_deg(spatial_features(torch.stack([1.5 * sound, 0.5 * sound])).srp[..., 4]) == [30]
    # Six samples are 13 cm, half of the wider pair's spacing. Front and back are alike.
    assert peaks_deg(spatial_features(torch.stack([sound.roll(6), sound])).srp[..., 7], 2) == [-150, -30]


def test_a_plane_wave_points_at_its_source():
    x, y, z = 0.6, -0.64, 0.48
    arrival = spatial_features(noise(1) * torch.tensor([[1], [y], [z], [x]])).band_features[..., INTENSITY].mean((0, 1))
    assert (arrival / arrival.norm()).tolist() == pytest.approx([x, y, z], abs=1e-3)
