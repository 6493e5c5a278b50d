"""Choosing among the reasoners. `auto` turns to the language model only for what the parser could not read."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal, get_args

from agent.llm.server import Ollama, ServedModel, ServerError
from earwitness.tools.definitions import Analysis
from soundscene.answers import Answer
from soundscene.descriptions import Describer, undescribed
from soundscene.errors import InputError, ModelError
from soundscene.motion import warnings_for
from soundscene.records import Scene

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from agent.builtin import Attempt
    from agent.builtin.narration import Transcriber
    from agent.llm.chat import Chat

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
    """Answers questions about scenes. One that needs a server checks it at once, so that is known before listening."""

    def __init__(self, name: ReasonerName, llm: Ollama | BaseChatModel) -> None:
        if name not in get_args(ReasonerName):
            raise InputError(f"There is no reasoner {name!r}; use {', '.join(get_args(ReasonerName))}.")
        self.name, self._llm, self._has_given_up = name, llm, False
        self.identity: tuple[object, ...] = (name,) if name == "builtin" else (name, repr(llm))
        """All that this reasoner's answers depend on, besides the scene and the question."""
        if name in ("ollama", "paper"):
            self.identity = (name, repr(self._served))

    def attempt(
        self,
        scene: Scene,
        question: str,
        choices: Sequence[str] = (),
        describe: Describer = undescribed,
        transcribe: Transcriber | None = None,
    ) -> Attempt:
        from agent import builtin  # Other commands need no parser.

        check_question(question, choices)
        if self.name == "paper":
            from agent.llm import paper

            attempt = builtin.Attempt(paper.answer(self._chat, scene, question, choices), understood=True)
        else:
            attempt = builtin.attempt(scene, question, choices, describe, transcribe)
        if self.name == "ollama" or (self.name == "auto" and not attempt.understood and not self._has_given_up):
            attempt = replace(attempt, answer=self._ask_model(Analysis(scene, describe), question, choices, attempt))
        warnings = list(dict.fromkeys([*warnings_for(scene), *attempt.answer.warnings]))
        return replace(attempt, answer=attempt.answer.model_copy(update={"warnings": warnings}))

    def _ask_model(self, heard: Analysis, question: str, choices: Sequence[str], parsed: Attempt) -> Answer:
        try:
            chat = self._chat
            from agent.llm import agent  # LangChain takes a second to load.

            return agent.answer(chat, heard, question, choices, parsed)
        except ModelError as error:
            if self.name != "auto":
                raise
            log.warning("Using the built-in reasoner. %s", error)
            self._has_given_up = isinstance(error, ServerError)  # Do not wait for a dead server for every question.
            return parsed.answer

    @cached_property
    def _served(self) -> ServedModel | BaseChatModel:
        return self._llm.find_model() if isinstance(self._llm, Ollama) else self._llm

    @cached_property
    def _chat(self) -> Chat:
        served = self._served
        from agent.llm.chat import Chat

        return Chat(served, greedy=self.name == "paper")
