"""How often `transcribe` finds words in dry clips of music and other sounds that are not speech.

python benchmarks/wordless.py SOUNDS/index.csv
"""

from pathlib import Path

import numpy as np
import typer

from earwitness import transcribe
from soundscene.audio import SAMPLE_RATE
from soundscene.simulator.sounds import read_bank
from soundscene.vocabulary import is_a

MAX_SAMPLES = 5 * SAMPLE_RATE


def main(manifest: Path, split: str = "test") -> None:
    """One clip of each label."""
    clips = {label: own[0] for label, own in read_bank(manifest, split).events.items() if not is_a(label, "speech")}
    worded = 0
    for label, clip in clips.items():
        if turns := transcribe(np.pad(clip[:MAX_SAMPLES] / 2, SAMPLE_RATE // 10).astype(np.float32), SAMPLE_RATE).turns:
            worded += 1
            print(label, [turn.text for turn in turns], flush=True)
    print(f"Words in {worded} of {len(clips)} clips: {', '.join(clips)}")


if __name__ == "__main__":
    typer.run(main)
