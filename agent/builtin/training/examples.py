"""Turns a marked-up text into words with their targets, roughened the way that typed questions are."""

import re
from dataclasses import dataclass
from functools import cache

from agent.builtin import words
from agent.builtin.meanings import Joiner, Role
from agent.builtin.network import UNKNOWN
from agent.builtin.training.compounds import Text
from agent.builtin.training.texts import TextWriter

_MARKS: dict[str, Role] = {
    "<S": "subject",
    "<O": "object",
    "<A": "anchor",
    "<T": "time",
    "<V": "value",
    "<Z": "aside",
    "<C": "context",
    "<X": "excluded",
}
_POSSESSIVES = {"he": "his", "him": "his", "she": "her", "it": "its", "they": "their"}
_OWNING = re.compile(rf"\b({'|'.join(_POSSESSIVES)}) >'s")
_DROPPED_WHEN_TERSE = frozenset({"the", "a", "an", "does", "did", "do", "is", "was", ",", "'s", "its"})


@dataclass
class Example:
    text: Text
    words: list[str]
    roles: list[Role]
    joiners: list[Joiner]
    clause_of_word: list[int]


def roughen(text: Text, writer: TextWriter) -> Example:
    rng = writer.rng
    example = Example(text, [], [], [], [])
    terse = rng.random() < 0.1 and not any("<Z" in part.text for part in text.parts)
    for index, part in enumerate(text.parts):
        tagged = _tagged(part.text)
        if terse:
            tagged = [tagged[0], *(pair for pair in tagged[1:] if pair[0] not in _DROPPED_WHEN_TERSE)]
            tagged = tagged[1:] if not index and len(tagged) > 2 and tagged[0][0] in _DROPPED_WHEN_TERSE else tagged
        # A stray word outside any mention teaches the parser to read past what it does not know.
        gaps = [at for at in range(1, len(tagged)) if tagged[at - 1][1] == tagged[at][1] == "none"]
        if len(gaps) > 1 and rng.random() < 0.3:
            at = rng.choice(gaps)
            stray = rng.choices(
                [UNKNOWN, *map(rng.choice, (writer.odd_words, writer.adverbs)), writer.draw("$HEDGE")], [1, 2, 2, 4]
            )[0]
            tagged[at:at] = [(word, "none") for word in stray.split()]
        elif len(gaps) > 2 and rng.random() < 0.04:
            at = rng.choice(gaps)
            tagged[at:at] = [(word, "aside") for word in (",", *writer.babble().split(), ",")]
        for at, (word, role) in enumerate(tagged):
            example.words.append("'s" if word == "is" and at and rng.random() < 0.1 else word)
            example.roles.append(role)
            example.joiners.append(part.joiner if index and not at else "inside")
            example.clause_of_word.append(index)
    return example


def _tagged(marked: str) -> list[tuple[str, Role]]:
    roles: list[Role] = ["none"]
    tagged = []
    marked = _OWNING.sub(lambda found: f"{_POSSESSIVES[found[1]]} >", marked)
    for chunk in marked.replace(">'s", "> 's").split():
        if chunk == ">":
            roles.pop()
        elif chunk in _MARKS:
            roles.append(_MARKS[chunk])
        else:
            tagged += [(word, roles[-1]) for word in _split(chunk)]
    return tagged


@cache
def _split(chunk: str) -> list[str]:
    return [chunk] if chunk in ",." else words.split(chunk)
