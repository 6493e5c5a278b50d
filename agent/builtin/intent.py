"""What kind of answer is wanted. The network's tree says what to check; the question's form and choices say this."""

import re
from collections.abc import Sequence
from dataclasses import replace

from agent.builtin import parser, words
from soundscene.answers import NO, YES
from soundscene.queries.language import LITERAL, Node
from soundscene.queries.makers import says_whose
from soundscene.queries.naming import kinds_named
from soundscene.vocabulary import is_a

_WHO = re.compile(r"\b(?:who|which (?:person|speaker|talker|one|of them))\b(.*)")


def as_meant(tree: Node, question: str, choices: Sequence[str]) -> Node:
    if tree.name == LITERAL and tree.kind == "sounds" and not choices and len(words.tokens(question)) == 1:
        return Node("Any", "truth", (tree, Node("heard", "test")))  # "Chainsaw?"
    if _counts_again_twice(tree, parser.tokens_of(question)):
        return replace(tree, arguments=(*tree.arguments[:2], replace(tree[2], value=0.0)))
    are_sounds = ([one.tree.kind for one in parser.parse(choice, "which")[:1]] == ["sounds"] for choice in choices)
    if tree.name == "Any" and tree[0].name == "anything" and choices and all(are_sounds):
        return Node("Where", "sounds", tree.arguments)  # Only "which?" has sounds for its answers.
    if tree.name not in ("Choose", "Where", "Top"):
        return tree
    takes_verdict = {option.strip(" .").title() for option in words.options_of(question, choices)} == {YES, NO}
    if takes_verdict and "or" in words.split(question) and tree.name != "Top":
        return Node("Any", "truth", tree.arguments)
    offered = (kind for choice in choices for token in words.tokens(choice) for kind in kinds_named(token))
    may_be_talker = not choices or any(is_a(kind, "speech") for kind in offered)
    if tree.kind == "sounds" and may_be_talker and _asks_who_made(question, tree[0]):
        return Node("Makers", "sounds", (tree,))
    return tree


def _counts_again_twice(tree: Node, said: Sequence[str]) -> bool:
    """ "Again" is more than once, but "again after the knock" is once after it."""
    is_repeat = tree.name == "Compare" and (tree[0].name, tree[1].name, tree[2].value) == ("Count", ">", 1)
    is_implied = "again" in said and not {"once", "one", "1"} & set(said)
    return is_repeat and is_implied and any(node.name == "After" for node in tree.walk())


def _asks_who_made(question: str, sounds: Node) -> bool:
    """ "Who coughed?" already names the sound, so it asks for something else."""
    found = _WHO.search(" ".join(words.split(question)))
    after = words.tokens(found[1]) if found else []
    verb = next((word for word in after if word not in words.FUNCTION_WORDS), "")
    return verb in sounds.names and not any(says_whose(kind) or kind == "person" for kind in kinds_named(verb))
