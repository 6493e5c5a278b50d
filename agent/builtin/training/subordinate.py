"""Builds training texts whose subordinate clauses point back at the subject, or only say what is not meant."""

from agent.builtin.training.clauses import ONE
from agent.builtin.training.compounds import COMMON, RESTS, STEPS, CompoundWriter
from agent.builtin.training.grammar import Line
from agent.builtin.training.headings import Part, Text
from agent.builtin.training.verbs import inflect_marked

_STATES = (
    *["left", "right", "front", "describe_place"] * 2, "describe_place", "distance?", "distance<", "distance>",
    "slightly_left", "slightly_right", "to_one_side", "near", "far",
)  # fmt: skip
_COURSES = (
    *COMMON, "turns_back", "turns_back", "crosses", "closer_then_farther", "describe_path", "describe_range",
    "describe_heading", "describe_balance", "describe_comparison", "describe_comparison", "describe_place", "distance?",
)  # fmt: skip
_LEADS = {
    "$OWN_START": ("start", _STATES),
    "$OWN_END": ("end", _STATES),
    "$OWN_NEAREST": ("at_nearest", _STATES),
    "$OWN_TIME": ("whole", _COURSES),
    "$MENTION": ("whole", (*_COURSES, *_STATES)),
}
_FOILS = (
    ("front", "to_one_side"), ("left", "right"), ("front", "left"), ("front", "right"), ("near", "far"),
    ("approaches", "recedes"), ("leftward", "rightward"), ("leftward", "toward_centre"), ("rightward", "toward_centre"),
    ("away_from_centre", "toward_centre"), ("moves", "still"), ("approaches", "distance_steady"),
)  # fmt: skip
_MOMENTS = ("start", "middle", "end")
_CHANGES = (*STEPS[:4], "moves", "direction_changes", "distance_changes")


class SubordinateWriter(CompoundWriter):
    def _fronted(self) -> Text:
        """ "When the dog stops, is it on the left?" asks about the dog's own end, not about another sound's."""
        lead = self.rng.choices(list(_LEADS), [2, 4, 0.5, 3, 3])[0]
        when, predicates = _LEADS[lead]
        is_person = self.chance(0.3)
        subject = "(he|she)" if is_person else "(it|it|it|they|$THAT_SOUND)"
        opening = self.draw(lead, C="$HE" if is_person else "<C (the|the|the|the|a) $NOUN >")
        self.grammar.note(opening, "time")
        predicate = self.rng.choice(predicates)
        lines = [line for kind in ("clause", "question") for line in self.by_predicate[predicate, kind]]
        lines = [line for line in lines if line.when == "whole" and line.kind != "plural"]
        line = self.rng.choice([line for line in lines if line.template[0] == "~" or "$S" in line.template])
        part = self._said(line, f"<S {subject} >")
        comma = "" if lead == "$MENTION" else self.draw("(,|,|,|)")
        text = Text([Part(f"{opening} {comma} {part.text}", predicate, when)])
        if when == "end" and self.chance(0.15):
            text.parts[0].text += f" <Z {self.draw('$THEREAFTER')} >"
        if foils := [pair[1] for pair in _FOILS if pair[0] == predicate and line.kind == "clause" and self.chance(0.2)]:
            text.parts.append(self._foil(foils[0], when))
        return text

    def _with_foil(self) -> Text:
        """ "Is it in front rather than to one side?", and "is it nearest at the end, not at the start?"."""
        if self.chance(0.6):
            meant, foil = self.rng.sample(self.rng.choice(_FOILS), 2)
            return Text([self._asked(self._line(meant), plain=True, subject=ONE), self._foil(foil, "whole")])
        when, *others = self.rng.sample(_MOMENTS, 3)
        predicate = self.rng.choice(("at_nearest", "at_nearest", "at_farthest", "turns_back", "left", "right", "front"))
        part = self._said(self.rng.choice(self._verb_lines(predicate)), ONE)
        phrase, foil = (self.phrase_of(moment) for moment in (when, others[0]))
        if when == "middle" and self.chance(0.6):
            foil = self.draw("(at|near|towards) (one of the (two|) ends|an end|the (edges|extremes)|the $START or end)")
        return Text([Part(f"{part.text} {phrase} <Z {self.draw('$FOIL')} {foil} >", predicate, when)])

    def _phased(self) -> Text:
        """One thing and then another, with the time of the change given or left vague."""
        first, second = self.rng.sample([self.rng.choice(RESTS), self.rng.choice(_CHANGES)], 2)
        text = self._opening(first, plain=True)
        following = self._continued(second, "path", 0.1).text
        if second not in RESTS and self.chance(0.3):
            phrase = self.draw(self.rng.choice(self._verb_lines(second)).template)
            following = f"{self.draw('(start|starts|begin|begins) to')} {inflect_marked(phrase, 'base')}"
        later = Part(f"{self.draw('$THEN')} {following} <Z {self.draw('($THEREAFTER|)')} >", second, joiner="then")
        if self.chance(0.5) and text.parts[0].when == "whole":
            text.parts[0].text += f" {self.phrase_of('first_seconds')}"
            text.parts[0].when, later.when, later.joiner = "first_seconds", "thereafter", "and"
        else:
            text.parts[0].text += f" <Z {self.draw('($AT_FIRST|$AT_FIRST|)')} >"
        text.parts.append(later)
        return text

    def _said(self, line: Line, subject: str) -> Part:
        if line.kind == "clause":
            return self.clause(line, "inverted", subject, plain=True)
        return Part(self.draw(line.template, S=subject), line.predicate, line.when)

    def _foil(self, predicate: str, when: str) -> Part:
        fragment = self.fragment(predicate, "question") if self.chance(0.5) else None
        phrase = self.draw(self.rng.choice(self._verb_lines(predicate)).template, S="<S it >")
        said = fragment.text if fragment else inflect_marked(phrase.removeprefix("~be "), "gerund")
        return Part(f"{self.draw('$FOIL')} {said}", predicate, when, negated=True)
