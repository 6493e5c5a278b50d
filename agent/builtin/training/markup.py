"""Reads the marks in a drawn clause, and makes a tree of each sound that it mentions.

`<S the dog >` is a subject, `<O` an object, `<A` an anchor in time, `<C` what a later pronoun means, `<X` a sound
that is left out, `<T` a time, `<V` a value and `<Z` an aside. Within a mention, `<N` is the name itself and `{left}`
says what the words before it mean. `§` follows a verb of sound.
"""

import re
from dataclasses import dataclass, field

from agent.builtin import words
from agent.builtin.training.verbs import SOUND_STEMS
from soundscene.queries.naming import known_names, normalise, stem

ANYTHING = "anything"
REFERENT = "referent"
"""Stands for the clause's subject within its object: "the knock before it"."""
PRONOUNS = frozenset(
    {"it", "they", "them", "its", "their", "he", "she", "him", "his", "her", "that", "who", "which", ""}
)
_AGENTS = frozenset({"someone", "somebody", "anyone", "anybody", "person", "people", "nobody"})
_BEING_ON = frozenset({"running", "playing", "working", "ran", "played", "runs", "plays"})
_SOURCES = _AGENTS | {"speaker", "talker", "voice", "man", "woman", "guy", "lady"}
_ORDINALS = {"first": 1, "earlier": 1, "earliest": 1, "second": 2, "third": 3, "fourth": 4}
_ORDINALS |= dict.fromkeys(("last", "later", "final", "latest"), -1)
_POSSESSIVES = {"he": "his", "him": "his", "she": "her", "it": "its", "they": "their"}
_OWNING = re.compile(rf"\b({'|'.join(_POSSESSIVES)}) >'s")


@dataclass
class Mention:
    role: str
    words: list[str] = field(default_factory=list)
    name: list[str] = field(default_factory=list)
    notes: list[tuple[str, str]] = field(default_factory=list)
    """Each with the word before it."""
    verb: str = ""

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def points_back(self) -> bool:
        """ "That sound" is the one last named, if there is one."""
        return bool(re.fullmatch("(that|this|the) (sound|source|noise|event)", self.text)) and not self.name

    @property
    def noun(self) -> str:
        """The name that it goes by, or "" for any sound."""
        tokens = words.tokens(" ".join(self.name or self.words))
        names = [token for token in tokens if normalise(token) in known_names()]
        if self.name:
            return names[0] if names and "'s" in tokens else " ".join(tokens)
        return next((name for name in names if name != self.verb and name not in ("walking", "sound")), "")

    def tree(self, ties: dict[str, str], stands_for: str = "") -> str:
        """`stands_for` is the tree that a pronoun takes. `ties` gains the words that narrow the sound down."""
        noun = self.noun
        tree = stands_for or (f'"{noun}"' if noun else ANYTHING)
        # "What was running?" asks what was on.
        if self.verb and not (self.text.startswith(("what", "which")) and tree == ANYTHING and self.verb in _BEING_ON):
            is_anybody = tree == ANYTHING or tree.strip('"') in _AGENTS or noun == self.verb
            tree = f'"{self.verb}"' if is_anybody else f'By("{self.verb}", {tree})'
        for note, word in self.notes:
            if note == "id":
                return f"[{self.words[-1]}]"
            tree, ties[word] = _narrowed(tree, note, word, is_source=normalise(noun) in {"", *_SOURCES})
        if not self.notes and (word := next((word for word in self.words if word in _ORDINALS), "")):
            tree, ties[word] = _narrowed(tree, "nth", word, is_source=normalise(noun) in {"", *_SOURCES})
        return tree


@dataclass
class Clause:
    said: list[tuple[str, str]] = field(default_factory=list)
    """Each chunk of the text with its mark, which is "" outside any."""
    mentions: list[Mention] = field(default_factory=list)

    def of(self, role: str) -> list[Mention]:
        return [mention for mention in self.mentions if mention.role == role]

    def numbers(self, role: str) -> list[str]:
        return [f"{words.number_in(mention.words[0]):g}" for mention in self.of(role)]

    def says(self, pattern: str) -> bool:
        """Whether its own words, outside mentions and asides, match."""
        return bool(re.search(rf"\b(?:{pattern})\b", " ".join(word for word, mark in self.said if not mark)))


def read(marked: str) -> Clause:
    clause, marks, loose_verb = Clause(), [""], ""
    marked = _OWNING.sub(lambda found: f"{_POSSESSIVES[found[1]]} >", marked).replace(">'s", "> 's")
    open_mention: Mention | None = None
    for chunk in marked.split():
        if chunk == ">":
            open_mention = open_mention if marks.pop() in "NZ" else None
        elif chunk[0] == "<":
            marks.append(chunk[1])
            if chunk[1] not in "NZ" and ("Z" not in marks or chunk[1] == "C"):
                clause.mentions.append(open_mention := Mention(chunk[1]))
        elif chunk[0] == "{":
            if open_mention:
                open_mention.notes.append((chunk[1:-1], open_mention.words[-1]))
        else:
            word = chunk.replace("§", "")
            clause.said.append((word, marks[-1] if open_mention or "Z" not in marks else "Z"))
            is_verb = marks[-1] != "N" and ("§" in chunk or (not open_mention and stem(word) in SOUND_STEMS))
            if open_mention:
                open_mention.words.append(word)
                open_mention.name += [word] if marks[-1] == "N" else []
                open_mention.verb = word if is_verb else open_mention.verb
            elif is_verb and "Z" not in marks:
                sounds = [mention for mention in clause.mentions if mention.role in "SOA"]
                if sounds:
                    # In "did the man and the woman both cough?", each of them coughs.
                    for mention in sounds if clause.said[-2][0] == "both" else sounds[-1:]:
                        mention.verb = word
                else:
                    loose_verb = word
    if loose_verb:
        if not clause.of("S"):
            clause.mentions.append(Mention("S"))
        clause.of("S")[0].verb = loose_verb
    return clause


def ordinal_in(clause: Clause) -> int | None:
    return next((_ORDINALS[word] for word, mark in reversed(clause.said) if not mark and word in _ORDINALS), None)


def _narrowed(tree: str, note: str, word: str, is_source: bool) -> tuple[str, str]:
    """With the symbol to which the word is tied."""
    if note == "nth":
        return f"Nth({tree if is_source else f'Events({tree})'}, {_ORDINALS[word]})", "Nth"
    if note in ("before", "after"):
        return f'Where({tree}, Than(onset, "{"<" if note == "before" else ">"}", {REFERENT}))', "onset"
    if note[-1] in "+-":
        return f'Top({tree}, {note[:-1]}, "{">" if note[-1] == "+" else "<"}")', note[:-1]
    trait, _, moment = note.partition("@")
    return f"Where({tree}, {f'During({trait}, {moment})' if moment else trait})", trait
