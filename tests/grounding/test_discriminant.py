import torch

from grounding.discriminant import Discriminant


def sounds(count):
    """Three labels differ a little, in a way that a loud nuisance shared by all the features hides."""
    label = torch.arange(count) % 3
    return torch.eye(12)[label] + torch.randn(count, 1) * torch.arange(1, 13) / 6 + torch.randn(count, 12) / 10, label


def test_it_names_by_what_varies_between_labels_and_not_within_them():
    torch.manual_seed(0)
    discriminant, (features, label) = Discriminant(12, 4), sounds(300)
    discriminant.fit(features, label, torch.ones(300))
    features, label = sounds(300)
    assert (discriminant.logits(discriminant(features)).argmax(1) == label).float().mean() > 0.97


def test_frames_may_be_averaged_after_projection():
    discriminant, (features, label) = Discriminant(12, 3), sounds(30)
    discriminant.fit(features, label, torch.ones(30))
    torch.testing.assert_close(discriminant(features).mean(0), discriminant(features.mean(0)), atol=1e-4, rtol=0)
