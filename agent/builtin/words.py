"""Splits a question into words, and finds its numbers and the names of sounds."""

import re
from collections.abc import Sequence
from functools import cache

from soundscene.queries.naming import known_names, singular

NUMBER = "<number>"
_LONGEST_NAME = 4

_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_VALUES = {word: float(value) for value, word in enumerate(_NUMBER_WORDS)}
_VALUES |= {"fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "ninety": 90, "half": 0.5}
_ORDINALS = ("second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_UNIT = "met(?:re|er)|sec"
_LONG_UNIT = r"(?:minute|hour)\b"
_COUNT = rf"(\d+(?:\.\d+)?|{'|'.join(_VALUES)})"
_AND = r",? ?(?:and )?"
_COMPARATIVES = "closer|nearer|farther|further|louder|quieter|faster|slower|longer|shorter|more|less"


def _add_half(found: re.Match[str]) -> str:
    """For "two and a half", "two seconds and a half" and "a metre and a half"."""
    first, last = found[1], (found[2] or "").strip()
    if last and (value := value_of(last)) is not None:
        return f"{first} {value + 0.5}"
    if (value := value_of(first)) is not None:
        return f"{value + 0.5} {last}"
    return f"{'' if first == 'a' else first} 1.5 {last}" if last else f"1.5 {first}"


def _seconds(found: re.Match[str]) -> str:
    """From hours, minutes and seconds, any of which may be missing."""
    hours, minutes, seconds = (value_of(part or "0") or 0 for part in found.groups())
    return f"{3600 * hours + 60 * minutes + seconds:g} s"


def _nth_minute(found: re.Match[str]) -> str:
    start_s = 60 * (_ORDINALS.index(found[1]) + 1)
    return f"between {start_s} s and {start_s + 60} s"


def _ordinal(found: re.Match[str]) -> str:
    return str(_ORDINALS.index(found[0]) + 2)


_SPELLED_OUT = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        ("[\u2018\u2019]", "'"),
        ("\u2212", "-"),
        (r"\bcan'?t\b|\bcannot\b", "can not"),
        (r"\b(do|does|did|is|was|are|were|has|have|could|would)n'?t\b", r"\1 not"),
        (r"\b(what|where|who|how|there|that)s\b", r"\1 's"),
        (r"'re\b", " are"),
        (r"'d\b", " did"),
        (r"-+>|\u2192|(?<=[\ds])\s?[-\u2013]\s?(?=\d)", " to "),
        (r"\b(?:(\d+):)?(\d+):(\d\d(?:\.\d+)?)\b", _seconds),
        (rf"\b(?:an?|(first|last|final|opening|closing)) (?={_LONG_UNIT})(?!\w+ and a half)", r"\1 1 "),
        (rf"\bhalf[ -]+(?:1 )?(?={_LONG_UNIT})", "0.5 "),
        (rf"\b(?:in |during )?the ({'|'.join(_ORDINALS)}) minute\b", _nth_minute),
        (r"(?<=first | last )0.5 hour\b", "30 minutes"),
        (
            rf"\b(?:{_COUNT} ?h(?:ours?|rs?)?{_AND})?{_COUNT} ?min(?:ute)?s?{_AND}{_COUNT} ?s(?:ec(?:ond)?s?)?\b",
            _seconds,
        ),
        (rf"\b{_COUNT} ?h(?:ours?|rs?)?{_AND}{_COUNT} ?min(?:ute)?s?\b()", _seconds),
        (r"\bfirst(?= and the \w+ second\b)", "1"),
        (r"\bat (?:the|its|his|her) turning point\b", "when it turns around"),
        (r"\b(first|second|last) (\w+)( [^,.]* than the (?:first|second|last))\W*$", r"\1 \2\3 \2"),
        (r"\bm/s\b", "m per s"),
        ("°", " degrees "),
        ("&", " and "),
        ("%", " percent "),
        (r"\bi\.e\.", " , that is "),
        (r"'m\b", " am"),
        (r"'ve\b", " have"),
        (r"[\u2014\u2013()]| - ", " , "),
        (r"[.?!;]+ +(?=\w)", " . "),
        (r"[\s.,]+$", ""),
        (
            rf"\b((?:is|was|are|were) [^,.]*\b(?:{_COMPARATIVES})(?: \w+){{0,3}}) then(?= (?:the|him|her|\d))",
            r"\1 than",
        ),
        (r"\b(\w+) (\w+ )?and a half\b", _add_half),
        (rf"\b(?:a )?couple (?:of )?(?={_UNIT})", "2 "),
        (rf"\bhalf an? (?={_UNIT})", "0.5 "),
        (r"\ba (?=met(?:re|er)\b|second(?:$| (?:or|in|into|long|later|before|after|of|,)\b))", "one "),
        (rf"\b(?:{'|'.join(_ORDINALS)})(?= second\b| and the \w+ second\b)", _ordinal),
    ]
]
_SHORTHAND = {"u": "you", "ur": "your", "l": "left", "r": "right", "vs": "or", "versus": "or", "b4": "before"}
_SHORTHAND |= {"fella": "guy", "leftish": "left", "rightish": "right", "centreish": "centre"}
_SHORTHAND |= {"gettin": "getting", "comin": "coming", "goin": "going", "movin": "moving", "btw": "between"}
_SHORTHAND |= {"pls": "please", "plz": "please", "dist": "distance", "dir": "direction", "rn": "now", "abt": "about"}
_TAG = re.compile(
    r" [,.] (?:(?:do|does|did|is|was|are|were|has|have) (?:not )?(?:it|he|she|they|there)(?: not)?"
    r"|(?:am i|is that|is this) (?:right|correct|true|so|it|how it (?:goes|is)|what happens))$"
)
_WORD = re.compile(r"(?<!\w)-?\d*\.?\d+|\d+|'s\b|[^\W\d_]+|[,:.]")


def split(text: str) -> list[str]:
    text = text.lower()
    for pattern, replacement in _SPELLED_OUT:
        text = pattern.sub(replacement, text)  # type: ignore[call-overload]
    return [_SHORTHAND.get(word, word) for word in _WORD.findall(text)]


def without_tag(words: list[str]) -> list[str]:
    """A statement asks the same with or without "…, doesn't he?" or "… Am I right?"."""
    text = " ".join(words)
    found = _TAG.search(text)
    # After a denial, "…, did it?" turns the question round, which the parser knows.
    return (
        text[: found.start()].split() if found and not {"not", "never"} & set(text[: found.start()].split()) else words
    )


def value_of(word: str) -> float | None:
    return float(word) if word[-1].isdecimal() else _VALUES.get(word)


def token_of(word: str) -> str:
    """The parser need not know which number it reads, except for those that are also ordinary words."""
    return NUMBER if word not in ("one", "half") and value_of(word) is not None else word


def find_names(words: Sequence[str], extra_names: frozenset[str] = frozenset()) -> list[tuple[int, int]]:
    """Where the words name a sound, as (first, past the last). The longest name wins."""
    stems = [singular(word) for word in words]
    spans, first = [], 0
    while first < len(words):
        length = 0
        if stems[first] in _first_words() or extra_names:
            for length in range(min(_LONGEST_NAME, len(words) - first), -1, -1):
                name = " ".join(stem for stem in stems[first : first + length] if stem not in ("the", "a"))
                ends_on_article = length and {stems[first], stems[first + length - 1]} & {"the", "a"}
                if (name in known_names() or name in extra_names) and not ends_on_article:
                    break
        if length:
            spans.append((first, first + length))
        first += length or 1
    return spans


def join_split_names(words: Sequence[str]) -> list[str]:
    """For "foot steps" and "air plane", whose halves mean nothing or something else."""
    joined: list[str] = []
    for word in words:
        is_half = joined and len(joined[-1]) > 2 and len(word) > 2 and singular(joined[-1] + word) in known_names()
        if is_half and f"{joined[-1]} {singular(word)}" not in known_names():
            joined[-1] += word
        else:
            joined.append(word)
    return joined


def name_flags(words: Sequence[str], extra_names: frozenset[str] = frozenset()) -> list[int]:
    flags = [0] * len(words)
    for first, last in find_names(words, extra_names):
        flags[first:last] = [1] * (last - first)
    return flags


@cache
def _first_words() -> frozenset[str]:
    return frozenset(name.split()[0] for name in known_names())
