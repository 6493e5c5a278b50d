"""Add sounds from Debian's packages, and synthetic ones, to a manifest. Needs apt-get and dpkg-deb.

python -m recipes.more_sounds MANIFEST OUT

The labels in debian_sounds.csv come from file names and are model-labelled: nobody listened to the files. The table
omits copies of the clips that the shipped weights were trained and measured on, but not of another manifest's.
"""

import csv
import hashlib
import io
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path

import av
import numpy as np
import soundfile
import soxr

from recipes.synthetic_sounds import LONGEST, RATE, synthesise

TABLE = Path(__file__).with_name("debian_sounds.csv")
FADE = RATE // 100

type Sound = tuple[dict[str, str], np.ndarray]


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def split_of(package: str, label: str) -> str:
    """For each label, about one package in five is held out."""
    return "valid" if int(hashlib.sha256(f"{package}:{label}".encode()).hexdigest(), 16) % 5 == 0 else "train"


def download(package: str, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    if not any(folder.glob(f"{package}_*.deb")):
        subprocess.run(["apt-get", "download", package], cwd=folder, check=True)
    return max(folder.glob(f"{package}_*.deb"))


def decode(folder: Path, name: str) -> tuple[np.ndarray, int]:
    """Mono samples and their rate. ARCHIVE!MEMBER names a file inside a zip."""
    outer, _, member = name.partition("!")
    path = zipfile.Path(folder / outer, member) if member else folder / outer
    with av.open(io.BytesIO(path.read_bytes()), "r") as media:
        mono = av.AudioResampler("flt", "mono")
        frames = [part for frame in media.decode(audio=0) for part in mono.resample(frame)]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames]), frames[0].sample_rate


def debian_sounds(downloads: Path) -> Iterator[Sound]:
    for package, rows in groupby(read_rows(TABLE), itemgetter("package")):
        with tempfile.TemporaryDirectory() as unpacked:
            subprocess.run(["dpkg-deb", "--extract", download(package, downloads), unpacked], check=True)
            for row in rows:
                samples, rate = decode(Path(unpacked), row["path"])
                cells = {
                    "label": row["label"],
                    "split": split_of(package, row["label"]),
                    "group": package,
                    "source_rate": str(min(rate, RATE)),
                    "original": row["path"],
                    "licence": row["licence"],
                    "credit": f"Debian's {package}; its copyright file names the authors",
                }
                yield cells, soxr.resample(samples, rate, RATE)


def synthetic_sounds() -> Iterator[Sound]:
    shared = {"split": "train", "source_rate": str(RATE), "licence": "MIT", "credit": "Earwitness, synthetic"}
    for family, label, samples in synthesise():
        yield shared | {"label": label, "group": f"synthetic:{family}"}, samples


def write_clip(path: Path, samples: np.ndarray) -> float:
    """Trimmed of silence. Returns its length in seconds."""
    peak = np.abs(samples).max()
    sounding = np.flatnonzero(np.abs(samples) > 0.005 * peak)
    clip = 0.8 / peak * samples[max(sounding[0] - FADE, 0) : sounding[-1] + 5 * FADE][:LONGEST]
    clip[-FADE:] *= np.linspace(1, 0, FADE)
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, clip, RATE, format="OGG", subtype="OPUS")
    return len(clip) / RATE


def extend(manifest: Path, out: Path) -> None:
    rows = [row | {"path": os.path.relpath(manifest.parent / row["path"], out)} for row in read_rows(manifest)]
    classes = {row["label"]: row.get("dcase_class", "") for row in rows}
    for number, (cells, samples) in enumerate(chain(debian_sounds(out / "packages"), synthetic_sounds())):
        if cells["label"] in classes:
            path = f"clips/{number:04}.opus"
            seconds = f"{write_clip(out / path, samples):.2f}"
            dcase_class = classes[cells["label"]]
            rows.append(cells | {"path": path, "kind": "event", "dcase_class": dcase_class, "seconds": seconds})
    with (out / "index.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(chain.from_iterable(rows))))
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    manifest, out = (Path(argument).resolve() for argument in sys.argv[1:])
    if manifest == out / "index.csv":
        sys.exit("OUT would overwrite MANIFEST; choose another folder.")
    extend(manifest, out)
