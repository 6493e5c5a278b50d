"""Choosing among the reasoners, and falling back from the language model to the built-in one."""

import logging
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Literal, get_args

from agent.llm.server import Ollama, ServerError
from earwitness.tools.definitions import Analysis
from soundscene.answers import Answer
from soundscene.descriptions import Describer, undescribed
from soundscene.errors import InputError, ModelError
from soundscene.motion import warnings_for
from soundscene.records import Scene

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

ReasonerName = Literal["auto", "ollama", "builtin", "paper"]

MAX_QUESTION_CHARACTERS = 2000

log = logging.getLogger(__name__)


def check_question(question: str, choices: Sequence[str]) -> None:
    """Refuse what no reasoner could answer."""
    if not question.strip():
        raise InputError('The question is empty; ask something like "did the speaker move closer?"')
    if isinstance(choices, str) or len(choices) == 1 or not all(choice.strip() for choice in choices):
        raise InputError("Give two or more choices, none of them empty, or no choice at all.")
    if len(question) + sum(map(len, choices)) > MAX_QUESTION_CHARACTERS:
        raise InputError(f"The question and its choices exceed {MAX_QUESTION_CHARACTERS} characters; shorten them.")


class Reasoner:
    """Answers questions about scenes. Making one checks the server, so a missing one is known before listening."""

    def __init__(self, name: ReasonerName, llm: Ollama | BaseChatModel) -> None:
        if name not in get_args(ReasonerName):
            raise InputError(f"There is no reasoner {name!r}; use {', '.join(get_args(ReasonerName))}.")
        self._may_fall_back = name == "auto"
        self._ask_llm: Callable[[Analysis, str, Sequence[str]], Answer] | None = None
        self.identity: tuple[object, ...] = ("builtin",)
        """All that this reasoner's answers depend on, besides the scene and the question."""
        if name == "builtin":
            return
        try:
            served = llm.find_model() if isinstance(llm, Ollama) else llm
        except ModelError as error:
            if not self._may_fall_back:
                raise
            log.warning("Using the built-in reasoner. %s", error)
            return

        from agent.llm import agent, chat, paper  # LangChain takes a second to load.

        model = chat.Chat(served, greedy=name == "paper")
        if name == "paper":
            self._ask_llm = lambda heard, question, choices: paper.answer(model, heard.scene, question, choices)
        else:
            self._ask_llm = lambda heard, text, choices: agent.answer(model, heard.scene, text, choices, heard.describe)
        self.identity = (name, repr(served))

    def answer(
        self, scene: Scene, question: str, choices: Sequence[str] = (), describe: Describer = undescribed
    ) -> Answer:
        check_question(question, choices)
        answer = self._answer(Analysis(scene, describe), question, choices)
        return answer.model_copy(update={"warnings": list(dict.fromkeys([*warnings_for(scene), *answer.warnings]))})

    def _answer(self, heard: Analysis, question: str, choices: Sequence[str]) -> Answer:
        if self._ask_llm:
            try:
                return self._ask_llm(heard, question, choices)
            except ModelError as error:
                if not self._may_fall_back:
                    raise
                log.warning("Using the built-in reasoner. %s", error)
                if isinstance(error, ServerError):  # Do not wait for a dead server once for every question.
                    self._ask_llm = None
                    self.identity = ("builtin",)

        from agent import builtin

        return builtin.answer(heard.scene, question, choices, heard.describe)
