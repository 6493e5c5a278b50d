"""What a page shows, as JSON for its scripts. Every number, count and place comes from the one scene."""

from typing import Any

import numpy as np

from earwitness.evidence import deciding_spans
from sci_phi.prose import background_sentence, room_sentence
from soundscene import thresholds
from soundscene.answers import Answer
from soundscene.audio import Audio
from soundscene.descriptions import Description, Source
from soundscene.geometry import wrap_deg
from soundscene.motion import FRAME_S, Motion, Path, warnings_for
from soundscene.occurrences import events_of
from soundscene.queries.timing import spans_of
from soundscene.records import Scene, Track
from soundscene.transcripts import DOUBT_MARK, Transcript
from soundscene.wording import movement, times

SILENT_DB = -70
"""Of the peak. Dither at 16 bits stays under it."""
_MAX_TIMES_BEHIND = 3
_DRAWN = {"id", "label", "confidence", "time_s", "azimuth_deg", "distance_m", "azimuth_noise_deg", "distance_noise"}


def contents_of(
    scene: Scene,
    audio: Audio | None,
    description: Description | None,
    asked: tuple[str, Answer] | None,
    transcript: Transcript | None,
) -> dict[str, Any]:
    question, answer = asked or (None, None)
    told = scene.model_copy(update={"tracks": [_as_told(track) for track in scene.tracks]})
    measured = {source.track_id: source for source in description.sources} if description else {}
    notes = [note for part in (description, transcript, answer) if part for note in part.warnings]
    return {
        "duration_s": scene.duration_s,
        "layout": scene.layout,
        "frame_s": FRAME_S,
        "behind_deg": thresholds.BEHIND_DEG,
        "doubt_mark": DOUBT_MARK,
        "tracks": [
            drawn.model_dump(include=_DRAWN)
            | {"summary": _summary(track, scene), "levels": _levels(measured.get(track.id))}
            for track, drawn in zip(scene.tracks, told.tracks, strict=True)
        ],
        "events": [event.model_dump(exclude_none=True) for event in events_of(told)],
        "turns": [turn.model_dump() for turn in transcript.turns] if transcript else [],
        "description": description and _overview(description, scene),
        "why_empty": None if scene.tracks else _why_empty(audio),
        "question": question,
        "answer": answer and answer.text,
        "evidence": [
            {"track": track_id, "onset_s": start_s, "offset_s": end_s}
            for start_s, end_s, track_id in (deciding_spans(scene, answer) if answer else ())
        ],
        "warnings": list(dict.fromkeys([*warnings_for(scene), *notes])),
    }


def _as_told(track: Track) -> Track:
    """With its likeliest course, which is the one that summaries and answers put into words."""
    path, course = Path(track), {}
    if path.azimuth_deg is not None:
        course["azimuth_deg"] = wrap_deg(path.azimuth_deg).round(1).tolist()
    if path.log_distance is not None:
        course["distance_m"] = np.exp(path.log_distance).round(3).tolist()
    return track.model_copy(update=course)


def _summary(track: Track, scene: Scene) -> str:
    motion = Motion.of(track)
    text = movement(motion)
    # A move is told in degrees, which do not say "behind".
    if scene.layout == "foa" and motion.azimuth and motion.azimuth.changes:
        spans_s = spans_of(scene, motion, "behind")
        if spans_s:
            text += f"; behind {times(spans_s) if len(spans_s) <= _MAX_TIMES_BEHIND else f'{len(spans_s)} times'}"
    return text


def _levels(source: Source | None) -> str:
    levels = (("", source.loudness_db), ("clarity (C50) ", source.c50_db)) if source else ()
    return ", ".join(f"{name}{level_db:z.0f} dB" for name, level_db in levels if level_db is not None)


def _overview(description: Description, scene: Scene) -> str:
    """The narrator's own list of sources is left out: it numbers and places them in its own way."""
    if any(source.track_id is None for source in description.sources):
        return f"The language model's own account, made without the tracks on this page:\n{description.text}"
    count = len(scene.tracks)
    sources = {0: "", 1: "There is one source."}.get(count, f"There are {count} sources.")
    if count > 1 and description.sources and (loudest := description.sources[0]).loudness_db is not None:
        sources += f" The loudest is #{loudest.track_id} {loudest.label}."
    lines = [room_sentence(description.room), background_sentence(description.background), sources]
    return " ".join(filter(None, lines))


def _why_empty(audio: Audio | None) -> str:
    if not audio:
        return "The file lists no tracks, and holds no audio to listen to."
    peak = float(audio.swing.max(initial=0)) / 2
    if peak >= 10 ** (SILENT_DB / 20):
        return (
            "The recording is not silent, but no source stood out from its background. "
            "A faint or steady sound can be missed: play it to check."
        )
    level = f"its peak is {-20 * np.log10(peak):.0f} dB below full scale" if peak else "it holds no signal"
    return f"The recording is silent: {level}. Check that the microphone was on, and that the right channels were read."
