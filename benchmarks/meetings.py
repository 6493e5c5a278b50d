"""How many of a transcript's words go to the right talker, where talkers take turns.

python benchmarks/meetings.py FOLDER

FOLDER holds clips/<clip_id>.flac and truth.jsonl, with a line for each clip:
{clip_id, kind: "meeting", layout, events: [{source, onset_s, offset_s}]}.
A word's talker is the one whose turn is nearest to its middle. Tracks and talkers are paired one to one, so the words
of a talker's second track, and of a track's second talker, are wrong.
"""

import json
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import typer
from scipy.optimize import linear_sum_assignment

from earwitness import Transcript, transcribe


def counts_of(transcript: Transcript, events: list[dict]) -> Counter[str]:
    tracks = sorted({turn.track for turn in transcript.turns})
    shared, heard = np.zeros((len(tracks), max(event["source"] for event in events) + 1), int), set()
    for turn in transcript.turns:
        for word in turn.words:
            middle_s = (word.onset_s + word.offset_s) / 2
            nearest = np.argmin([max(event["onset_s"] - middle_s, middle_s - event["offset_s"]) for event in events])
            shared[tracks.index(turn.track), events[nearest]["source"]] += 1
            heard.add(nearest)
    right = shared[linear_sum_assignment(shared, maximize=True)].sum()
    return Counter(words=int(shared.sum()), right=int(right), turns=len(events), heard=len(heard))


def main(folder: Path, whisper: str = "base") -> None:
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for truth in map(json.loads, (folder / "truth.jsonl").read_text().splitlines()):
        if truth["kind"] == "meeting":
            transcript = transcribe(folder / "clips" / f"{truth['clip_id']}.flac", whisper=whisper)
            counts = counts_of(transcript, truth["events"])
            print(truth["clip_id"], dict(counts), flush=True)
            totals["all"] += counts
            totals[truth["layout"]] += counts
    for name, total in totals.items():
        print(
            f"{name}: {total['right'] / max(total['words'], 1):.1%} of {total['words']} words to the right talker; "
            f"words in {total['heard']} of {total['turns']} turns"
        )


if __name__ == "__main__":
    typer.run(main)
