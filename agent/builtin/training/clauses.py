"""Turns one paraphrase into one clause: picks its subject, sentence frame, negation and phrase of time."""

import re
from collections import defaultdict
from typing import Literal, get_args

from agent.builtin.training.grammar import Grammar, Line
from agent.builtin.training.headings import ALTERNATIVES, Part
from agent.builtin.training.verbs import Tense, inflect_marked
from soundscene.queries.schema import Trait
from soundscene.queries.traits import PATTERNS, PLACES, TRENDS

type Frame = Literal["inverted", "declared", "bare"]
"""As in "did it move", "it moved", and "moved"."""

ONE = "<S $ONE >"
PAIR = "(both|||) <S $ONE > and <S $ONE > (both||||)"
SEVERAL = f"(<S $SEVERAL >|{PAIR}|{PAIR})"
_ANY_SUBJECT = "({})".format(
    "|".join([*[ONE] * 22, *["<S $SOME >"] * 3, SEVERAL, SEVERAL, SEVERAL, f"either {ONE} or {ONE}"])
)
_STATED_SUBJECT = "({})".format(
    "|".join([*[_ANY_SUBJECT] * 12, "<S $NONE >", f"only {ONE}", f"neither {ONE} nor {ONE}", "<S both >", "<S $NONE >"])
)
_MOMENT_VERBS = {
    "start": "~(start|start|begin|start out|start off)",
    "end": "~(end|end up|end up|finish|wind up)",
    "always": "~(stay|remain|keep)",
}
_STATES = ("distance<", "distance>", "distance=", "azimuth", "same_side", "opposite_sides", "separation", "angle")
_DENYING_VERBS: list[tuple[str, Tense]] = [("~fail to", "base"), ("~avoid", "gerund"), ("~refrain from", "gerund")]
_NO_MORE = re.compile(r"^(~\w+(?: up)?) (closer|nearer|farther|further|louder|faster|more)\b")
_WINDOWS = ("first_seconds", "last_seconds", "after_seconds", "at_seconds", "between_seconds")
_HALVES = ("first_half", "second_half")
_ANCHORED = (*["before_other", "after_other"] * 2, "since_other", "after_ending", "before_ending", "between_others")
_INSTANTS = ("at_nearest", "at_farthest", "starting_other", "ending_other")
_NEEDS_A_TIME = ("starts", "at_nearest", "at_farthest")
_OVER_A_SPAN = ("speed", "path", "level", "direction_change", "distance_change", "mostly_", "same_way", "opposite_ways")
_MOMENTS = ("start", "end", "start", "end", "middle")


class ClauseWriter:
    def __init__(self, grammar: Grammar) -> None:
        self.grammar, self.rng, self.draw = grammar, grammar.rng, grammar.draw
        self.by_kind: dict[str, list[Line]] = defaultdict(list)
        self.by_predicate: dict[tuple[str, str], list[Line]] = defaultdict(list)
        for line in grammar.lines:
            kind = "clause" if line.kind == "plural" else line.kind
            self.by_kind["alternatives" if " or " in line.predicate else kind].append(line)
            self.by_predicate[line.predicate, kind].append(line)
        self.about_one = [
            line for line in self.by_kind["clause"] if line.predicate in get_args(Trait) and line.kind == "clause"
        ]

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def clause(self, line: Line, frame: Frame, subject: str = "", plain: bool = False, than: bool = True) -> Part:
        """`plain` leaves out negation and phrases of time; without `than`, a comparison names no rival."""
        macros = {} if than else {"THAN": ""}
        if not subject:
            subject = SEVERAL if line.kind == "plural" else _STATED_SUBJECT if frame == "declared" else _ANY_SUBJECT
            if line.kind != "plural" and (line.predicate[-1] in "<>=" or line.template[0] != "~"):
                subject = ONE
        own_subject, _, phrase = self.draw(line.template, S=subject, **macros).partition("~")
        part = Part("~" + phrase.strip(), line.predicate, line.when)
        if not plain and part.when == "whole":
            self._vary_verb(part)
        head = own_subject or ("" if frame == "bare" else self.draw(subject))
        if not plain and (denied := _NO_MORE.subn(r"\1 no \2", part.text))[1] and self.chance(0.12):
            part.text, part.negated, plain = denied[0], True, True
        adverb = "" if plain or part.negated else self._adverb(part)
        part.text = self._framed(head, adverb, part.text, frame)
        return part

    def fragment(self, predicate: str, topic: str) -> Part | None:
        lines = [line for line in self.by_predicate[predicate, "fragment"] if fits_topic(line, topic)]
        if not lines:
            return None
        return Part(inflect_marked(self.draw(self.rng.choice(lines).template, S=ONE), "present"), predicate)

    def add_time(self, part: Part, probability: float, may_lead: bool = True) -> Part:
        options = _whens_for(part.predicate)
        probability = 0.85 if part.predicate in _NEEDS_A_TIME else probability
        if part.when != "whole" or not options or not self.chance(probability):
            return part
        part.when = self.rng.choice(options)
        phrase = self.phrase_of(part.when)
        leads = may_lead and self.chance(0.2)
        part.text = f"{phrase} {self.draw('(,|,|)')} {part.text}" if leads else f"{part.text} {phrase}"
        return part

    def phrase_of(self, when: str) -> str:
        """A phrase of time that can stand before or after a clause."""
        return self.draw(self.rng.choice([line for line in self.grammar.whens[when] if line[0] != "^"]))

    def _vary_verb(self, part: Part) -> None:
        is_state = part.predicate in PLACES or part.predicate.startswith(_STATES)
        if is_state and part.text.startswith("~be ") and self.chance(0.35):
            part.when = self.rng.choice(["start", "start", "end", "end", "always"])
            part.text = self.draw(_MOMENT_VERBS[part.when]) + part.text.removeprefix("~be")
        elif self.chance(0.04):
            part.text = f"{self.draw('~(seem|appear) to')} {inflect_marked(part.text, 'base')}"
        elif not part.text.startswith("~be ") and self.chance(0.02):
            verb, tense = self.rng.choice(_DENYING_VERBS)
            part.text, part.negated = f"{verb} {inflect_marked(part.text, tense)}", True
        elif part.predicate in TRENDS and self.chance(0.03):
            part.text = f"{self.draw('~(keep|continue|end up)')} {inflect_marked(part.text, 'gerund')}"

    def _adverb(self, part: Part) -> str:
        if self.chance(0.07):
            part.negated = True
            if part.when == "whole" and "ever" in _whens_for(part.predicate) and self.chance(0.35):
                part.when = "ever"
                return "never"
            return "not"
        options = [when for when in _whens_for(part.predicate) if when in ("ever", "always", "start", "end")]
        if part.when == "whole" and options and self.chance(0.07):
            part.when = self.rng.choice(options)
            return self.draw(self.rng.choice([line for line in self.grammar.whens[part.when] if line[0] == "^"])[1:])
        return (
            self.draw("(actually|really|clearly|generally|just|also|mostly|simply|still|already)")
            if self.chance(0.06)
            else ""
        )

    def _framed(self, subject: str, adverb: str, phrase: str, frame: Frame) -> str:
        if phrase.startswith("~be "):
            auxiliary, rest = self.draw("(is|is|is|was|are)"), inflect_marked(phrase[4:], "present")
        elif self.chance(0.22):
            auxiliary, rest = self.draw("(is|is|was|are|)"), inflect_marked(phrase, "gerund")
        elif frame == "inverted" and self.chance(0.05):
            auxiliary, rest = self.draw("(has|have)"), inflect_marked(phrase, "past")
        elif frame == "inverted" or adverb == "not":
            auxiliary, rest = self.draw("(does|does|did|did|do)"), inflect_marked(phrase, "base")
        else:
            tenses: list[Tense] = ["present", "present", "present", "past", "past", "base"]
            auxiliary, rest = "", inflect_marked(phrase, self.rng.choice(tenses))
        if self.chance(0.03):  # A learner's grammar: "does it moves", "is it come".
            auxiliary, rest = self.draw("(does|did|is|do|)"), inflect_marked(phrase, self.rng.choice(get_args(Tense)))
        pieces = (auxiliary, subject, adverb, rest) if frame == "inverted" else (subject, auxiliary, adverb, rest)
        return re.sub(" +", " ", " ".join(pieces)).strip()


def fits_topic(line: Line, topic: str) -> bool:
    if not line.topics:
        if topic == "amount":
            return line.predicate in ("none", "undecidable")
        return topic not in ("which", "order") or line.predicate not in (*TRENDS, *PLACES)
    return topic in line.topics or ("moving" in line.topics and topic in ("heading", "path", "range"))


def _whens_for(predicate: str) -> tuple[str, ...]:
    windows = (*_WINDOWS, *_HALVES, "during_other")
    if predicate in ("heard", "absent", "empty_left", "empty_right"):
        return (*_MOMENTS, *windows, *_WINDOWS, "during_other", *_INSTANTS[2:], *_ANCHORED, "always", "ever", "ever")
    if predicate.startswith("stretches") or predicate in ("only_when", "only", "times?"):
        return (*windows, *_ANCHORED, "during_other", "between_seconds")
    if predicate == "duration?":
        return ("occasion", "occasion", "between_seconds")
    if predicate in (*_NEEDS_A_TIME, "stops"):
        return ("start", "end", "middle", "at_seconds", "before_ending", *windows)
    if predicate in ("turns_back", "crosses", "starts_moving", "stops_moving", "passes_by"):
        return ("ever", "ever", "ever", "middle", "at_seconds", *windows)
    if predicate in ALTERNATIVES["pace"]:
        return ("ever", "end", "second_half")
    if predicate.startswith(("separation", "angle")):
        return ("start", "end", "at_seconds")
    if predicate in PLACES or predicate.startswith(("distance<", "distance>", "azimuth<", "azimuth>", "off_centre")):
        return (*_MOMENTS, *_MOMENTS, *windows, *_INSTANTS, *_ANCHORED[:2], "occasion", *["ever", "always"] * 2)
    if predicate in ("describe_place", "distance?", "azimuth?", "distance=", "azimuth=", "same_side", "opposite_sides"):
        return (*_MOMENTS, *_MOMENTS, "at_seconds", "at_seconds", *windows, *_INSTANTS, *["occasion"] * 3)
    if predicate in TRENDS or predicate in ("moves", "still") or predicate.endswith(("_steady", "_changes")):
        return ("start", "end", *windows, *_ANCHORED[2:], "occasion", *["ever", "always"] * 3)
    if predicate == "has_silence" or predicate.startswith(_OVER_A_SPAN):
        return windows
    if predicate in PATTERNS or predicate in ("overlaps", "nearest_distance<", "farthest_distance>", "cross_paths"):
        return ("ever", "ever", "ever", "always", "between_seconds")
    if predicate in ("describe_path", "describe_heading", "describe_range"):
        return (*windows, *_ANCHORED, "start", "end")
    return ()
