"""FOA scenes of test-split sounds in measured rooms: Earwitness, SELDnet, and a training-free intensity estimate.

python benchmarks/peer.py SOUNDS/index.csv ROOMS/index.csv PEER
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import soxr
import typer
from measured_rooms import low_noise, played, read_rooms, turned
from scipy import signal
from scoring import rows_of, show
from seldnet import RATE, SELDnet

from earwitness import Audio, listen
from soundscene.audio import SAMPLE_RATE
from soundscene.geometry import FRAMES_PER_S, to_polar, wrap_deg
from soundscene.io.dcase import dcase_class
from soundscene.io.files import open_text
from soundscene.io.manifests import known_label, manifest_rows
from soundscene.metrics import Rows, score_clips, spherical_errors_deg
from soundscene.simulator import dsp
from soundscene.simulator.performers import excerpt
from soundscene.simulator.sounds import COLUMNS, SoundBank, activity, read_clip
from soundscene.simulator.standard import SCARCE_LABELS, standard_recipe

SECONDS = 5


def read_sounds(manifest: Path) -> SoundBank:
    """At the peer's rate, so that it gets the treble that it was trained with."""
    events = defaultdict(list)
    with open_text(manifest) as text:
        for _, row in manifest_rows(text, COLUMNS):
            label = known_label(row["label"])
            held_out = row["split"] == "test" or (row["split"] == "valid" and label in SCARCE_LABELS)
            if held_out and row["kind"] == "event" and dcase_class(label) is not None:
                events[label].append(read_clip(manifest.parent / row["path"], RATE))
    return SoundBank(dict(events), [])


def scenes(bank: SoundBank, rooms: list[list[dict]], rng: np.random.Generator) -> Iterator[tuple[np.ndarray, Rows]]:
    """One to three standing sources within 15 dB, each class equally often, with the whole room turned at random."""
    labels, odds = zip(*standard_recipe(bank, ["foa"]).labels.items(), strict=True)
    while True:
        room, turn_deg = rooms[rng.integers(len(rooms))], rng.uniform(-180, 180)
        mix, rows = low_noise(4, SECONDS * RATE, rng) * dsp.from_db(-rng.uniform(6, 30)), []
        for place in rng.choice(room, min(rng.integers(1, 4), len(room)), replace=False):
            label = rng.choice(labels, p=np.divide(odds, sum(odds)))
            sound = excerpt(bank, label, SECONDS * RATE, rng)
            active = activity(soxr.resample(sound, RATE, SAMPLE_RATE))
            mix += played(sound, place, active, rng)
            truth = {
                "class": dcase_class(label),
                "azimuth": wrap_deg(float(place["azimuth_deg"]) + turn_deg),
                "elevation": float(place["elevation_deg"]),
                "distance": 100 * float(place["distance_m"]),
            }
            rows += [truth | {"frame": frame} for frame in np.flatnonzero(active)]
        yield turned(mix / np.abs(mix).max() * 0.3, turn_deg), rows


def intensity_errors_deg(samples: np.ndarray, truth: Rows) -> Iterator[float]:
    """The floor: each frame's mean intensity from 200 Hz to 4 kHz, against the nearest source that truly sounds."""
    frequencies_hz, _, spectra = signal.stft(samples, RATE, nperseg=RATE // FRAMES_PER_S // 5 * 2)
    spectra = spectra[:, (frequencies_hz > 200) & (frequencies_hz < 4000), :-1]
    intensity = (spectra[0].conj() * spectra[[3, 1, 2]]).real / (np.square(np.abs(spectra)).sum(0) + 1e-20)
    azimuth, elevation, _ = to_polar(intensity.sum(1).reshape(3, SECONDS * FRAMES_PER_S, -1).sum(-1).T)
    for frame in {row["frame"] for row in truth}:
        sounding = [row for row in truth if row["frame"] == frame]
        yield spherical_errors_deg(sounding, [{"azimuth": azimuth[frame], "elevation": elevation[frame]}]).min()


def main(manifest: Path, rooms: Path, peer: Path, clips: int = 200, model: Path | None = None) -> None:
    test = list(
        islice(scenes(read_sounds(manifest), read_rooms(rooms, ["foa"], RATE), np.random.default_rng(0)), clips)
    )
    systems = {
        "SELDnet": SELDnet(peer).rows,
        "Earwitness": lambda samples: rows_of(
            listen(Audio.from_array(samples, RATE, "ambix"), model=model), dcase_class
        ),
    }
    floor_deg = np.mean([error for samples, truth in test for error in intensity_errors_deg(samples, truth)])
    print(f"intensity, to the nearest source: direction error {floor_deg:.1f}°")
    for name, hear in systems.items():
        show(name, score_clips([(truth, hear(samples)) for samples, truth in test], errors_deg=spherical_errors_deg))


if __name__ == "__main__":
    typer.run(main)
