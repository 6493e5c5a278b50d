"""A query in words, so that an answer can say what was checked."""

import re

from soundscene.queries.language import LITERAL, TABLE, Node
from soundscene.queries.naming import adds_nothing, kinds_named, known_names, normalise, singular
from soundscene.queries.quantities import title
from soundscene.vocabulary import GROUPS, LABELS, is_a
from soundscene.wording import bearing, called

# fmt: off
TRAITS = {
    "heard": "was heard", "pauses": "paused", "starts": "started", "stops": "stopped", "moves": "moved",
    "still": "stayed still", "turns_back": "turned back", "returns": "came back to where it began",
    "passes_by": "passed by", "circles": "circled", "fast": "moved fast", "slow": "moved slowly",
    "speeds_up": "sped up", "slows_down": "slowed down", "steady_speed": "kept a steady speed",
    "starts_moving": "set off after a rest", "stops_moving": "came to rest", "approaches": "came closer",
    "recedes": "moved away", "nears": "came closer", "leaves": "moved away", "distance_changes": "changed its distance",
    "distance_steady": "kept its distance", "closer_then_farther": "came closer and then moved away",
    "farther_then_closer": "moved away and then came back", "ends_as_far": "ended as far away as it began",
    "ends_same_direction": "ended in the direction where it began", "leftward": "moved to the left",
    "rightward": "moved to the right", "clockwise": "moved clockwise", "anticlockwise": "moved anticlockwise",
    "direction_changes": "changed direction", "direction_steady": "kept its direction", "crosses": "changed sides",
    "crosses_leftward": "crossed to the left", "crosses_rightward": "crossed to the right",
    "keeps_side": "kept to one side", "toward_centre": "moved towards the centre",
    "away_from_centre": "moved away from the centre", "rises": "rose", "sinks": "sank", "louder": "got louder",
    "quieter": "got quieter", "level_steady": "kept its level", "mostly_direction": "changed more in direction",
    "mostly_distance": "changed more in distance", "only_direction": "changed only in direction",
    "only_distance": "changed only in distance", "both_change": "changed in direction and distance",
    "equal_change": "changed as much in direction as in distance", "left": "was on the left",
    "right": "was on the right", "front": "was in front", "behind": "was behind", "slightly_left": "was slightly left",
    "slightly_right": "was slightly right", "far_left": "was far to the left", "far_right": "was far to the right",
    "left_of_centre": "was left of centre", "right_of_centre": "was right of centre",
    "front_half": "was in the front half", "back_half": "was in the back half", "to_one_side": "was to one side",
    "above": "was above", "below": "was below", "near": "was near", "far": "was far away",
}
_WORDS = {
    "overlaps": "overlapped with", "ends_before": "ended before", "starts_after": "started after the end of",
    "same_side": "was on the same side as", "opposite_sides": "was on the other side from",
    "same_way": "moved the same way as", "opposite_ways": "moved the opposite way to",
    "cross_paths": "crossed paths with", "converge": "got closer to", "diverge": "got farther from",
    "inside": "fell within", "covers": "lasted through", "followed_by": "was soon followed by",
    "preceded_by": "came soon after", "<": "less than", "<=": "at most", "=": "equal to", ">=": "at least",
    ">": "more than", "overall": "overall", "start": "at the start", "middle": "in the middle", "end": "at the end",
    "ever": "at some point", "always": "throughout", "first_half": "in the first half",
    "second_half": "in the second half", "at_nearest": "at its nearest", "at_farthest": "at its farthest",
}
_COMPARATIVES = {
    "distance": ("was closer than", "was as far as", "was farther than"),
    "azimuth": ("was right of", "was in the direction of", "was left of"),
    "onset": ("started before", "started with", "started after"),
    "offset": ("ended before", "ended with", "ended after"),
    "duration": ("was briefer than", "lasted as long as", "lasted longer than"),
    "level": ("was quieter than", "was as loud as", "was louder than"),
    "speed": ("was slower than", "was as fast as", "was faster than"),
}
_SUPERLATIVES = {
    "distance": ("was closest", "was farthest"), "azimuth": ("was farthest right", "was farthest left"),
    "onset": ("started first", "started last"), "offset": ("ended first", "ended last"),
    "duration": ("was briefest", "lasted longest"), "level": ("was quietest", "was loudest"),
    "speed": ("was slowest", "was fastest"),
}
_AMOUNTS = {
    "duration": "was heard for {} s", "longest_event": "went on for {} s at a stretch",
    "longest_pause": "paused for {} s", "distance": "was {} m away", "nearest_distance": "was {} m away at its nearest",
    "farthest_distance": "was {} m away at its farthest", "path": "covered {} m", "approach": "came {} m closer",
    "retreat": "moved {} m away", "speed": "moved at {} m/s", "direction_change": "changed direction by {}°",
    "distance_change": "changed its distance by {} m", "leftward_change": "moved {}° to the left",
    "rightward_change": "moved {}° to the right", "off_centre": "was {}° from straight ahead",
}
_MEASURES = {
    "duration": "how long {} was heard", "onset": "when {} started", "offset": "when {} ended",
    "distance": "how far away {} was", "nearest_distance": "how close {} came", "speed": "how fast {} moved",
    "path": "how far {} travelled",
}
# fmt: on
_PLURALS = ("people", "men", "women", "children", "cattle", "teeth")
_TIMES = {"1": "once", "2": "twice"}
_ORDINALS = {1: "first", 2: "second", 3: "third", 4: "fourth", -1: "last"}
_AS_OBJECT = {"he": "him", "she": "her"}
_NO_ARTICLE = frozenset({"he", "she", "someone", "somebody", "anyone", "anybody", "everyone", "everybody", "nobody"})


def say(node: Node) -> str:
    if node.name == LITERAL:
        return _literal(node)
    if node.kind == "quantity":
        return title(node.name)  # type: ignore[arg-type]
    parts = [say(argument) for argument in node.arguments]
    match node.name, [argument.name for argument in node.arguments]:
        case "Than", [quantity, "<" | "=" | ">" as sense, _] if quantity in _COMPARATIVES:
            return f"{_COMPARATIVES[quantity]['<=>'.index(sense)]} {parts[2]}"
        case "Before" | "After", ["While" | "At" | "Start" | "End"]:
            return f"{node.name.lower()} {parts[0].partition(' ')[2]}"
        case "At" | "Between" | "Last", [*names] if set(names) == {LITERAL}:
            parts = [f"{part} s" for part in parts]
        case "Nth" | "Occasion", [*inner, "literal"]:
            parts[-1] = _ORDINALS.get(round(float(parts[-1])), f"{parts[-1]}th")
            if inner == ["Events"]:
                return f"the {parts[-1]} occurrence of {say(node[0][0])}"
        case "By", _ if is_own_sound(node):
            return parts[1]
        case "By", ["literal", _]:
            verb = str(node[0].value)
            made = parts[0] if kinds_named(verb)[0] in (*LABELS, *GROUPS) else f'"{verb}"'
            return f"{made} from {_AS_OBJECT.get(parts[1], parts[1])}"
        case "Any", ["And", _]:
            return f"{say(node[0][0])} or {say(node[0][1])} {parts[1]}"
        case "Minus", ["literal", "literal"] if node[0].value == 0:
            return f"-{parts[1]}"
        case "Is", ["azimuth", "<" | "=" | ">" as sense, _] if re.fullmatch(r"-?[\d.]+", parts[2]):
            way = {"<": "right of", "=": "at", ">": "left of"}[sense]
            return f"was {way} {bearing(float(parts[2]))}"
        case "Is", [quantity, _, "literal"] if quantity in _AMOUNTS:
            return _AMOUNTS[quantity].format(f"{parts[1].replace('equal to', 'about')} {parts[2]}")
        case "Measure", [_, quantity] if quantity in _MEASURES:
            return _MEASURES[quantity].format(parts[0])
        case "Apart", ["separation" | "angle" as gap, _, _, "literal"]:
            unit = "°" if gap == "angle" else " m"
            return f"was {parts[2].replace('equal to', 'about')} {parts[3]}{unit} from {parts[1]}"
        case "Makers", ["Where"] if node[0][1].name == "heard":
            return f"who made {say(node[0][0])}"
        case "Top", [among, quantity, "<" | ">" as sense]:
            least, most = _SUPERLATIVES.get(quantity, (f"had the least {parts[1]}", f"had the greatest {parts[1]}"))
            which = "the sound that" if among == "anything" else f"whichever of {parts[0]}"
            return f"{which} {most if sense == '>' else least}"
        case "Where", ["anything", "Among"]:
            return say(node[1][0])
        case "Count", _ if occurring := _occurring(node[0]):
            return f"the number of times that {' '.join(filter(None, occurring))}"
        case "Compare", ["Count", _, "literal"] if occurring := _occurring(node[0][0]):
            often = f"{parts[1].replace('equal to', 'exactly')} {_TIMES.get(parts[2], f'{parts[2]} times')}"
            return f"{occurring[0]} {often} {occurring[1]}".strip()
        case "Every", ["Events", _]:
            return f"every occurrence of {say(node[0][0])} {parts[1]}"
        case "Not", ["Any"] if node[0][1].name == "heard":
            return agreeing(say(node[0][0]), "was not heard")
        case "Any" | "When", _:
            parts[1] = agreeing(parts[0], parts[1]).removeprefix(f"{parts[0]} ")
        case "Not", _ if node.kind == "test" and parts[0].startswith("was "):
            return f"was not {parts[0].removeprefix('was ')}"
    reads = TABLE[node.name, node.kind].reads if (node.name, node.kind) in TABLE else ""
    words = TRAITS if node.kind == "test" else _WORDS
    return reads.format(*parts) if reads else words.get(node.name, node.name.replace("_", " "))


def noun(name: str) -> str:
    """A name as it was asked, or else the vocabulary's word for it: "knocked" is a knock."""
    is_plain = normalise(name) in known_names() and name not in _NO_ARTICLE and name not in ("him", "her", "his")
    return called(name if is_plain else kinds_named(name)[0])


def agreeing(subject: str, predicate: str) -> str:
    """ "The dog was heard", but "the footsteps were heard"."""
    last = subject.rpartition(" ")[2]
    is_plural = last in _PLURALS or singular(last) != last
    return f"{subject} {re.sub(r'^was\b', 'were', predicate) if is_plural else predicate}"


def is_own_sound(sounds: Node) -> bool:
    """Whether a verb only says that the sound was made: a dog's bark is the dog, and a man's cough is not the man."""
    if sounds.name != "By" or not isinstance(sounds[1].value, str) or sounds[1].name != LITERAL:
        return False
    verb, name = str(sounds[0].value), sounds[1].value
    is_broader = all(any(is_a(kind, own) for own in kinds_named(verb)) for kind in kinds_named(name))
    return is_broader or adds_nothing(verb, name)


def _occurring(sounds: Node) -> tuple[str, str] | None:
    """For a count of occurrences: that the sound was heard, and when."""
    if sounds.name == "Events":
        return agreeing(say(sounds[0]), "was heard"), ""
    if sounds.name == "Where" and sounds[0].name == "Events" and str(sounds[1]).startswith("During(heard,"):
        return agreeing(say(sounds[0][0]), "was heard"), say(sounds[1][1])
    return None


def _literal(node: Node) -> str:
    if isinstance(node.value, tuple):
        return f"track {', '.join(map(str, node.value))}"
    if isinstance(node.value, float):
        return f"{node.value:g}"
    return node.value if node.value in _NO_ARTICLE else f"the {noun(node.value)}" if node.value else "any sound"
