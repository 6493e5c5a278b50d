"""How far `watch` finds the events that `listen` does, how late it gives them, and what that costs.

python benchmarks/watching.py CLIP...

Two events match if one label is the other or a kind of it, they share at least half of the shorter one's time, and
their azimuths are within 30° where both have one. No event matches twice. As a control, `listen` is also compared with
itself on the same clip less its first 37 ms.
"""

import io
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from unittest.mock import patch

import numpy as np
import soundfile
import typer
from scipy.optimize import linear_sum_assignment

from earwitness import listen, watch
from soundscene.geometry import wrap_deg
from soundscene.io.feed import Feed
from soundscene.occurrences import Event, events_of
from soundscene.vocabulary import related

MIN_OVERLAP = 0.5
SAME_PLACE_DEG = 30
SHIFT_S = 0.037
ARRIVAL_S = 0.05
SURE = 0.5


def coincide(a: Event, b: Event) -> bool:
    shared_s = min(a.offset_s, b.offset_s) - max(a.onset_s, b.onset_s)
    apart_deg = 0 if a.azimuth_deg is None or b.azimuth_deg is None else abs(wrap_deg(a.azimuth_deg - b.azimuth_deg))
    shorter_s = min(event.offset_s - event.onset_s for event in (a, b))
    return bool(shared_s >= MIN_OVERLAP * shorter_s - 1e-6 and apart_deg <= SAME_PLACE_DEG)


def matches(ours: Sequence[Event], theirs: Sequence[Event], named: bool = True) -> list[tuple[Event, Event]]:
    fits = np.array([[coincide(a, b) and (not named or related(a.label, b.label)) for b in theirs] for a in ours])
    fits = fits.reshape(len(ours), len(theirs))
    pairs = zip(*linear_sum_assignment(fits, maximize=True), strict=True)
    return [(ours[row], theirs[column]) for row, column in pairs if fits[row, column]]


def tally(listed: Sequence[Event], others: Sequence[Event]) -> Counter[str]:
    pairs = matches(listed, others)
    repeats = [(a, b) for at, a in enumerate(pairs) for b in pairs[at + 1 :] if a[0].track == b[0].track]
    return Counter(
        listed=len(listed),
        others=len(others),
        matched=len(pairs),
        unnamed=len(matches(listed, others, named=False)),
        sure=sum(event.confidence >= SURE for event in listed),
        sure_matched=len(matches([event for event in listed if event.confidence >= SURE], others)),
        repeats=len(repeats),
        kept=sum(a[1].track == b[1].track for a, b in repeats),
    )


def summary(counts: Counter[str]) -> str:
    def share(part: str, whole: str) -> str:
        return f"{counts[part] / max(counts[whole], 1):.0%} of {counts[whole]}"

    return (
        f"finds {share('matched', 'listed')}; {share('matched', 'others')} of its own are matched; "
        f"by time and place alone {share('unnamed', 'listed')}; at a confidence of {SURE} or more "
        f"{share('sure_matched', 'sure')}; pairs of one track that stay so {share('kept', 'repeats')}"
    )


def watched(samples: np.ndarray, rate: int) -> Iterator[tuple[Event, float, float]]:
    """Each event, how much of the stream had been taken past its end, and the processor time since the last of that."""
    soundfile.write(wav := io.BytesIO(), samples, rate, "FLOAT", format="WAV")
    bytes_per_s, taken, taken_at, read = 4 * samples.shape[1] * rate, 0, 0.0, Feed.read

    def arrive(feed: Feed, size: int) -> bytes:
        nonlocal taken, taken_at
        content = read(feed, min(size, round(ARRIVAL_S * bytes_per_s)))
        taken, taken_at = taken + len(content), time.process_time()
        return content

    with patch.object(Feed, "read", arrive):
        for event in watch(io.BufferedReader(io.BytesIO(wav.getvalue()))):
            yield event, taken / bytes_per_s - event.offset_s, time.process_time() - taken_at


def main(clips: list[Path]) -> None:
    listen(clips[0])  # Loads the models.
    by_watch, by_control, spent_s, delays_s, total_s = Counter(), Counter(), Counter(), [], 0.0
    for clip in clips:
        samples, rate = soundfile.read(clip, dtype="float32", always_2d=True)
        total_s += len(samples) / rate
        began = time.process_time()
        listed = events_of(listen(samples.T, rate))
        between = time.process_time()
        live = list(watched(samples, rate))
        spent_s.update(listen=between - began, watch=time.process_time() - between)
        delays_s += [(delay_s, delay_s + work_s) for _, delay_s, work_s in live]
        by_watch += tally(listed, [event for event, *_ in live])
        by_control += tally(listed, events_of(listen(samples[round(SHIFT_S * rate) :].T, rate)))
    print(f"watch {summary(by_watch)}")
    print(f"listen, shifted, {summary(by_control)}")
    for name, own in zip(("in stream time", "with processor time"), np.transpose(delays_s), strict=True):
        print(f"delay {name}: median {np.median(own):.1f} s, most {own.max():.1f} s, {(own > 5).sum()} over 5 s")
    print(*(f"{name}: {spent / total_s:.3f} s of processor time a second" for name, spent in spent_s.items()), sep="\n")


if __name__ == "__main__":
    typer.run(main)
