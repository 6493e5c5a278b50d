"""LangSmith's variables, set for some other project, must not upload a user's questions and scenes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from langchain_core.callbacks import BaseCallbackHandler, BaseCallbackManager, Callbacks
from langchain_core.tracers import LangChainTracer
from langchain_core.tracers.context import tracing_v2_callback_var
from langsmith import get_tracing_context, tracing_context


@contextmanager
def traced_only_on_request(callbacks: Callbacks) -> Iterator[None]:
    """Goes around each LangChain call of ours. `callbacks` are those of the model that is called."""
    if _caller_has_chosen(callbacks):
        yield
        return
    # With the old LANGCHAIN_TRACING set, LangChain raises an error unless it has a tracer. This one does nothing.
    token = tracing_v2_callback_var.set(cast(LangChainTracer, BaseCallbackHandler()))
    try:
        with tracing_context(enabled=False):
            yield
    finally:
        tracing_v2_callback_var.reset(token)


def _caller_has_chosen(callbacks: Callbacks) -> bool:
    """In code: by a tracing context, by calling us within a trace, or by giving the model a tracer."""
    context = get_tracing_context()
    handlers = callbacks.handlers if isinstance(callbacks, BaseCallbackManager) else callbacks or []
    return (
        context["enabled"] is not None
        or context["parent"] is not None
        or any(isinstance(handler, LangChainTracer) for handler in [tracing_v2_callback_var.get(), *handlers])
    )
