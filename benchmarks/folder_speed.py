"""The time that `events` and `ask` take on a folder whose scenes are cached, for the whole process.

python benchmarks/folder_speed.py [FILES]

The files are a minute of 16 kHz stereo each, sparse on disk. Their made-up scenes get a cache of their own.
"""

import json
import os
import resource
import struct
import subprocess
import sys
import time
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from earwitness.cache import CachedFile, SceneCache
from earwitness.options import ListenOptions
from soundscene.audio import SAMPLE_RATE
from soundscene.geometry import FRAMES_PER_S
from soundscene.records import Scene, Track
from soundscene.vocabulary import LABELS

LENGTH_S, BOUTS, BOUT_FRAMES = 60, 3, 20
HEARD = ("dog", "knock", "male speech", "car")
QUESTIONS = (
    "Did the dog bark after 11 pm?",
    "Which night had the most knocks?",
    "Was there a siren?",
    "Did a car come closer?",
)
DATA_BYTES = LENGTH_S * SAMPLE_RATE * 4
HEADER = struct.pack("<4sI4s", b"RIFF", 36 + DATA_BYTES, b"WAVE") + struct.pack(
    "<4sIHHIIHH4sI", b"fmt ", 16, 1, 2, SAMPLE_RATE, 4 * SAMPLE_RATE, 4, 16, b"data", DATA_BYTES
)


def made_up_scene(random: np.random.Generator) -> Scene:
    tracks = []
    for number, label in enumerate(HEARD):
        firsts = np.sort(random.choice(np.arange(0, LENGTH_S * FRAMES_PER_S, 2 * BOUT_FRAMES), BOUTS, replace=False))
        frames = (firsts[:, None] + np.arange(BOUT_FRAMES)).ravel()
        tracks.append(
            Track(
                id=number,
                label=label,
                confidence=0.8,
                time_s=(frames / FRAMES_PER_S).tolist(),
                azimuth_deg=random.normal(random.uniform(-60, 60), 3, len(frames)).round(1).tolist(),
                distance_m=random.uniform(2, 3, len(frames)).round(2).tolist(),
                level_db=random.normal(-30, 3, len(frames)).round(1).tolist(),
                azimuth_noise_deg=5,
                distance_noise=0.2,
            )
        )
    return Scene(duration_s=LENGTH_S, layout="stereo", tracks=tracks, listened_for=list(LABELS))


def fill(folder: Path, files: int) -> None:
    random, cache, settings = np.random.default_rng(0), SceneCache(holding=True), ListenOptions().key
    for number in range(files):
        path = folder / f"{datetime(2026, 3, 1) + number * timedelta(minutes=20):%Y%m%d_%H%M%S}.wav"
        with path.open("wb") as file:
            file.write(HEADER + random.bytes(4096))
            file.truncate(len(HEADER) + DATA_BYTES)
        CachedFile(path, cache).put(settings, made_up_scene(random))


def timed(name: str, *words: str | Path) -> None:
    def cpu_s() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    began, began_cpu = time.perf_counter(), cpu_s()
    run = subprocess.run([sys.executable, "-m", "agent", *words, "--json"], check=True, capture_output=True)
    taken = f"{time.perf_counter() - began:.2f} s, {cpu_s() - began_cpu:.2f} s of CPU"
    lines = run.stdout.splitlines()
    result = (
        f"{len(lines)} events" if words[0] == "events" else "{answer} ({probability})".format(**json.loads(lines[0]))
    )
    print(f"{name}: {result} in {taken}")


def main(files: int = 500) -> None:
    with TemporaryDirectory() as recordings, TemporaryDirectory() as os.environ["EARWITNESS_CACHE"]:
        fill(Path(recordings), files)
        time.sleep(2)  # A file that was only just written is always hashed.
        timed("First pass, which hashes each file and reads its tags", "events", recordings)
        for _ in range(3):
            timed("Every event", "events", recordings)
            timed("The dog after 11 pm", "events", recordings, "--sound", "dog", "--after", "11pm")
            for question in QUESTIONS:
                timed(question, "ask", recordings, question)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
