"""The query that a drawn text means. This is the parser's target."""

from dataclasses import dataclass, field, replace
from functools import reduce
from typing import get_args

from agent.builtin.training import markup
from agent.builtin.training.headings import Part, Text, is_open
from agent.builtin.training.markup import ANYTHING, PRONOUNS, REFERENT, Clause, Mention
from agent.builtin.training.meanings import ORDERS, count_of, joined, test_of, time_of, words_of
from agent.builtin.training.verbs import SOUND_STEMS
from soundscene.queries.naming import stem
from soundscene.queries.schema import PairQuantity, Relation
from soundscene.queries.traits import PLACES

_EVERY = {"every", "each", "all", "everything", "everyone", "everybody", "both"}
_NONE = {"neither", "none", "nothing", "nobody", "no"}
_SOME = {"a", "an", "any", "some", "anything", "something", "anyone", "someone", "somebody", "anybody", "one"}
_OF_ANY_PAIR = ("overlaps", "cross_paths")
_NETS = {"approaches": "nears", "recedes": "leaves"}
_NET_WORDS = (
    "end|ends|ended|ending|finish|finishes|finished|finishing|than|overall|net|now|distance|up|compared|relative"
)


@dataclass
class Claim:
    """What one clause says, and of what."""

    part: Part
    clause: Clause
    subjects: list[str]
    objects: list[str]
    time: str
    test: str = ""

    @property
    def subject(self) -> str:
        return joined("And", self.subjects)

    @property
    def subject_words(self) -> list[str]:
        return [word for mention in self.clause.of("S")[:1] for word in mention.words]

    def restricted(self, sounds: str) -> str:
        return f"During({sounds}, {self.time})" if self.time and self.time != "ever" else sounds


@dataclass
class Target:
    tree: str = ""
    claims: list[Claim] = field(default_factory=list)
    ties: dict[str, str] = field(default_factory=dict)


def target_of(text: Text) -> Target:
    target = Target()
    earlier: Mention | None = None
    for part in text.parts:
        clause = markup.read(part.text)
        earlier = next(iter(clause.of("C")), earlier)
        subjects = _subjects(text, part, clause, earlier, target)
        named = [mention for mention in clause.of("S") if mention.text not in PRONOUNS or not earlier]
        earlier = named[0] if named else earlier
        named_objects = (_named_after(mention, clause.of("S")) for mention in clause.of("O"))
        objects = [mention.tree(target.ties).replace(REFERENT, subjects[0]) for mention in named_objects]
        objects = ["others" if tree == ANYTHING and len(objects) == 1 else tree for tree in objects]
        time = time_of(part.when, clause, target.ties)
        if part.when == "thereafter":
            time = target.claims[-1].time.replace("Before", "After")
        claim = Claim(part, clause, subjects, objects, time)
        if part.predicate == "ditto":
            claim.test = target.claims[-1].test
        elif part.predicate == "comes_back":
            claim.test = "rightward" if "leftward" in target.claims[-1].test else "leftward"
        else:
            claim.test = test_of(_sharpened(text, part, clause), clause, objects, claim.time)
        target.claims.append(claim)
    target.tree = _whole(text, target.claims)
    return target


def _named_after(mention: Mention, subjects: list[Mention]) -> Mention:
    """In "is the second ring longer than the first?", the first is a ring."""
    counted = [one for one in (*subjects[:1], mention) if any(note == "nth" for note, _ in one.notes)]
    if len(counted) < 2 or mention.noun:
        return mention
    return replace(mention, name=(subjects[0].noun or subjects[0].verb).split())


def _sharpened(text: Text, part: Part, clause: Clause) -> str:
    """ "Did it come closer?" is true of a car that passed, and "did it end up closer?" is not."""
    is_plain = text.topic == "question" and len(text.parts) == 1 and part.when == "whole"
    return _NETS.get(part.predicate, part.predicate) if is_plain and not clause.says(_NET_WORDS) else part.predicate


def _subjects(text: Text, part: Part, clause: Clause, earlier: Mention | None, target: Target) -> list[str]:
    is_choice, trees = text.topic != "question", []
    mentions = clause.of("S") or [Mention("S")]
    if len(mentions) > 2:  # "Which speaker, the man or the woman?" is about those two.
        verb = next((mention.verb for mention in mentions if mention.text.startswith("wh")), "")
        named = [mention for mention in mentions if not mention.text.startswith("wh")]
        mentions = [replace(mention, verb=mention.verb or verb) for mention in named] or mentions
    for mention in mentions:
        stands_for = ""
        has_context = earlier and earlier.role == "C" and text.form not in ("which", "count")
        is_pronoun = mention.text in PRONOUNS or (has_context and mention.points_back)
        if is_pronoun and earlier and (has_context or target.claims):
            stands_for = Mention("S", earlier.words, earlier.name, earlier.notes).tree(target.ties)
            if target.claims and (not mention.verb or stands_for == ANYTHING):
                trees += [mention.tree(target.ties)] if mention.verb else target.claims[-1].subjects
                continue
        elif is_choice and part.predicate != "name" and (mention.text in PRONOUNS or _is_pointer(mention)):
            stands_for = "subject"
        trees.append(mention.tree(target.ties, stands_for))
    trees = list(dict.fromkeys(tree for tree in trees if tree != ANYTHING)) or [ANYTHING]
    if (left_out := clause.of("X")) and part.predicate != "name":
        return [f"Except({joined('And', trees)}, {left_out[0].tree(target.ties)})"]
    return trees


def _is_pointer(mention: Mention) -> bool:
    return not mention.noun and not mention.notes and bool({"both", "neither", "two", "them"} & set(mention.words))


def _whole(text: Text, claims: list[Claim]) -> str:
    first = claims[0]
    predicate = first.part.predicate
    if tree := _fixed(first):
        return tree
    if is_open(predicate):
        return _opened(first)
    if any(claim.part.joiner == "or" for claim in claims) and len({claim.subject for claim in claims}) == 1:
        return f"Choose({first.subject}, {joined('Or', [claim.test for claim in claims])})"
    if predicate == "is_a" and len(first.objects) > 1:
        return f"Choose({first.subject}, {joined('Or', [f'Among({name})' for name in first.objects])})"
    groups: list[tuple[Claim, str]] = []
    for claim in claims:
        is_denied = claim.part.negated != (claim.part.predicate == "absent")
        test = f"Not({claim.test})" if is_denied else claim.test
        if groups and groups[-1][0].subjects == claim.subjects and "other" not in claim.subject_words:
            groups[-1] = groups[-1][0], f"{claim.part.joiner.title()}({groups[-1][1]}, {test})"
        else:
            groups.append((claim, test))
    if text.form == "which":
        return _which(*groups[0])
    if text.form == "count":
        return f"Count({_found(_counted(first), groups[0][1])})"
    if text.form == "when":
        return f"When({first.subject}, {groups[0][1]})"
    truths = [(claim.part.joiner, _truth(claim, test)) for claim, test in groups]
    return reduce(
        lambda tree, more: f"{'Or' if more[0] == 'or' else 'And'}({tree}, {more[1]})", truths[1:], truths[0][1]
    )


def _fixed(claim: Claim) -> str:
    """For headings that give a whole tree."""
    predicate, values = claim.part.predicate, claim.clause.numbers("V")
    if predicate.startswith("amount"):
        if len(values) > 1:
            sign = "Minus(0, {})" if claim.clause.says("right") else "{}"
            return f"Between({', '.join(sign.format(value) for value in values)})"
        is_share = claim.clause.says("share") or claim.clause.of("V")[0].text == "half"
        number = f"Times(length, {values[0]})" if is_share else values[0]
        number = f"Minus(0, {number})" if claim.clause.says("right") else number
        return f'Amount("{predicate.removeprefix("amount")}", {number})'
    fixed = {
        "unknowable": "unknown", "name": claim.subject, "time": claim.time, "early": "start", "midway": "middle",
        "late": "end", "length": "length", "zero": 'Amount("=", 0)', "most_at_once": f"AtOnce({claim.subject})",
        **{name: name for name in ("all", "none", "alike", "undecidable", "first_half", "second_half")},
    }  # fmt: skip
    return fixed.get(predicate, "")


def _opened(claim: Claim) -> str:
    predicate, subject = claim.part.predicate, claim.subject
    if predicate in ORDERS:
        quantity, sense = ORDERS[predicate]
        return f'Order(Sorted({claim.restricted(subject)}, {quantity}, "{sense}"))'
    if predicate == "describe_false":
        return f"Untrue({subject})"
    if predicate.startswith("describe_"):
        sounds = joined("And", [*claim.subjects, *claim.objects])
        return f"Describe({claim.restricted(sounds)}, {words_of(predicate)})"
    quantity = predicate[:-1]
    if quantity == "stretches":
        return f"Count({_found(f'Events({subject})', _heard(claim))})"
    if quantity == "times":
        return f"When({subject}, {_heard(claim)})"
    if quantity in ("nth_time", "nth_end", "resumed"):
        nth = f"Nth(Events({subject}), {markup.ordinal_in(claim.clause) or 2})"
        return f"Measure({nth}, {'offset' if quantity == 'nth_end' else 'onset'})"
    if quantity in get_args(PairQuantity):
        first, second = [*claim.subjects, *claim.objects, subject][:2]
        return f"Gap({claim.restricted(first)}, {second}, {quantity})"
    measured = [f"Measure({claim.restricted(sounds)}, {quantity})" for sounds in (subject, *claim.objects)]
    return f"Difference({measured[0]}, {measured[1]})" if claim.objects else measured[0]


def _heard(claim: Claim) -> str:
    return f"During(heard, {claim.time})" if claim.time and claim.time != "ever" else "heard"


def _found(sounds: str, test: str) -> str:
    return sounds if test == "heard" else f"Where({sounds}, {test})"


def _counted(claim: Claim) -> str:
    """ "Two knocks" are occurrences, and "two dogs" are sources."""
    nouns = [mention.noun for mention in claim.clause.of("S")]
    is_event = nouns and nouns[0] and stem(nouns[0].split()[-1]) in SOUND_STEMS
    return f"Events({claim.subject})" if is_event else claim.subject


def _which(claim: Claim, test: str) -> str:
    if claim.test == test and test.startswith(("Than(", "During(Than(")) and "others)" in test:
        quantity, sense = test.partition("Than(")[2].split(", ")[:2]
        return f"Top({claim.restricted(claim.subject)}, {quantity}, {sense})"
    return f"Where({claim.subject}, {test})"


def _truth(claim: Claim, test: str) -> str:
    predicate, subject, said = claim.part.predicate, claim.subject, claim.subject_words
    is_denied = test == f"Not({claim.test})"
    if whole := _whole_truth(claim):
        return f"Not({whole})" if is_denied else whole
    if counted := count_of(said):
        return f'Compare(Count({_found(_counted(claim), test)}), "{counted[0]}", {counted[1]})'
    opening = set(said[:1])
    if is_denied and not opening & (_EVERY | _NONE) and (predicate in ("heard", "absent") or not opening & _SOME):
        return f"Not({_quantified(claim, claim.test)})" if len(claim.subjects) == 1 else _quantified(claim, test)
    if opening & _NONE or (claim.clause.says("neither .*nor") and len(claim.subjects) > 1):
        return f"Not(Any({subject}, {test}))"
    return _quantified(claim, test)


def _quantified(claim: Claim, test: str) -> str:
    predicate, subject, said = claim.part.predicate, claim.subject, claim.subject_words
    is_pair = "others" in test and (
        predicate in get_args(Relation) or "Apart" in test or '"="' in test or "Not(" in test
    )
    if len(claim.subjects) > 1:
        first, rest = claim.subjects[0], joined("And", claim.subjects[1:])
        if claim.clause.says("or"):
            return f"Any({subject}, {test})"
        if is_pair:
            return f"Any({first}, {test.replace('others', rest)})"
        *leading, second, third = claim.subjects
        return joined("And", [*(f"Any({one}, {test})" for one in leading), f"Both({second}, {third}, {test})"])
    if "only <S" in claim.part.text or claim.clause.says("the (?:only|sole)") or predicate == "only":
        return f"Only({subject}, {test})"
    if (
        set(said[:2]) & _EVERY or said[:2] == ["the", "two"] or predicate == "take_turns"
    ) and predicate not in _OF_ANY_PAIR:
        each_time = predicate in PLACES or (predicate != "heard" and "heard" in test) or "_by" in test
        return (
            f"Every({f'Events({subject})' if each_time or (predicate == 'heard' and claim.time) else subject}, {test})"
        )
    return f"Any({subject}, {test})"


def _whole_truth(claim: Claim) -> str:
    """For headings that say more than a test of each subject."""
    predicate, subject, time, clause = claim.part.predicate, claim.subject, claim.time, claim.clause
    if predicate.startswith("stretches") and (claim.objects or not claim.test.startswith("Than")):
        own = f"Count({_found(f'Events({subject})', _heard(claim))})"
        if claim.objects:
            return f'Compare({own}, "{predicate.removeprefix("stretches")}", Count(Events({claim.objects[0]})))'
        return f'Compare({own}, "{predicate.removeprefix("stretches")}", {(clause.numbers("V") or ["1"])[0]})'
    if predicate.startswith("empty_"):
        return f"Not(Any({ANYTHING}, During({predicate.removeprefix('empty_')}, {time or 'ever'})))"
    if predicate == "at_once":
        sense, number = count_of(claim.subject_words) or (">=", "")
        return f'Compare(AtOnce({subject}), "{">=" if sense == "=" else sense}", {number or f"Count({subject})"})'
    whole = {
        "has_silence": f"Silent({time or 'ever'})",
        "both_sides": f"And(Any({subject}, During(left, ever)), Any({subject}, During(right, ever)))",
        "only_when": f"Every(Events({subject}), {_heard(claim)})",
    }
    if predicate == "only_of_kind":
        return f"And(Any({subject}, heard), Not(Any(Except({claim.objects[0]}, {subject}), heard)))"
    if predicate.startswith("each_"):
        relation = predicate.removeprefix("each_")
        return f"Every(Events({claim.objects[0]}), Relate({relation}, {subject}))"
    return whole.get(predicate, "")
