"""Builds whole training texts, questions and choices, out of clauses."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

from agent.builtin.network import UNKNOWN
from agent.builtin.training.clauses import ONE, PAIR, SEVERAL, fits_topic
from agent.builtin.training.compounds import CHOICE_TOPICS, COMMON, STEPS, WH
from agent.builtin.training.grammar import Grammar, Line
from agent.builtin.training.headings import Form, Part, Text, is_open
from agent.builtin.training.subordinate import SubordinateWriter
from agent.builtin.training.verbs import SOUND_VERBS, Tense, inflect, inflect_marked
from agent.builtin.words import is_name
from soundscene.queries.naming import stem
from soundscene.queries.verbs import DOES
from soundscene.vocabulary import GROUPS, LABELS

_NOT_ONLY_SOUNDS = {
    "bay", "beat", "bore", "call", "clean", "clear", "cut", "drive", "flip", "fly", "heat", "hover", "lap", "light",
    "pad", "perform", "plod", "roll", "rush", "saw", "slide", "spin", "tread", "turn",
}  # fmt: skip
# Verbs that are sounds only where a paraphrase says so.
_VERBS = (
    *SOUND_VERBS * 2, *SOUND_VERBS[:8] * 8, *["play", "run", "open", "close", "walk", "break", "fall"] * 3,
    "eat", "drink", "blow", "work", "shut", "crash", "jump", "dance", "cook", "smash", "pour",
    "sweep", "wash", "shoot", "drop",
    *sorted({verb for verbs in DOES.values() for verb in verbs} - _NOT_ONLY_SOUNDS - set(SOUND_VERBS)),
)  # fmt: skip
_TENSES: dict[str, Tense] = {"VERB": "base", "VERBS": "present", "VERBED": "past", "VERBING": "gerund"}
_MANY = "$HOW_MANY <S $THINGS >"
_MARKED_MACROS = {
    "S": ONE, "A": "<A $OTHER >", "T": "<T $N >", "V": "<V $N >", "WH": WH, "MANY": _MANY,
    "O": f"<O ({'$OTHER|' * 14}the $NOUN $EARLIER) >",
    "SOMETHING": "<S $SOME >", "COUNTED": "(the|) <S $THINGS >", "N": "|".join([*map(str, range(2, 40)), *["one"] * 4]),
    **{name: "|".join(f"{inflect(verb, tense)}§" for verb in _VERBS) for name, tense in _TENSES.items()},
    "OTHER": "($ONE|$ONE|$ONE|$ONE|$ONE|$ONE|$ONE|the other (one|source|sound|)|"
             "(the others|any other $THING|him|her|he|she)|(a|an|any) $NOUN|$AGENT $VERBING)",
    "X": "<X $ONE >",
    "C": "<C ($ONE|$ONE|(a|an) $NOUN) >",
}  # fmt: skip
# The sounds of the public label files are asked about most.
_NAMES = [
    *(name for group in GROUPS.values() for name in (group.name, *group.names)),
    *(
        name
        for one in LABELS.values()
        for name in (one.name, *one.names, *one.examples) * (3 if one.dcase_class else 1)
    ),
]
_RANKED = (
    "onset<",
    "onset>",
    "offset<",
    "offset>",
    "distance<",
    "distance>",
    "azimuth<",
    "azimuth>",
    "duration>",
    "heard",
)
# Drawn more often than their share of the templates, since compound texts never use them.
_OFTEN_ASKED = (
    *_RANKED,
    *["heard", "unknowable", "overlaps"] * 3,
    "starts",
    "stops",
    "ends_before",
    "starts_after",
    "same_side",
    "turns_back",
    "crosses",
    "speeds_up",
    "slows_down",
    "duration<",
    "absent",
)
_EVERYDAY = (
    *["heard"] * 14, *["stretches?", "times?", "onset<", "onset>", "describe_place"] * 3, *["stretches=", "stretches>",
    "overlaps", "only", "duration?", "nth_time?", "absent"] * 2, "stretches>=", "stretches<", "stretches<=",
    "only_when", "each_followed_by", "each_preceded_by", "each_overlaps", "followed_by", "preceded_by", "next_after",
    "just_before", "offset>", "offset?", "onset?", "nth_end?", "lag?", "silence?", "describe_order", "duration>",
    "distance<", "distance>", "left", "right", "behind", "front", "approaches", "recedes", "moves", "still",
    "unknowable", "unknowable", "same_side", "at_once", "direction_steady", "longest_event?", "longest_event>",
    "shortest_event?", "longest_pause?", "longest_pause>", "is_a", "is_a", "duration>", "duration>", "duration<",
    "describe_path", "describe_heading", "describe_range", "azimuth>", "azimuth<", "path>", "approaches", "recedes",
    "moves", "still", "distance<", "distance>", "leftward", "rightward", "ends_before",
)  # fmt: skip
_TIMED = {
    "describe_place": 0.35,
    "describe_path": 0.35,
    "describe_heading": 0.3,
    "describe_range": 0.3,
    "heard": 0.4,
    "only_when": 1,
    "stretches?": 0.3,
}
_CHOSEN_TIMES = (
    "first_seconds", "last_seconds", "after_seconds", "at_seconds", "between_seconds", "two_instants", "during_other",
    "before_other", "after_other", "between_others",
)  # fmt: skip
_AT_A_TIME = ("distance<", "distance>", "distance=", "azimuth=", "same_side")
_CANDIDATE = f"({ONE}|{ONE}|{ONE}|{ONE}|{ONE}|{ONE}|<S (him|her) >)"
_CANDIDATES = f"(,|,|:|) {_CANDIDATE} (or|or|or|, {ONE} or|, {ONE} , or|, {ONE} , {ONE} or) {_CANDIDATE}"


class TextWriter(SubordinateWriter):
    def __init__(self, seed: int, common_words: Sequence[str]) -> None:
        """`common_words`, commonest first, stand in for names and remarks that nobody foresaw."""
        super().__init__(Grammar(Random(seed)))
        # The commonest words are grammar, not names.
        own = set(re.findall(r"[a-z]{2,}", " ".join([*self.grammar.macros.values(), *self.grammar.templates()])))
        own = set(map(stem, own))
        odd = [word for word in common_words[len(common_words) // 25 :] if stem(word) not in own and not is_name(word)]
        self.odd_words = odd
        self._babble = [*list(common_words[:60]) * 20, *odd[:3000]]
        self.grammar.macros |= _MARKED_MACROS | {"NAME": "|".join(_NAMES), "ODD": "|".join([*odd, *[UNKNOWN] * 400])}
        self._recipes: dict[Callable[[], Text], float] = {
            self._yes_no: 32, self._whole_question: 34, self._which: 14, self._count: 2, self._terse: 3,
            self._either_or: 4.5, self._joined: 20, self._sequence: 4, self._route: 4, self._stated_choice: 10,
            self._fragment_choice: 20, self._when: 2.5, self._excursion: 1.5, self._layout: 2,
            self._diagonal: 1.5, self._tour: 0.8, self._cleft: 2, self._everyday: 55, self._presence: 10,
            self._amount_choice: 7, self._time_choice: 8, self._excepting: 4,
            self._contrast: 45, self._two_places: 2, self._fronted: 14, self._with_foil: 5, self._phased: 6,
            self._long_winded: 20, self._daily: 150, self._meanwhile: 8,
        }  # fmt: skip

    def write(self) -> Text:
        text = self.rng.choices(list(self._recipes), list(self._recipes.values()))[0]()
        is_question = text.topic == "question"
        if self.chance(0.2 if is_question else 0.05):
            text.parts[-1].text += f" {self.draw('$CLOSER_WORDS')}"
        elif self.chance(0.07 if is_question else 0.04) and text.parts[-1].when == "whole":
            text.parts[-1].text += f" <Z {self.draw('$IN_PASSING')} >"
        if self.chance(0.04 if is_question else 0.01):
            text.parts[-1].text += f" <Z {self.draw('$TRAILING_ASIDE', BABBLE=self.babble())} >"
        if is_question and self.chance(0.26):
            text.parts[0].text = f"{self._preamble(text)} {text.parts[0].text}"
        return text

    def stray(self) -> str:
        """Words that would change the question, and that no query can say."""
        return self.draw("($ODD|$ODD|$ODD|$MANNERLY|(in|with|on|for|at|near|under|like) (the|a|) ($ODD|$PROP))")

    def babble(self) -> str:
        return " ".join(self.rng.choices(self._babble, k=self.rng.randint(2, 9)))

    def _preamble(self, text: Text) -> str:
        if self.chance(0.45):
            return self.draw("$OPENER")
        if self.chance(0.15):
            return f"<Z {self.draw('($SUPPOSING|$SUPPOSING|$ALL_ALONG ,)')} >"
        if self.chance(0.25) or text.form in ("which", "count"):
            if not is_open(text.parts[0].predicate) and self.chance(0.2):
                return self.draw("$EXCEPTING ,")
            if self.chance(0.3) or text.form not in ("which", "count"):
                return f"<Z {self.draw('$INTRODUCTION')} >"
        line = self.rng.choice(self.about_one)
        said = self.clause(line, "declared", "(<C $ONE >|<C $ONE >|it|he|she)").text
        doing = inflect_marked(
            self.draw(
                self.rng.choice(self._verb_lines("moves" if self.chance(0.1) else self.rng.choice(STEPS))).template
            ),
            "gerund",
        )
        return f"<Z {self.draw('$LEADING_ASIDE', SAID=said, DOING=doing, BABBLE=self.babble())} >"

    def _yes_no(self) -> Text:
        line = self._line(self.rng.choice(_OFTEN_ASKED) if self.chance(0.3) else "")
        if line.template[0] == "~" and line.kind == "clause" and self.chance(0.1):
            phrase = self.draw(line.template)
            lead = self.draw("(is there|was there|(can|do) you hear) <S $SOME >")
            if self.chance(0.15):
                lead = self.draw(f"is {ONE} the (only|only|) (one|source|sound)")
            elif self.chance(0.5):
                part = Part(
                    f"{lead} {inflect_marked(phrase, 'gerund').removeprefix('being ')}", line.predicate, line.when
                )
                return Text([self.add_time(part, 0.2)])
            part = Part(
                f"{lead} {self.draw('(that|which|who)')} {inflect_marked(phrase, 'present')}", line.predicate, line.when
            )
        elif line.predicate in (*COMMON, "heard") and self.chance(0.08):
            part = self.clause(line, "declared", plain=True)
            part.text = f"{self.draw('$IS_THERE_A_TIME')} {part.text}"
            if line.predicate != "heard" or self.chance(0.3):
                return Text([replace(part, when="ever")])
            phrase = self.draw(self.rng.choice(self.grammar.whens["during_other"]))
            return Text([replace(part, text=f"{part.text} {phrase}", when="during_other")])
        elif "$THAN" in line.template and self.chance(0.1):
            part = self.clause(line, "inverted", than=False)
            part.text = f"{self.draw('(compared (to|with)|relative to|next to) $O ,')} {part.text}"
        else:
            part = self._asked(line)
        return Text([self.add_time(part, 0.25)])

    def _everyday(self) -> Text:
        """What happened, how often and in what order, which people ask far more than their share of the templates."""
        predicate = self.rng.choice(_EVERYDAY)
        kinds = ("clause", "question", "which", "count")
        line = self.rng.choice([line for kind in kinds for line in self.by_predicate[predicate, kind]])
        if line.kind in ("clause", "plural"):
            return Text([self.add_time(self._asked(line), 0.9 if predicate == "only_when" else 0.35)])
        return self._whole_question(line)

    def _contrast(self) -> Text:
        line = self.rng.choice(self.grammar.by_file["contrasts"])
        return self._either_or(line) if " or " in line.predicate else self._whole_question(line)

    def _daily(self) -> Text:
        line = self.rng.choice(self.grammar.by_file["daily"])
        if line.kind == "fragment":
            return self._fragment_choice(line)
        if line.kind == "clause":
            part = self._asked(line, self.chance(0.5), self.rng.choice(("$SUBJECT", "")))
            return Text([self.add_time(part, 0.3)])
        return self._whole_question(line)

    def _long_winded(self) -> Text:
        line = self.rng.choice(self.grammar.by_file["subordinate"])
        if line.kind == "fragment":
            return self._fragment_choice(line)
        return Text([self._asked(line)]) if line.kind == "clause" else self._whole_question(line)

    def _excepting(self) -> Text:
        """ "Did anything but the dog move?", with the exception before, inside or after the clause."""
        line = self._line(self.rng.choice(("heard", "heard", "heard", "moves", "moves", *COMMON)))
        is_which, place = self.chance(0.2), self.rng.randrange(3)
        subject = f"{WH if is_which else '$ELSE'} {'$EXCEPTING' if place == 1 else ''}"
        part = self.clause(line, "declared" if is_which else "inverted", subject, plain=True)
        part.text = (
            self.draw("$EXCEPTING , " * (place == 0)) + f" {part.text} " + self.draw("$EXCEPTING" * (place == 2))
        )
        return Text([self.add_time(part, 0.15, may_lead=False)], "which" if is_which else "statement")

    def _amount_choice(self) -> Text:
        line = self.rng.choice([line for line in self.by_kind["fragment"] if "amount" in line.topics])
        return Text([Part(self.draw(line.template), line.predicate)], topic=self.rng.choice(line.topics))  # type: ignore[arg-type]

    def _time_choice(self) -> Text:
        when = self.rng.choice(_CHOSEN_TIMES)
        return Text([Part(self.draw(self.rng.choice(self.grammar.whens[when])), "time", when)], topic="time")

    def _whole_question(self, line: Line | None = None) -> Text:
        line = line or self.rng.choice(self.by_kind[self.rng.choices(["question", "which", "count"], [20, 3, 1])[0]])
        part = Part(self.draw(line.template), line.predicate, line.when)
        if is_open(line.predicate) and self.chance(0.06):
            part.text = f"{self.draw('$ASK_WH')} {part.text}"
        forms: dict[str, Form] = {"which": "which", "count": "count", "question": "statement"}
        return Text([self.add_time(part, _TIMED.get(line.predicate, 0.2))], forms[line.kind])

    def _which(self) -> Text:
        # Comparisons are the commonest "which" questions.
        line = self._line()
        while line.predicate[-1] == "=" or (line.predicate[-1] not in "<>" and self.chance(0.45)):
            line = self._line()
        line = self._line(self.rng.choice((*COMMON, *_RANKED))) if self.chance(0.25) else line
        than = self.chance(0.08)
        if line.template[0] != "~":
            part = self.clause(line, "inverted", "(it|)", than=than)
            part.text = f"for {self.draw(WH)} {part.text}"
            part = part if self.chance(0.5) else self.clause(line, "declared", WH, than=than)
        elif line.predicate[-1] in "<>" and self.chance(0.12):
            part = self.clause(line, "inverted", f"{ONE} or {ONE}", than=than)
            return Text([self.add_time(part, 0.2)], "which")
        else:
            wh = self.draw(f"({WH}|{WH}|{WH}|{WH}|{WH}|{WH}|{WH} (is the one|is it) that|which of {PAIR})")
            part = self.clause(line, "declared", wh, than=than)
        self.add_time(part, 0.22)
        if self.chance(0.25):
            part.text += f" {self.draw(_CANDIDATES)}"
        elif self.chance(0.08):
            part.text = f"{self.draw(f'((between|of|out of|comparing) {ONE} and {ONE}|{ONE} or {ONE}) ,')} {part.text}"
        elif self.chance(0.05):
            part.text = f"{self.draw('$ASK_WH')} {part.text}"
        elif line.template[0] == "~" and self.chance(0.06):
            part = self.clause(
                line, "declared", "<S (one|only one|exactly one) (of the $THINGS|$THING|of them) >", than=than
            )
            part.text += f" {self.draw('(.|,|:) (which|which one|which is it|which one is it|what is it|name it|who)')}"
        return Text([part], "which")

    def _when(self) -> Text:
        predicate = self.rng.choice([*COMMON, "heard", "heard", "heard", "louder", *_AT_A_TIME])
        line = self._line(predicate)
        while predicate in _AT_A_TIME and not re.search(r"\$(METRES|DEGREES|AS|THAN)", line.template):
            line = self._line(predicate)  # "When is it closest?" has a quantity of its own.
        if self.chance(0.2):
            part = self.clause(line, "declared", ONE, plain=True)
            part.text += f" {self.draw('in $WHAT $PART (of $CLIP|)' if predicate == 'heard' else '$WHEN_LAST')}"
            return Text([part], "when")
        part = self.clause(line, "inverted", ONE, plain=True)
        part.text = f"{self.draw('$AT_WHAT_TIME')} {part.text}"
        return Text([part], "when")

    def _cleft(self) -> Text:
        """The subject moved out of its place: "is it the dog that moves?", "does it move, the dog?"."""
        line = self._line(self.rng.choice(COMMON)) if self.chance(0.5) else self.rng.choice(self.about_one)
        if line.template[0] != "~":
            return self._yes_no()
        if self.chance(0.3):
            part = self.clause(line, "inverted", "(it|he|she|they)")
            return Text([replace(part, text=f"{part.text} , {self.draw('<S (the|that) $NOUN >')}")])
        part = self.clause(line, "declared", "(that|who|which)")
        chooses = self.chance(0.3)
        lead = f"(is|was) it {ONE} or {ONE}" if chooses else f"((is|was) it {ONE}|(is|was) {ONE} the (one|$THING))"
        return Text(
            [self.add_time(replace(part, text=f"{self.draw(lead)} {part.text}"), 0.15)],
            "which" if chooses else "statement",
        )

    def _count(self) -> Text:
        line = self.rng.choice([line for line in self.about_one if line.template[0] == "~"])
        line = self._line(self.rng.choice(["heard", "moves", "still"])) if self.chance(0.35) else line
        return Text([self.add_time(self.clause(line, "declared", _MANY), 0.2)], "count")

    def _terse(self) -> Text:
        predicate = self.rng.choice(COMMON) if self.chance(0.7) else self.rng.choice(self.about_one).predicate
        part = self.fragment(predicate, "question") or self.clause(self._line(predicate), "bare", plain=True)
        subject = self.rng.choice([f"{ONE} (:|,||||)", f"{ONE}", "<S $SOME >", WH, ""])
        part.text = f"{self.draw(subject)} {part.text}"
        return Text([self.add_time(part, 0.15)], "which" if subject == WH else "statement")

    def _stated_choice(self) -> Text:
        line = self._line(self.rng.choice(COMMON)) if self.chance(0.25) else self._line()
        topic = self.rng.choice(CHOICE_TOPICS)
        # Without "than", "it is closer" compares only where the question asked for a comparison.
        may_drop = topic == "which" or not line.predicate.startswith(("distance<", "distance>", "level"))
        than = not (may_drop and self.chance(0.5))
        if line.kind == "plural":
            subject = f"(<S they >|<S they >|<S both >|{SEVERAL})"
        else:
            subject = self.rng.choice(["", "", "<S (it|it|it|he|she|they|both|both) >"])
        part = self.clause(line, "bare" if self.chance(0.25) else "declared", subject, than=than)
        return Text([self.add_time(part, 0.15, may_lead=False)], topic=topic)

    def _fragment_choice(self, line: Line | None = None) -> Text:
        if not line and self.chance(0.4):
            common = self.rng.choice([*["name"] * 5, "none", "all", "alike", "undecidable", *COMMON[:8]])
            line = self.rng.choice(self.by_predicate[common, "fragment"])
        line = line or self.rng.choice(self.by_kind["fragment"])
        topic = self.rng.choice([topic for topic in (*CHOICE_TOPICS, "amount") if fits_topic(line, topic)])
        # The question's topic is sometimes misread, and most choices mean the same whatever it is.
        if line.predicate in ("name", "early", "late", "first_half", "second_half") and self.chance(0.3):
            topic = self.rng.choice(CHOICE_TOPICS)
        elif line.topics == ("range",) and "$CONST" not in line.template and self.chance(0.4):
            topic = self.rng.choice(["path", "which", "place"])
        part = Part(inflect_marked(self.draw(line.template), "present"), line.predicate)
        return Text([self.add_time(part, 0.08, may_lead=False)], topic=topic)
