"""Completes a follow-up, such as "and the dog?" or "is it moving?", from the question before it."""

from agent.builtin import parser, words
from soundscene.records import Scene

_OPENERS = frozenset({"and", "what", "how", "about", "for", "now", "the", "a", "an"})
_ARTICLES = ("the", "a", "an", "any")


def completed(scene: Scene, question: str, earlier: str) -> str:
    """`question` itself where it stands alone."""
    names = parser.typed_names(scene)
    before, now = (list(parser.tokens_of(text, names)) for text in (earlier, question))
    named = [name for reading in parser.parse(earlier, "question", names)[:1] for name in reading.tree.names]
    places = [at for at, token in enumerate(before) if token in named]
    if not places or not now:
        return question
    at = places[0]
    if words.is_name(now[-1], names) and set(now[:-1]) <= _OPENERS:
        # "Did the dog bark?", "and the cat?" does not ask whether the cat barked.
        is_own_verb = len(places) > 1 and places[1] == at + 1
        rest = ["make", "a", "sound", *before[at + 2 :]] if is_own_verb else before[at + 1 :]
        first = at - (at > 0 and before[at - 1] in _ARTICLES)
        return _text([*before[:first], "the", now[-1], *rest])
    readings = parser.parse(question, "question", names)
    if "it" in now[:3] and readings and any(node.name == "anything" for node in readings[0].tree.walk()):
        place = now.index("it")
        return _text([*now[:place], "the", before[at], *now[place + 1 :]])
    return question


def _text(tokens: list[str]) -> str:
    return " ".join(tokens).replace(" 's", "'s") + "?"
