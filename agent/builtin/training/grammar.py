"""Reads the paraphrase files and draws texts from their templates.

A template is text with alternatives, `(a|b|)`, and macros, `$NAME`, defined as `$NAME = template`. `$S`, `$O` and `$A`
stand for the subject, object and anchor, `$T` for a time and `$V` for a value (`markup.py`). Under a heading
`[predicate]` or `[predicate when]`, a line is one of:

    ~move closer                  a clause about $S; `~` marks the verb, which is inflected to fit the sentence
    $S's distance ~shrink         a clause with a subject of its own
    + ~cross paths                a clause that needs several subjects
    ? is there $S                 a whole question; `which:` and `count:` likewise, for those forms
    = closer                      a fragment, as in a choice; `=range,path` limits it to those topics
    : the left                    a place, as in "from the left to the front" or "to the left and back"
    @mirror leftward              the lines of another heading in this file, with left and right swapped

Under `[when name]` the lines are phrases of time; `^` marks one that goes before the verb.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

from soundscene.queries.naming import stem

PARAPHRASES = Path(__file__).with_name("paraphrases")

type Template = tuple[str | list[Template], ...]
"""Pieces in order: text, a macro, or a list of alternatives."""

_KINDS = {"+": "plural", "?": "question", "which:": "which", "count:": "count", "=": "fragment", ":": "place"}
_MIRRORED = {"left": "right", "right": "left"}


@dataclass(frozen=True)
class Line:
    predicate: str
    when: str
    kind: str
    template: str
    topics: tuple[str, ...] = ()


class Grammar:
    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.macros: dict[str, str] = {}
        self.lines: list[Line] = []
        self.whens: dict[str, list[str]] = defaultdict(list)
        self.by_file: dict[str, list[Line]] = {}
        for path in sorted(PARAPHRASES.glob("*.txt")):
            first = len(self.lines)
            self._read(path)
            self.by_file[path.stem] = self.lines[first:]
        self._origins = {line.template: "clause" for line in self.lines}
        self._origins |= {phrase.removeprefix("^"): "time" for phrases in self.whens.values() for phrase in phrases}
        self.drawn: dict[str, str] = {}
        """The stems of the words drawn from a clause's template or from a phrase of time, with which it was."""

    def templates(self) -> list[str]:
        return list(self._origins)

    def draw(self, template: str, **macros: str) -> str:
        """One text from a template. `macros` add to, or replace, those of the files."""
        pieces: list[str] = []
        self._expand(_compile(template), macros, pieces)
        text = " ".join("".join(pieces).split())
        if origin := self._origins.get(template):
            self.note(text, origin)
        return text

    def note(self, text: str, origin: str) -> None:
        self.drawn |= {stem(word.strip("~§")): origin for word in text.split()}

    def _expand(self, template: Template, macros: Mapping[str, str], pieces: list[str]) -> None:
        for piece in template:
            if isinstance(piece, list):
                self._expand(piece[int(self.rng.random() * len(piece))], macros, pieces)
            elif piece[0] == "$":
                name = piece[1:]
                self._expand(_compile(macros[name] if name in macros else self.macros[name]), macros, pieces)
            else:
                pieces.append(piece)

    def _read(self, path: Path) -> None:
        heading, first = "", len(self.lines)
        for text in path.read_text(encoding="utf-8").splitlines():
            if not text or text.startswith("#"):
                continue
            if macro := re.fullmatch(r"\$([A-Z_]+) = (.*)", text):
                self.macros[macro[1]] = macro[2]
            elif text.startswith("["):
                heading = text.strip("[]")
            elif heading.startswith("when "):
                self.whens[heading.removeprefix("when ")].append(text)
            elif text.startswith("@mirror "):
                source = text.removeprefix("@mirror ")
                self.lines += [
                    _mirrored(line, heading.split()[0]) for line in self.lines[first:] if line.predicate == source
                ]
            else:
                self.lines.append(_line(heading, text))


def _line(heading: str, text: str) -> Line:
    predicate, _, when = (heading, "", "") if " or " in heading else heading.partition(" ")
    mark, _, rest = text.partition(" ")
    if mark.startswith("="):
        return Line(predicate, when or "whole", "fragment", rest, tuple(filter(None, mark[1:].split(","))))
    return Line(predicate, when or "whole", _KINDS.get(mark, "clause"), rest if mark in _KINDS else text)


def _mirrored(line: Line, predicate: str) -> Line:
    template = re.sub("left|right", lambda side: _MIRRORED[side[0]], line.template).replace("r to l", "l to r")
    return Line(predicate, line.when, line.kind, template, line.topics)


@cache
def _compile(template: str) -> Template:
    if template.count("(") != template.count(")"):
        raise ValueError(f"unbalanced brackets in {template!r}")
    return (_alternatives(iter(re.findall(r"[()|]|\$[A-Z_]+|[^()|$]+", template))),)


def _alternatives(symbols: Iterator[str]) -> list[Template]:
    options: list[list[str | list[Template]]] = [[]]
    for symbol in symbols:
        if symbol == ")":
            break
        if symbol == "|":
            options.append([])
        else:
            options[-1].append(_alternatives(symbols) if symbol == "(" else symbol)
    return [tuple(option) for option in options]
