"""Builds training texts of several clauses: alternatives, conjunctions, sequences and routes."""

from dataclasses import replace

from agent.builtin.symbols import TOPICS, Topic
from agent.builtin.training.clauses import ONE, ClauseWriter, Frame
from agent.builtin.training.grammar import Line
from agent.builtin.training.headings import ALTERNATIVES, Joiner, Part, Text, topic_of
from agent.builtin.training.verbs import inflect_marked
from soundscene.queries.traits import PLACES

WH = "<S $WHICH >"
_OPPOSITES = [
    *[(*ALTERNATIVES[topic], "still") for topic in ("heading", "range")],
    *[("approaches", "recedes", last) for last in ("distance_steady", "ends_as_far", "still")],
    *[("leftward", "rightward", last) for last in ("direction_steady", "still")],
    *[("left", "right"), ("left", "right", "front"), ("front", "behind"), ("near", "far"), ("above", "below")],
    *[
        ("moves", "still"),
        ("moves", "still"),
        tuple(ALTERNATIVES["level"]),
        tuple(ALTERNATIVES["pace"]),
        ("fast", "slow"),
    ],
]
COMMON = (
    "approaches", "recedes", "leftward", "rightward", "still", "moves", "distance_steady", "direction_steady",
    "left", "right", "front", "distance_changes", "direction_changes",
)  # fmt: skip
STEPS = ("approaches", "recedes", "leftward", "rightward", "leftward", "rightward", "still", "moves")
_RADIAL = ("approaches", "recedes", "approaches", "recedes", "distance_steady")
_SIDEWAYS = ("leftward", "rightward")
_RANKS = ("onset<", "onset>", "onset>", "offset>", "distance<", "distance>", "speed>", "path>")
RESTS = ("still", "direction_steady", "distance_steady")
_ROUTE_PLACES = (
    "left", "right", "front", "left", "right", "front", "slightly_left", "slightly_right", "far_left", "far_right",
    "behind",
)  # fmt: skip
_LINKS: list[tuple[Joiner, bool, str]] = [
    ("and", False, "(and|and|and also|as well as|plus|along with|, and|together with|in addition to)"),
    ("or", False, "(or|or|, or|or else)"),
    ("and", True, "(but no|but not|and no|without|without any|with no|, but no|yet no|and not|in the absence of)"),
]
CHOICE_TOPICS: tuple[Topic, ...] = ("path", "path", "path", "which", "which", "heading", "range", *TOPICS[1:-1])


class CompoundWriter(ClauseWriter):
    def _line(self, predicate: str = "") -> Line:
        if predicate:
            return self.rng.choice(self.by_predicate[predicate, "clause"])
        return (
            self._line(self.rng.choice((*COMMON, "heard")))
            if self.chance(0.15)
            else self.rng.choice(self.by_kind["clause"])
        )

    def _asked(self, line: Line, plain: bool = False, subject: str = "") -> Part:
        """A yes-or-no question."""
        if self.chance(0.72):
            part = self.clause(line, "inverted", subject, plain)
            if not part.negated and self.chance(0.02):
                # "Didn't it move?" expects the same answer as "Did it move?".
                part.text = part.text.replace(" ", " not ", 1) if part.text[0] != "<" else part.text
            return part
        part = self.clause(line, "declared", subject, plain)
        if not plain and self.chance(0.3 if part.negated else 0.14):
            # "It didn't move, did it?" too.
            return replace(
                part,
                text=f"{part.text} {self.draw('$TAG' if part.negated else '($TAG|$DENYING_TAG|$DENYING_TAG)')}",
                negated=False,
            )
        if not plain and not part.negated and self.chance(0.04):
            part.text, part.negated = f"{self.draw('$DENY')} {part.text}", True
        else:
            part.text = f"{self.draw('($ASK_IF|$ASK_IF|)')} {part.text}"
        return part

    def _verb_lines(self, predicate: str) -> list[Line]:
        lines = self.by_predicate[predicate, "clause"]
        return [line for line in lines if line.template[0] == "~" and line.when == "whole"] or lines

    def _continued(self, predicate: str, topic: str, brevity: float) -> Part:
        """A further clause about the same subject: a fragment, or a phrase with its own verb."""
        if self.chance(brevity) and (fragment := self.fragment(predicate, topic)):
            return fragment
        return self.clause(self._line(predicate), "bare", "<S (it|he|she) >", plain=True)

    def _opening(self, predicate: str, plain: bool = False, subject: str = "") -> Text:
        """The first clause of a question or a choice."""
        line = self._line(predicate)
        if self.chance(0.4):
            return Text([self._asked(line, plain, subject)])
        if not subject and line.template[0] == "~" and self.chance(0.08):
            return Text([self.clause(line, "declared", WH, plain)], "which")
        topic = self.rng.choice(CHOICE_TOPICS)
        if self.chance(0.25) and (fragment := self.fragment(predicate, topic)):
            fragment.text = f"{self.draw(subject or f'({ONE} (:|)|||)')} {fragment.text}"
            return Text([fragment], topic=topic)
        frame: Frame = "bare" if not subject and self.chance(0.25) else "declared"
        return Text([self.clause(line, frame, subject or f"({ONE}|<S it >)", plain)], topic=topic)

    def _either_or(self, line: Line | None = None) -> Text:
        if line or self.chance(0.4):
            line = line or self.rng.choice(self.by_kind["alternatives"])
            alternatives = zip(
                self._asked(line, plain=True).text.split(" / "), line.predicate.split(" or "), strict=True
            )
            return Text([Part(text, predicate, joiner="or") for text, predicate in alternatives])
        group = self.rng.choice(_OPPOSITES)
        first, *others = self.rng.sample(group, min(len(group), self.rng.choice([2, 2, 3])))
        parts = [self._asked(self._line(first), plain=True, subject=ONE)]
        if self.chance(0.3) and (fragment := self.fragment(first, "question")):
            parts[0].text = f"{self.draw(f'((is|was) {ONE}|(does|did) {ONE} (end up|get|seem)|{ONE})')} {fragment.text}"
        if first not in PLACES and self.chance(0.12):
            parts[0].text = f"{self.draw('(by the end|in the end|at the end|all told) ,')} {parts[0].text}"
        for predicate in others:
            part = self._continued(predicate, topic_of(first), 0.65)
            link = "(or|or|, or)" if predicate == others[-1] else "(,|,|,|or)"
            parts.append(Part(f"{self.draw(link)} {part.text}", predicate, joiner="or"))
        self.add_time(parts[-1], 0.15, may_lead=False)
        return Text(parts)

    def _joined(self) -> Text:
        def predicate() -> str:
            return self.rng.choice(COMMON) if self.chance(0.85) else self.rng.choice(self.about_one).predicate

        new_subject = self.chance(0.4)
        first = self.rng.choice(_RANKS[:4]) if new_subject and self.chance(0.1) else predicate()
        text = self._opening(first, subject=ONE if new_subject else "")
        for _ in range(self.rng.choice([1, 1, 1, 1, 1, 1, 2])):
            next_predicate, last = predicate(), text.parts[-1].predicate
            # "While the phone rings" sets a time, and is no claim of its own.
            next_predicate = "still" if next_predicate == "heard" else next_predicate
            if new_subject:
                link = "(and|and|while|while|, while|but|, but|whereas|,|,|, and|as)"
                subject = f"({ONE}|{ONE}|{ONE}|{ONE}|<S the other (one|) >)"
                part = self.clause(self._line(next_predicate), "declared", subject)
                if self.chance(0.12):
                    part = self.clause(self._line(self.rng.choice(_RANKS)), "declared", subject, than=False)
                if self.chance(0.08):
                    denied = self.chance(0.75)
                    echo = f"{ONE} (does|did|is|do|was) {'not' if denied else '(too|as well)'}"
                    part = Part(self.draw(echo), "ditto", negated=denied)
                elif self.chance(0.15) and (fragment := self.fragment(next_predicate, "path")):
                    part = Part(f"{self.draw(subject)} {fragment.text}", next_predicate)
            elif self.chance(0.3):
                link = self.rng.choice(
                    ["(while|while|whilst|while also|,)"] * 3
                    + ["(without|rather than|instead of|, rather than|, instead of|as opposed to)"]
                )
                phrase = self.draw(self.rng.choice(self._verb_lines(next_predicate)).template, S=ONE)
                part = Part(inflect_marked(phrase, "gerund"), next_predicate, negated="without" in link)
            elif self.chance(0.2):
                link = "(and|while|as|but|,|even as)"
                part = self.clause(self._line(next_predicate), "declared", "<S (it|it|he|she) >")
            else:
                link = self.rng.choice(
                    ["(and|and|and|,|but|and also|, and|yet|as well as)"] * 12
                    + ["(but not|, not|and not|rather than)"] * 2
                )
                part = self._continued(next_predicate, "place" if last in PLACES else "path", 0.45)
                part.negated = "not" in link
                if next_predicate.endswith("_steady") and self.chance(0.5):
                    aspect = "$ANGLE" if next_predicate == "direction_steady" else "$DISTANCE"
                    link = "(at|at|with|from|from|in|on|along|, at|, from|but at|but from)"
                    part = Part(
                        self.draw(f"(a (fixed|constant|steady)|the same|one|an unchanged) {aspect}"), next_predicate
                    )
            part.text = f"{self.draw(link)} {part.text}"
            text.parts.append(self.add_time(part, 0.06, may_lead=False))
        return text

    def _presence(self) -> Text:
        """Which sounds there were and were not: "clapping but no laughing", "did he cough or sneeze"."""
        by_verb = self.chance(0.3)
        thing = "<S (a|an|any|the|||) $NOUN > (||||$SOUNDING)"
        first = self.draw("(did|does) $DOER $SOUND" if by_verb else f"$WAS_THERE (both|either||||||) {thing}")
        parts = [Part(first, "heard")]
        for _ in range(self.rng.choice([1, 1, 1, 1, 2])):
            joiner, negated, link = self.rng.choice(_LINKS)
            more = self.draw("($SOUND|$SOUND|$DOER $SOUNDED)" if by_verb else thing)
            if negated and self.chance(0.25):
                link, more = "(but|and|while|yet|though)", self.draw("$DOER (did not $SOUND|never $SOUNDED|did not)")
            elif negated and by_verb:
                link, more = "(but not|and not|but never|without)", self.draw("($SOUND|$SOUNDING)")
            parts.append(Part(f"{self.draw(link)} {more}", "heard", negated=negated, joiner=joiner))
        if self.chance(0.3):
            asked = parts[0].text if self.chance(0.7) else ""
            parts[0].text = asked or self.draw(f"$ASK_IF (there (was|is|were) {thing}|$DOER $SOUNDED)")
        return Text(parts)

    def _diagonal(self) -> Text:
        """A choice that gives a sideways and a radial movement in a few words each: "closer and to the left"."""
        predicates = [self.rng.choice(group) for group in (_RADIAL, _SIDEWAYS)]
        self.rng.shuffle(predicates)
        first, second = (self._continued(predicate, "path", 0.75) for predicate in predicates)
        second.text = f"{self.draw('(and|and|and|,|while|but|, and)')} {second.text}"
        return Text([first, second], topic=self.rng.choice(["path", "path", "heading", "range"]))

    def _tour(self) -> Text:
        """Three places in turn: "left, over to the right, then left again"."""
        first, second = self.rng.sample(["left", "right", "left", "right", "front"], 2)
        last = first if self.chance(0.7) else self.rng.choice(["left", "right", "front"])
        if second in (first, last) or (second == "front" and first != last):
            return self._route()
        links = (
            "(from|starts|starts on|||)",
            "(,|to|, (over|across|) to|, then|then)",
            "(,|, then|then|and|and then) (back|back to|to|)",
        )
        stops = zip(links, (first, second, last), ("start", "ever", "end"), strict=True)
        parts = [Part(f"{self.draw(link)} {self._place(place)}", place, when) for link, place, when in stops]
        parts[-1].text += f" {self.draw('(again||)')}"
        return Text(parts, topic=self.rng.choice(["path", "heading"]))

    def _place(self, predicate: str) -> str:
        return self.draw(self.rng.choice(self.by_predicate[predicate, "place"]).template)

    def _layout(self) -> Text:
        """A choice that says a few words of each sound: "dog left, man in front"."""
        topic, group = self.rng.choice([("place", _ROUTE_PLACES), ("place", _ROUTE_PLACES), ("path", STEPS)])
        parts: list[Part] = []
        for predicate in self.rng.choices(group, k=self.rng.choice([2, 2, 2, 3])):
            if part := self.fragment(predicate, topic):
                link = "(,|,|,|and|, and|with)" if parts else ""
                parts.append(replace(part, text=f"{self.draw(f'{link} <S (the|) $NOUN > (:||||)')} {part.text}"))
        return Text(parts, topic=self.rng.choice(["path", "path", "which", "place"]))

    def _two_places(self) -> Text:
        """ "Is the dog on the left and the man in front?" says something of each."""
        leads = (f"(is|was) {ONE}", f"(and|and|but|, with) {ONE}")
        places = {"left": "(on|to) the left", "right": "(on|to) the right", "front": "in front", "behind": "behind"}
        pairs = zip(leads, self.rng.sample(list(places), 2), strict=True)
        return Text([Part(self.draw(f"{lead} {places[place]}"), place) for lead, place in pairs])

    def _meanwhile(self) -> Text:
        """ "Does one approach while the other recedes?" says something of each, and sets no time."""
        first, second = self.rng.sample(STEPS, 2)
        is_named, link = self.chance(0.4), self.draw("(while|while|whereas|and|but)")
        subject = "<S the $NOUN >" if is_named else "<S one (source|sound|of them|) >"
        asked = self.clause(self.rng.choice(self._verb_lines(first)), "inverted", subject, plain=True)
        if is_named:
            return Text([asked, Part(self.draw(f"{link} {subject} (does|did) not"), "ditto", negated=True)])
        other = self.clause(self.rng.choice(self._verb_lines(second)), "declared", "<S the other (one|) >", plain=True)
        return Text([asked, replace(other, text=f"{link} {other.text}")])

    def _sequence(self) -> Text:
        first, second = self.rng.sample(STEPS, 2)
        while {first, second} == {"approaches", "recedes"}:
            first, second = self.rng.sample(STEPS, 2)
        if self.chance(0.3):
            rest, change = self.rng.choice(RESTS), self.rng.choice([*STEPS[:4], "moves", "direction_changes"])
            first, second = self.rng.sample([rest, change], 2)
        text = self._opening(first, plain=True)
        text.parts[0].text += " " + self.draw("(first|at first|at first|initially|for a while|||||)")
        if self.chance(0.2):
            phrase = self.draw(self.rng.choice(self._verb_lines(second)).template)
            link, following = "before", inflect_marked(phrase, "gerund")
        else:
            link, following = "$THEN (back|||||)", self._continued(second, "heading", 0.4).text
            if second not in RESTS and self.chance(0.2):
                phrase = self.draw(self.rng.choice(self._verb_lines(second)).template)
                following = f"{self.draw('(start|starts|begin|begins|began) to')} {inflect_marked(phrase, 'base')}"
        text.parts.append(Part(f"{self.draw(link)} {following} {self.draw('(again|||)')}", second, joiner="then"))
        return text

    def _excursion(self) -> Text:
        """Out one way and back."""
        predicate = self.rng.choice(["leftward", "rightward"])
        text = self._opening(predicate, plain=True)
        if self.chance(0.25):
            side = predicate.removesuffix("ward")
            opening = self.draw(f"(a $SWING|an excursion|a detour|a trip|out|away|over) (out|) (to|$TOWARD) the {side}")
            text = Text([Part(opening, predicate)], topic=self.rng.choice(["path", "heading"]))
        back = self.draw(self.by_predicate["comes_back", "place"][0].template)
        back += " " + self.draw("(to the (front|centre|middle)||||)")
        if self.chance(0.2):
            back = self.draw("(and|but|,) (does not|never|did not) (come back|return|turn back|reverse)")
            text.parts.append(Part(back, "turns_back", negated=True))
        else:
            text.parts.append(Part(f"{self.draw('($THEN|$THEN|and)')} {back}", "comes_back", joiner="then"))
        return text

    def _route(self) -> Text:
        """From one place to another."""
        first, second = self.rng.sample(_ROUTE_PLACES, 2)
        if self.chance(0.2):
            first = second = self.rng.choice(["distance=", "distance=", "azimuth="])
        elif self.chance(0.1):
            first, second = self.rng.sample(["near", "far"], 2)
        asked = self.chance(0.45)
        frame: Frame = "inverted" if asked else self.rng.choice(["declared", "bare"])

        def state(predicate: str) -> str:
            lines = [line for line in self._verb_lines(predicate) if line.template.startswith("~be")]
            return self.draw(self.rng.choice([line for line in lines if line.kind == "clause"]).template)[4:]

        # Plain "from left to right" is a trait of its own.
        if {first, second} not in ({"left", "right"}, {"near", "far"}) and self.chance(0.55):
            opening, ending = f"~$MOVE from {self._place(first)}", f"(to|to|to|over to|$TOWARD) {self._place(second)}"
            if not asked and self.chance(0.4):
                opening = f"{self.draw('(from|)')} {self._place(first)}"
        else:
            opening = f"~(start|start|begin|start out|start off) {state(first)}"
            ending = f"(and|and|,|but|, then|and then) (end|ends|ended|end up|ends up|finish|finishes) {state(second)}"
        if "~" in opening:
            opening = self.clause(Line(first, "whole", "clause", opening), frame, ONE, plain=True).text
        parts = [Part(opening, first, "start"), Part(self.draw(ending), second, "end")]
        return Text(parts, topic="question" if asked else self.rng.choice(["path", "heading", "range", "place"]))
