"""Options that several commands take."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from agent.llm.server import DEFAULT_CONTEXT_TOKENS, DEFAULT_LLM, DEFAULT_TIMEOUT_S, Ollama
from agent.reasoners import ReasonerName
from earwitness.options import ListenOptions
from soundscene.io.channels import LayoutOption

_HEARING = "Listening"
_REASONING = "Reasoning"

Labels = Annotated[
    list[str] | None,
    Option("--labels", help="A sound to listen for, in your own words. Repeat for more.", rich_help_panel=_HEARING),
]
Model = Annotated[
    Path | None,
    Option("--model", help="A folder of weights to use in place of the shipped ones.", rich_help_panel=_HEARING),
]
Layout = Annotated[
    LayoutOption, Option("--layout", help="What the channels mean; ms is raw mid-side.", rich_help_panel=_HEARING)
]
Channels = Annotated[
    str | None,
    Option("--channels", help="The channels to hear, by number or track name: 3,4 or 3-6.", rich_help_panel=_HEARING),
]
Stream = Annotated[
    str | None,
    Option("--stream", help="The audio stream to hear, from 1; 1,2 for two mono streams.", rich_help_panel=_HEARING),
]
NoCache = Annotated[
    bool, Option("--no-cache", help="Neither read nor write the cache of scenes.", rich_help_panel=_HEARING)
]
Reasoner = Annotated[
    ReasonerName,
    Option("--reasoner", help="auto is ollama if the server has the model, else builtin.", rich_help_panel=_REASONING),
]
Llm = Annotated[str, Option("--llm", envvar="EARWITNESS_LLM", help="The Ollama model.", rich_help_panel=_REASONING)]
Host = Annotated[
    str | None,
    Option("--host", help="The Ollama server. Default: OLLAMA_HOST, or this machine.", rich_help_panel=_REASONING),
]
Timeout = Annotated[
    float, Option("--timeout", help="Seconds to wait for each reply of the language model.", rich_help_panel=_REASONING)
]
ContextTokens = Annotated[
    int, Option("--context-tokens", help="The language model's context size.", rich_help_panel=_REASONING)
]
Heads = Annotated[
    Path | None, Option("--heads", help="A folder of measured heads (SOFA). Without it, heads are spheres.")
]
Seed = Annotated[int, Option("--seed", min=0, help="Fixes every random choice.")]
Start = Annotated[
    str | None, Option("--start", metavar="TIME", help='When the first recording began, such as "2026-03-01 22:00".')
]
Jobs = Annotated[int, Option("--jobs", min=1, help="How many recordings to listen to at once.")]
NoWords = Annotated[bool, Option("--no-words", help="Leave transcripts out, and with them Whisper.")]
Whisper = Annotated[
    str, Option("--whisper", help="The Whisper model: tiny, base, small…, a name on Hugging Face, or a folder.")
]
Device = Annotated[
    str,
    Option(
        "--device",
        help="cpu, cuda:1, mps or the like. auto is CUDA if usable, else Apple's MPS, else the CPU.",
        rich_help_panel=_HEARING,
    ),
]


def _listen_options(
    labels: Labels = None,
    model: Model = None,
    layout: Layout = "auto",
    channels: Channels = None,
    stream: Stream = None,
    device: Device = "auto",
) -> ListenOptions:
    return ListenOptions(labels or (), model, layout, device, channels, stream)


def _ollama(
    llm: Llm = DEFAULT_LLM,
    host: Host = None,
    timeout_s: Timeout = DEFAULT_TIMEOUT_S,
    context_tokens: ContextTokens = DEFAULT_CONTEXT_TOKENS,
) -> Ollama:
    return Ollama(llm, host, timeout_s, context_tokens)


_GROUPS: dict[type, Callable[..., object]] = {ListenOptions: _listen_options, Ollama: _ollama}


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """For Typer, which has no groups: a parameter of a type in _GROUPS becomes the options that make one."""
    own = inspect.signature(command).parameters
    makers = {name: _GROUPS[each.annotation] for name, each in own.items() if each.annotation in _GROUPS}
    members = {name: inspect.signature(make).parameters for name, make in makers.items()}
    parameters = [
        member.replace(kind=member.KEYWORD_ONLY)
        for name, each in own.items()
        for member in members.get(name, {name: each}).values()
    ]

    def call(**given: Any) -> None:
        made = {name: make(**{key: given.pop(key) for key in members[name]}) for name, make in makers.items()}
        command(**given, **made)

    call.__name__, call.__doc__ = command.__name__, command.__doc__
    call.__annotations__ = {each.name: each.annotation for each in parameters}
    call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return call
