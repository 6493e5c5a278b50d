"""Completes a follow-up, such as "and the dog?" or "is it moving?", from the question before it."""

from agent.builtin.mentions import extra_names
from agent.builtin.parser import Clause, parse
from agent.builtin.words import find_names, split
from soundscene.records import Scene

_OPENERS = frozenset({"and", "what", "how", "about", "for", "now", "the", "a", "an"})


def completed(scene: Scene, question: str, earlier: str) -> str:
    """`question` itself where it stands alone."""
    names = extra_names(scene)
    before = _tagged(parse(earlier, "question", names).clauses)
    subject = [word for word, is_subject in before if is_subject]
    if len(find_names(subject, names)) != 1:
        return question
    words = split(question)
    named = find_names(words, names)
    if len(named) == 1 and named[0][1] == len(words) and set(words[: named[0][0]]) <= _OPENERS:
        return _with_subject(before, ["the", *words[named[0][0] :]])
    now = _tagged(parse(question, "question", names).clauses)
    return _with_subject(now, subject) if [word for word, is_subject in now if is_subject] == ["it"] else question


def _tagged(clauses: tuple[Clause, ...]) -> list[tuple[str, bool]]:
    return [(word, role == "subject") for clause in clauses for word, role in clause.tagged]


def _with_subject(tagged: list[tuple[str, bool]], subject: list[str]) -> str:
    first = [is_subject for _, is_subject in tagged].index(True)
    rest = [word for word, is_subject in tagged if not is_subject]
    return " ".join([*rest[:first], *subject, *rest[first:]]).replace(" 's", "'s") + "?"
