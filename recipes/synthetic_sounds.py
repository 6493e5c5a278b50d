"""Synthesise the everyday sounds that are simple signals or a few decaying modes: rings, alarms and knocks."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.random import Generator

from soundscene.simulator.dsp import log_uniform

RATE = 16_000
LONGEST = 8 * RATE
HIGHEST_HZ = 7_800
SCALES = ((0, 2, 4, 7, 9, 12, 14, 16), (0, 2, 4, 5, 7, 9, 11, 12), (0, 3, 5, 7, 10, 12, 15), (0, 4, 7, 12, 16, 19))
MARIMBA = (1, 3.93, 9.5)
FREE_BAR = (1, 2.756, 5.404, 8.933)

type Timbre = Callable[[Generator], Callable[[float, float], np.ndarray]]
"""Draws an instrument, which plays a pitch for so many seconds."""


def _times(seconds: float) -> np.ndarray:
    return np.arange(round(seconds * RATE)) / RATE


def _modes(hz: np.ndarray, gains: np.ndarray, decays: np.ndarray, seconds: float) -> np.ndarray:
    t, kept = _times(seconds)[:, None], hz < HIGHEST_HZ
    return (np.sin(2 * np.pi * hz[kept] * t) * np.exp(-t / decays[kept])) @ gains[kept]


def _tone(hz: float | np.ndarray, seconds: float, slope: float, duty: float = 0.5) -> np.ndarray:
    """A gated pulse wave without aliases. A slope of 1 leaves it square; a steeper one nears a sine."""
    t = _times(seconds)
    phase = 2 * np.pi * np.cumsum(np.broadcast_to(hz, t.shape)) / RATE
    harmonics = range(1, int(HIGHEST_HZ / np.max(hz)) + 1)
    wave = sum(np.sin(np.pi * n * duty) * np.cos(n * phase) / n**slope for n in harmonics)
    return wave * np.minimum(np.minimum(t, seconds - t) / 0.003, 1)


def _mix(parts: list[tuple[float, np.ndarray]]) -> np.ndarray:
    mix = np.zeros(max(round(onset * RATE) + len(part) for onset, part in parts))
    for onset, part in parts:
        mix[round(onset * RATE) :][: len(part)] += part
    return mix


def _repeat(part: np.ndarray, period: float, count: int) -> np.ndarray:
    return _mix([(n * period, part) for n in range(count)])


def _loudspeaker(sound: np.ndarray, rng: Generator) -> np.ndarray:
    """A small driver: slight clipping, no bass, and resonances of its case."""
    clipped = np.pad(np.tanh(log_uniform(rng, 0.2, 1.2) * sound / np.abs(sound).max()), (0, RATE // 10))
    s = 1j * np.fft.rfftfreq(size := 1 << len(clipped).bit_length(), 1 / RATE)
    cutoff = log_uniform(rng, 250, 1000)
    response = s**2 / (s**2 + s * cutoff / rng.uniform(0.7, 2) + cutoff**2)
    for hz in rng.uniform(1000, 6000, 3):
        response *= (s**2 + s * hz * log_uniform(rng, 0.1, 0.7) + hz**2) / (s**2 + s * hz / 4 + hz**2)
    return np.fft.irfft(np.fft.rfft(clipped, size) * response)[: len(clipped)]


def _struck(ratios: tuple[float, ...], low: float, high: float) -> Timbre:
    def draw(rng: Generator) -> Callable[[float, float], np.ndarray]:
        partials, decay = np.array(ratios), log_uniform(rng, low, high)
        gains = partials ** -rng.uniform(0.4, 1.6)
        return lambda hz, _: _modes(hz * partials, gains, decay / partials**0.7, 6 * decay)

    return draw


def _fm(rng: Generator) -> Callable[[float, float], np.ndarray]:
    ratio, depth, t = rng.choice([1, 2, 3, 3.5]), rng.uniform(0.4, 2), _times(1.5)
    fade = np.exp(-t / log_uniform(rng, 0.08, 0.3))
    return lambda hz, _: fade * np.sin(2 * np.pi * hz * t + depth * fade * np.sin(2 * np.pi * ratio * hz * t))


def _square(rng: Generator) -> Callable[[float, float], np.ndarray]:
    slope, duty, held = rng.uniform(1, 2), rng.uniform(0.2, 0.5), rng.uniform(0.6, 1)
    return lambda hz, seconds: _tone(2 * hz, held * seconds, slope, duty)


def melody(timbre: Timbre, rng: Generator) -> np.ndarray:
    play, root, beat = timbre(rng), log_uniform(rng, 350, 900), log_uniform(rng, 0.08, 0.22)
    lengths = beat * rng.choice([1, 1, 1, 2, 2, 3], rng.integers(5, 13))
    pitches = root * 2 ** (rng.choice(SCALES[rng.integers(len(SCALES))], len(lengths)) / 12)
    notes = [rng.uniform(0.6, 1) * play(hz, seconds) for hz, seconds in zip(pitches, lengths, strict=True)]
    phrase = _mix(list(zip(np.cumsum(lengths) - lengths, notes, strict=True)))
    return _loudspeaker(_repeat(phrase, lengths.sum() + beat * rng.integers(7), int(rng.integers(2, 5))), rng)


def _cadence(ring: Callable[[float], np.ndarray], rng: Generator) -> np.ndarray:
    """The British double ring, or one long ring."""
    if rng.random() < 0.35:
        return _repeat(_repeat(ring(0.4), 0.6, 2), 3, 2)
    seconds = rng.uniform(0.8, 2)
    return _repeat(ring(seconds), seconds + rng.uniform(1, 3), 2)


def trill(rng: Generator) -> np.ndarray:
    pitches = log_uniform(rng, 500, 2200) * rng.uniform(1.12, 1.35) ** np.arange(rng.choice([2, 2, 3]))
    steps_per_second, slope = log_uniform(rng, 14, 50), rng.uniform(0.7, 2)

    def ring(seconds: float) -> np.ndarray:
        return _tone(pitches[(_times(seconds) * steps_per_second).astype(int) % len(pitches)], seconds, slope)

    return _loudspeaker(_cadence(ring, rng), rng)


def dual_tone(rng: Generator) -> np.ndarray:
    hz, beat, slope = log_uniform(rng, 600, 2000), log_uniform(rng, 12, 45), rng.uniform(1, 2.5)
    return _loudspeaker(_cadence(lambda s: _tone(hz, s, slope) + _tone(hz + beat, s, slope), rng), rng)


def bell_ringer(rng: Generator) -> np.ndarray:
    """A clapper that swings between two gongs at the line's ringing frequency."""
    lowest, swings, decay = log_uniform(rng, 750, 1700), rng.uniform(16, 26), log_uniform(rng, 0.15, 0.5)
    ratios = np.outer([1, 1.004], [1, 2.3, 3.9, 5.7, 7.7] * rng.uniform(0.94, 1.06, 5)).ravel()
    gongs = [
        _modes(hz * ratios, rng.uniform(0.15, 1, len(ratios)), decay / ratios**0.5, 5 * decay)
        for hz in (lowest, lowest * rng.uniform(1.1, 1.3))
    ]
    for gong in gongs:
        gong[:32] += rng.normal(0, 2, 32)

    def ring(seconds: float) -> np.ndarray:
        onsets = np.arange(0, seconds, 0.5 / swings)
        return _mix([(at + rng.uniform(0, 0.002), rng.uniform(0.6, 1) * gongs[n % 2]) for n, at in enumerate(onsets)])

    return _cadence(ring, rng)


def chime(rng: Generator) -> np.ndarray:
    """Ding-dong: two bars a third or a fourth apart."""
    play, hz, gap = _struck(FREE_BAR, 0.3, 1)(rng), log_uniform(rng, 520, 1050), log_uniform(rng, 0.25, 0.9)
    lower = hz * 2 ** (-rng.choice([3, 4, 4, 5]) / 12)
    pair = _mix([(0, play(hz, gap)), (gap, rng.uniform(0.6, 1.2) * play(lower, gap))])
    sound = _repeat(pair, gap + rng.uniform(0.6, 1.6), rng.choice([1, 1, 2]))
    return _loudspeaker(sound, rng) if rng.random() < 0.5 else sound


def buzzer(rng: Generator) -> np.ndarray:
    """An armature that hits its case twice in each cycle of the mains."""
    hit = _modes(rng.uniform(300, 4500, 12), rng.normal(size=12), rng.uniform(0.002, 0.015, 12), 0.08)
    onsets = np.arange(0, seconds := log_uniform(rng, 0.4, 1.8), 1 / rng.choice([100, 120]))
    press = _mix([(at + rng.uniform(0, 0.0002), rng.uniform(0.7, 1) * hit) for at in onsets])
    return _repeat(press, seconds + rng.uniform(0.15, 0.6), int(rng.integers(1, 3)))


def smoke_alarm(rng: Generator) -> np.ndarray:
    """The temporal-three pattern: three beeps of half a second, half a second apart, every four seconds."""
    beat, t = rng.uniform(0.92, 1.08), _times(rng.uniform(0.45, 0.58))
    hz = rng.uniform(2800, 3500) * (1 + rng.uniform(-0.02, 0.02) * np.exp(-t / log_uniform(rng, 0.01, 0.2)))
    beep = _tone(hz, len(t) / RATE, rng.uniform(2, 5), rng.uniform(0.3, 0.5))
    return _repeat(_repeat(beep, beat, 3), 4 * beat, 2)


def clock_alarm(rng: Generator) -> np.ndarray:
    count, step = rng.choice([1, 2, 3, 4, 4, 4]), log_uniform(rng, 0.1, 0.17)
    hz = rng.choice([2048, 4096, log_uniform(rng, 900, 4000)]) * rng.uniform(0.97, 1.03)
    seconds = step * rng.uniform(0.45, 0.7) if count > 1 else rng.uniform(0.15, 0.35)
    burst = _repeat(_tone(hz, seconds, rng.uniform(0.7, 2), rng.uniform(0.3, 0.5)), step, count)
    return _loudspeaker(_repeat(burst, len(burst) / RATE + rng.uniform(0.2, 0.6), int(rng.integers(4, 9))), rng)


def knock(rng: Generator) -> np.ndarray:
    """Knuckles on a wooden panel: a half-sine force on the damped modes of a simply supported plate."""
    across, along = (grid.ravel() for grid in np.mgrid[1:9, 1:17])
    hz = (
        log_uniform(rng, 45, 130)
        * (across**2 + (along / rng.uniform(1.3, 2.6)) ** 2)
        * rng.uniform(0.95, 1.05, len(along))
    )
    decays = 1 / (np.pi * log_uniform(rng, 0.015, 0.06) * hz + log_uniform(rng, 18, 60))
    radiated = rng.normal(size=len(hz)) * hz / (hz + log_uniform(rng, 60, 500)) ** 1.5
    (x, y), contact, gap = rng.uniform(0.2, 0.8, 2), log_uniform(rng, 0.0005, 0.0025), log_uniform(rng, 0.13, 0.36)
    hits = []
    for n in range(rng.integers(2, 7)):
        shape = np.sin(np.pi * across * rng.normal(x, 0.01)) * np.sin(np.pi * along * rng.normal(y, 0.01))
        force = np.sin(np.linspace(0, np.pi, round(contact * rng.uniform(0.8, 1.2) * RATE)))
        hit = np.convolve(_modes(hz, radiated * shape, decays, 0.3), force)
        hits.append((gap * (n + rng.uniform(0, 0.12)), rng.uniform(0.55, 1) * hit))
    return _mix(hits)


FAMILIES: dict[str, tuple[str, int, Callable[[Generator], np.ndarray]]] = {
    "marimba melody": ("ringtone", 18, partial(melody, _struck(MARIMBA, 0.06, 0.25))),
    "bell melody": ("ringtone", 14, partial(melody, _struck(FREE_BAR, 0.15, 0.5))),
    "fm melody": ("ringtone", 14, partial(melody, _fm)),
    "square melody": ("ringtone", 14, partial(melody, _square)),
    "trill": ("telephone", 14, trill),
    "dual tone": ("telephone", 6, dual_tone),
    "bell ringer": ("telephone", 10, bell_ringer),
    "chime": ("doorbell", 22, chime),
    "buzzer": ("doorbell", 8, buzzer),
    "temporal three": ("smoke alarm", 30, smoke_alarm),
    "digital clock": ("clock alarm", 30, clock_alarm),
    "wooden panel": ("knock", 30, knock),
}
"""Each synthesiser's label, number of clips and function."""


def synthesise(seed: int = 0) -> Iterator[tuple[str, str, np.ndarray]]:
    """The family, label and samples of every clip."""
    for family, (label, count, make) in FAMILIES.items():
        rng = np.random.default_rng([seed, *family.encode()])
        for _ in range(count):
            sound = make(rng)[:LONGEST]
            yield family, label, sound / np.abs(sound).max()
