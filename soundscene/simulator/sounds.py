"""The bank of dry sounds, and excerpts from it with their frame activity."""

from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import numpy as np
import soundfile
import soxr

from soundscene.audio import FRAME_SAMPLES, SAMPLE_RATE
from soundscene.errors import InputError
from soundscene.io.files import open_input, open_text
from soundscene.io.manifests import known_label, manifest_rows

COLUMNS = ("path", "kind", "label", "split")
AUDIBLE_RANGE_DB = 30
BRIDGED_PAUSE_FRAMES = 3


@dataclass(frozen=True)
class SoundBank:
    """Mono clips at the working rate, by label."""

    events: dict[str, list[np.ndarray]]
    backgrounds: list[np.ndarray]
    background_labels: list[str] = field(default_factory=list)
    utterances: dict[str, list[tuple[np.ndarray, str]]] = field(default_factory=dict)
    """Those of the events that have a transcript, with it."""
    groups: dict[str, list[str]] = field(default_factory=dict)
    """The talker or source recording of each event clip."""

    def utterance(self, label: str, samples: int, rng: np.random.Generator) -> tuple[np.ndarray, str] | None:
        """One whole clip at a random time, and its words. None if no clip with a transcript is short enough."""
        fitting = [(clip, words) for clip, words in self.utterances.get(label, ()) if len(clip) <= samples]
        if not fitting:
            return None
        clip, words = fitting[rng.integers(len(fitting))]
        start = rng.integers(samples - len(clip) + 1)
        return np.pad(clip.astype(np.float32), (start, samples - len(clip) - start)), words


def activity(sound: np.ndarray) -> np.ndarray:
    """Which frames of a dry sound count as sounding. Like DCASE's labels, this bridges short pauses."""
    power = np.square(sound).reshape(-1, FRAME_SAMPLES).mean(1)
    active = power > power.max() * 10 ** (-AUDIBLE_RANGE_DB / 10) + 1e-12
    for before, after in pairwise(np.flatnonzero(active).tolist()):
        if 1 < after - before <= BRIDGED_PAUSE_FRAMES + 1:
            active[before:after] = True
    return active


def read_bank(manifest: Path, split: str, also: Collection[tuple[str, str]] = ()) -> SoundBank:
    """Load one split of a CSV manifest with the columns path, kind, label and split, and `also` any (split, label)."""
    bank = SoundBank({}, [])
    with open_text(manifest) as text:
        for line, row in manifest_rows(text, COLUMNS):
            if row["kind"] not in ("event", "background"):
                raise InputError(f"line {line} has the kind {row['kind']!r}; use event or background")
            label = known_label(row["label"])
            if row["split"] == split or (row["split"], label) in also:
                clip = read_clip(manifest.parent / row["path"])
                if row["kind"] == "background":
                    bank.backgrounds.append(clip)
                    bank.background_labels.append(label)
                    continue
                bank.events.setdefault(label, []).append(clip)
                bank.groups.setdefault(label, []).append(row.get("group") or row["path"])
                if row.get("transcript"):
                    bank.utterances.setdefault(label, []).append((clip, row["transcript"]))
        if not bank.events:
            raise InputError(f"it lists no event in the split {split}; add some")
    return bank


def read_clip(path: Path, wanted_rate: int = SAMPLE_RATE) -> np.ndarray:
    """Trimmed of leading and trailing silence, at a peak of 1, in half precision to save memory."""
    with open_input(path) as file:
        try:
            samples, rate = soundfile.read(file, dtype="float32", always_2d=True)
        except soundfile.LibsndfileError as error:
            raise InputError("not WAV, FLAC, Ogg or MP3 audio; convert it") from error
        clip = soxr.resample(samples.mean(1), rate, wanted_rate)
        if not clip.any() or not np.isfinite(clip).all():
            raise InputError("it is silent or holds NaN samples; remove it from the manifest")
    clip /= np.abs(clip).max()
    sounding = np.flatnonzero(np.abs(clip) > 0.005)
    return clip[max(sounding[0] - 160, 0) : sounding[-1] + 800].astype(np.float16)
