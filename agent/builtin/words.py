"""Splits a question into words, and finds its numbers and the names of sounds."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise

from soundscene.answers import NO, YES
from soundscene.queries.naming import known_names, known_stems, singular, stem

NUMBER = "<number>"
_LONGEST_NAME = 4

_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_VALUES = {word: float(value) for value, word in enumerate(_NUMBER_WORDS)}
_TEENS = ("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen")
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_VALUES |= {word: 13 + at for at, word in enumerate(_TEENS)} | {word: 20 + 10 * at for at, word in enumerate(_TENS)}
_VALUES |= {"hundred": 100, "half": 0.5}
_ORDINALS = ("second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_IMPLIED = {"once": 1, "twice": 2, "thrice": 3, "first": 1} | {word: at + 2 for at, word in enumerate(_ORDINALS)}
_PARTS = {"third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_METRE, _AN_HOUR = "met(?:re|er)s?", "(?: ?/ ?| per | +1 )h(?:ou)?r?"
# The parser copies a number without its unit, so every unit must become a base unit first. Speeds lead the lengths.
_IN_BASE_UNITS = {
    f"kph|kmh|(?:km|kilo{_METRE}){_AN_HOUR}": (1 / 3.6, "m per s"), f"mph|miles?{_AN_HOUR}": (0.44704, "m per s"),
    "h(?:ou)?rs?": (3600, "s"), "min(?:ute)?s?": (60, "s"), "ms|millisec(?:ond)?s?": (0.001, "s"),
    f"km|kilo{_METRE}": (1000, "m"), f"cm|centi{_METRE}": (0.01, "m"), f"mm|milli{_METRE}": (0.001, "m"),
    "miles?": (1609.344, "m"), "yards?|yds?": (0.9144, "m"), "f(?:ee|oo)?t": (0.3048, "m"),
    "inch(?:es)?": (0.0254, "m"),
}  # fmt: skip
_MULTIPLES = {"dozen": 12, "hundred": 100, "thousand": 1000}
_UNIT = "met(?:re|er)|sec|min"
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


def _converted(found: re.Match[str]) -> str:
    """To seconds, metres or metres a second, at both ends of a range."""
    first, link, last, unit = found.groups()
    factor, base = next(target for pattern, target in _IN_BASE_UNITS.items() if re.fullmatch(pattern, unit))
    return f"{f'{(value_of(first) or 0) * factor:g}{link}' if first else ''}{(value_of(last) or 0) * factor:g} {base}"


def _multiplied(found: re.Match[str]) -> str:
    """For "a dozen", "half a dozen" and "two hundred"."""
    return f"{(value_of(found[1].split()[0]) or 1) * _MULTIPLES[found[2]]:g}"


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
        (r"\b(?:1st|2nd|3rd|[4-9]th)\b", lambda found: ("first", *_ORDINALS)[int(found[0][0]) - 1]),
        (
            rf"\b({'|'.join(_TENS)})[ -]({'|'.join(_NUMBER_WORDS[1:10])})\b",
            lambda found: f"{_VALUES[found[1]] + _VALUES[found[2]]:g}",
        ),
        (r"\b\d{1,3}(?:,\d{3})+\b", lambda found: found[0].replace(",", "")),
        (rf"(?<![\d,])(\d+),(?=\d\d? ?(?:m\b|s\b|{_UNIT}))", r"\1."),
        (rf"\b(half a|a|\d+|{'|'.join(_NUMBER_WORDS)}) ({'|'.join(_MULTIPLES)})\b", _multiplied),
        (r"^a single\b", "one"),
        (r"\bno[ -]?one\b", "nobody"),
        (r"\bcan'?t\b|\bcannot\b", "can not"),
        (r"\b(do|does|did|is|was|are|were|has|have|had|could|would)n'?t\b", r"\1 not"),
        (r"\b(what|where|who|how|there|that|he|she|anyone|someone|anybody|somebody)s\b", r"\1 's"),
        (r"'re\b", " are"),
        (r"'d\b", " did"),
        (r"-+>|\u2192|(?<=[\ds])\s?[-\u2013]\s?(?=\d)", " to "),
        (r"\b(?:(\d+):)?(\d+):(\d\d(?:\.\d+)?)\b", _seconds),
        (rf"\b(?:an?|(first|last|final|opening|closing))[ -](?={_LONG_UNIT})(?!\w+ and a half)", r"\1 1 "),
        (rf"\bhalf[ -]+(?:1 )?(?={_LONG_UNIT})", "0.5 "),
        (rf"\b(?:in |during )?the ({'|'.join(_ORDINALS)}) minute\b", _nth_minute),
        (r"(?<=first | last )0.5 hour\b", "30 minutes"),
        (
            rf"\b(?:{_COUNT} ?h(?:ours?|rs?)?{_AND})?{_COUNT} ?min(?:ute)?s?{_AND}{_COUNT} ?s(?:ec(?:ond)?s?)?\b",
            _seconds,
        ),
        (rf"\b{_COUNT} ?h(?:ours?|rs?)?{_AND}{_COUNT} ?min(?:ute)?s?\b()", _seconds),
        (r"\bfirst(?= and the \w+ second\b)", "1"),
        (r"\bm/s\b", "m per s"),
        ("°", " degrees "),
        ("&", " and "),
        (r"(?<=\d)\+(?! ?\d)", " or more "),
        (r"(\d+) ?(?:%|per ?cent\b)", lambda found: f"{int(found[1]) / 100:g} share"),
        (
            rf"\b(a|one|two|three|\d)[ -]({'|'.join(_PARTS)})s?(?= of\b|\W*$)",
            lambda found: f"{(value_of(found[1]) or 1) / _PARTS[found[2]]:.2g} share",
        ),
        (r"\bi\.e\.", " , that is "),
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
        (r"\b(half )?an? (?=(?:mile|kilomet(?:re|er)|yard|inch)\b)", lambda found: "0.5 " if found[1] else "1 "),
        (rf"\b(?:{_COUNT}( (?:and|to) ))?{_COUNT}[ -]?({'|'.join(_IN_BASE_UNITS)})\b", _converted),
    ]
]
_SHORTHAND = {"u": "you", "ur": "your", "l": "left", "r": "right", "vs": "or", "versus": "or"}
CLOCK_TIME = re.compile(r"\b\d[\d:.]* ?(?:[ap]\.?m\b|o.?clock)|\b(?:midnight|noon|midday)\b", re.IGNORECASE)
FUNCTION_WORDS = frozenset(
    """a an the this that these those is was are were be been being am do does did has have had can could would will it
    its they them their there here i me my we us our you your of to in on at by for from with as and or but so if than
    what which who where when how any some 's , . :""".split()  # noqa: SIM905
)
"""They make the sentence. Every other word must be tied to the query."""
_AUXILIARIES = set("is was are were am do does did has have had can could would will should any".split())  # noqa: SIM905
_ASKING = {"what", "which", "who", "where", "how", "why"}
_EITHER_WILL_DO = re.compile(r"\b(any\w*(?! idea)|ever|either)\b.* or | or .*(?<!not )\bat (all|any \w+)$| or not$")
_OFFERS_A_CHOICE = re.compile(rf", or | or ({'|'.join(_AUXILIARIES)}|stay|remain|keep|always|never|neither|no)\b")
_WORD = re.compile(r"(?<!\w)-?\d*\.?\d+|\d+|'s\b|[^\W\d_]+|[,:.]")


def split(text: str) -> list[str]:
    text = text.lower()
    for pattern, replacement in _SPELLED_OUT:
        text = pattern.sub(replacement, text)  # type: ignore[call-overload]
    return [_SHORTHAND.get(word, word) for word in _WORD.findall(text)]


def tokens(text: str) -> list[str]:
    return joined(split(text))


def joined(words: list[str], extra_names: frozenset[str] = frozenset()) -> list[str]:
    """With each name of several words, such as "washing machine", as one."""
    words = _join_split_names(words)
    for first, last in reversed(_long_names(words, extra_names)):
        words[first:last] = [" ".join(words[first:last])]
    return words


def options_of(question: str, choices: Sequence[str]) -> Sequence[str]:
    """The choices, or Yes and No for a question that plainly takes those, or else none."""
    words = split(question)
    # "Can you say where it is?" asks where. "Is it true that the side from which it comes changes?" does not ask which.
    is_request = bool({"you", "idea"} & set(words[:2]))
    asks = (word in _ASKING and (is_request or not _is_relative(word, before)) for before, word in pairwise(words))
    # "Left or right?" offers a choice, but "ever left or right?" and "left or not?" do not.
    text = " ".join(words)
    is_open = any(asks) or ("or" in words and (_OFFERS_A_CHOICE.search(text) or not _EITHER_WILL_DO.search(text)))
    return choices or ((YES, NO) if set(words[:1]) & _AUXILIARIES and not is_open else ())


def _is_relative(word: str, before: str) -> bool:
    if word == "which" and before in ("from", "in", "at", "during"):
        return True
    return word in ("who", "which") and is_name(before)


def value_of(word: str) -> float | None:
    return float(word) if word[-1].isdecimal() and " " not in word else _VALUES.get(word)


def number_in(word: str) -> float | None:
    """Also for words that only imply one: "twice", "third"."""
    return _IMPLIED.get(word, value_of(word))


@lru_cache(65536)
def form_of(token: str) -> str:
    """What the network sees. It need not know which number it reads, or more of a name than its last word."""
    return NUMBER if token not in ("one", "half") and value_of(token) is not None else token.split()[-1]


@lru_cache(65536)
def is_name(token: str, extra_names: frozenset[str] = frozenset()) -> bool:
    return " " in token or singular(token) in extra_names or stem(token) in known_stems()


def _long_names(words: Sequence[str], extra_names: frozenset[str]) -> list[tuple[int, int]]:
    """As (first, past the last). The longest name wins."""
    plain = [singular(word) for word in words]
    spans, first = [], 0
    while first < len(words):
        last = first + 1
        if plain[first] in _first_words() or (extra_names and plain[first] not in ("the", "a")):
            for end in range(min(first + _LONGEST_NAME, len(words)), first + 1, -1):
                name = " ".join(word for word in plain[first:end] if word not in ("the", "a"))
                if (name in known_names() or name in extra_names) and plain[end - 1] not in ("the", "a"):
                    spans.append((first, last := end))
                    break
        first = last
    return spans


def _join_split_names(words: Sequence[str]) -> list[str]:
    """For "foot steps" and "air plane", whose halves mean nothing or something else."""
    whole: list[str] = []
    for word in words:
        is_half = whole and len(whole[-1]) > 2 and len(word) > 2 and singular(whole[-1] + word) in known_names()
        if is_half and f"{whole[-1]} {singular(word)}" not in known_names():
            whole[-1] += word
        else:
            whole.append(word)
    return whole


@cache
def _first_words() -> frozenset[str]:
    return frozenset(name.split()[0] for name in known_names() if " " in name)
