"""The memory of `watch -` as a long stream is piped to it. Needs Linux.

python benchmarks/watching_memory.py CLIP... [--hours 10] [--sound-s 2] [--every-s 1800]

The clips, which must share a rate and a channel count, are played in turn: so many seconds of them every so often, with
digital silence between. Equal times give sound without a pause.
"""

import io
import re
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
import soundfile
import typer

READINGS = 10


def resident_mb(pid: int) -> int:
    return int(re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) // 1024


def main(clips: list[Path], hours: float = 10, sound_s: int = 2, every_s: int = 1800) -> None:
    sound = np.concatenate([soundfile.read(clip, dtype="int16", always_2d=True)[0] for clip in clips])
    rate, seconds = soundfile.info(clips[0]).samplerate, round(hours * 3600)
    soundfile.write(header := io.BytesIO(), sound[:0], rate, format="WAV")
    silence, played, readings = np.zeros_like(sound[:rate]).tobytes(), 0, []
    with TemporaryFile() as lines:
        with subprocess.Popen(
            [sys.executable, "-m", "agent", "watch", "-"], stdin=subprocess.PIPE, stdout=lines
        ) as run:
            run.stdin.write(header.getvalue())
            for second in range(seconds):
                if second % every_s < sound_s:
                    run.stdin.write(sound.take(played + np.arange(rate), 0, mode="wrap").tobytes())
                    played += rate
                else:
                    run.stdin.write(silence)
                if (second + 1) % (seconds // READINGS) == 0:
                    readings.append(resident_mb(run.pid))
        lines.seek(0)
        events = sum(1 for _ in lines)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"exit status {run.returncode}, {events} events, {usage.ru_utime + usage.ru_stime:.0f} s of processor time")
    print(f"MB after each tenth was sent: {readings}; peak {usage.ru_maxrss // 1024}")


if __name__ == "__main__":
    typer.run(main)
