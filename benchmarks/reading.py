"""Processor time and peak memory of reading long recordings and checking their channels, without the models.

python benchmarks/reading.py examples/walk_up.flac [--hours 1 10]
"""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import soundfile

READ = """
import resource, sys, time
from soundscene.audio import read_audio
audio = read_audio(sys.argv[1])
peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
print(f"{audio.duration_s / 3600:g} h of {audio.layout}: {time.process_time():.1f} s, {peak_mb:.0f} MB")
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path, help="It is repeated, as a 16-bit WAV.")
    parser.add_argument("--hours", type=float, nargs="+", default=[1, 10])
    options = parser.parse_args()
    clip, rate = soundfile.read(options.clip, dtype="int16", always_2d=True)
    for hours in options.hours:
        with TemporaryDirectory() as folder:
            path = Path(folder, "long.wav")
            with soundfile.SoundFile(path, "w", rate, clip.shape[1], format="RF64") as file:
                for _ in range(round(hours * 3600 * rate / len(clip))):
                    file.write(clip)
            subprocess.run([sys.executable, "-c", READ, path], check=True)


if __name__ == "__main__":
    main()
