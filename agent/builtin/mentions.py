"""Reads a mention such as "both of the dogs on the left": which name, which of its tracks, and how many of them."""

import re
from dataclasses import dataclass, replace
from math import inf
from typing import Literal

from agent.builtin.parser import Words
from agent.builtin.words import find_names, value_of
from soundscene.queries import naming
from soundscene.records import Scene, Track
from soundscene.vocabulary import GROUPS, LABELS, is_a

type Quantifier = Literal["the", "any", "all", "none", "count", "which"]


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_QUANTIFIERS: dict[Quantifier, frozenset[str]] = {
    "which": _set("which what who whose"),
    "none": _set("neither none no nothing nobody"),
    "any": _set("a an any some either anything something anyone someone anybody somebody another"),
    "all": _set("both all every each everything everyone everybody they them their these those others"),
}
_PRONOUNS = {"he": "man", "him": "man", "his": "man", "she": "woman", "her": "woman", "it": "", "its": ""}
_ORDINALS = {"first": 0, "earlier": 0, "second": 1, "third": 2, "fourth": 3, "last": -1, "later": -1}
_ORDINALS |= {"initial": 0, "opening": 0, "final": -1}
_VERBS = _set(
    "open close shut go sound start stop begin end ring rang run ran play come came speak spoke went turn on off"
)
_DESCRIBING = _set(
    "moving stationary static still closer nearer nearest closest farther further farthest furthest louder loudest "
    "quieter quietest left right leftmost rightmost approaching receding distant nearby faster fastest slower longest"
)
_OPENS_DESCRIPTION = _set("that who which on in to at from toward towards heard")
_EMPTY_OF_NAME = frozenset().union(
    *_QUANTIFIERS.values(), _PRONOUNS, _ORDINALS, _DESCRIBING,
    _set("the this that my our your of 's , is other else same main only just exactly at least most more fewer less"),
    _set("than several multiple many different distinct separate following kind type whoever single audio active"),
    _set("sound source noise event track thing object one item emitter and or set pair burst playing sounding making"),
    _set("clatter racket din signal bit part bout round lot batch stretch occurrence instance very actual whatever"),
    _set("hand doing previous next new"),
)  # fmt: skip


@dataclass(frozen=True)
class Mention:
    name: str
    """Empty where any sound is meant."""
    tracks: tuple[Track, ...]
    quantifier: Quantifier = "the"
    bounds: tuple[float, float] = (1, inf)
    """How many tracks must fit, for the quantifier "count"."""
    certain: bool = True
    is_other: bool = False
    """As in "one comes closer while the other moves away"."""
    description: str = ""
    """Such as "on the left": words that pick among the tracks, and that only the parser can read."""


def extra_names(scene: Scene) -> frozenset[str]:
    """The scene's labels that are outside the vocabulary."""
    labels = {track.label for track in scene.tracks}.union(scene.listened_for)
    return frozenset(naming.normalise(label) for label in labels if label not in LABELS and label not in GROUPS) - {""}


def read_mention(scene: Scene, span: Words, earlier: list[Mention]) -> list[Mention]:
    """`earlier` is what a pronoun or "the other" refers to; "they" may stand for several mentions."""
    names = find_names(span, extra_names(scene))
    inside_name = {at for first, last in names for at in range(first, last)}
    cuts = (at for at in range(1, len(span)) if span[at] in _OPENS_DESCRIPTION and at not in inside_name)
    cut = next((at for at in cuts if span[at + 1 : at + 2] not in (("least",), ("most",))), len(span))
    head, quantifier = span[:cut], _quantifier(span[:cut])
    name = _name(scene, head, [" ".join(span[first:last]) for first, last in names if last <= cut])

    if not name and "playing" in head and naming.match(scene, "player").tracks:
        name = "player"
    if span[cut : cut + 1] in (("who",), ("that",)) and (doer := _doer(scene, name, span[cut + 1 :])):
        name, span = doer, head

    if numbered := re.search(r"\b(?:track|source|sound) (\d+)$", " ".join(head)):
        return [Mention(numbered[0], tuple(track for track in scene.tracks if track.id == int(numbered[1])))]
    is_other = bool({"other", "others", "else", "another"} & set(head))
    if gendered := named(scene, _PRONOUNS[head[0]], "the").tracks if _PRONOUNS.get(head[0]) and not name else ():
        singular = [mention for mention in earlier if mention.quantifier not in ("all", "which")]
        earlier = [mention for mention in singular if any(track in gendered for track in mention.tracks)]
    if not name and not is_other and cut == len(span) and (referred := _referred(head, quantifier, earlier)):
        return referred

    mention = named(scene, name or _PRONOUNS.get(head[0], ""), quantifier)
    if (
        not name
        and len(earlier) == 1
        and len(earlier[0].tracks) > 1
        and (is_other or {"one", "them", "two"} & set(head))
    ):
        mention = replace(earlier[0], quantifier=quantifier, description="")
    elif not name and len(earlier) == 1 and earlier[0].name and head[-1] in (*_ORDINALS, "one"):
        # In "is the second phone closer than the first?", the first is a phone too.
        same = named(scene, earlier[0].name, quantifier)
        mention = same if len(same.tracks) > 1 else mention
    tracks = mention.tracks
    if is_other and (taken := {track.id for other in earlier for track in other.tracks}):
        tracks = tuple(track for track in tracks if track.id not in taken) or (tracks if len(taken) > 1 else ())
    if ordinals := [_ORDINALS[word] for word in head if word in _ORDINALS]:
        tracks = tuple(sorted(tracks, key=lambda track: track.time_s[0]))[ordinals[0] :][:1]
    description = span[cut:] or tuple(word for word in head if word in _DESCRIBING)
    if "distant" in description and {"more", "most"} & set(span):
        description = ("farthest",)
    return [
        replace(mention, tracks=tracks, bounds=bounds_in(head), is_other=is_other, description=" ".join(description))
    ]


def named(scene: Scene, name: str, quantifier: Quantifier) -> Mention:
    match = naming.match(scene, name)
    tracks = match.tracks
    if naming.kinds_named(name) == ("person",) and quantifier not in ("any", "none"):
        # A voice and footsteps are probably one person.
        tracks = [track for track in tracks if is_a(track.label, "speech")] or tracks
    return Mention(name, tuple(naming.without_fragments(tracks)), quantifier, certain=match.certain)


def implied(scene: Scene, words: Words) -> Mention:
    """The subject of a clause that names none: a "her" as in "describe her path", or else any sound."""
    meant = (named(scene, _PRONOUNS[word], "the") for word in words if _PRONOUNS.get(word))
    return next(meant, None) or named(scene, "", "the")


def bounds_in(text: Words, numbers: list[float] | None = None) -> tuple[float, float]:
    """The range, ends included, in words such as "at least two" or "between 1 and 3". A bare number is both ends."""
    if numbers is None:
        numbers = [value for word in text if (value := value_of(word)) is not None]
    if not numbers:
        return (2 if {"several", "multiple", "many"} & set(text) else 1), inf
    number, joined = numbers[0], " ".join(text)
    just = 1e-6
    if len(numbers) > 1:
        return min(numbers[:2]), max(numbers[:2])
    if re.search(r"at most|no more|or (less|fewer)|within|up to", joined):
        return -inf, number
    if re.search(r"at least|or more", joined):
        return number, inf
    if re.search(r"\b(more|over|above|beyond|after|greater|longer|farther|further|later)\b", joined):
        return number + just, inf
    if re.search(r"\b(less|fewer|under|below|before|shorter|closer|earlier|first)\b", joined):
        return -inf, number - just
    return number, number


def _quantifier(head: Words) -> Quantifier:
    words = set(head)
    numbered = any(value_of(word) is not None for word in head if word != "one")
    if head[0] in _QUANTIFIERS["which"]:
        return "which"
    if words & {"than", "least", "exactly", "several", "multiple"} or head[:2] in (("only", "one"), ("just", "one")):
        return "count"
    if head[0] == "the" and "of" in head and head[1] not in ("two", "rest", "others"):
        return "the"
    for quantifier in ("none", "any", "all"):
        if words & _QUANTIFIERS[quantifier]:
            return quantifier
    if head[0] == "one":
        return "any"
    if numbered:
        return "all" if head[0] == "the" else "count"
    return "all" if naming.singular(head[-1]) != head[-1] or head[-1] in ("people", "men", "women") else "the"


def _referred(head: Words, quantifier: Quantifier, earlier: list[Mention]) -> list[Mention]:
    if len(earlier) == 1 and (head[0] in _PRONOUNS or head[0] in ("they", "their", "them")):
        return earlier
    if len(earlier) == 1 and quantifier == "the" and len(head) == 2 and head[1] in ("sound", "source"):
        return earlier
    if len(earlier) == 1 and head[0] in ("both", "neither") and len(earlier[0].tracks) == 2:
        return [replace(earlier[0], quantifier=quantifier)]
    if len(earlier) > 1 and quantifier == "all" and not {"all", "every", "everything"} & set(head):
        return earlier
    if len(earlier) > 1 and quantifier == "none":
        return [replace(mention, quantifier="none") for mention in earlier]
    return earlier[:1] if head[0] in _PRONOUNS else []


def _name(scene: Scene, head: Words, names: list[str]) -> str:
    content = [word for word in head if value_of(word) is None and not {word, naming.singular(word)} & _EMPTY_OF_NAME]
    if not names:
        return " ".join(content)
    # "The dog whistle" is no dog, though "the dog whistling" is.
    if content and not names[-1].endswith(content[-1]) and not _is_verb(content[-1]):
        in_names = {word for name in names for word in name.split()}
        if content[-1] not in in_names:
            return " ".join(content)
    best = names[0]
    for name in names[1:]:
        # "The man walking" is the man, but "someone laughing" is the laughter.
        is_vague = naming.kinds_named(best) == ("person",) or not naming.match(scene, best).tracks
        only_says_how = name.endswith("ing") and not (is_vague and naming.match(scene, name).tracks)
        if not only_says_how and not is_kind_of(best, name):
            best = name
    return best


def _is_verb(word: str) -> bool:
    return word.endswith(("ing", "ed")) or bool({word, word.removesuffix("s"), word.removesuffix("es")} & _VERBS)


def _doer(scene: Scene, name: str, description: Words) -> str | None:
    """For "the person who laughs", which is the laughter."""
    verbs = [word for word in description if word not in ("is", "was", "'s", "keeps")]
    if len(verbs) != 1 or (name and naming.kinds_named(name) != ("person",)):
        return None
    stem = re.sub("(s|ed|ing)$", "", verbs[0])
    return next((word for word in (verbs[0], f"{stem}ing") if naming.match(scene, word).tracks), None)


def is_kind_of(name: str, other: str) -> bool:
    """Whether `other` adds nothing to `name`, as "voice" adds nothing to "man"."""
    return all(any(is_a(kind, wider) for wider in naming.kinds_named(other)) for kind in naming.kinds_named(name))
