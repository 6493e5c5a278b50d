"""Motion facts in words, for answers, listings and prompts."""

from collections.abc import Sequence
from math import exp

from soundscene import thresholds
from soundscene.answers import Evidence
from soundscene.geometry import wrap_deg
from soundscene.motion import Course, Motion
from soundscene.records import Scene, Track

MAX_TIMES = 50

_INSTANT_S = 0.35
_CALLED = {
    "male speech": "man", "female speech": "woman", "child speech": "child", "violin or fiddle": "violin",
    "drinking sipping": "drinking", "hen clucking": "hen", "keyboard typing": "typing", "clock alarm": "alarm clock",
}  # fmt: skip


def zone(azimuth_deg: float) -> str:
    """One of: in front, slightly left, slightly right, on the left, on the right, behind."""
    wrapped = float(wrap_deg(azimuth_deg))
    side = "left" if wrapped > 0 else "right"
    if abs(wrapped) <= thresholds.FRONT_DEG:
        return "in front"
    if abs(wrapped) <= thresholds.SLIGHT_DEG:
        return f"slightly {side}"
    return f"on the {side}" if abs(wrapped) <= thresholds.BEHIND_DEG else "behind"


def bearing(azimuth_deg: float) -> str:
    """Such as "40° left", which needs no sign convention."""
    degrees = round(float(wrap_deg(azimuth_deg)))
    return f"{abs(degrees)}° {'left' if degrees > 0 else 'right'}" if degrees else "straight ahead"


def called(label: str) -> str:
    """What a person calls the source of a sound: "man" for male speech."""
    return _CALLED.get(label, label)


def name_of(track: Track, scene: Scene | None = None) -> str:
    """Such as "the dog". Where the scene has several, "the dog on the left" or else "the dog (track 2)"."""
    name = f"the {called(track.label).removeprefix('a ').removeprefix('an ').removeprefix('the ')}"
    alike = [other for other in scene.tracks if other.label == track.label] if scene else []
    if len(alike) < 2:
        return name
    if len(alike) <= 3 and (side := _side(track)) and list(map(_side, alike)).count(side) == 1:
        return f"{name} {side}"
    return f"{name} (track {track.id})"


def _side(track: Track) -> str | None:
    """Only for a source that never leaves it."""
    sides = {
        zone(azimuth).replace("slightly", "on the")
        for azimuth in (track.azimuth_deg or [])[:: len(track.time_s) // 8 + 1]
    }
    return sides.pop() if len(sides) == 1 else None


def times(spans_s: Sequence[tuple[float, float]]) -> str:
    """Every occurrence: "from 1.0 s to 2.5 s and at 7.0 s"."""
    said = [f"at {a:.1f} s" if b - a < _INSTANT_S else f"from {a:.1f} s to {b:.1f} s" for a, b in spans_s[:MAX_TIMES]]
    return listed(said + [f"{len(spans_s) - MAX_TIMES} more times"] * (len(spans_s) > MAX_TIMES))


def listed(items: list[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."


def summarise(track: Track) -> str:
    """What a track did, without its name: "came from about 3.4 m to about 1.2 m between…, staying slightly left"."""
    return movement(Motion.of(track))


def movement(motion: Motion) -> str:
    """`summarise` for any stretch of a track."""
    span = f"between {motion.start_s:.1f} s and {motion.end_s:.1f} s"
    azimuth, distance = motion.azimuth, motion.log_distance
    if distance is not None and distance.changes:
        text = f"{_distance_change(distance)} {span}"
        if azimuth is not None:
            text += f", {_direction_change(motion, azimuth, 'moving') if azimuth.changes else _staying(azimuth)}"
        return text + _height(motion)

    if azimuth is not None and azimuth.changes:
        text = f"{_direction_change(motion, azimuth, 'moved')} {span}"
    elif azimuth is not None:
        text = f"{'stayed' if azimuth.sharp else 'was'} {zone(azimuth.typical)}"
        text += f" ({bearing(azimuth.typical)}) {span}"
    else:
        text = f"was heard {span}"
    if distance is not None:
        text += f", {'about' if distance.sharp else 'very roughly'} {exp(distance.typical):.1f} m away"
    return text + _height(motion) + _level(motion)


def evidence(motion: Motion, scene: Scene, only_times: bool = False) -> Evidence:
    """`only_times` is for a question that is not about places."""
    heard = only_times and f"was heard {times([(event.start_s, event.end_s) for event in motion.events])}"
    azimuth, distance = motion.azimuth, motion.log_distance
    return Evidence(
        track_id=motion.track.id,
        label=motion.track.label,
        start_s=motion.start_s,
        end_s=motion.end_s,
        azimuth_deg=azimuth and (round(float(wrap_deg(azimuth.start)), 1), round(float(wrap_deg(azimuth.end)), 1)),
        distance_m=distance and (round(exp(distance.start), 2), round(exp(distance.end), 2)),
        summary=sentence(_agreeing(name_of(motion.track, scene), motion.track.label, heard or movement(motion))),
    )


def _agreeing(name: str, label: str, predicate: str) -> str:
    is_plural = label.endswith("s") and not label.endswith(("ss", "us"))
    return f"{name} {predicate.replace('was ', 'were ', 1) if is_plural else predicate}"


def _distance_change(distance: Course) -> str:
    start, end = f"about {exp(distance.start):.1f} m", f"about {exp(distance.end):.1f} m"
    if not distance.turn:
        return f"{'came' if distance.trend < 0 else 'moved away'} from {start} to {end}"
    time_s, value = distance.extreme(distance.turn)
    turn = f"about {exp(value):.1f} m (at {time_s:.1f} s)"
    if distance.turn < 0:
        return f"came from {start} to {turn} and then moved away to {end}"
    return f"moved away from {start} to {turn} and then came back to {end}"


def _direction_change(motion: Motion, azimuth: Course, verb: str) -> str:
    start, end = bearing(azimuth.start), bearing(azimuth.end)
    if azimuth.turn:
        time_s, value = azimuth.extreme(azimuth.turn)
        return f"{verb} from {start} to {bearing(value)} (at {time_s:.1f} s) and back to {end}"
    if motion.off_centre is not None and motion.off_centre.values.max() > 90:
        way = "anticlockwise" if azimuth.trend > 0 else "clockwise"
    else:
        way = "leftwards" if azimuth.trend > 0 else "rightwards"
    return f"{verb} {way} from {start} to {end}"


def _staying(azimuth: Course) -> str:
    return f"{'staying' if azimuth.sharp else 'while'} {zone(azimuth.typical)}"


def _height(motion: Motion) -> str:
    elevation = motion.elevation
    if elevation is not None and elevation.trend:
        way = "rising" if elevation.trend > 0 else "sinking"
        return f", {way} from {elevation.start:.0f}° to {elevation.end:.0f}° of elevation"
    if elevation is not None and abs(elevation.typical) > thresholds.RAISED_DEG:
        return f", {abs(elevation.typical):.0f}° {'above' if elevation.typical > 0 else 'below'} the recorder"
    return ""


def _level(motion: Motion) -> str:
    """Only for a track whose distance did not change: loudness alone never says that it did."""
    level, distance = motion.level, motion.log_distance
    if level is None or not level.trend:
        return ""
    heard, suggested = ("louder", "closer") if level.trend > 0 else ("quieter", "farther")
    text = f", and got {abs(level.end - level.start):.0f} dB {heard}"
    return text if distance is not None and distance.sharp else f"{text}; cannot tell whether {suggested}"
