import numpy as np
from scipy import signal

from dsast.echoes import Echoes, steadiness
from soundscene.audio import Audio

FRAMES = 50
SAMPLES = FRAMES * 1600


def heard_from(shares):
    """Noise through a two-channel room response for each place; `shares` is (place, sample)."""
    rng = np.random.default_rng(0)
    responses = rng.standard_normal((len(shares), 2, 3000)) * np.exp(-np.arange(3000) / 600) / 20
    responses[..., 0] = 1
    dry = rng.standard_normal(SAMPLES) * shares
    return Audio(signal.fftconvolve(dry[:, None], responses, axes=2).sum(0)[:, :SAMPLES].astype("f"), "stereo")


CLOCK = np.linspace(0, 1, SAMPLES)
STANDING = heard_from(np.ones((1, SAMPLES)))
WALKING = heard_from(np.clip(1 - np.abs(CLOCK * 5 - np.arange(6)[:, None]), 0, 1))
TAKING_TURNS = heard_from(np.stack([CLOCK < 0.5, CLOCK >= 0.5]))


def test_echoes_stay_alike_only_while_the_source_stands(tracklet):
    assert steadiness([Echoes.of(STANDING, tracklet(0, FRAMES))]).throughout > 0.8
    assert steadiness([Echoes.of(WALKING, tracklet(0, FRAMES))]).ends < 0.3


def test_unrelated_noise_in_each_channel_says_nothing(tracklet):
    noise = Audio(np.random.default_rng(0).standard_normal((2, SAMPLES)).astype("f"), "stereo")
    assert steadiness([Echoes.of(noise, tracklet(0, FRAMES))]).at_once < 0.3


def test_two_turns_have_like_echoes_only_from_one_place(tracklet):
    def similarity(audio):
        return Echoes.of(audio, tracklet(0, 24)).last.similarity(Echoes.of(audio, tracklet(28, FRAMES)).first)

    assert similarity(STANDING) > 0.8 > 0.2 > similarity(TAKING_TURNS)
