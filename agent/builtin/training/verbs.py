"""Enough English inflection to fit a paraphrase's verbs to its sentence."""

import re
from typing import Literal

from soundscene.queries.naming import stem

Tense = Literal["base", "present", "past", "gerund"]

# fmt: off
SOUND_VERBS = (
    "speak", "talk", "ring", "bark", "laugh", "clap", "knock", "cough", "cry", "honk", "chirp", "sneeze", "snore",
    "scream", "whistle", "meow", "moo", "oink", "bleat", "crow", "cluck", "croak", "giggle", "chuckle", "type", "flush",
    "slam", "creak", "drip", "chime", "beep", "rain", "thunder", "vacuum", "drill", "applaud", "chat", "breathe",
    "shatter", "tick", "boil", "sizzle", "chop", "snap", "shriek", "tweet", "squeak", "click", "sing", "shout", "howl",
    "growl", "whisper", "hum", "buzz", "bang", "wail", "yell", "roar", "hiss", "rattle", "blare", "toll", "purr", "sob",
)
# fmt: on
SOUND_STEMS = frozenset(map(stem, SOUND_VERBS))
"""Verbs that are sounds wherever they stand. Others, such as "run", are marked in the paraphrases."""

_PAST = {
    "be": "was", "become": "became", "begin": "began", "blow": "blew", "come": "came", "creep": "crept", "cut": "cut",
    "do": "did", "draw": "drew", "drive": "drove", "fall": "fell", "fly": "flew", "get": "got", "give": "gave",
    "go": "went", "grow": "grew", "hang": "hung", "have": "had", "hold": "held", "keep": "kept", "leave": "left",
    "lose": "lost", "make": "made", "put": "put", "ring": "rang", "rise": "rose", "run": "ran", "say": "said",
    "set": "set", "shoot": "shot", "shrink": "shrank", "sing": "sang", "sink": "sank", "sit": "sat", "slide": "slid",
    "speak": "spoke", "speed": "sped", "stand": "stood", "stick": "stuck", "sweep": "swept", "swing": "swung",
    "take": "took", "break": "broke", "eat": "ate", "wind": "wound", "strike": "struck", "drink": "drank",
    "shut": "shut", "quit": "quit", "let": "let", "bear": "bore", "beat": "beat", "spit": "spat",
}  # fmt: skip
_PRESENT = {"be": "is", "have": "has"}
_DOUBLED = {
    "begin", "chat", "chop", "chug", "clap", "cut", "dip", "drip", "drop", "drum", "flip", "get", "glug", "hop", "hum",
    "let", "occur", "overlap", "pan", "plop", "pop", "put", "quit", "rap", "rev", "run", "scrub", "set", "shut", "sip",
    "sit", "slam", "snap", "sob", "span", "spit", "step", "stir", "stop", "strum", "swap", "tap", "throb", "thud",
    "trot", "whir", "whiz", "yap",
}  # fmt: skip
_MARKED = re.compile(r"~\s*((?:barely|hardly|never) )?(\w+)")


def inflect_marked(text: str, tense: Tense) -> str:
    """Inflect each verb that follows a `~`."""
    return _MARKED.sub(lambda verb: (verb[1] or "") + inflect(verb[2], tense), text)


def inflect(verb: str, tense: Tense) -> str:
    if tense == "base":
        return verb
    ends_in_y = re.search("[^aeiou]y$", verb)
    if tense == "present":
        regular = verb + ("es" if verb.endswith(("s", "sh", "ch", "o", "z")) else "s")
        return _PRESENT.get(verb, verb[:-1] + "ies" if ends_in_y else regular)
    root = verb + verb[-1] if verb in _DOUBLED else verb.removesuffix("e")
    if tense == "past":
        return _PAST.get(verb, verb[:-1] + "ied" if ends_in_y else root + "ed")
    return "being" if verb == "be" else root + "ing"
