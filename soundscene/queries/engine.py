"""Runs a typed query on a scene and says what the result rests on."""

from collections.abc import Callable, Iterable, Sequence
from math import hypot

from soundscene import thresholds
from soundscene.answers import CANNOT_TELL, NO, YES
from soundscene.geometry import fold_deg
from soundscene.motion import Motion
from soundscene.queries import naming, timing, traits
from soundscene.queries.pairs import PairQuantity, gap_trend, read_pair
from soundscene.queries.quantities import Measurement, read, title
from soundscene.queries.relations import RELATIONS
from soundscene.queries.schema import (
    Check,
    Compare,
    Describe,
    Find,
    Finding,
    Measure,
    Moment,
    Query,
    Rank,
    Relate,
    Sense,
    Sound,
    Then,
    Unknowable,
    When,
    Window,
)
from soundscene.records import Scene, Track
from soundscene.wording import evidence, listed, name_of, sentence

_INSTANT_S = 0.5


def run(scene: Scene, query: Query) -> Finding:
    """Answer one query. What the tracks cannot decide comes back as "Cannot tell", with the reason."""
    try:
        match query:
            case Describe():
                return _describe(scene, query)
            case Check():
                return _check(scene, query)
            case Then():
                return _then(scene, query)
            case When():
                return _when(scene, query)
            case Find():
                return _find(scene, query)
            case Measure():
                return _measure(scene, query)
            case Compare():
                return _compare(scene, query)
            case Rank():
                return _rank(scene, query)
            case Relate():
                return _relate(scene, query)
    except Unknowable as reason:
        return cannot_tell(scene, str(reason), _tracks(scene, query.sound))


def measure_pair(scene: Scene, ids: tuple[int, int], quantity: PairQuantity, window: Window, moment: Moment) -> Finding:
    """A number that lies between two tracks, such as the seconds for which they overlap."""
    try:
        a, b = (_motions(scene, [id], window)[0] for id in ids)
        reading = read_pair(a, b, quantity, moment)
    except Unknowable as reason:
        return cannot_tell(scene, str(reason), _tracks(scene, list(ids)))
    return _finding(scene, f"about {reading.text}", (a, b), number=reading.value, found=(a, b))


def trend_of_pair(scene: Scene, ids: tuple[int, int], quantity: PairQuantity, window: Window) -> Finding:
    """Whether the separation or angle between two tracks shrinks (-1), stays (0) or grows (1)."""
    try:
        a, b = (_motions(scene, [id], window)[0] for id in ids)
        trend = gap_trend(a, b, quantity)
    except Unknowable as reason:
        return cannot_tell(scene, str(reason), _tracks(scene, list(ids)))
    before, after = (read_pair(a, b, quantity, moment).text for moment in ("start", "end"))
    lead = f"The {quantity} between them goes from {before} to {after}."
    answer = {-1: "it shrinks", 0: "it stays about the same", 1: "it grows"}[trend]
    return _finding(scene, answer, (a, b), lead, number=trend, found=(a, b))


def cannot_tell(scene: Scene, reason: str, tracks: Sequence[Track] = ()) -> Finding:
    """Give the reason, then what is known of `tracks`, or else of the whole scene."""
    return _finding(scene, CANNOT_TELL, map(Motion.of, tracks or scene.tracks), sentence(reason))


def absence(scene: Scene, name: str) -> Finding:
    """For a sound without a track: "No" only if it was listened for, and no unknown sound could be it."""
    if reason := naming.why_not_ruled_out(scene, name):
        return cannot_tell(scene, reason)
    return _finding(scene, NO, map(Motion.of, scene.tracks), sentence(not_heard(name)), holds=False, number=0)


def not_heard(name: str) -> str:
    return "no sound was heard" if naming.normalise(name) in naming.ANY_SOUND else f'nothing like "{name}" was heard'


def _describe(scene: Scene, query: Describe) -> Finding:
    motions = _motions(scene, query.sound, query.window)
    names = listed([name_of(motion.track, scene) for motion in motions])
    return _finding(scene, names, motions, found=motions)


def _check(scene: Scene, query: Check) -> Finding:
    if query.trait == "heard":
        found = _find(scene, Find(sound=query.sound, window=query.window, moment=query.moment))
        return found if found.holds is None else found.model_copy(update={"answer": YES if found.holds else NO})
    margin_s = 0 if query.trait in traits.PLACES else _INSTANT_S
    motions = _motions(scene, query.sound, query.window, margin_s)
    return _any_of(scene, motions, lambda motion: traits.has_trait(scene, motion, query.trait, query.moment))


def _then(scene: Scene, query: Then) -> Finding:
    motions = _motions(scene, query.sound, query.window)
    return _any_of(scene, motions, lambda motion: timing.in_sequence(scene, motion, query.first, query.second))


def _when(scene: Scene, query: When) -> Finding:
    motions = _motions(scene, query.sound, query.window)
    spans = [(motion, span) for motion in motions if (span := timing.span_of(scene, motion, query.trait))]
    if not spans:
        return _finding(scene, "never", motions, holds=False)
    texts = [f"between {start_s:.1f} s and {end_s:.1f} s" for _, (start_s, end_s) in spans]
    found = [motion for motion, _ in spans]
    if len(spans) > 1:
        each = [f"{text} for {name_of(motion.track, scene)}" for text, motion in zip(texts, found, strict=True)]
        return _finding(scene, "; ".join(each), motions, holds=True, found=found)
    finding = _finding(scene, texts[0], motions, holds=True, number=sum(spans[0][1]) / 2, found=found)
    return finding.model_copy(update={"span_s": spans[0][1]})


def _find(scene: Scene, query: Find) -> Finding:
    tracks = _tracks(scene, query.sound)
    if isinstance(query.sound, str):
        if not tracks:
            return absence(scene, query.sound)
        if not naming.match(scene, query.sound).certain:
            raise Unknowable(f'what was heard may or may not be "{query.sound}"')
    margin_s = 0 if query.trait == "heard" or query.trait in traits.PLACES else _INSTANT_S
    motions = [motion for track in tracks if (motion := _within(scene, track, query.window, margin_s))]
    found = [motion for motion in motions if traits.has_trait(scene, motion, query.trait, query.moment)]
    names = listed([name_of(motion.track, scene) for motion in found]) or "nothing"
    lead = "" if tracks else "No sound was heard."
    cited = found or motions or map(Motion.of, tracks)
    return _finding(scene, names, cited, lead, holds=bool(found), number=len(found), found=found)


def _measure(scene: Scene, query: Measure) -> Finding:
    motions = _motions(scene, query.sound, query.window)
    readings = [read(motion, query.quantity, query.moment) for motion in motions]
    if len(motions) == 1:
        text = f"about {readings[0].text}" if readings[0].unit else readings[0].text
        return _finding(scene, text, motions, number=readings[0].value, found=motions)
    return _finding(scene, _per_track(scene, motions, readings), motions, found=motions)


def _compare(scene: Scene, query: Compare) -> Finding:
    motions = _motions(scene, query.sound, query.window)
    others = [] if isinstance(query.other, float) else _others(scene, query.other, query.window, motions)
    cited = list({motion.track.id: motion for motion in (*motions, *others)}.values())
    readings = {motion.track.id: read(motion, query.quantity, query.moment) for motion in cited}

    def test(motion: Motion) -> bool:
        own = readings[motion.track.id]
        if isinstance(query.other, float):
            return _holds_against_number(own, query, query.other, motion)
        rivals = [readings[other.track.id] for other in others if other.track.id != motion.track.id]
        return all(_holds(own, query.sense, rival) for rival in rivals)

    lead = sentence(f"{title(query.quantity)}: {_per_track(scene, cited, readings.values())}")
    return _any_of(scene, motions, test, lead, cited)


def _rank(scene: Scene, query: Rank) -> Finding:
    motions = _motions(scene, query.sound, query.window, one_source=False)
    readings = [read(motion, query.quantity, query.moment) for motion in motions]
    lead = sentence(f"{title(query.quantity)}: {_per_track(scene, motions, readings)}")
    order = sorted(range(len(motions)), key=lambda index: _comparable(readings[index]), reverse=query.sense == "more")
    best = readings[order[0]]
    if query.sense == "more" and best.value == 0 and best.unit not in ("bearing", "s", "dB"):
        return _finding(scene, "none", motions, lead, holds=False)
    tied = [motions[index] for index in order if index == order[0] or not _holds(best, query.sense, readings[index])]
    names = listed([name_of(motion.track, scene) for motion in tied]) + (", about equally" if len(tied) > 1 else "")
    return _finding(scene, names, [motions[index] for index in order], lead, True, best.value, tied)


def _relate(scene: Scene, query: Relate) -> Finding:
    motions = _motions(scene, query.sound, query.window, one_source=False)
    others = _others(scene, query.other, query.window, motions)

    def test(motion: Motion) -> bool:
        rivals = [other for other in others if other.track.id != motion.track.id]
        return any(RELATIONS[query.relation](motion, other, query.moment) for other in rivals)

    return _any_of(scene, motions, test, cited=[*motions, *others])


def _holds(own: Measurement, sense: Sense, other: Measurement) -> bool:
    difference = _comparable(own) - _comparable(other)
    alike, margin = max(own.alike, other.alike), hypot(own.noise, other.noise)
    if sense == "same":
        if alike < abs(difference) <= margin:
            raise Unknowable("the difference is smaller than the tracks' noise")
        return abs(difference) <= alike
    if margin and abs(difference) <= margin / thresholds.NOISE_MULTIPLE and (own.value or other.value):
        raise Unknowable("the difference is smaller than the tracks' noise")
    # A third of "about the same" is too slight to call more or less, even on exact labels.
    return (difference if sense == "more" else -difference) > alike / 3


def _holds_against_number(own: Measurement, query: Compare, number: float, motion: Motion) -> bool:
    if query.sense == "same":
        return abs(own.value - number) <= max(own.alike, own.noise, thresholds.SAME_SHARE * abs(number))
    if query.quantity == "distance" and query.moment in ("ever", "always"):
        nearest = (query.sense == "less") == (query.moment == "ever")
        own = read(motion, "nearest_distance" if nearest else "farthest_distance", "overall")
    return own.value > number if query.sense == "more" else own.value < number


def _comparable(reading: Measurement) -> float:
    """Of two directions, "more" is the one farther to the left, also behind the recorder."""
    return float(fold_deg(reading.value)) if reading.unit == "bearing" else reading.value


def _tracks(scene: Scene, sound: Sound) -> list[Track]:
    if isinstance(sound, str):
        return naming.match(scene, sound).tracks
    return [track for track in scene.tracks if track.id in sound]


def _within(scene: Scene, track: Track, window: Window, margin_s: float) -> Motion | None:
    if window.start_s > scene.duration_s:
        raise Unknowable(f"the recording lasts only {scene.duration_s:.1f} s")
    if window.end_s is None:
        return Motion.of(track).between(window.start_s, float("inf")) if window.start_s else Motion.of(track)
    if window.start_s < window.end_s:
        return Motion.of(track).between(window.start_s, window.end_s)
    instant_s = min(window.start_s, scene.duration_s - 0.05)
    return Motion.of(track).between(instant_s - margin_s, instant_s + margin_s)


def _motions(scene: Scene, sound: Sound, window: Window, margin_s: float = 0, one_source: bool = True) -> list[Motion]:
    tracks = _tracks(scene, sound)
    if not tracks:
        raise Unknowable(not_heard(sound) if isinstance(sound, str) else "there is no such track")
    if one_source and isinstance(sound, str) and naming.normalise(sound) not in naming.ANY_SOUND:
        tracks = naming.without_strays(tracks)
    # An instant may fall between two words, so look a little to either side before giving up.
    motions = [
        motion
        for track in tracks
        if (motion := _within(scene, track, window, margin_s) or _within(scene, track, window, _INSTANT_S))
    ]
    if not motions:
        raise Unknowable(f"{listed([name_of(track, scene) for track in tracks])} made no sound at that time")
    return motions


def _others(scene: Scene, sound: Sound, window: Window, motions: list[Motion]) -> list[Motion]:
    others = _motions(scene, sound, window)
    if len({motion.track.id for motion in (*motions, *others)}) < 2:
        raise Unknowable("there is no second sound to compare it with")
    return others


def _any_of(
    scene: Scene, motions: list[Motion], test: Callable[[Motion], bool], lead: str = "", cited: Sequence[Motion] = ()
) -> Finding:
    found, doubts = [], []
    for motion in motions:
        try:
            if test(motion):
                found.append(motion)
        except Unknowable as doubt:
            doubts.append(doubt)
    if doubts and not found:
        return _finding(scene, CANNOT_TELL, cited or motions, f"{sentence(str(doubts[0]))} {lead}".strip())
    if 0 < len(found) < len(motions):
        lead = f"That holds for {listed([name_of(motion.track, scene) for motion in found])}. {lead}".strip()
    return _finding(scene, YES if found else NO, cited or motions, lead, holds=bool(found), found=found)


def _per_track(scene: Scene, motions: Iterable[Motion], readings: Iterable[Measurement]) -> str:
    pairs = zip(motions, readings, strict=True)
    return listed([f"{reading.text} for {name_of(motion.track, scene)}" for motion, reading in pairs])


def _finding(
    scene: Scene,
    answer: str,
    cited: Iterable[Motion],
    lead: str = "",
    holds: bool | None = None,
    number: float | None = None,
    found: Sequence[Motion] = (),
) -> Finding:
    items = [evidence(motion, scene) for motion in {motion.track.id: motion for motion in cited}.values()]
    return Finding(
        answer=answer,
        remark=lead,
        holds=holds,
        number=number,
        track_ids=[motion.track.id for motion in found],
        evidence=items,
    )
