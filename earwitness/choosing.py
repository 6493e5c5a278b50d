"""From what a source is called, be it an id, a name or a place, to the one track that it means."""

import re
from collections.abc import Sequence

from earwitness.brevity import LABEL_CHARACTERS, MAX_SOURCES, WARNING_CHARACTERS, cut
from soundscene import thresholds
from soundscene.answers import CANNOT_TELL
from soundscene.errors import InputError
from soundscene.geometry import wrap_deg
from soundscene.motion import Motion
from soundscene.queries import naming, run
from soundscene.records import Scene, Track
from soundscene.wording import bearing

REACH_DEG = 20
"""How far from a given azimuth a source may be."""

_ANGLE = r"[-+]?\d{1,3}(?:\.\d+)?"
_AZIMUTH = re.compile(
    rf"(?<![\w.+-])(?:azimuth[ =:]*|(?=[-+]|{_ANGLE} ?(?:°|deg)))({_ANGLE})(?![\d.])(?: ?(?:°|deg(?:rees?)?\b))?"
    r"(?: (?:(?:to|on) (?:the|my) )?(left|right)\b)?"
)
# Each phrase has queries of the candidates, and the first that finds any counts. Sides narrow before rankings choose.
_PLACES = {
    r"slightly (?:to the )?left": ("Where({}, slightly_left)",),
    r"slightly (?:to the )?right": ("Where({}, slightly_right)",),
    r"(?<!thest )left(?!.?most)": ("Where({}, left)", "Where({}, left_of_centre)"),
    r"(?<!thest )right(?!.?most)": ("Where({}, right)", "Where({}, right_of_centre)"),
    r"front|(?:straight )?ahead|cent(?:re|er)|middle": ("Where({}, front)",),
    r"behind|back|rear": ("Where({}, behind)",),
    r"above|overhead": ("Where({}, above)",),
    r"below": ("Where({}, below)",),
    r"left.?most|f[au]rthest left": ('Top({}, azimuth, ">")',),
    r"right.?most|f[au]rthest right": ('Top({}, azimuth, "<")',),
    r"(?:near|clos)(?:est|er)": ('Top({}, distance, "<")',),
    r"f[au]rthe(?:st|r)(?: away)?|most distant": ('Top({}, distance, ">")',),
}
_FILLERS = frozenset(
    {"the", "a", "an", "one", "on", "to", "at", "in", "from", "of", "my", "me", "is", "that", "who", "side", "about"}
)


def choose(scene: Scene, source: int | str) -> tuple[Track, list[str]]:
    """The track, with a warning where the name only may fit it. A label such as "front door" is a name first."""
    if str(source).strip().isdecimal():
        return _only(scene, source, [track for track in scene.tracks if track.id == int(source)], is_certain=True)
    rest = re.sub(
        r"(?<=thest) to the(?= left| right)", "", " ".join(str(source).lower().replace("\u2212", "-").split())
    )
    if azimuth := _AZIMUTH.search(rest):
        rest = rest.replace(azimuth[0], " ")
    places = []
    for phrase, queries in _PLACES.items():
        rest, count = re.subn(rf"\b(?:{phrase})\b", " ", rest)
        places += [queries] * bool(count)
    match = naming.match(scene, str(source))
    if match.tracks or not (azimuth or places):
        return _only(scene, source, naming.without_strays(match.tracks), match.certain)

    match = naming.match(scene, " ".join(word for word in naming.normalise(rest).split() if word not in _FILLERS))
    tracks = naming.without_fragments(match.tracks)
    if azimuth and tracks:
        tracks = _at(scene, tracks, _degrees(azimuth))
    for queries in places:
        tracks = tracks and next(filter(None, (_found(scene, tracks, query) for query in queries)), [])
    return _only(scene, source, tracks, match.certain)


def _degrees(azimuth: re.Match[str]) -> float:
    degrees, side = float(azimuth[1]), azimuth[2]
    return degrees if not side else abs(degrees) if side == "left" else -abs(degrees)


def _at(scene: Scene, tracks: list[Track], azimuth_deg: float) -> list[Track]:
    """The nearest to that direction, and any that is about as near."""
    courses = [(track, course) for track in tracks if (course := Motion.of(track).azimuth)]
    if not courses:
        raise _refusal("The recording gives no direction for them", tracks)
    if scene.layout != "foa" and abs(wrap_deg(azimuth_deg)) > 90:
        raise _refusal("Two channels give azimuths from -90 to 90 only", tracks)
    gaps = [(track, abs(float(wrap_deg(course.typical - azimuth_deg)))) for track, course in courses]
    least_deg = min(gap_deg for _, gap_deg in gaps)
    near = [track for track, gap_deg in gaps if gap_deg < least_deg + thresholds.AZIMUTH_FLOOR_DEG]
    return near if least_deg <= REACH_DEG else []


def _found(scene: Scene, tracks: list[Track], query: str) -> list[Track]:
    finding = run(scene, query.format([track.id for track in tracks]))
    if finding.answer == CANNOT_TELL:
        reason = cut(finding.remark.removesuffix("."), WARNING_CHARACTERS)
        raise _refusal(f"Cannot tell which source is there. {reason}", tracks)
    return [track for track in tracks if track.id in finding.track_ids]


def _only(scene: Scene, source: int | str, tracks: list[Track], is_certain: bool) -> tuple[Track, list[str]]:
    name = cut(str(source), LABEL_CHARACTERS)
    if len(tracks) == 1:
        return tracks[0], [] if is_certain else [f'Source {tracks[0].id} may or may not be "{name}".']
    if not scene.tracks:
        raise InputError("Nothing was heard.")
    problem = f'Several sources fit "{name}"' if tracks else f'No source fits "{name}"'
    raise _refusal(problem, tracks or scene.tracks)


def _refusal(problem: str, tracks: Sequence[Track]) -> InputError:
    more = [f"and {len(tracks) - MAX_SOURCES} more"] * (len(tracks) > MAX_SOURCES)
    return InputError(f"{problem}. Give one of these ids: {', '.join([*map(_entry, tracks[:MAX_SOURCES]), *more])}.")


def _entry(track: Track) -> str:
    motion = Motion.of(track)
    place = f"{bearing(motion.azimuth.typical)}, " if motion.azimuth else ""
    return f"{track.id} ({cut(track.label, LABEL_CHARACTERS)}, {place}{motion.start_s:.1f} to {motion.end_s:.1f} s)"
