"""The sounds that a question names and that were not listened for."""

from collections.abc import Iterable

from agent.builtin import words
from agent.builtin.claims import UNANSWERED, Claim, claims_of
from agent.builtin.mentions import Mention, extra_names
from agent.builtin.network import shipped
from agent.builtin.parser import parse
from soundscene.queries import naming
from soundscene.queries.schema import Unknowable
from soundscene.records import Scene

_BEFORE_A_NAME = frozenset({"the", "a", "an", "any", "some", "that", "this", "my", "our", "your"})


def unheard_names(scene: Scene, question: str) -> list[str]:
    """Those that no track answers to and that no label on offer covered."""
    with_rare = _with_rare_words(scene, question)
    claims = _claims(with_rare, question) or _claims(_with_subjects(with_rare, question), question)
    return _unheard(scene, (one for claim in claims for one in (*claim.subjects, *claim.objects, *claim.anchors)))


def overlooks_its_subject(scene: Scene, question: str) -> bool:
    """Whether the parser reads past a rare name, taking "where is the theremin?" for "where is everything?"."""
    with_rare = _with_rare_words(scene, question)
    if with_rare.listened_for == scene.listened_for:
        return False
    plain, named = ([one for claim in _claims(s, question) for one in claim.subjects] for s in (scene, with_rare))
    return bool(plain) and not any(mention.name for mention in plain) and bool(_unheard(scene, named))


def _with_rare_words(scene: Scene, question: str) -> Scene:
    """The parser takes a word that it does not know for a name only once that word is a label."""
    network, tokens = shipped(), words.split(question)
    rare = [
        word
        for at, word in enumerate(tokens)
        if _BEFORE_A_NAME.intersection(tokens[:at][-2:]) and word.isalpha() and not network.knows(network.respell(word))
    ]
    return scene.model_copy(update={"listened_for": [*scene.listened_for, *rare]})


def _with_subjects(scene: Scene, question: str) -> Scene:
    """Until it is a label, "red tractor" reads as a question about colour."""
    phrases = [
        " ".join(
            word
            for word, role in zip(clause.words, clause.roles, strict=True)
            if role == "subject" and word not in _BEFORE_A_NAME
        )
        for clause in parse(question, "question", extra_names(scene)).clauses
    ]
    return scene.model_copy(update={"listened_for": [*scene.listened_for, *filter(None, phrases)]})


def _claims(scene: Scene, question: str) -> list[Claim]:
    """None for a question that no track could answer."""
    try:
        claims = claims_of(scene, parse(question, "question", extra_names(scene)))
    except Unknowable:
        return []
    return [] if any(claim.predicate in UNANSWERED for claim in claims) else claims


def _unheard(scene: Scene, mentions: Iterable[Mention]) -> list[str]:
    silence = scene.model_copy(update={"tracks": []})
    names = dict.fromkeys(mention.name for mention in mentions if not mention.tracks)
    # A name with a number, "track 4", points at a track and describes no sound.
    return [name for name in names if not any(map(str.isdigit, name)) and naming.why_not_ruled_out(silence, name)]
