"""How often the channel check takes positions from good clips, and how often it catches each fault.

python benchmarks/channels.py sounds/index.csv [--heads hrtf] [--rooms rooms/index.csv] [--clips 300]

With --coding, how far lossy coding moves the directions that the shipped models hear.
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import cycle, islice
from pathlib import Path

import av
import numpy as np
from measured_rooms import low_noise, played, read_rooms

import earwitness
from soundscene.audio import SAMPLE_RATE, Audio, read_audio
from soundscene.geometry import SPEED_OF_SOUND_M_S, unit_vectors
from soundscene.io.limits import Limits
from soundscene.records import Scene
from soundscene.simulator import dsp
from soundscene.simulator.microphones import KINDS, Kind, read_heads
from soundscene.simulator.performers import Performer
from soundscene.simulator.scenes import Simulation, Simulator
from soundscene.simulator.sounds import SoundBank, activity, read_bank
from soundscene.simulator.standard import read_test_bank, standard_recipe

FAULTY_EVERY = 4
CAPSULES = unit_vectors([45, -45, 135, -135], [35.3, -35.3, -35.3, 35.3])
CODECS = {"mp3": "mp3", "m4a": "aac", "opus": "libopus"}
CHANNEL_KBITS = (16, 24, 32, 48, 64)


def faulty(clip: np.ndarray, other: np.ndarray, rng: np.random.Generator) -> Iterator[tuple[str, np.ndarray]]:
    """`other` is another recording."""

    def with_one(change) -> np.ndarray:
        changed, at = clip.copy(), rng.choice([0, 1, 3] if len(clip) == 4 else [0, 1])
        changed[at] = change(clip[at])
        return changed

    other = other * clip.std() / other.std()
    yield "dead", with_one(lambda own: rng.normal(0, clip.std() * dsp.from_db(rng.uniform(-50, -20)), len(own)))
    yield "late", with_one(lambda own: np.roll(own, round(dsp.log_uniform(rng, 0.002, 0.05) * SAMPLE_RATE)))
    yield "unrelated", np.vstack([clip[: len(clip) // 2], other[: len(clip) // 2]])
    if len(clip) == 2:
        yield "inverted", with_one(np.negative)
        return
    yield "FuMa", clip[[0, 3, 1, 2]] * [[0.5**0.5], [1], [1], [1]]
    yield "N3D", clip * [[1], *[[3**0.5]] * 3]
    yield "A-format", (clip[0] + CAPSULES[:, [1, 2, 0]] @ clip[1:]) / 2
    # To first order, an omni near the centre hears W and the derivative of the component that points at it.
    offsets_s = CAPSULES[:, [1, 2, 0]] * rng.uniform(0.01, 0.04) / SPEED_OF_SOUND_M_S
    yield "omni array", clip[0] + offsets_s @ np.gradient(clip[1:], 1 / SAMPLE_RATE, axis=1)


def is_doubted(samples: np.ndarray) -> bool:
    audio = Audio.from_array(samples, SAMPLE_RATE)
    return audio.layout == "mono" or bool(audio.limits.faulty_s)


def is_disturbed(samples: np.ndarray) -> bool:
    """Whether anything at all is withheld: positions, distances or elevation."""
    audio = Audio.from_array(samples, SAMPLE_RATE)
    return audio.channels < len(samples) or audio.limits != Limits() or audio.has_elevation != (len(samples) == 4)


def measure(name: str, clips: Iterable[np.ndarray]) -> None:
    rng, doubted, previous = np.random.default_rng(0), defaultdict(list), None
    for number, clip in enumerate(clips):
        doubted["false alarms"].append(is_disturbed(clip))
        for fault, samples in faulty(clip, previous, rng) if number % FAULTY_EVERY == 1 else ():
            doubted[fault].append(is_doubted(samples))
        previous = clip
    shares = (f"{fault} {np.mean(own):.1%}" for fault, own in doubted.items())
    print(f"{name}, {len(doubted['false alarms'])} clips: {', '.join(shares)}", flush=True)


def in_rooms(rooms: list[list[dict]], bank: SoundBank, labels: dict[str, float], seed: int) -> Iterator[np.ndarray]:
    """One to three sources at measured places, at 6 to 30 dB over independent noise."""
    rng, samples, odds = np.random.default_rng(seed), 5 * SAMPLE_RATE, np.array(list(labels.values()))
    while True:
        room = rooms[rng.integers(len(rooms))]
        sounds = [
            Performer.draw(bank, label, rng).loop(samples, rng)
            for label in rng.choice(list(labels), rng.integers(1, 4), p=odds / odds.sum())
        ]
        mix = sum(played(sound, room[rng.integers(len(room))], activity(sound), rng) for sound in sounds)
        yield mix + low_noise(*mix.shape, rng) * dsp.from_db(-rng.uniform(6, 30))


def coded(clip: np.ndarray, ending: str, channel_kbits: int) -> Audio:
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(clip, np.float32), "fltp", "stereo")
    frame.rate, frame.pts = SAMPLE_RATE, 0
    with tempfile.TemporaryDirectory() as folder:
        with av.open(path := Path(folder, f"clip.{ending}"), "w") as container:
            stream = container.add_stream(CODECS[ending], rate=48_000, layout="stereo")
            stream.codec_context.bit_rate = 2000 * channel_kbits
            container.mux([*stream.encode(frame), *stream.encode()])
        return read_audio(path, "stereo")


def azimuths_by_time(scene: Scene) -> dict[float, list[float]]:
    heard = defaultdict(list)
    for track in scene.tracks:
        for time_s, azimuth_deg in zip(track.time_s, track.azimuth_deg or (), strict=False):
            heard[time_s].append(azimuth_deg)
    return heard


def moves_deg(clean: Scene, lossy: Scene) -> Iterator[float]:
    """Frames that lost or gained a source are left out, since the angle to another source is no move."""
    before, after = azimuths_by_time(clean), azimuths_by_time(lossy)
    for time_s, azimuths_deg in before.items():
        if len(after[time_s]) == len(azimuths_deg):
            yield from np.abs(np.sort(after[time_s]) - np.sort(azimuths_deg))


def measure_coding(scenes: Iterable[Simulation]) -> None:
    """The scenes take the codecs in turn."""
    moved = defaultdict(lambda: defaultdict(list))
    for scene, ending in zip(scenes, cycle(CODECS)):
        clip = scene.audio.samples
        clean = earwitness.listen(Audio(clip.astype(np.float32), "stereo"))
        for kbits in CHANNEL_KBITS:
            lossy = earwitness.listen(coded(clip, ending, kbits))
            moved[scene.stage.microphone.kind][kbits] += moves_deg(clean, lossy)
    for kind, by_rate in moved.items():
        rates = (f"{kbits}: {dsp.rms(np.array(own)):.1f}°" for kbits, own in by_rate.items() if own)
        print(f"simulated {kind}, RMS move by kbit/s a channel: {', '.join(rates)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--heads", type=Path)
    parser.add_argument("--rooms", type=Path)
    parser.add_argument("--clips", type=int, default=300)
    parser.add_argument("--microphones", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--validation", action="store_true", help="use the sounds that limits may be set on")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--coding", action="store_true")
    options = parser.parse_args()
    bank = read_bank(options.manifest, "valid") if options.validation else read_test_bank(options.manifest)
    heads = read_heads(options.heads)

    def simulated(kinds: list[Kind], seed: list[int]) -> Iterator[Simulation]:
        return islice(Simulator(bank, heads, standard_recipe(bank, kinds), seed), options.clips)

    if options.coding:
        measure_coding(simulated([kind for kind in options.microphones if kind != "foa"], [options.seed]))
        return
    for kind in options.microphones:
        scenes = simulated([kind], [byte + options.seed for byte in kind.encode()])
        measure(f"simulated {kind}", (scene.audio.samples for scene in scenes))
    labels = dict(standard_recipe(bank, KINDS).labels)
    for kind in options.microphones if options.rooms else ():
        if rooms := read_rooms(options.rooms, [kind], SAMPLE_RATE):
            measure(f"measured {kind}", islice(in_rooms(rooms, bank, labels, options.seed), options.clips))


if __name__ == "__main__":
    main()
