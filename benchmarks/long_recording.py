"""Time and peak memory of `listen`, as a whole process, on six minutes and on an hour of stereo.

python benchmarks/long_recording.py CLIPS

The recordings are the WAV files under CLIPS, such as `simulate` writes, end to end.
"""

import os
import subprocess
import sys
import time
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import soundfile
import typer


def main(clips: Path, minutes: Annotated[list[int] | None, typer.Option()] = None) -> None:
    files = sorted(clips.rglob("*.wav"))
    rate = soundfile.info(files[0]).samplerate
    for length in minutes or (6, 60):
        with TemporaryDirectory() as folder:
            recording, parts = Path(folder, "long.wav"), cycle(files)
            with soundfile.SoundFile(recording, "w", rate, 2) as file:
                while file.frames < length * 60 * rate:
                    file.write(soundfile.read(next(parts))[0])
            start = time.perf_counter()
            process = subprocess.Popen([sys.executable, "-m", "agent", "listen", recording, "--out", folder])
            _, status, usage = os.wait4(process.pid, 0)
            if status:
                sys.exit("listen failed")
            seconds, cpu_s = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
            print(f"{length} min: {seconds:.0f} s ({cpu_s:.0f} s of CPU), {usage.ru_maxrss / 1024:.0f} MB", flush=True)


if __name__ == "__main__":
    typer.run(main)
