"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Option

from agent.reasoners import ReasonerName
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
