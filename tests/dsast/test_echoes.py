import numpy as np
import pytest
from scipy import signal

from dsast.echoes import contrast, steadiness
from dsast.splitting import split_into_sources
from dsast.tracklets import Tracklet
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


def tracklet(log_distance, voices_apart=0.0):
    turn = np.where(np.arange(FRAMES) < FRAMES // 2, 0, voices_apart)
    blank = dict.fromkeys(Tracklet.__annotations__, np.zeros(FRAMES))
    own = {"frames": np.arange(FRAMES), "mask": np.ones((FRAMES, 5, 64)), "log_distance": log_distance}
    return Tracklet(**blank | own | {"source_embedding": np.c_[np.cos(turn), np.sin(turn)]})


CLOCK = np.linspace(0, 1, SAMPLES)
STANDING = heard_from(np.ones((1, SAMPLES)))
WALKING = heard_from(np.clip(1 - np.abs(CLOCK * 5 - np.arange(6)[:, None]), 0, 1))
TAKING_TURNS = heard_from(np.stack([CLOCK < 0.5, CLOCK >= 0.5]))
STEP = (np.arange(FRAMES) >= FRAMES // 2).astype(float)


def test_echoes_stay_alike_only_while_the_source_stands():
    assert steadiness(STANDING, tracklet(STEP)).throughout > 0.8
    assert steadiness(WALKING, tracklet(STEP)).ends < 0.3


def test_unrelated_noise_in_each_channel_says_nothing():
    noise = Audio(np.random.default_rng(0).standard_normal((2, SAMPLES)).astype("f"), "stereo")
    assert steadiness(noise, tracklet(STEP)).at_once < 0.3


def test_two_places_contrast_and_a_walk_does_not():
    halves = [tracklet(STEP).only(half) for half in np.split(np.arange(FRAMES), 2)]
    assert contrast(TAKING_TURNS, *halves) > 0.7 > 0.2 > contrast(WALKING, *halves)


@pytest.mark.parametrize("voices_apart", [0.5, 1.15])
@pytest.mark.parametrize(("audio", "sources"), [(WALKING, 1), (TAKING_TURNS, 2)])
def test_echoes_decide_between_a_walker_and_like_voices(audio, sources, voices_apart):
    assert len(split_into_sources(audio, tracklet(STEP, voices_apart))) == sources
