"""Picks among the choices of a question: each is judged on its own, and the most specific true one wins."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import get_args

from agent.builtin import groups, verdicts, words
from agent.builtin.claims import NOT_UNDERSTOOD, UNANSWERED, Claim, claims_of, ids_of
from agent.builtin.judging import judge, refusal
from agent.builtin.meanings import Form, topic_of
from agent.builtin.mentions import Mention, extra_names
from agent.builtin.number_choices import TIMES, fitted_to_choices, judge_amounts
from agent.builtin.open_questions import (
    LOOSELY,
    candidates_of,
    front_against_back,
    is_absence,
    is_ranking,
    judge_question,
    select,
)
from agent.builtin.parser import Words, parse
from agent.builtin.restating import echoed, restated
from agent.builtin.unread import declined
from soundscene.answers import CANNOT_TELL
from soundscene.queries import Finding
from soundscene.queries.schema import Relation, Unknowable
from soundscene.queries.traits import PLACES
from soundscene.records import Scene

_CATCH_ALLS = ("none", "alike", "all", "undecidable")
_YES_OR_NO = {"yes": True, "true": True, "no": False, "false": False}
# Where several choices are true, the one that says most wins. Any other claim counts 1.
_SAYS: dict[str, float] = {
    **dict.fromkeys(("heard", "moves", "distance_changes", "direction_changes", "keeps_side", "to_one_side"), 0.5),
    **dict.fromkeys((*map(str, PLACES), "distance_steady", "direction_steady", "crosses", "toward_centre"), 0.8),
    **dict.fromkeys(("slightly_left", "slightly_right", "far_left", "far_right", "passes_by"), 1.2),
    **dict.fromkeys(("crosses_leftward", "crosses_rightward", "turns_back", "both_change", "circles"), 1.5),
    **dict.fromkeys(("only_direction", "only_distance", "equal_change", "starts_after", "ends_before"), 1.7),
    **dict.fromkeys(("closer_then_farther", "farther_then_closer", "still"), 1.9),
}


@dataclass
class Choice:
    text: str
    words: Words
    claims: list[Claim]
    finding: Finding | None = None
    says: float = 1.0

    @property
    def predicate(self) -> str:
        return self.claims[0].predicate

    @property
    def holds(self) -> bool | None:
        return self.finding.holds if self.finding else None


class MultipleChoice:
    def __init__(self, scene: Scene, form: Form, claims: list[Claim], texts: Sequence[str]) -> None:
        self.scene, self.form, self.claims, self.question = scene, form, claims, claims[0]
        self.choices = [self._read(text) for text in texts]
        self.form, self.question = fitted_to_choices(form, self.question, self._offered())
        if self.question.predicate == "describe_false" and all(c.predicate == "name" for c in self.choices):
            # A name cannot be false, only missing.
            self.form, self.question = "which", replace(self.question, predicate="absent", negated=False)
        self.claims = [self.question, *claims[1:]]
        offers_during = any(choice.predicate == "overlaps" for choice in self.choices)
        for choice in self.choices:
            choice.claims = restated(self.question, choice.claims, offers_during)

    def decide(self) -> Finding:
        has_names = any(choice.predicate == "name" for choice in self.choices)
        if self.question.predicate == "unknowable" or (self.question.predicate == NOT_UNDERSTOOD and has_names):
            return self._undecided(refusal(self.scene, self.question))
        self._judge_all()
        is_denied = self.question.negated and self.question.predicate in ("describe_place", "describe_heading")
        if self.question.predicate == "describe_false" or is_denied:
            for choice in self.choices:
                choice.finding, choice.says = choice.finding and verdicts.negated(choice.finding), 1
        true = [choice for choice in self.choices if choice.holds] or self._by_default() or self._loosely()
        best = [choice for choice in true if choice.says == max(other.says for other in true)]
        findings = [choice.finding for choice in best or self.choices if choice.finding]
        if len(best) == 1:
            cited = findings or [choice.finding for choice in self.choices if choice.finding]
            return verdicts.answered(verdicts.merged(cited, True), best[0].text)
        if best:
            return verdicts.merged(findings, None, "More than one of the choices fits.")
        doubts = [finding for finding in findings if finding.holds is None]
        if doubts or not findings:
            return self._undecided(verdicts.merged(doubts[:1] or [refusal(self.scene, self.question)], None))
        return verdicts.merged(findings, None, "None of the choices fits.")

    def _read(self, text: str) -> Choice:
        split = tuple(words.split(text))
        rest = " ".join(split[2:]) if _yes_or_no(split) is not None else text
        topic = topic_of(self.form, self.question.predicate)
        # A choice takes its subject from the question, but "which" is no subject.
        context = replace(self.question, subjects=candidates_of(self.question))
        try:
            claims = claims_of(self.scene, parse(rest, topic, extra_names(self.scene)), context)
        except Unknowable as reason:
            return Choice(text, split, [replace(context, predicate="unanswerable")], declined(self.scene, reason))
        is_vague = claims and claims[0].predicate in (*UNANSWERED, "heard", "name", "amount", *TIMES)
        if is_vague and (alternative := echoed(self.claims, split)):
            claims = [alternative]
        return Choice(text, split, claims or [replace(context, predicate=NOT_UNDERSTOOD)])

    def _judge_all(self) -> None:
        amounts = judge_amounts(self.scene, self.form, self.claims, self._offered())
        for choice, finding in zip(self.choices, amounts, strict=True):
            choice.finding = finding or choice.finding
        self._settle_front_and_back()
        for choice in self.choices:
            if choice.finding:
                continue
            if (expected := _yes_or_no(choice.words)) is not None:
                self._judge_yes_or_no(choice, expected)
            elif self.question.predicate == "describe_gap":
                self._judge_gap(choice)
            elif self._is_names(choice):
                self._judge_names(choice)
            elif choice.predicate not in (*_CATCH_ALLS, *TIMES, "amount") and not self._is_unread(choice):
                choice.finding = judge(self.scene, [self._among_candidates(claim) for claim in choice.claims])
                choice.says = sum(self._says(claim) for claim in choice.claims)
        for choice in self.choices:
            if self._is_unread(choice) and not choice.finding:
                self._judge_in_part(choice)
            elif choice.predicate in ("all", "alike") and not choice.finding:
                self._judge_both(choice)

    def _offered(self) -> list[tuple[Words, str]]:
        return [(choice.words, choice.predicate) for choice in self.choices]

    def _settle_front_and_back(self) -> None:
        settled = front_against_back([choice.claims[0] for choice in self.choices])
        for choice, claim in zip(self.choices, settled, strict=True):
            choice.claims[0] = claim

    def _judge_yes_or_no(self, choice: Choice, expected: bool) -> None:
        finding = self._statement if expected else verdicts.negated(self._statement)
        if len(choice.words) > 2 and not self._is_unread(choice):
            # "No, it moves away" must be right about the rest too, unless it is the only "No".
            rivals = [other for other in self.choices if _yes_or_no(other.words) == expected]
            finding = verdicts.all_of([finding, judge(self.scene, choice.claims)]) if len(rivals) > 1 else finding
        choice.finding = finding

    def _judge_gap(self, choice: Choice) -> None:
        if len(choice.claims) == 1 and choice.predicate in groups.GAP_TRENDS:
            trend = groups.gap_change(self.scene, self.question)
            holds = (trend.number == groups.GAP_TRENDS[choice.predicate]) != choice.claims[0].negated
            choice.finding = verdicts.merged([trend], None if trend.number is None else holds)

    def _judge_order(self, choice: Choice, mentions: list[Mention]) -> None:
        asked = self.question if self.question.predicate in groups.ORDERS else Claim("describe_order", [])
        found = groups.in_order(self.scene, asked, list(self.scene.tracks))
        if found.answer == CANNOT_TELL:
            choice.finding = found
            return
        places = [min(map(found.track_ids.index, ids_of([mention])), default=-1) for mention in mentions]
        choice.finding = verdicts.merged([found], all(a < b for a, b in pairwise([-1, *places])))

    def _judge_in_part(self, choice: Choice) -> None:
        """A choice that is only partly understood is still false if that part is."""
        read = [claim for claim in choice.claims if claim.predicate not in UNANSWERED]
        if read and all(claim.joiner == "and" for claim in choice.claims):
            finding = judge(self.scene, [self._among_candidates(claim) for claim in read])
            choice.finding = finding if finding.holds is False else None

    def _judge_names(self, choice: Choice) -> None:
        mentions = [mention for claim in choice.claims for mention in claim.subjects]
        if self.question.predicate in groups.ORDERS or (len(mentions) > 1 and "then" in choice.words):
            self._judge_order(choice, mentions)
            return
        is_about_pairs = (
            self.question.predicate in get_args(Relation) and not self.question.objects and len(mentions) > 1
        )
        if is_absence(self.question) or is_about_pairs:
            choice.finding = judge(self.scene, [replace(self.question, subjects=mentions)])
            return
        found = self._selection
        if found.holds is None:
            choice.finding = found
            return
        holds = all(set(ids_of([mention])) & set(found.track_ids) for mention in mentions)
        # "Both speakers" needs each of them, and "the dog but not the cat" rules one out.
        needed = ids_of(
            [mention for mention in mentions if mention.quantifier == "all" and choice.words[0] in ("both", "all")]
        )
        holds = (
            holds
            and set(needed) <= set(found.track_ids)
            and not set(ids_of(choice.claims[0].excluded)) & set(found.track_ids)
        )
        is_complete = set(found.track_ids) <= set(ids_of(mentions))
        if is_ranking(self.claims) or {"only", "just", "alone"} & set(choice.words):
            holds = holds and is_complete
        choice.finding, choice.says = verdicts.merged([found], holds), max(len(mentions), len(needed)) + is_complete

    def _judge_both(self, choice: Choice) -> None:
        names = [other for other in self.choices if self._is_names(other) and other.finding]
        if not names:
            judged = [other.finding for other in self.choices if other.finding and other.predicate not in _CATCH_ALLS]
            if choice.predicate == "all" and len(judged) > 1:
                choice.finding, choice.says = verdicts.all_of(judged), 10
            return
        if is_ranking(self.claims):
            same = replace(self.question, predicate=f"{self.question.predicate[:-1]}=", subjects=self._candidates)
            # Two that did not move at all are better called "neither" than "the same".
            choice.finding, choice.says = judge(self.scene, [same]), 10
            if self._selection.holds is False and any(
                other.predicate == "none" or other.holds for other in self.choices
            ):
                choice.finding = None
        elif self._selection.holds is not None:
            found = set(self._selection.track_ids)
            holds = all(set(ids_of([mention])) & found for mention in self._candidates)
            choice.finding, choice.says = verdicts.merged([self._selection], holds), 10

    def _by_default(self) -> list[Choice]:
        """The choice that is left when all that could be judged are false."""
        judged = [choice for choice in self.choices if choice.finding]
        if not judged or any(choice.holds is None for choice in judged):
            return []
        rest = [choice for choice in self.choices if not choice.finding and choice.predicate != "undecidable"]
        unread = [choice for choice in rest if self._is_unread(choice)]
        if unread:
            is_left = len(rest) == 1 and all(claim.predicate != "unknowable" for claim in rest[0].claims)
            return rest if is_left and not self._loosely() else []
        return [c for c in rest if c.predicate == "none"][:1] or [c for c in rest if c.predicate == "alike"][:1]

    def _loosely(self) -> list[Choice]:
        loose = []
        for choice in self.choices:
            if choice.holds is False and any(claim.predicate in LOOSELY for claim in choice.claims):
                claims = [replace(c, predicate=LOOSELY.get(c.predicate, c.predicate)) for c in choice.claims]
                loose.append(replace(choice, finding=judge(self.scene, claims)))
        return [choice for choice in loose if choice.holds]

    def _undecided(self, finding: Finding) -> Finding:
        offered = [choice.text for choice in self.choices if choice.predicate == "undecidable"]
        return verdicts.answered(finding, offered[0]) if offered else finding

    def _among_candidates(self, claim: Claim) -> Claim:
        """In a choice, "the man is closer" compares him with the others that the question or the choices name."""
        if claim.predicate[-1] not in "<>" or claim.objects or claim.values:
            return claim
        return replace(
            claim, objects=[m for m in self._candidates if m.name and not set(ids_of([m])) & set(claim.track_ids)]
        )

    def _says(self, claim: Claim) -> float:
        if claim.predicate == "both_change" and {"more", "most", "mainly", "mostly", "dominates"} & set(
            self.question.words
        ):
            return 0.5
        says = 1.5 if claim.predicate[-1] == "=" else _SAYS.get(claim.predicate, 1.0)
        return says * max(len(claim.subjects), 1 + (claim.subjects[0].quantifier in ("all", "none")))

    def _is_names(self, choice: Choice) -> bool:
        """After "which sound…?", "a phone ringing" names a sound and claims nothing."""
        is_bare = len(choice.claims) == 1 and choice.predicate in ("heard", "is_a") and not choice.claims[0].negated
        return choice.predicate == "name" or (self.form == "which" and is_bare)

    def _is_unread(self, choice: Choice) -> bool:
        return any(claim.predicate in UNANSWERED for claim in choice.claims)

    @cached_property
    def _statement(self) -> Finding:
        return judge_question(self.scene, self.claims)

    @cached_property
    def _candidates(self) -> list[Mention]:
        """The sounds that are in the running: those that the question lists, else those that the choices name."""
        listed = [mention for mention in candidates_of(self.question) if mention.name and mention.quantifier != "which"]
        if len(listed) > 1:
            return listed
        in_choices = [
            m for choice in self.choices if choice.predicate not in _CATCH_ALLS for m in choice.claims[0].subjects
        ]
        return list({tuple(ids_of([m])): m for m in in_choices if m.tracks}.values()) or self.question.subjects

    @cached_property
    def _selection(self) -> Finding:
        if self.question.predicate in ("describe_path", "is_a"):
            return select(self.scene, [replace(self.question, predicate="heard", objects=[])], self.question.subjects)
        # Against "none of these", a sound that no choice names can win too.
        is_open = any(choice.predicate == "none" for choice in self.choices) and self.question.predicate == "heard"
        return select(self.scene, self.claims, candidates_of(self.question) if is_open else self._candidates)


def _yes_or_no(text: Words) -> bool | None:
    """For "Yes" and "No, it stays", but not for "No movement"."""
    return _YES_OR_NO.get(text[0]) if text and text[1:2] in ((), (",",)) else None
