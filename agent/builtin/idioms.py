"""Puts slang, dialect and jargon into plain words before the parser reads them. `idioms.txt` gives the notation."""

import re
from functools import cache, partial
from pathlib import Path


def plain(words: list[str], names: frozenset[str] = frozenset()) -> list[str]:
    """`names` are labels that a user typed, which stay as they are."""
    text = " ".join(words)
    for pattern, meaning in _idioms():
        text = " ".join(pattern.sub(partial(_replaced, meaning, names), text).split())
    return text.split() or words


@cache
def _idioms() -> list[tuple[re.Pattern[str], str]]:
    text = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8")
    lines = re.findall(r"(?m)^([^#=\n]*)= (?:(.*) > )?(.*)", text)
    return [(_compiled(lead, idiom), meaning) for meaning, lead, idiom in lines]


def _compiled(lead: str, idiom: str) -> re.Pattern[str]:
    idiom = re.sub(r"~(\w+|\([^()]*\))", lambda verbs: "(?<!the )" + re.sub(r"\w+", _any_form, verbs[1]), idiom)
    return re.compile(rf"(?<!\S)(?P<lead>(?:{lead}) ?)(?<!\S)(?P<idiom>{idiom})(?!\S)")


def _any_form(verb: re.Match[str]) -> str:
    return f"(?:{verb[0]}(?:e?s)?|{verb[0].removesuffix('e')}{verb[0][-1]}?(?:ed|ing?))"


def _replaced(meaning: str, names: frozenset[str], found: re.Match[str]) -> str:
    if any(f" {found['idiom']} " in f" {name} " for name in names):
        return found[0]
    ending = next(filter(found["idiom"].split()[0].endswith, ("ing", "in", "ed", "s", "")))
    if meaning.startswith("~"):
        verb, rest = meaning[1:].split(" ", 1)
        root = verb.removesuffix("e").replace("stop", "stopp")
        meaning = {"": verb, "s": f"{verb}s", "ed": f"{root}ed"}.get(ending, f"{root}ing") + f" {rest}"
    return found["lead"] + meaning.strip()
