"""Whether a language model's query is about its question. One that drops a word would answer a simpler question."""

from collections.abc import Sequence
from functools import cache

from agent.builtin import parser, words
from agent.llm.examples import UNKNOWN, all_examples, form_of
from soundscene.queries import Node, naming, parse
from soundscene.queries.language import LITERAL
from soundscene.records import Scene
from soundscene.vocabulary import GROUPS, related

_WHOEVER = ("someone", "somebody", "anyone", "anybody")
_PRESENCE = frozenset({"Any", "By", "heard", LITERAL})


def omitted(scene: Scene, question: str, tree: Node) -> list[str]:
    """The sounds, figures and telling words of the question that a query leaves out."""
    tokens = words.tokens(question)
    return [*_sounds_left_out(scene, tokens, tree), *_figures_left_out(tokens, tree), *_cues_left_out(tokens, tree)]


def invented(scene: Scene, question: str, choices: Sequence[str], tree: Node) -> list[str]:
    """The sounds of a query that were neither named nor heard, such as those of the prompt's examples."""
    if not parser.is_english(question, frozenset()):  # The model must be free to translate.
        return []
    said = [token for text in (question, *choices) for token in words.tokens(text)]
    stems = {naming.stem(word) for token in said for word in token.split()}
    kinds = [kind for token in said for kind in naming.kinds_named(token)]
    return [
        name
        for name in tree.names
        if not (
            stems & set(map(naming.stem, name.split())) or _is_among(name, kinds) or naming.match(scene, name).tracks
        )
    ]


def _is_among(name: str, kinds: Sequence[str]) -> bool:
    return any(related(own, kind) for own in naming.kinds_named(name) for kind in kinds)


def _sounds_left_out(scene: Scene, tokens: Sequence[str], tree: Node) -> list[str]:
    kinds = [kind for name in tree.names for kind in naming.kinds_named(name)]
    kinds += [track.label for track in scene.tracks if track.id in _track_ids(tree)]
    names = [token for token in tokens if naming.normalise(token) in naming.known_names()]
    if kinds:  # In "did someone use the drill?", the sound is the drill.
        names = [name for name in names if name not in _WHOEVER]
    if "anything" in _operators(tree) and tree.kind != "truth":  # It may stand for "which animal", but not "the knock".
        names = [name for name in names if not set(naming.kinds_named(name)) <= set(GROUPS)]
    return [name for name in names if not _is_among(name, kinds)]


def _figures_left_out(tokens: Sequence[str], tree: Node) -> list[str]:
    numbers = {abs(node.value) for node in tree.walk() if isinstance(node.value, float)} | _track_ids(tree)
    return [token for token in tokens if token[-1].isdecimal() and abs(words.value_of(token) or 0) not in numbers]


def _cues_left_out(tokens: Sequence[str], tree: Node) -> list[str]:
    """A small model's usual slip is to ask only whether the sound was heard."""
    return [token for token in tokens if form_of(token) in _cues()] if _operators(tree) <= _PRESENCE else []


@cache
def _cues() -> set[str]:
    """The words of the examples that none of them uses to ask only that."""
    plain, telling = set[str](), set[str]()
    for question, query in all_examples().items():
        forms = {form_of(token) for token in words.tokens(question) if token not in words.FUNCTION_WORDS}
        (plain if query != UNKNOWN and _operators(parse(query)) <= _PRESENCE else telling).update(forms)
    return telling - plain - {words.NUMBER, "s"}


def _operators(tree: Node) -> set[str]:
    return {node.name for node in tree.walk()}


def _track_ids(tree: Node) -> set[int]:
    return {id for node in tree.walk() if isinstance(node.value, tuple) for id in node.value}
