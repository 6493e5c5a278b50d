"""Questions about one recording."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from agent.listening_again import listen_again_for
from agent.llm.server import Ollama
from agent.reasoners import Reasoner, ReasonerName, check_question
from earwitness.cache import SceneCache
from earwitness.options import ListenOptions
from earwitness.recording import Recording
from soundscene.answers import CANNOT_TELL, Answer
from soundscene.audio import Audio
from soundscene.io.channels import LayoutOption, Numbers
from soundscene.queries.schema import Unknowable
from soundscene.records import Scene
from soundscene.wording import sentence

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel


def ask(
    source: str | Path | Audio | Scene,
    question: str,
    choices: Sequence[str] = (),
    *,
    reasoner: ReasonerName = "auto",
    llm: Ollama | BaseChatModel | None = None,
    labels: Sequence[str] = (),
    model: str | Path | None = None,
    layout: LayoutOption = "auto",
    channels: Numbers = None,
    stream: Numbers = None,
    device: str = "auto",
    cache: bool = True,
) -> Answer:
    """Answer a question about audio, a scene, or a file that holds either (scene JSON, DCASE CSV).

    `llm` is the language model: Ollama settings, or any LangChain chat model. `labels`, `model` (a folder of
    weights), `layout`, `channels`, `stream` and `device` say how audio is listened to.
    With `cache`, a file's scene is kept for next time.
    """
    # Listening is slow, so everything that can be checked without it comes first.
    check_question(question, choices)
    listen_options = ListenOptions(labels, Path(model) if model else None, layout, device, channels, stream)
    recording = Recording(source, listen_options, SceneCache() if cache else None)
    return answer_about(recording, Reasoner(reasoner, llm or Ollama()), question, choices)


def answer_about(recording: Recording, reasoner: Reasoner, question: str, choices: Sequence[str] = ()) -> Answer:
    """Listens again if the answer hangs on a sound that was not listened for."""
    attempt = reasoner.attempt(recording.scene, question, choices, recording.describe)
    if attempt.answer.answer != CANNOT_TELL or not attempt.unheard or not recording.has_audio:
        return attempt.answer
    try:
        return reasoner.attempt(listen_again_for(recording, attempt.unheard), question, choices).answer
    except Unknowable as reason:
        return attempt.answer.model_copy(update={"explanation": sentence(str(reason)), "evidence": []})
