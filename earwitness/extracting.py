"""`extract`: one source of a recording, without the others."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from earwitness.choosing import choose
from earwitness.following import Progress, after_listening, followable, masking_listener
from earwitness.hearing import Source, audio_of
from soundscene.audio import FRAME_SAMPLES, SAMPLE_RATE, Audio, LazySamples, Original
from soundscene.io.sources import path_of
from soundscene.io.spill import Spill
from soundscene.records import Scene
from soundscene.sounds import Sound

ONLY_BY_TIME = "With no directions to go by, the source is only cut out in time: what sounds along with it remains."


def extract(
    recording: Source,
    source: int | str,
    *,
    rate: int | None = None,
    labels: Sequence[str] = (),
    model: str | Path | None = None,
    device: str = "auto",
    scene: Scene | None = None,
    progress: Progress | None = None,
) -> Sound:
    """One source of a file, an `Audio`, or an array (channels, samples) with its `rate`, at that rate and length.

    `source` is a track's id, or a name or a place that fits one track: "dog", "the one on the left", "azimuth -40".
    The other options are as for `describe`.
    Stereo stays stereo, and Ambisonics becomes its omni channel. An `Audio` is at 16 kHz unless it kept its original.
    """
    from sci_phi.measured.following import Follower
    from sci_phi.measured.separation import separated

    audio = audio_of(recording, rate, keep_original=True)
    with after_listening("Extracting", audio, scene, labels, model, device, progress) as (scene, report):
        (track, doubt), original = choose(scene, source), audio.original or _as_heard(audio)
        followed, scene = followable(audio, scene)
        spill = Spill(2 if audio.layout == "stereo" else 1)
        follower = Follower(followed, scene.tracks, masking_listener(model, device))
        for block in separated(follower, track.id, original, spill.channels, report):
            spill.append(block.T)
    samples = LazySamples((spill.channels, spill.length), spill.read)
    warnings = [*doubt, *scene.warnings, *[ONLY_BY_TIME] * (followed.channels == 1)]
    return Sound(
        track,
        original.rate,
        samples,
        warnings,
        None if isinstance(recording, Audio | np.ndarray) else path_of(recording),
    )


def _as_heard(audio: Audio) -> Original:
    """At SAMPLE_RATE the windows end with frames, so spans serve."""

    def read(start: int, stop: int) -> np.ndarray:
        return audio.span(start // FRAME_SAMPLES, -(-stop // FRAME_SAMPLES))

    return Original(LazySamples((audio.channels, round(audio.duration_s * SAMPLE_RATE)), read), SAMPLE_RATE)
