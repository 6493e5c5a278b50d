"""One validated reply from a chat model, within its context and in bounded time."""

import logging
import re
from collections.abc import Callable, Sequence
from itertools import cycle
from typing import Any

import httpx
from jsonschema import Draft202012Validator
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langchain_ollama import ChatOllama

from agent.llm.replies import json_object
from agent.llm.server import DEFAULT_CONTEXT_TOKENS, ServedModel, ServerError
from agent.llm.tracing import traced_only_on_request
from soundscene.errors import ModelError

SEED = 0
TEMPERATURE = 0.6  # DeepSeek's advice for R1, which can think for ever when decoded greedily.
DOES_NOT_FIT = "The question does not fit the language model's context; raise --context-tokens."

_REPLY_TOKENS = 400
_MIN_PROMPT_TOKENS = 3072  # The agent's instructions, a few tracks and its results.
_TEMPLATE_AND_RETRY_TOKENS = 250
_TEMPLATE_TOKENS_A_TURN = 10
_UNCONFIGURED_OLLAMA_CONTEXT_TOKENS = 4096
_TOKEN = re.compile(rb" ?[A-Za-z][a-z]{0,2}|.", re.DOTALL)

log = logging.getLogger(__name__)


def estimate_tokens(text: str) -> int:
    """On the high side, since Ollama offers no tokenizer: three letters, or one byte of anything else, to a token."""
    return len(_TOKEN.findall(text.encode()))


class Chat:
    """A model on an Ollama server, or any LangChain chat model."""

    def __init__(self, model: ServedModel | BaseChatModel, greedy: bool = False) -> None:
        self.model = _connect(model, greedy) if isinstance(model, ServedModel) else model
        self._context_tokens, self._thinks = DEFAULT_CONTEXT_TOKENS, False
        reply_tokens = _reply_tokens(self._context_tokens, thinks=True)
        if isinstance(self.model, ChatOllama):
            self._context_tokens = self.model.num_ctx or _UNCONFIGURED_OLLAMA_CONTEXT_TOKENS
            # Unless it is told not to, the server lets any model think that can.
            self._thinks = model.thinks if isinstance(model, ServedModel) else self.model.reasoning is not False
            limit = max(self.model.num_predict or 0, 0)  # Less than one is no limit.
            reply_tokens = max(limit or _reply_tokens(self._context_tokens, self._thinks), _REPLY_TOKENS)
        self._prompt_limit = self._context_tokens - reply_tokens

    def room_after(self, system: str) -> int:
        """How many tokens the user's message may have. Ollama drops the start of a longer prompt without a word."""
        return self._prompt_limit - _TEMPLATE_AND_RETRY_TOKENS - estimate_tokens(system)

    def ask[T](
        self, system: str, message: str, schema: dict[str, Any], parse: Callable[[str], T], earlier: Sequence[str] = ()
    ) -> T:
        """Parse the reply. If `parse` raises ValueError, tell the model why and ask once more.

        `earlier` are the turns before `message`: the user's and the model's by turns.
        """
        if sum(map(estimate_tokens, [*earlier, message])) + _TEMPLATE_TOKENS_A_TURN * len(earlier) > self.room_after(
            system
        ):
            raise ModelError(DOES_NOT_FIT)
        before = [
            *([SystemMessage(system)] if system else []),
            *(speaker(text) for speaker, text in zip(cycle((HumanMessage, AIMessage)), earlier)),
        ]
        try:
            return parse(self._reply([*before, HumanMessage(message)], schema, self._thinks))
        except ValueError as problem:
            log.debug("Asking again: %s", problem)
            correction = (
                f"\n\nYour last reply was refused: {str(problem)[:120]}. Be brief, and reply with one JSON object."
            )
        try:
            # Without thinking, the schema holds from the first token and the reply has the output limit to itself.
            return parse(self._reply([*before, HumanMessage(message + correction)], schema, think=False))
        except ValueError as problem:
            raise ModelError(
                f"The language model gave no usable reply in two tries ({str(problem)[:120]}); "
                "name another with --llm, or use --reasoner builtin."
            ) from problem

    def _reply(self, messages: list[BaseMessage], schema: dict[str, Any], think: bool) -> str:
        with traced_only_on_request(self.model.callbacks):
            reply = self._invoke(messages, schema, think)
        # Older servers, and other providers, leave the thinking in the text.
        inline_thinking, _, text = reply.text.rpartition("</think>")
        thinking = reply.additional_kwargs.get("reasoning_content")
        if thinking or inline_thinking:
            log.debug("Thinking: %s", thinking or inline_thinking.replace("<think>", ""))
        log.debug("Reply: %s", text)
        # The count includes any thinking, so nothing short of a full context shows that something was dropped.
        if (reply.response_metadata.get("prompt_eval_count") or 0) >= self._context_tokens:
            raise ModelError(DOES_NOT_FIT)
        if reply.response_metadata.get("done_reason") == "length":
            raise ValueError("it was cut off at the output limit")
        # The server applies the schema when the thinking ends, and so not at all where there was none.
        if think and not thinking and not Draft202012Validator(schema).is_valid(json_object(text)):
            raise ValueError("it does not have the form that was asked for")
        return text

    def _invoke(self, messages: list[BaseMessage], schema: dict[str, Any], think: bool) -> BaseMessage:
        if not isinstance(self.model, ChatOllama):
            try:
                return self.model.invoke(messages)
            except Exception as error:  # Each provider has errors of its own.
                raise ServerError(f"The language model failed: {error}") from error
        reasoning = False if self._thinks and not think else self.model.reasoning
        try:
            # Unstreamed, the time-out bounds the whole reply and not each token.
            return self.model.invoke(messages, format=schema, stream=False, reasoning=reasoning)
        except httpx.TimeoutException as error:
            raise ServerError("Ollama did not reply in time; raise --timeout, or use --reasoner builtin.") from error
        except Exception as error:  # A dying server surfaces as any of httpx's, ollama's and pydantic's errors.
            raise ServerError(
                f"Ollama failed ({str(error)[:200]}); check `ollama serve`, or use --reasoner builtin."
            ) from error


def _reply_tokens(context_tokens: int, thinks: bool) -> int:
    """Thinking spends the output limit too. It gets half the context, or what the prompt can spare of a small one."""
    spare = min(context_tokens // 2, context_tokens - _MIN_PROMPT_TOKENS)
    return max(spare, _REPLY_TOKENS) if thinks else _REPLY_TOKENS


def _connect(served: ServedModel, greedy: bool) -> ChatOllama:
    settings, greedy = served.settings, greedy or not served.thinks
    return ChatOllama(
        model=settings.model,
        base_url=settings.url,
        client_kwargs=settings.http_options(settings.timeout_s),
        num_ctx=served.context_tokens,
        num_predict=_reply_tokens(served.context_tokens, served.thinks),
        reasoning=served.thinks,  # Asking it of a model that cannot think is an error, and forbidding it is not.
        temperature=0 if greedy else TEMPERATURE,
        repeat_penalty=1.0 if greedy else None,  # The default counts against the question's own words.
        seed=SEED,
    )
