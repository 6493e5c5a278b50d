"""What phones and cameras do to a recording."""

import io

import numpy as np
import soundfile
from scipy import ndimage, signal

from soundscene.audio import FRAME_SAMPLES, SAMPLE_RATE
from soundscene.simulator import dsp
from soundscene.simulator.render import per_sample

CODECS = (("MP3", "MPEG_LAYER_III"), ("OGG", "VORBIS"), ("OGG", "OPUS"))


def control_gain(audio: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    power = np.square(audio).mean(0).reshape(-1, FRAME_SAMPLES).mean(1)
    envelope = ndimage.gaussian_filter1d(power, rng.uniform(1, 8)) + power.max() * 0.003
    return audio * per_sample(envelope ** -rng.uniform(0.25, 0.5), audio.shape[1])


def suppress_noise(audio: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    spectra = dsp.analyse(audio)
    power = ndimage.uniform_filter(np.square(np.abs(spectra)).mean(0), 3) + 1e-12
    floor = np.quantile(power[::4], 0.15, axis=0) * rng.uniform(1, 3)
    gain = np.maximum(1 - floor / power, dsp.from_db(-rng.uniform(6, 20))).astype(np.float32)
    return dsp.synthesise(spectra * gain, audio.shape[1])


def clip(audio: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    limit = np.abs(audio).max() * rng.uniform(0.25, 0.8)
    return np.clip(audio, -limit, limit)


def narrow_band(audio: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    band = signal.butter(4, [rng.uniform(60, 300), rng.uniform(3500, 7500)], "bandpass", fs=SAMPLE_RATE, output="sos")
    return signal.sosfilt(band, audio).astype(np.float32)


def compress(audio: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Through MP3, Vorbis or Opus and back. Ambisonics is rarely stored so, and MP3 cannot hold it."""
    if len(audio) > 2:
        return audio
    stored = io.BytesIO()
    scaled = audio.T / np.abs(audio).max() * 0.7
    container, codec = CODECS[rng.integers(len(CODECS))]
    soundfile.write(stored, scaled, SAMPLE_RATE, codec, format=container, compression_level=rng.uniform(0.1, 0.85))
    stored.seek(0)
    return soundfile.read(stored, audio.shape[1], dtype="float32", fill_value=0)[0].T


def process(audio: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    for effect, chance in (
        (narrow_band, 0.3),
        (suppress_noise, 0.4),
        (control_gain, 0.6),
        (clip, 0.2),
        (compress, 0.35),
    ):
        if rng.random() < chance:
            audio = effect(audio, rng)
    return audio
