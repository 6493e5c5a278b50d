"""Ties a parse to a scene: each clause becomes a claim about particular tracks in a particular span of time."""

import re
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any, get_args

from agent.builtin.amounts import factor_in, share_in
from agent.builtin.leftovers import leftover
from agent.builtin.meanings import ANSWERS, Joiner, Role
from agent.builtin.mentions import Mention, extra_names, implied, is_kind_of, named, read_mention
from agent.builtin.parser import Clause, Parse, Words, parse
from agent.builtin.shapes import AUXILIARIES, takes_object
from agent.builtin.times import time_of
from agent.builtin.unread import NotUnderstood
from agent.builtin.words import find_names
from soundscene.queries import Find, Rank, Window, naming, run
from soundscene.queries.schema import Moment, Quantity, Trait, Unknowable
from soundscene.queries.traits import PATTERNS, PLACES, TRENDS
from soundscene.records import Scene

MIN_CONFIDENCE = 0.55
NOT_UNDERSTOOD = "not_understood"
UNANSWERED = (NOT_UNDERSTOOD, "unknowable")

# Here the verb names the sound: "did someone laugh?" is about laughter.
_ABOUT_SOUNDING = ("heard", "absent", "starts", "stops", "pauses", "onset", "offset", "duration", "stretches", "name")
_NOT_OF_A_NAME = frozenset({"only", "alone", "does", "did", "is", "was", ","})
_DENIABLE = (*TRENDS, *PLACES, "moves", "distance_changes", "direction_changes", "crosses", "heard")
_LISTING = frozenset({"and", "or", "nor", ",", "well", "plus"})
_CONTRASTS = re.compile(r"^(, )?(rather than|instead of|as opposed to)")
_SIDEWAYS = re.compile(r"\b(go|goes|going|went|(mov|head|walk|drift|travel)\w*)( to (the|my))? (left|right)\b")
_MOST_OF = re.compile(r"\b(for|during|through|over) (most|the (majority|bulk)) of\b")
_OF_DISTANCE = ("approach", "recedes", "retreat", "distance", "ends_as_far")
_ALIKE = {"direction_steady": "azimuth=", "distance_steady": "distance="}
_LASTING = frozenset({"stay", "stays", "keep", "keeps", "remain", "remains", "hold", "holds", "maintain"})
_ALONG_WITH = frozenset({"under", "over", "beneath", "alongside", "during"})
_AS_HEADING = {"left": "leftward", "right": "rightward"}
_OVER_TIME = {
    "distance<": "approaches",
    "distance>": "recedes",
    "distance=": "ends_as_far",
    "azimuth=": "direction_steady",
    "same_side": "keeps_side",
    "speed=": "steady_speed",
}


@dataclass(frozen=True)
class Claim:
    predicate: str
    subjects: list[Mention]
    objects: list[Mention] = field(default_factory=list)
    anchors: list[Mention] = field(default_factory=list)
    values: list[float] = field(default_factory=list)
    factor: float | None = None
    """As in "twice as far"."""
    when: str = "whole"
    window: Window = field(default_factory=Window)
    negated: bool = False
    joiner: Joiner = "and"
    excluded: list[Mention] = field(default_factory=list)
    likely: tuple[str, ...] = ()
    words: Words = ()
    """Those outside mentions and numbers; "only", "either" and "neither" are read from them."""

    @property
    def moment(self) -> Moment:
        return next((moment for moment in get_args(Moment) if moment == self.when), "overall")

    @property
    def scope(self) -> dict[str, Any]:
        """The time in question, as the fields of a query."""
        return {"window": self.window, "moment": self.moment}

    @property
    def track_ids(self) -> list[int]:
        return ids_of(self.subjects)


def ids_of(mentions: list[Mention]) -> list[int]:
    return list(dict.fromkeys(track.id for mention in mentions for track in mention.tracks))


def claims_of(scene: Scene, parsed: Parse, question: Claim | None = None) -> list[Claim]:
    """What a clause leaves unsaid comes from the clause before it, and for a choice from its `question`."""
    claims: list[Claim] = []
    for clause in parsed.clauses:
        claim = _claim(scene, clause, claims[-1] if claims else question, is_first=not claims)
        # "…rather than X" only repeats the claim from the other side, so it can be dropped where it is unclear.
        if claims and claim.predicate == NOT_UNDERSTOOD and _CONTRASTS.match(" ".join(clause.words)):
            continue
        claims.append(_completed(claim, claims[-1]) if claims else claim)
    _check_nothing_is_ignored(scene, parsed, claims)
    if len(claims) > 1 and _has_premise(parsed):
        claims = [replace(claims[1], joiner="and"), *claims[2:]]
    if len(claims) > 1 and claims[-1].joiner == "or":
        # In "left or right of the dog at the end", the last alternative speaks for all.
        last = claims[-1]
        if _SIDEWAYS.search(" ".join(claims[0].words)):
            claims = [replace(claim, predicate=_AS_HEADING.get(claim.predicate, claim.predicate)) for claim in claims]
        claims = [replace(claim, objects=claim.objects or last.objects or claims[0].objects) for claim in claims]
        if not last.objects and any(claim.predicate in TRENDS for claim in claims):
            as_trends = _OVER_TIME | {"azimuth>": "leftward", "azimuth<": "rightward"}
            claims = [replace(claim, predicate=as_trends.get(claim.predicate, claim.predicate)) for claim in claims]
        claims = [replace(c, when=last.when, window=last.window) if c.when == "whole" else c for c in claims]
    return [_plainly(scene, claim) for claim in claims]


def _has_premise(parsed: Parse) -> bool:
    """As in "when it moves, does it come closer?", whose first clause is taken for granted."""
    first, second = parsed.clauses[:2]
    asks = second.words[0] == "," and bool(AUXILIARIES & set(second.words[1:2]))
    return asks and first.words[0] in ("when", "once", "if", "as") and first.predicate in ("moves", "heard")


def _check_nothing_is_ignored(scene: Scene, parsed: Parse, claims: list[Claim]) -> None:
    used = {id for claim in claims for id in ids_of([*claim.subjects, *claim.objects, *claim.excluded])}
    for clause in parsed.clauses:
        if ignored := leftover(scene, clause, used):
            raise NotUnderstood(f'its reading has no place for "{ignored}"')


def _claim(scene: Scene, clause: Clause, before: Claim | None, is_first: bool) -> Claim:
    subjects = _subjects(scene, clause, before)
    anchors = _mentions(scene, clause, "anchor", subjects)
    objects = _mentions(scene, clause, "object", subjects)
    spans = clause.spans("subject") + clause.spans("object")
    is_unlisted = len(spans) > 1 and not _LISTING & set(clause.words)
    if is_unlisted and not objects and len(subjects) == 2 and takes_object(clause.predicate):
        subjects, objects = subjects[:1], subjects[1:]
    if clause.when.endswith("_other") and not anchors and not takes_object(clause.predicate):
        anchors, objects = objects, []
    when, window = time_of(scene, clause, subjects, anchors)
    predicate = clause.predicate
    if predicate == "heard" and objects and _ALONG_WITH & set(clause.plain_words):
        predicate = "overlaps"
    elif predicate == "duration?" and "both" in clause.words and len(ids_of(subjects)) == 2:
        predicate = "overlap?"
    # A trait of one sound, said of two that are not listed together, is a misreading: "did the man answer the phone?"
    has_two = is_unlisted and len({mention.name for mention in subjects + objects} - {""}) > 1
    is_read = clause.confidence >= MIN_CONFIDENCE and not (has_two and predicate in get_args(Trait))
    claim = Claim(
        predicate=predicate if is_read else NOT_UNDERSTOOD,
        subjects=subjects,
        objects=objects or (before.objects if before and is_first else []),
        anchors=anchors,
        values=_values(scene, clause),
        factor=factor_in(clause.words),
        when=when,
        window=window,
        negated=clause.negated,
        joiner=clause.joiner,
        excluded=_mentions(scene, clause, "excluded", []),
        likely=tuple(predicate for predicate, _ in clause.likely),
        words=_words(clause),
    )
    # "Where is it at the end?" sets the moment for "left", but "how far is it at the end?" does not for "closer".
    asks_first_move = before is not None and (before.predicate, before.when) == ("describe_heading", "start")
    takes_moment = is_first and (asks_first_move or claim.predicate not in (*TRENDS, *PATTERNS))
    if before and claim.when == "whole" and (takes_moment or before.moment == "overall"):
        return replace(claim, when=before.when, window=before.window, anchors=before.anchors)
    return claim


def _subjects(scene: Scene, clause: Clause, before: Claim | None) -> list[Mention]:
    inherited = before.subjects if before else _mentions(scene, clause, "context", [])[-1:]
    if (
        not inherited
        and "anchor" in clause.roles
        and clause.roles.index("anchor") < (*clause.roles, "subject").index("subject")
    ):
        inherited = _mentions(scene, clause, "anchor", [])[-1:] if clause.spans("subject") else []
    earlier = [mention for mention in inherited if mention.quantifier != "which" or mention.name]
    subjects = _mentions(scene, clause, "subject", earlier) or inherited or [implied(scene, clause.plain_words)]
    if clause.predicate.startswith("describe_") or clause.predicate[-1] == "?":
        # In "which of these describes the dog?", "which" is no sound.
        subjects = [mention for mention in subjects if mention.quantifier != "which"] or subjects
    if clause.words[0] in ("neither", "none") and not clause.spans("subject") and clause.predicate in _DENIABLE:
        return [replace(mention, quantifier="none") for mention in subjects]
    if len(subjects) > 1:
        return subjects
    if clause.predicate.startswith(_ABOUT_SOUNDING):
        # In "do the steps stop before the man finishes talking?", the talking is the man's.
        own = takewhile(lambda pair: pair[1] not in ("object", "anchor"), clause.tagged)
        return [_named_by_verb(scene, subjects[0], tuple(word for word, role in own if role == "none"))]
    if not subjects[0].name and subjects[0].quantifier == "which" and earlier and earlier[0].quantifier == "all":
        return [replace(earlier[0], quantifier="which")]
    return subjects


def _completed(claim: Claim, before: Claim) -> Claim:
    """Fill in "while the dog does not" and "then comes back" from the clause before."""
    if claim.predicate == "ditto":
        return replace(claim, predicate=before.predicate, objects=before.objects, values=before.values)
    goes_back = claim.predicate == "comes_back" or (
        claim.joiner == "then" and claim.predicate in ("turns_back", "returns")
    )
    if goes_back and before.predicate in TRENDS:
        name, sign = TRENDS[before.predicate]
        return replace(claim, predicate=next(trait for trait, way in TRENDS.items() if way == (name, -sign)))
    return replace(claim, predicate="turns_back", joiner="and") if goes_back else claim


def _plainly(scene: Scene, claim: Claim) -> Claim:
    """Restate idioms whose parts, read one by one, would say something else."""
    text = " ".join(claim.words)
    if claim.factor and not (claim.objects and claim.predicate[-1] in "<>="):
        if claim.objects or not claim.predicate.startswith(_OF_DISTANCE):
            raise NotUnderstood("its reading has no place for a ratio")
        return replace(claim, predicate="distance=", when="whole")
    if claim.factor:
        return claim
    if of_several := _of_several(claim):
        return of_several
    if claim.predicate == "absent" and not claim.subjects[0].name and claim.subjects[0].quantifier == "the":
        # "Is it silent?" is said of no sound.
        return replace(claim, predicate="heard", subjects=[named(scene, "", "none")])
    if claim.predicate in ANSWERS["pace"] and claim.when in ("start", "end", "first_half", "second_half"):
        # A change of pace shows only against the rest of the track.
        return replace(claim, when="whole", window=Window())
    if claim.predicate == "lag?" and claim.objects and not claim.subjects[0].name and len(claim.track_ids) > 1:
        # "How long before the phone starts?" counts from the start of the recording.
        return replace(claim, predicate="onset?", subjects=claim.objects, objects=[])
    if claim.predicate.startswith("empty_"):
        return replace(claim, predicate=claim.predicate.removeprefix("empty_"), subjects=[named(scene, "", "none")])
    if (
        claim.predicate in TRENDS
        and claim.when == "end"
        and not re.search(r"(at|near|towards?) the \w* ?end(?! than)", text)
    ):
        return replace(claim, when="whole")
    if (
        claim.predicate in (*PLACES, "describe_place")
        and claim.when == "whole"
        and re.search(r"\b(come|came)\b.*from", text)
    ):
        return replace(claim, when="start")
    if claim.predicate[-1] == "=" and claim.negated and (degree := re.search(r"\bas (\w+)( away)? as\b", text)):
        return replace(claim, predicate=claim.predicate[:-1] + "<>"[degree[1] in ("close", "near")], negated=False)
    # With no other sound to compare it with, a sound is compared with how it began.
    is_alone = len(claim.subjects) == 1 and len(claim.track_ids) == 1 and not claim.objects and not claim.values
    if is_alone and claim.predicate in _OVER_TIME and (claim.predicate[-1] == "=" or len(scene.tracks) == 1):
        predicate = _OVER_TIME[claim.predicate]
        if claim.when == "start":
            predicate = {"approaches": "recedes", "recedes": "approaches"}.get(predicate, predicate)
        return replace(claim, predicate=predicate, when="whole" if claim.when in ("start", "end") else claim.when)
    return claim


def _of_several(claim: Claim) -> Claim | None:
    """What the parser may read as a trait of each sound, though it is said of them together."""
    first, words = claim.subjects[0], set(claim.words)
    is_simultaneous = claim.predicate == "overlaps" or (claim.predicate, claim.when) == ("heard", "ever")
    if is_simultaneous and first.quantifier == "count" and first.bounds[0] > 1 and not claim.objects:
        return replace(claim, predicate="at_once")
    is_plural = len(claim.track_ids) > 1 and (len(claim.subjects) > 1 or first.quantifier == "all")
    if is_plural and claim.predicate in _ALIKE and "same" in words and claim.when != "always" and not words & _LASTING:
        return replace(claim, predicate=_ALIKE[claim.predicate])
    return None


def _mentions(scene: Scene, clause: Clause, role: Role, earlier: list[Mention]) -> list[Mention]:
    spans = clause.spans(role)
    if clause.predicate == "name" and role == "subject" and len(spans) == 1 and not clause.spans("excluded"):
        # A choice that is only a name is all one mention, description included.
        spans = [
            spans[0]
            + tuple(
                word for word in clause.words[clause.roles.index(role) + len(spans[0]) :] if word not in _NOT_OF_A_NAME
            )
        ]
    # Beside a real mention, a lone unknown word without an article is a slip of the tagger.
    sure = [span for span in spans if len(span) > 1 or find_names(span, extra_names(scene))]
    mentions: list[Mention] = []
    for span in spans:
        # A pronoun after its own noun, as in "the man where he started", adds no one.
        for mention in read_mention(scene, span, mentions or earlier):
            if mention not in mentions and (mention.tracks or span in sure or not sure):
                mentions.append(_narrowed(scene, mention))
    return mentions


def _narrowed(scene: Scene, mention: Mention) -> Mention:
    """Apply a description such as "on the left" by asking which of the tracks it fits."""
    if not mention.description or not mention.tracks:
        return mention
    words = mention.description.removeprefix("that ").removeprefix("who ").removeprefix("which ")
    clause = parse(
        f"which sound {'is ' if words == mention.description else ''}{re.sub('^towards?', 'on', words)}"
    ).clauses[0]
    asked = {"sound": ids_of([mention]), "moment": Claim("", [], when=clause.when).moment}
    if clause.predicate in get_args(Trait):
        found = run(scene, Find.model_validate(asked | {"trait": clause.predicate}))
    elif clause.predicate[-1] in "<>" and clause.predicate[:-1] in get_args(Quantity):
        sense = "less" if clause.predicate[-1] == "<" else "more"
        found = run(scene, Rank.model_validate(asked | {"quantity": clause.predicate[:-1], "sense": sense}))
    else:
        return mention
    if found.holds is None:
        return mention
    fitting = tuple(track for track in mention.tracks if (track.id in found.track_ids) != clause.negated)
    if not fitting and mention.quantifier == "the":
        raise Unknowable(f'no {mention.name or "sound"} fits "{mention.description}"')
    return replace(mention, tracks=fitting)


def _named_by_verb(scene: Scene, subject: Mention, words: Words) -> Mention:
    verbs = [re.sub("(ed|(?<=[kgph])s)$", "", word) if word != "spoke" else "speak" for word in words]
    verbs = [f"{verb}ing" if f"{verb}ing" in naming.known_names() else verb for verb in verbs]
    for first, last in find_names(verbs, extra_names(scene)):
        name = " ".join(verbs[first:last])
        is_person = subject.name and is_kind_of(subject.name, "person")
        if not subject.name or (is_person and is_kind_of(name, "person") and not is_kind_of(subject.name, name)):
            return replace(named(scene, name, subject.quantifier), bounds=subject.bounds)
    return subject


def _values(scene: Scene, clause: Clause) -> list[float]:
    if clause.predicate.startswith("duration") and not clause.spans("object") and not factor_in(clause.words):
        share = 0.5 if _MOST_OF.search(" ".join(clause.words)) else share_in(clause.words)
        if share:
            return [share * scene.duration_s]
    if clause.predicate in ("turns>", "crossings>") and not clause.spans("object"):
        return clause.numbers("value") or [1]  # "More than once", "repeatedly".
    return clause.numbers("value")


def _words(clause: Clause) -> Words:
    """The "only" of "she only starts later" shuts out no other sound."""
    inner = range((*clause.roles, "subject").index("subject") + 1, len(clause.words) - 1)
    idle = {at for at in inner if clause.words[at] == "only" and clause.words[at - 1] != "the"}
    return tuple(word for at, (word, role) in enumerate(clause.tagged) if role == "none" and at not in idle)
