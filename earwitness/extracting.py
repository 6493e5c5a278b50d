"""`extract`: one source of a recording, without the others."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from earwitness.following import Progress, after_listening, followable, masking_listener
from earwitness.hearing import Source, audio_of
from soundscene.audio import FRAME_SAMPLES, SAMPLE_RATE, Audio, LazySamples, Original
from soundscene.errors import InputError
from soundscene.io.sources import path_of
from soundscene.io.spill import Spill
from soundscene.motion import Motion
from soundscene.queries.naming import match, without_strays
from soundscene.records import Scene, Track
from soundscene.sounds import Sound
from soundscene.wording import zone

MAX_LISTED = 30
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

    `source` is a track's id, or a name such as "dog" that fits one track. The other options are as for `describe`.
    Stereo stays stereo, and Ambisonics becomes its omni channel. An `Audio` is at 16 kHz unless it kept its original.
    """
    from sci_phi.measured.following import Follower
    from sci_phi.measured.separation import separated

    audio = audio_of(recording, rate, keep_original=True)
    with after_listening("Extracting", audio, scene, labels, model, device, progress) as (scene, report):
        track, original = track_named(scene, source), audio.original or _as_heard(audio)
        followed, scene = followable(audio, scene)
        spill = Spill(2 if audio.layout == "stereo" else 1)
        follower = Follower(followed, scene.tracks, masking_listener(model, device))
        for block in separated(follower, track.id, original, spill.channels, report):
            spill.append(block.T)
    samples = LazySamples((spill.channels, spill.length), spill.read)
    warnings = [*scene.warnings, *[ONLY_BY_TIME] * (followed.channels == 1)]
    return Sound(
        track,
        original.rate,
        samples,
        warnings,
        None if isinstance(recording, Audio | np.ndarray) else path_of(recording),
    )


def track_named(scene: Scene, source: int | str) -> Track:
    """By its id, or by a name that fits it alone."""
    name = str(source).strip()
    if not scene.tracks:
        raise InputError("No sound was heard in this recording, so there is none to extract.")
    if name.isdecimal():
        tracks = [track for track in scene.tracks if track.id == int(name)]
    else:
        found = match(scene, name)
        tracks = without_strays(found.tracks) if found.certain else []
    if len(tracks) == 1:
        return tracks[0]
    fault = f'"{name}" fits {len(tracks)} sources' if tracks else f'No source is "{name}"'
    choices = tracks or scene.tracks
    more = [f"and {len(choices) - MAX_LISTED} more, which `listen` shows"] * (len(choices) > MAX_LISTED)
    raise InputError(f"{fault}; give the number of one: {'; '.join([*map(_entry, choices[:MAX_LISTED]), *more])}.")


def _as_heard(audio: Audio) -> Original:
    """At SAMPLE_RATE the windows end with frames, so spans serve."""

    def read(start: int, stop: int) -> np.ndarray:
        return audio.span(start // FRAME_SAMPLES, -(-stop // FRAME_SAMPLES))

    return Original(LazySamples((audio.channels, round(audio.duration_s * SAMPLE_RATE)), read), SAMPLE_RATE)


def _entry(track: Track) -> str:
    motion = Motion.of(track)
    place = f"{zone(motion.azimuth.typical)}, " if motion.azimuth else ""
    return f"{track.id}, {track.label} ({place}{motion.start_s:.1f} to {motion.end_s:.1f} s)"
