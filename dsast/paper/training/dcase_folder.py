"""The training clips of a DCASE 2025 folder, split by room. The test fold is never opened."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr

from dsast.paper.features import CLIP_FRAMES
from soundscene.audio import SAMPLE_RATE
from soundscene.errors import InputError
from soundscene.geometry import fold_deg
from soundscene.io.dcase import CLIP_DURATION_S, read_rows

TRAINING_NAME = re.compile(r"fold([13])_room(\d+)_")
RECORDED_FOLD = 3
HELD_OUT_EVERY = 8


@dataclass(frozen=True)
class Clip:
    path: Path
    room: tuple[int, int]
    """Fold and number, since the synthetic fold numbers its rooms anew."""
    events: np.ndarray
    """Rows of (frame, class, azimuth_deg, distance_m)."""

    def samples(self) -> np.ndarray:
        """Not `read_audio`, which would make mono of a source that is dead ahead or hard to one side."""
        samples, rate = soundfile.read(self.path, dtype="float32")
        return soxr.resample(samples, rate, SAMPLE_RATE).T


def read_dcase_folder(folder: Path) -> tuple[list[Clip], list[Clip]]:
    """Clips to train and to validate on. Clips of one room overlap, so whole rooms are held out."""
    clips = [
        _clip(folder, path, (int(name[1]), int(name[2])))
        for path in sorted(folder.glob("stereo_dev/dev-train*/*.wav"))
        if (name := TRAINING_NAME.match(path.name))
    ]
    if not clips:
        raise InputError(
            f"{folder} has no clips like stereo_dev/dev-train-tau/fold3_room4_mix001.wav; "
            "name the folder that holds stereo_dev and metadata_dev."
        )
    rooms = sorted({clip.room for clip in clips})
    if len(rooms) < 2:
        raise InputError(f"All training clips in {folder} are of one room; validation needs a second.")
    recorded = [room for room in rooms if room[0] == RECORDED_FOLD]
    held_out = set((recorded if len(recorded) > 1 else rooms)[::-HELD_OUT_EVERY])
    return [clip for clip in clips if clip.room not in held_out], [clip for clip in clips if clip.room in held_out]


def _clip(folder: Path, path: Path, room: tuple[int, int]) -> Clip:
    """Checked now, rather than hours into training."""
    try:
        header = soundfile.info(path)
    except soundfile.LibsndfileError as error:
        raise InputError(f"{path} is not readable audio; unpack it again.") from error
    if header.channels != 2 or not 0 < round(header.duration, 1) <= CLIP_DURATION_S:
        raise InputError(f"{path} must have two channels and last at most {CLIP_DURATION_S:g} s, as DCASE 2025's do.")
    labels = folder / "metadata_dev" / path.parent.name / f"{path.stem}.csv"
    rows = [row for row in read_rows(labels) if row["frame"] < CLIP_FRAMES]
    if any("distance" not in row for row in rows):
        raise InputError(f"{labels} has no distance column, which training needs.")
    events = np.array([(row["frame"], row["class"], row["azimuth"], row["distance"] / 100) for row in rows], np.float32)
    events = events.reshape(-1, 4)
    events[:, 2] = fold_deg(events[:, 2])
    return Clip(path, room, events)
