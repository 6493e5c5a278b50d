"""From a name such as "the guy" to the tracks that it may mean."""

import re
from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, lru_cache

from soundscene import thresholds
from soundscene.geometry import FRAMES_PER_S
from soundscene.queries.verbs import DOES, IS_DONE
from soundscene.records import UNKNOWN_LABEL, Scene, Track
from soundscene.vocabulary import GROUPS, LABELS, ancestors, is_a

ANY_SOUND = frozenset({"", "sound", "source", "sound source", "noise", "event", "sound event", "track", "thing"})
NOT_LISTENED_FOR = "is not among the sounds that were listened for"
_USING = re.compile(r"us(e[ds]?|ing)|operat(e[ds]?|ing)|sound(s|ed|ing)?")
_ARTICLES = ("the", "a", "an")
_PRONOUNS = {"he": "man", "him": "man", "his": "man", "she": "woman", "her": "woman", "hers": "woman"}
_IRREGULAR = {
    "rang": "ring", "rung": "ring", "spoke": "speak", "spoken": "speak", "sang": "sing", "sung": "sing", "ran": "run",
    "broke": "break", "broken": "break", "blew": "blow", "flew": "fly", "ate": "eat", "drank": "drink", "fell": "fall",
    "swept": "sweep", "drove": "drive", "struck": "strike", "said": "say", "blown": "blow", "flown": "fly",
    "fallen": "fall", "spun": "spin", "lit": "light", "slid": "slide", "eaten": "eat", "driven": "drive",
}  # fmt: skip


class Fit(IntEnum):
    """How well a label answers to a name."""

    NO = 0
    MAY_BE = 1
    """A musical instrument may be "the cello", and a car may be "the truck"."""
    KIND = 2
    EXACT = 3


@dataclass(frozen=True)
class Match:
    tracks: list[Track]
    certain: bool = True
    """False where the tracks only may be that sound: "the cello", when "musical instrument" was heard."""


@lru_cache(65536)
def normalise(name: str) -> str:
    """Lower case, without articles and plural endings, so that "The dogs" and "dog" meet."""
    return " ".join(singular(word) for word in re.findall(r"[^\W_]+", name.lower()) if word not in _ARTICLES)


def singular(word: str) -> str:
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-1] if word.endswith("s") and not word.endswith(("ss", "us", "is")) and len(word) > 3 else word


@lru_cache(65536)
def stem(word: str) -> str:
    """What the forms of a word share, so that "rang", "rings" and "ringing" meet. It need not be a word."""
    word = _IRREGULAR.get(word, singular(word))
    if (bare := re.sub(r"(?<=\w\w)ied$", "y", word)) == word:
        bare = re.sub(r"(?:ing|ed)$", "", word)
    if len(bare) < 3 or not re.search("[aeiouy]", bare):
        bare = word
    bare = re.sub(r"([^ls])\1$", r"\1", bare) if bare != word else bare
    return bare.removesuffix("e") if len(bare) > 4 else bare


@cache
def known_stems() -> dict[str, tuple[str, ...]]:
    """`known_names` of one word, by their stems."""
    return {stem(name): kinds for name, kinds in known_names().items() if " " not in name}


@cache
def known_names() -> dict[str, tuple[str, ...]]:
    """Each normalised name, with the labels and groups that it may stand for."""
    meanings = defaultdict(list)
    for label in LABELS.values():
        for name in (label.name, *label.names, *label.examples):
            meanings[normalise(name)].append(label.name)
    for group in GROUPS.values():
        for name in (group.name, *group.names):
            meanings[normalise(name)].append(group.name)
    meanings |= {pronoun: meanings[name] for pronoun, name in _PRONOUNS.items()}
    return {name: tuple(dict.fromkeys(kinds)) for name, kinds in meanings.items()}


@lru_cache(4096)
def kinds_named(name: str) -> tuple[str, ...]:
    """The labels and groups that a name stands for; text outside the vocabulary stands for itself."""
    plain = normalise(name)
    return known_names().get(plain) or known_stems().get(stem(plain)) or _kinds_in_parts(plain) or (plain,)


def _kinds_in_parts(name: str) -> tuple[str, ...]:
    """For a name with its own verb or a broader name: "falling keys", "teeth brushed", "kid talking"."""
    for one, other in (name.partition(" ")[::2], name.rpartition(" ")[::-2]):
        if kinds := known_names().get(other):
            broader = known_names().get(one) or known_stems().get(stem(one), ())
            narrower = tuple(kind for kind in kinds if any(is_a(kind, wider) for wider in broader))
            if found := narrower or _labels_with_verb(other, one):
                return found
    return ()


def match(scene: Scene, name: str) -> Match:
    """The tracks that best fit a name: by their own label, else by a broader label or a runner-up."""
    if normalise(name) in ANY_SOUND:
        return Match(list(scene.tracks))
    best = max((fit(track.label, name) for track in scene.tracks), default=Fit.NO)
    if best > Fit.MAY_BE:
        return Match([track for track in scene.tracks if fit(track.label, name) == best])
    labels = ((track, (track.label, *track.other_labels)) for track in scene.tracks)
    return Match([track for track, own in labels if any(fit(label, name) for label in own)], certain=False)


@lru_cache(65536)
def fit(label: str, name: str) -> Fit:
    wanted, kinds = normalise(name), kinds_named(name)
    if normalise(label) == wanted:
        return Fit.KIND if wanted in map(normalise, GROUPS) else Fit.EXACT
    if _falls_under(label, kinds):
        return Fit.MAY_BE if _is_example(wanted) else Fit.KIND
    if _typed_label_says(label, wanted):
        return Fit.KIND
    return Fit.MAY_BE if any(is_a(kind, label) for kind in kinds) else Fit.NO


@lru_cache(4096)
def may_be_one(name: str, other: str) -> bool:
    """Whether one source could answer to both names, as to "speaker" and "woman"."""
    return any(fit(label, name) and fit(label, other) for label in (*LABELS, name, other))


@lru_cache(4096)
def labels_doing(noun: str, verb: str) -> tuple[str, ...]:
    """The labels that the vocabulary describes in both words: "car" and "honked" give the car horn."""
    wanted = {stem(word) for word in normalise(f"{noun} {verb}").split()}
    described = (label for label in LABELS if any(wanted <= words for words in _wordings(label)))
    return tuple(dict.fromkeys([*described, *_labels_with_verb(noun, verb)]))


def _labels_with_verb(noun: str, verb: str) -> tuple[str, ...]:
    """Kinds of the noun or, failing those, labels that have it in a name, as "broken window" has."""
    labels = [label for label in LABELS.values() if stem(verb) in _verbs(label.name)]
    own = tuple(label.name for label in labels if any(is_a(label.name, kind) for kind in kinds_named(noun)))
    within = f" {normalise(noun)} "
    named = ((one.name, f" {normalise(name)} ") for one in labels for name in (*one.names, *one.examples))
    return own or tuple(dict.fromkeys(label for label, name in named if within in name))


@lru_cache(65536)
def adds_nothing(word: str, name: str) -> bool:
    """Whether a word only repeats a name: "whirring" beside "blender", or "person" beside "spoke"."""
    kinds = kinds_named(name)
    if kinds_named(word) == ("person",) and all(is_a(kind, "person") for kind in kinds):
        return True
    return (
        kinds_named(word) == kinds or bool(_USING.fullmatch(word)) or any(stem(word) in _verbs(kind) for kind in kinds)
    )


@lru_cache(4096)
def is_anothers_verb(word: str, name: str) -> bool:
    """Whether it is the verb of other sounds only: a tap that runs is heard, but a man who runs does more."""
    is_known = normalise(name) in known_names()
    is_own = adds_nothing(word, name) or bool(labels_doing(name, word))
    return is_known and not is_own and any(stem(word) in _verbs(label) for label in LABELS)


@lru_cache(4096)
def _verbs(kind: str) -> set[str]:
    listed = (table.get(own, ()) for own in (kind, *ancestors(kind)) for table in (DOES, IS_DONE))
    return {stem(form) for verbs in listed for verb in verbs for form in (verb, f"{verb.removesuffix('e')}ing")}


def describes(label: str, verb: str) -> bool:
    """Whether a verb is one for this sound, as "run" is for a tap."""
    wordings = (words for own in (label, *ancestors(label)) for words in _wordings(own))
    return any(stem(verb) in words for words in (_verbs(label), *wordings))


@lru_cache(4096)
def _wordings(label: str) -> list[set[str]]:
    texts = (label, *LABELS[label].names, *LABELS[label].phrases) if label in LABELS else (label,)
    return [{stem(word) for word in normalise(text).split()} for text in texts]


def without_strays(tracks: list[Track]) -> list[Track]:
    """Drop brief fragments beside a much longer track, for a name that means one source."""
    longest = max((len(track.time_s) for track in tracks), default=0)
    least = min(thresholds.STRAY_S * FRAMES_PER_S, thresholds.STRAY_SHARE * longest)
    return [track for track in tracks if len(track.time_s) >= least]


def without_fragments(tracks: list[Track]) -> list[Track]:
    """Drop the strays of each label. Exact tracks, as in a label file, are all real and all kept."""
    by_label = defaultdict(list)
    for track in tracks:
        by_label[track.label].append(track)
    kept = {track.id for group in by_label.values() for track in without_strays(group)}
    return [track for track in tracks if track.id in kept or not (track.azimuth_noise_deg or track.distance_noise)]


def why_not_ruled_out(scene: Scene, name: str) -> str | None:
    """Why a sound without a track may still be in the recording, or None if it is not."""
    if normalise(name) in ANY_SOUND:
        return None
    if not any(fit(label, name) for label in scene.listened_for):
        return f'"{name}" {NOT_LISTENED_FOR}'
    if any(track.label == UNKNOWN_LABEL and not track.other_labels for track in scene.tracks):
        return f'an unknown sound was heard, which could be "{name}"'
    return None


def _falls_under(label: str, kinds: tuple[str, ...]) -> bool:
    own = (label,) if label in LABELS or label in GROUPS else kinds_named(label)
    return any(is_a(meaning, kind) for meaning in own for kind in kinds)


def _is_example(name: str) -> bool:
    return any(
        name == normalise(example) for kind in kinds_named(name) if kind in LABELS for example in LABELS[kind].examples
    )


def _typed_label_says(label: str, name: str) -> bool:
    """A label that a user typed, "a red tractor idling", answers to any of its own words."""
    return label not in LABELS and label not in GROUPS and f" {name} " in f" {normalise(label)} "
