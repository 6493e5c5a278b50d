"""Runs a query exactly, on one world. There is a method for each kind of value, and a case for each operator."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import islice
from math import inf
from typing import Any, cast, get_args

import numpy as np

from soundscene import thresholds
from soundscene.geometry import FRAMES_PER_S, fold_deg, to_frames
from soundscene.motion import FRAME_S
from soundscene.queries import naming, timing, traits
from soundscene.queries.language import LITERAL, Node
from soundscene.queries.makers import made_by, maker_of
from soundscene.queries.pairs import read_pair
from soundscene.queries.quantities import Measurement
from soundscene.queries.relations import REACH_S, RELATIONS
from soundscene.queries.schema import Moment, PairQuantity, Quantity, Relation, Unknowable
from soundscene.queries.stretches import INSTANT_S, Span, Stretch, Time, nth
from soundscene.queries.worlds import World
from soundscene.vocabulary import is_a
from soundscene.wording import name_of

type Reading = tuple[Measurement, Stretch | None]
"""A number, with the sound that it is of."""

MOVEMENTS = frozenset({*traits.TRENDS, *traits.PATTERNS}) - {"pauses"}
TIMINGS = frozenset(
    {"onset", "offset", "duration", "events", "stretches", "longest_event", "shortest_event", "longest_pause"}
)
_INSTANTS: dict[str, Quantity] = {"at_nearest": "nearest_time", "at_farthest": "farthest_time"}
_MOMENTARY: dict[str, Quantity] = {"crosses": "crossing_time", "turns_back": "turning_time"}
_NOT_NAMED = "that needs a time in the recording, not a part of a sound's own course"


class Evaluation:
    def __init__(self, world: World) -> None:
        self.world, self.scene = world, world.scene
        self.cited: dict[int, Stretch] = {}
        """The sounds that were named, by track."""
        self.found: dict[int, Stretch] = {}
        """Those that passed a test."""
        self.compared: dict[tuple[int, Quantity], Measurement] = {}
        self._values: dict[object, Any] = {}

    def truth(self, node: Node) -> bool:
        match node.name:
            case "Any":
                return bool(self._passing(node[0], node[1], needs_all=self.world.draw is None))
            case "Both" if node[0] == node[1]:  # "Both men": one of them cannot stand for the two.
                return self.truth(Node("Every", "truth", node.arguments[1:]))
            case "Both":
                return _all(
                    partial(self.truth, Node("Any", "truth", (sounds, node[2]))) for sounds in node.arguments[:2]
                )
            case "Every":
                sounds = self.sounds(node[0])
                return bool(sounds) and _all(partial(self.test, node[1], one, sounds) for one in sounds)
            case "Only":
                own, everything = self.sounds(node[0]), self.sounds(Node("anything", "sounds"))
                ids = {one.id for one in own}
                if node[0].name == "By":  # The only one who spoke need not be the only sound.
                    everything = list(map(Stretch, self.world.named(str(node[0][0].value))))
                rivals = [one for one in everything if one.id not in ids]
                return bool(self._where(own, node[1], everything)) and not self._where(rivals, node[1], everything)
            case "Compare":
                pairs = ((a, b) for a, _ in self.number(node[0]) for b, _ in self.number(node[2]))
                return any(compare(a, node[1].name, b) for a, b in pairs)
            case "Silent":
                return self._is_silent(self.time(node[0]))
            case "Not":
                return not self.truth(node[0])
        return (_all if node.name == "And" else _any)(partial(self.truth, part) for part in node.arguments)

    def sounds(self, node: Node) -> list[Stretch]:
        """In the order of their starts, unless they are sorted."""
        return self._once(node, partial(self._sounds, node))

    def test(self, node: Node, one: Stretch, group: list[Stretch]) -> bool:
        """`group` is what `others` means."""
        self.world.work += 1
        word: Any = node[0].name if node.arguments else node.name
        match node.name:
            case "During":
                return self._test_during(node[0], self.time(node[1]), one, group)
            case "Is":
                return any(self._is(one, word, node[1].name, number) for number, _ in self.number(node[2]))
            case "Than":
                return self._than(one, word, node[1].name, node[2], group)
            case "Falls":
                return self._falls(one, word, self.time(node[1]))
            case "Relate":
                rivals = self._rivals(node[1], one, group, word)
                return _any(partial(self._relate, word, one, rival) for rival in rivals)
            case "Apart":
                gaps = (
                    read_pair(one.motion, rival.motion, word, one.moment) for rival in self._rivals(node[1], one, group)
                )
                return any(compare(gap, node[2].name, number) for gap in gaps for number, _ in self.number(node[3]))
            case "Amid":
                sides = [_comparable(rival.read("azimuth")) for rival in self._rivals(node[0], one, group)]
                return len(sides) > 1 and min(sides) < _comparable(one.read("azimuth")) < max(sides)
            case "Among":
                return any(one.is_part_of(other) for other in self.sounds(node[0]))
            case "Then":
                return self._then(node, one, group)
            case "alone":
                return bool(
                    (self._voices()[to_frames(one.motion.time_s)] <= 1).sum() > thresholds.SAME_TIME_S * FRAMES_PER_S
                )
            case "Not":
                return not self.test(node[0], one, group)
            case "And" | "Or":
                return (_all if node.name == "And" else _any)(
                    partial(self.test, part, one, group) for part in node.arguments
                )
        return traits.has_trait(self.scene, one.motion, word, one.moment)

    def time(self, node: Node) -> Time:
        return self._once(node, partial(self._time, node))

    def number(self, node: Node) -> list[Reading]:
        """One for each sound that it is measured on, so none for a sound that is absent."""
        return self._once(node, partial(self._number, node))

    def spans(self, time: Time) -> tuple[Span, ...]:
        """The start, the middle and the end are thirds of the recording."""
        if time.spans_s is not None:
            return time.spans_s
        if time.instant or time.occasion is not None:
            raise Unknowable(_NOT_NAMED)
        return (third(time.moment, 0, self.scene.duration_s),)

    def _once[T](self, key: object, work: Callable[[], T]) -> T:
        if key not in self._values:
            self._values[key] = work()
        return self._values[key]

    def _sounds(self, node: Node) -> list[Stretch]:
        match node.name:
            case "anything" | "others":
                return _in_order(map(Stretch, self.world.sources()))
            case "Where":
                return self._passing(node[0], node[1])
            case "By":
                return self._cite(self._made(node, self._makers(node)))
            case "Makers":
                makers = (maker_of(self.world, one.motion) for one in self.sounds(node[0]))
                return self._cite({maker.track.id: Stretch(maker) for maker in makers}.values())
            case "Events":
                return _in_order(event for one in self.sounds(node[0]) for event in one.events())
            case "During":
                return self._during(self.sounds(node[0]), self.time(node[1]))
            case "Sorted" | "Top":
                return self._ranked(node)
            case "Nth":
                chosen = [nth(self.sounds(node[0]), round(place.value)) for place, _ in self.number(node[1])]
                return self._cite((one for one in chosen if one), narrows=True)
            case "Next" | "Previous":
                return self._neighbours(self.sounds(node[0]), 1 if node.name == "Next" else -1)
            case "And":
                first = self.sounds(node[0])
                return [*first, *(one for one in self.sounds(node[1]) if not any(map(one.is_part_of, first)))]
            case "Except":
                left_out = self.sounds(node[1])
                return [one for one in self.sounds(node[0]) if not any(map(one.is_part_of, left_out))]
        if isinstance(node.value, tuple):
            found = [Stretch(motion) for motion in self.world.sources() if motion.track.id in node.value]
            if not found:
                raise Unknowable("there is no such track")
            return self._cite(found)
        found = list(map(Stretch, self.world.named(str(node.value))))
        return _in_order(found) if naming.normalise(str(node.value)) in naming.ANY_SOUND else self._cite(found)

    def _makers(self, by: Node) -> list[Stretch]:
        """Where nobody coughed, the patient did not, whoever that is."""
        try:
            return self.sounds(by[1])
        except Unknowable:
            verb, noun = str(by[0].value), by[1].value
            is_human = all(is_a(kind, "person") for kind in naming.kinds_named(verb))
            made = (verb,) if is_human else naming.labels_doing(noun, verb) if noun and isinstance(noun, str) else ()
            if made and not any(map(self.world.named, made)):
                return []
            raise

    def _made(self, by: Node, makers: list[Stretch]) -> list[Stretch]:
        noun = by[1].value if isinstance(by[1].value, str) else ""
        return list(map(Stretch, made_by(self.world, str(by[0].value), noun, [one.motion for one in makers])))

    def _cite(self, sounds: Iterable[Stretch], narrows: bool = False) -> list[Stretch]:
        ordered = _in_order(sounds)
        for one in ordered:
            self.cited[one.id] = one if narrows else self.cited.get(one.id, one)
        return ordered

    def _passing(self, sounds: Node, test: Node, needs_all: bool = True) -> list[Stretch]:
        group = self.sounds(sounds)
        if sounds.name == "By" and _takes_time(test):  # "The man who coughed" moves, though his cough does not.
            makers = self._makers(sounds)
            if group and not {one.id for one in group} & {one.id for one in makers}:
                group = [one for one in makers if len(makers) == 1 or self._made(sounds, [one])] or group
        if sounds.name == LITERAL and isinstance(sounds.value, str) and sounds.value and _takes_time(test):
            kept = {track.id for track in naming.without_strays([one.motion.track for one in group])}
            group = [one for one in group if one.id in kept]
        return self._where(group, test, self._peers(sounds, group), needs_all)

    def _peers(self, sounds: Node, group: list[Stretch]) -> list[Stretch]:
        """ "Did the man speak first?" compares him with those who spoke, if anyone else did."""
        verbs = [str(node[0].value) for node in sounds.walk() if node.name == "By"]
        if len(group) != 1 or not verbs or naming.kinds_named(verbs[0]) != ("speech",):
            return group
        return list(map(Stretch, self.world.named(verbs[0])))

    def _where(self, sounds: list[Stretch], test: Node, group: list[Stretch], needs_all: bool = True) -> list[Stretch]:
        passed, doubt = [], None
        for one in sounds:
            try:
                if self.test(test, one, group):
                    passed.append(one)
                    self.found.setdefault(one.id, one)
            except Unknowable as reason:
                doubt = doubt or reason
            if passed and not needs_all:
                break
        if doubt and not passed:
            raise doubt
        return passed

    def _during(self, sounds: list[Stretch], time: Time) -> list[Stretch]:
        cut = [part for one in sounds if self._is_then(one, time) and (part := one.during(time))]
        if sounds and not cut and time.spans_s:
            who = name_of(sounds[0].motion.track, self.scene) if len(sounds) == 1 else "they"
            raise Unknowable(f"{who} made no sound at that time")
        return self._cite(cut, narrows=True) if all(one.id in self.cited for one in sounds) else cut

    def _test_during(self, test: Node, time: Time, one: Stretch, group: list[Stretch]) -> bool:
        takes_time = _takes_time(test) or test.name in ("starts", "stops")
        if not self._is_then(one, time):
            return False
        if part := one.during(time, takes_time):
            return self.test(test, part, group)
        # A silent source did nothing, but it was somewhere.
        if time.is_instant and not takes_time and test.name != "heard" and len(group) == 1:
            raise Unknowable(f"{name_of(one.motion.track, self.scene)} made no sound at that time")
        return False

    def _is_then(self, one: Stretch, time: Time) -> bool:
        """Of two phones that ring in turn, "at the end" means the second."""
        if time.moment not in ("start", "end"):
            return True
        alike = self._once("labels", self._extents)[one.motion.track.label]
        return one.motion.start_s < alike[0] if time.moment == "start" else one.motion.end_s > alike[1]

    def _extents(self) -> dict[str, Span]:
        """For each label, the first time that one of its tracks ends and the last that one starts."""
        extents: dict[str, Span] = defaultdict(lambda: (inf, -inf))
        for motion in self.world.heard.motions:
            first_end_s, last_start_s = extents[motion.track.label]
            extents[motion.track.label] = min(first_end_s, motion.end_s), max(last_start_s, motion.start_s)
        return extents

    def _ranked(self, node: Node) -> list[Stretch]:
        quantity, sense = cast(Quantity, node[1].name), ">" if node[2].name.startswith(">") else "<"
        sounds = self.sounds(node[0])
        self.world.work += len(sounds)
        ordered = sorted(sounds, key=lambda one: _comparable(self._read(one, quantity)), reverse=sense == ">")
        if node.name == "Sorted" or not ordered:
            return ordered
        best = ordered[0].read(quantity)
        if sense == ">" and best.value == 0 and best.unit not in ("bearing", "s", "dB"):
            return []
        return [one for one in ordered if not compare(best, sense, one.read(quantity))]

    def _neighbours(self, sounds: list[Stretch], way: int) -> list[Stretch]:
        """For each occurrence, that of another sound which starts next after it, or last before it."""
        ids = {one.id for one in sounds}
        events = [
            one for one in self.sounds(Node("Events", "sounds", (Node("anything", "sounds"),))) if one.id not in ids
        ]
        starts_s = [event.motion.start_s for event in events]
        own_s = [event.start_s for one in sounds for event in one.motion.events]
        places = np.searchsorted(starts_s, own_s, "right" if way > 0 else "left") - (way < 0)
        return [events[at] for at in sorted(set(places.tolist())) if 0 <= at < len(events)]

    def _read(self, one: Stretch, quantity: Quantity) -> Measurement:
        self.compared[one.id, quantity] = reading = one.read(quantity)
        return reading

    def _is(self, one: Stretch, quantity: Quantity, sense: str, number: Measurement) -> bool:
        if quantity == "distance" and one.moment in ("ever", "always") and sense != "=":
            quantity = "nearest_distance" if sense.startswith("<") == (one.moment == "ever") else "farthest_distance"
        return compare(self._read(one, quantity), sense, replace(number, unit=""))

    def _than(self, one: Stretch, quantity: Quantity, sense: str, other: Node, group: list[Stretch]) -> bool:
        own, compared = self._read(one, quantity), False
        for rival in self._rivals(other, one, group):
            compared = True
            if not compare(own, sense, self._read(rival, quantity)):
                return False
        if compared or (other.name == "others" and quantity in TIMINGS and sense != "="):
            return True
        if other.name != "others" and all(rival.is_part_of(one) for rival in self.sounds(other)):
            return False
        raise Unknowable("there is no second sound to compare it with" + (" at that time" if one.time else ""))

    def _rivals(
        self, node: Node, one: Stretch, group: list[Stretch], relation: Relation | None = None
    ) -> Iterable[Stretch]:
        """Seen at the same time as `one`. The others of a single sound are all that was heard."""
        is_group = node.name == "others" and len(group) > 1 and any(other.id != one.id for other in group)
        sounds = group if is_group else self.sounds(node)

        def as_seen() -> list[Stretch]:
            cut = (other.during(one.time) if one.time else other for other in sounds)
            return [replace(other, moment=one.moment) if one.moment != "overall" else other for other in cut if other]

        rivals = self._once((id(sounds), one.time, one.moment), lambda: (sounds, as_seen()))[1]
        if relation in REACH_S and len(rivals) > 2:
            near = self.world.heard.near_in_time(one.motion, REACH_S[relation])
            rivals = [rival for rival in rivals if rival.id in near or rival.id < 0]
        return (rival for rival in rivals if not rival.is_part_of(one))

    def _relate(self, relation: Relation, one: Stretch, rival: Stretch) -> bool:
        self.world.work += 1
        if holds := RELATIONS[relation](one.motion, rival.motion, one.moment):
            self.cited.setdefault(rival.id, rival)
        return holds

    def _falls(self, one: Stretch, quantity: Quantity, time: Time) -> bool:
        traits.course(one.motion, "log_distance" if quantity in _INSTANTS.values() else "azimuth")
        try:
            at_s = self._read(one, quantity).value
        except Unknowable:  # With its course known, it never did that.
            return False
        spans = (
            self.spans(time) if time.spans_s is not None else [third(time.moment, one.motion.start_s, one.motion.end_s)]
        )
        slack = INSTANT_S if time.is_instant else 0
        return any(start_s - slack <= at_s <= end_s + slack for start_s, end_s in spans)

    def _then(self, node: Node, one: Stretch, group: list[Stretch]) -> bool:
        first, second = node.arguments
        if all(not part.arguments and part.name != "alone" for part in node.arguments):
            return timing.in_sequence(self.scene, one.motion, cast(Any, first.name), cast(Any, second.name))
        halves = ((one.motion.part(0, split), one.motion.part(split, 1)) for split in timing.SPLITS)
        return any(self.test(first, Stretch(a), group) and self.test(second, Stretch(b), group) for a, b in halves)

    def _voices(self) -> np.ndarray:
        return self._once("voices", lambda: self._at_once(self.sounds(Node("anything", "sounds"))))

    def _at_once(self, sounds: list[Stretch]) -> np.ndarray:
        """How many of them sound in each frame. A pause between two words is no silence."""
        last_s = max([self.scene.duration_s, *(one.motion.end_s for one in sounds)])
        counts = np.zeros(round(last_s * FRAMES_PER_S) + 1, int)
        for event in (event for one in sounds for event in one.motion.events):
            counts[round(event.start_s * FRAMES_PER_S) : round(event.end_s * FRAMES_PER_S)] += 1
        return counts

    def _is_silent(self, time: Time) -> bool:
        silent = self._voices()[: max(round(self.scene.duration_s * FRAMES_PER_S), 1)] == 0
        if time.spans_s is None and time.moment in ("start", "end"):
            return bool((silent[:2] if time.moment == "start" else silent[-2:]).all())
        parts = (
            silent[int(start_s * FRAMES_PER_S) : int(min(end_s, len(silent)) * FRAMES_PER_S) + 1]
            for start_s, end_s in self.spans(time)
        )
        return any(
            part.all() if time.moment == "always" else part.sum() >= min(len(part), 3) for part in parts if len(part)
        )

    def _time(self, node: Node) -> Time:
        duration_s = self.scene.duration_s
        if node.name in get_args(Moment):
            return Time(moment=cast(Moment, node.name))
        if node.name in _INSTANTS:
            return Time(instant=_INSTANTS[node.name])
        match node.name:
            case "first_half" | "second_half":
                return Time.of([(0, duration_s / 2) if node.name == "first_half" else (duration_s / 2, duration_s)])
            case "At" | "Between":
                times_s = sorted(number.value for part in node.arguments for number, _ in self.number(part))
                if times_s and times_s[0] > duration_s:
                    raise Unknowable(f"the recording lasts only {duration_s:.1f} s")
                if node.name == "Between":
                    return Time.of([(times_s[0], times_s[-1])] if times_s else [])
                return Time.of((at_s := min(time_s, duration_s - FRAME_S / 2), at_s) for time_s in times_s)
            case "Last":
                return Time.of((max(duration_s - number.value, 0), duration_s) for number, _ in self.number(node[0]))
            case "Occasion":
                return Time(occasion=next((round(number.value) for number, _ in self.number(node[0])), 0))
            case "While":
                return Time.of(
                    (event.start_s, event.end_s) for one in self.sounds(node[0]) for event in one.motion.events
                )
            case "Start":
                return Time.of((one.motion.start_s,) * 2 for one in self.sounds(node[0])[:1])
            case "End":
                return Time.of(sorted((one.motion.end_s - FRAME_S,) * 2 for one in self.sounds(node[0]))[-1:])
            case "When":
                group = self.sounds(node[0])
                return Time.of(span for one in group for span in self.when(node[1], one, group))
            case "Before":
                if node[0].name == "At" and all(number.value > duration_s for number, _ in self.number(node[0][0])):
                    return Time.of([(0, duration_s)])
                return Time.of((0, start_s) for start_s, _ in self.spans(self.time(node[0]))[:1] if start_s > 0)
            case "After":
                return Time.of(
                    (end_s + FRAME_S * (node[0].name == "End"), inf) for _, end_s in self.spans(self.time(node[0]))[:1]
                )
        first, second = (self.time(part) for part in node.arguments)
        if first.is_instant and second.is_instant:
            return Time.of([*self.spans(first), *self.spans(second)])
        shared = ((max(a[0], b[0]), min(a[1], b[1])) for a in self.spans(first) for b in self.spans(second))
        return Time.of(span for span in shared if span[0] < span[1])

    def when(self, test: Node, one: Stretch, group: list[Stretch]) -> list[Span]:
        """The spans in which a test holds of a sound."""
        if test.name == "During":
            part = one.during(self.time(test[1]))
            return self.when(test[0], part, group) if part else []
        if test.name in _MOMENTARY:
            return [(one.read(_MOMENTARY[test.name]).value,) * 2] if self.test(test, one, group) else []
        if not test.arguments and test.name != "alone":
            name = {"nears": "approaches", "leaves": "recedes"}.get(test.name, test.name)
            return timing.spans_of(self.scene, one.motion, cast(Any, name))
        if test.name == "Is" and test[0].name in ("distance", "nearest_distance", "farthest_distance"):
            distances = np.exp(traits.course(one.motion, "log_distance").values)
            limits = [number for number, _ in self.number(test[2])]
            inside = [
                any(compare(Measurement(value, "m", 0), test[1].name, limit) for limit in limits) for value in distances
            ]
            return timing.runs(one.motion, np.array(inside))
        return [(event.motion.start_s, event.motion.end_s) for event in one.events() if self.test(test, event, group)]

    def _number(self, node: Node) -> list[Reading]:
        match node.name:
            case "length":
                return [(Measurement(self.scene.duration_s, "s", thresholds.SAME_TIME_S), None)]
            case "Count":
                return [(Measurement(len(self.sounds(node[0])), "", 0), None)]
            case "AtOnce":
                return [(Measurement(int(self._at_once(self.sounds(node[0])).max()), "", 0), None)]
            case "Measure":
                return self._measure(self.sounds(node[0]), cast(Quantity, node[1].name))
            case "Gap":
                return self._gap(node)
            case "Difference" | "Plus" | "Minus" | "Times":
                first, second = (self.number(part) for part in node.arguments)
                return [(_combined(node.name, a, b), one) for a, one in first for b, _ in second[:1]]
        return [(Measurement(cast(float, node.value), "", 0), None)]

    def _measure(self, sounds: list[Stretch], quantity: Quantity) -> list[Reading]:
        self.world.work += len(sounds)
        readings: list[Reading] = [(one.read(quantity), one) for one in sounds]
        if quantity in ("duration", "events") and len({one.motion.track.label for one in sounds}) == 1:
            return [(replace(readings[0][0], value=sum(number.value for number, _ in readings)), sounds[0])]
        return readings

    def _gap(self, node: Node) -> list[Reading]:
        first, second = self.sounds(node[0]), self.sounds(node[1])
        if node[2].name == "overlap" and node[0] != node[1] and first and second and len(first) + len(second) > 2:
            own, theirs = (np.flatnonzero(self._at_once(sounds)) for sounds in (first, second))
            return [(Measurement(len(np.intersect1d(own, theirs)) * FRAME_S, "s", thresholds.SAME_TIME_S), None)]
        if node[0] == node[1] and len(first) == 1:  # The pause between two rings of one phone.
            first = second = first[0].events()
        if node[0] == node[1] and len(first) > 2:
            raise Unknowable("more than two sounds were heard; name the two that are meant")
        pairs = (
            (one, rival) for one in first for rival in self._rivals(node[1], one, second) if not rival.is_part_of(one)
        )
        if node[0] == node[1]:
            pairs = ((one, rival) for one in first[:1] for rival in second[1:])
        quantity = cast(PairQuantity, node[2].name)
        return [(read_pair(one.motion, rival.motion, quantity, one.moment), None) for one, rival in islice(pairs, 1)]


def compare(own: Measurement, sense: str, other: Measurement) -> bool:
    """A number without a unit was given in the question, and is exact unless something is "about" it."""
    difference = _comparable(own) - _comparable(other) if own.unit and other.unit else own.value - other.value
    alike = max(own.alike, other.alike)
    if sense == "=":
        share = thresholds.SAME_SHARE * abs(other.value) if own.unit and not other.unit else 0
        return abs(difference) <= max(alike, share)
    # A third of "about the same" is too slight to call more or less, even on exact labels.
    margin = alike / 3 if own.unit and other.unit else 1e-9
    excess = difference if sense.startswith(">") else -difference
    return excess >= -margin if sense.endswith("=") else excess > margin


def third(moment: Moment, start_s: float, end_s: float) -> Span:
    """Any other moment than the start, the middle and the end is all of it."""
    first, last = {"start": (0, 1), "middle": (1, 2), "end": (2, 3)}.get(moment, (0, 3))
    return start_s + (end_s - start_s) * first / 3, start_s + (end_s - start_s) * last / 3


def _combined(operator: str, a: Measurement, b: Measurement) -> Measurement:
    values = {"Plus": a.value + b.value, "Minus": a.value - b.value, "Times": a.value * b.value}
    return replace(a, value=values.get(operator, abs(a.value - b.value)))


def _comparable(reading: Measurement) -> float:
    """Of two directions, "more" is the one farther to the left, also behind the recorder."""
    is_behind = reading.unit == "bearing" and abs(reading.value) > 90
    return float(fold_deg(reading.value)) if is_behind else reading.value


def _takes_time(test: Node) -> bool:
    return any(node.kind == "test" and node.name in MOVEMENTS for node in test.walk())


def _in_order(sounds: Iterable[Stretch]) -> list[Stretch]:
    return sorted(sounds, key=lambda one: one.motion.start_s)


def _any(tests: Iterable[Callable[[], bool]]) -> bool:
    """One that holds settles it, even beside one that cannot be told."""
    doubt = None
    for test in tests:
        try:
            if test():
                return True
        except Unknowable as reason:
            doubt = doubt or reason
    if doubt:
        raise doubt
    return False


def _all(tests: Iterable[Callable[[], bool]]) -> bool:
    return not _any(partial(_fails, test) for test in tests)


def _fails(test: Callable[[], bool]) -> bool:
    return not test()
